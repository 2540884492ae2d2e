#!/usr/bin/env python3
"""Puts each kernel that is one plain nest behind a lambda, and compares it with its C version:
checksums, plans and times on the host."""

import argparse
import os
import re
import sys
import tempfile
from pathlib import Path

from fortran_twins import BENCH, plan, run

ROUNDS = 3
LOOP = r"\s*for \(int (\w+) = ([^;]+); \w+ < ([^;]+); \w+\+\+\)"
DIRECTIVE = r"#pragma acc parallel loop present\([^()]*\)(?: collapse\((\d)\))?\n"


def as_lambda(text: str) -> str | None:
    directive = re.search(DIRECTIVE, text)
    depth = int(directive[1] or 1) if directive else 0
    nest = re.search(DIRECTIVE + LOOP * depth + r"(.*?)\n}\n", text, re.S)
    if not nest or text.count("acc parallel") > 1 or "acc loop" in text:
        return None
    names, firsts, ends = (nest.groups()[k : 1 + 3 * depth : 3] for k in (1, 2, 3))
    loops = "".join(f"for (int {i} = {i}0; {i} < {i}1; {i}++)\n" for i in names)
    bounds = "".join(f"int {i}0, int {i}1, " for i in names)
    forall = (
        f"template <class F> void forall({bounds}F body) {{\n"
        f"#pragma acc parallel loop collapse({depth})\n{loops}body({', '.join(names)});\n}}\n"
    )
    ranges = "".join(f"{first}, {end}, " for first, end in zip(firsts, ends))
    body = f"[=]({', '.join(f'int {i}' for i in names)}) {{{nest.groups()[-1]}}}"
    return forall + text.replace(nest[0], f"forall({ranges}{body});\n}}\n")


def compare(original: Path, twin: Path, options: argparse.Namespace) -> bool:
    text = original.read_text()
    values = dict(re.findall(r"(\w+) = full \? (\d+)", text))
    sizes = [f"{name}={value}" for name, value in values.items()]
    call = re.search(r"forall\((?!int)(.*?)\[=\]\((.*?)\)", twin.read_text())
    assert call
    names = [f"{i}{end}" for i in re.findall(r"int (\w+)", call[2]) for end in "01"]
    numbers = {name: int(value) for name, value in values.items()}
    bounds = [f"{name}={eval(bound, numbers)}" for name, bound in zip(names, call[1].split(", "))]
    captured = re.findall(r'name "(\w+)"', run(options.bin / "heddlec++", "--heddle-emit-ir", twin))
    own = bounds + [size for size in sizes if size.partition("=")[0] in captured]
    plans = [plan(options.bin, original, sizes), plan(options.bin, twin, own)]
    programs = [twin.with_name("c"), twin.with_name("cxx")]
    for compiler, source, program in zip(("heddlecc", "heddlec++"), (original, twin), programs):
        run(options.bin / compiler, "-O2", source, "-lm", "-o", program)
    turns = programs * (ROUNDS if options.time else 1)
    lines = [run(program, *["full"] * options.time).split() for program in turns]
    best = [min(float(line[1]) for line in lines[side::2]) for side in (0, 1)]
    ratio = f", {best[1] / best[0]:.2f} of C's time" if options.time else ""
    agrees = lines[0][2] == lines[1][2]
    verdict = f"{' but '.join(dict.fromkeys(plans))}{ratio}{'' if agrees else ', WRONG'}"
    print(f"{original.stem}: {verdict}", flush=True)
    return agrees and plans[0] == plans[1]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="of kernels; the default is all")
    parser.add_argument("--bin", type=Path, default=BENCH.parent / "build" / "bin")
    parser.add_argument("--time", action="store_true", help="run at full size, and compare times")
    options = parser.parse_args()
    os.environ["CPATH"] = str(BENCH / "workloads")
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for original in sorted((BENCH / "workloads" / "kernels").glob("*.c")):
            text = as_lambda(original.read_text())
            if text and (original.stem in options.names or not options.names):
                twin = Path(folder) / "twin.cpp"
                twin.write_text(text)
                results.append(compare(original, twin, options))
    return int(not (results and all(results)))


if __name__ == "__main__":
    sys.exit(main())
