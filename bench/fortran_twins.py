#!/usr/bin/env python3
"""Compares each kernel of twins.f90 with its C version: checksums, plans and times on the host."""

import argparse
import math
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

BENCH = Path(__file__).resolve().parent


def run(*command: str | Path) -> str:
    environment = os.environ | {"ACC_DEVICE_TYPE": "host"}
    return subprocess.run(
        command, check=True, stdout=subprocess.PIPE, text=True, env=environment
    ).stdout


def plan(tools: Path, source: Path, sizes: list[str]) -> str:
    text = run(tools / "heddle", "explain", source, *(f"--set={size}" for size in sizes))
    return str(re.findall(r"schedule +\S+ (.*)", text)[0])


def compare(name: str, fortran: str, options: argparse.Namespace, folder: Path) -> bool:
    original = BENCH / "workloads" / "kernels" / f"{name}.c"
    text = original.read_text()
    (folder / "twin.f90").write_text(fortran)
    (folder / "main.c").write_text(
        re.sub(r"static (.*?) \{\n.*?\n\}\n", r"\1;\n", text, count=1, flags=re.S)
    )
    flags = ["-O2", f"-I{BENCH / 'workloads'}"]
    run(options.bin / "heddlecc", *flags, original, "-lm", "-o", folder / "c")
    run(
        options.bin / "heddlefc", *flags, folder / "main.c", folder / "twin.f90", "-o", folder / "f"
    )
    sizes = [f"{size}={value}" for size, value in re.findall(r"int (\w+) = full \? (\d+)", text)]
    os.environ["CPATH"] = str(BENCH / "workloads")
    plans = [plan(options.bin, source, sizes) for source in (original, folder / "twin.f90")]
    lines = [run(folder / program, *["full"] * options.time).split() for program in "cf"]
    ratio = f", {float(lines[1][1]) / float(lines[0][1]):.2f} of C's time" if options.time else ""
    agrees = math.isclose(float(lines[0][2]), float(lines[1][2]), rel_tol=1e-6)
    print(
        f"{name}: {' but '.join(dict.fromkeys(plans))}{ratio}{'' if agrees else ', WRONG'}",
        flush=True,
    )
    return agrees and plans[0] == plans[1]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=BENCH.parent / "build" / "bin")
    parser.add_argument("--time", action="store_true", help="run at full size, and compare times")
    options = parser.parse_args()
    twins = re.findall(
        r"^(\w+ (\w+)\(.*?^end \w+\n)", (BENCH / "twins.f90").read_text(), re.S | re.M
    )
    with tempfile.TemporaryDirectory() as folder:
        results = [compare(name, text, options, Path(folder)) for text, name in twins]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
