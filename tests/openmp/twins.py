#!/usr/bin/env python3
"""The OpenMP twins of workloads print the same checksums, and launch the same kernels.

Usage: twins.py HEDDLECC FOLDER [WORKLOAD...]; without names, it takes all.
"""

import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path += [str(TESTS / "harness"), str(TESTS / "generated/programs")]

from openmp_twin import respell  # noqa: E402

from launches import call, run_emulated  # noqa: E402

WORKLOADS = TESTS.parent / "bench/workloads"


def behaviour(heddlecc, source, program):
    call([heddlecc, "-mp=gpu", f"-I{WORKLOADS}", source, "-o", program])
    output, launches = run_emulated([program])
    return output.split()[-1:], launches


def main():
    heddlecc, folder, *names = sys.argv[1:]
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    sources = [path for path in sorted(WORKLOADS.glob("*/*.c")) if not names or path.stem in names]
    failed = 0
    for source in sources:
        twin = folder / source.name
        twin.write_text(respell(source.read_text()))
        wanted, got = (behaviour(heddlecc, path, folder / "program") for path in (source, twin))
        if got != wanted or not wanted[0]:
            print(f"{source.stem}: OpenACC gives {wanted}\nand OpenMP {got}")
            failed += 1
    print(f"{len(sources) - failed} passed, {failed} failed")
    return failed or not sources


if __name__ == "__main__":
    sys.exit(main())
