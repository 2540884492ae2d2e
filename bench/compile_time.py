#!/usr/bin/env python3
"""Compares how long `heddlecc -O2 -c` and `gcc -O2 -fopenacc -c` take on each source.

Each is compiled in its own directory. The two compilers take turns, and the best time counts.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def seconds(command: list[str], source: Path, output: Path) -> float | None:
    """The wall time of one compile, or None if it fails."""
    start = time.perf_counter()
    result = subprocess.run(
        [*command, "-O2", "-c", source.name, "-o", str(output)],
        cwd=source.parent,
        capture_output=True,
        check=False,
    )
    return time.perf_counter() - start if result.returncode == 0 else None


def best(times: list[float | None]) -> float | None:
    return None if None in times else min(each for each in times if each is not None)


def cell(value: float | None) -> str:
    return "fails" if value is None else f"{value * 1000:.0f}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("sources", type=Path, nargs="+")
    parser.add_argument("--heddlecc", type=Path, default=ROOT / "build/bin/heddlecc")
    parser.add_argument("--flags", default="", help="for both compilers, as in --flags=-I../common")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--limit", type=float, default=3, help="fail above this ratio")
    arguments = parser.parse_args()
    if arguments.repeats < 1:
        parser.error("--repeats must be at least 1")
    for path in [arguments.heddlecc, *arguments.sources]:
        if not path.is_file():
            parser.error(f"{path} is not a file")
    flags = shlex.split(arguments.flags)
    commands = [[os.path.abspath(arguments.heddlecc), *flags], ["gcc", "-fopenacc", *flags]]

    passed = True
    print(f"{'heddlecc ms':>11} {'gcc ms':>8} {'ratio':>6}  source")
    with tempfile.TemporaryDirectory() as folder:
        for source in arguments.sources:
            rounds = [
                [seconds(command, source, Path(folder, "object.o")) for command in commands]
                for _ in range(arguments.repeats)
            ]
            ours, theirs = (best(list(times)) for times in zip(*rounds, strict=True))
            ratio = ours / theirs if ours and theirs else None
            passed &= ours is not None and (ratio is None or ratio <= arguments.limit)
            shown = f"{ratio:.2f}" if ratio else "-"
            print(f"{cell(ours):>11} {cell(theirs):>8} {shown:>6}  {source}", flush=True)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
