#!/usr/bin/env python3
"""Measures heddle's own host time for a cached launch, and counts its allocations.

It builds launch_cost.c, and runs it against a stand-in driver that does nothing. It needs no GPU
and no CUDA toolkit.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

BENCH = Path(__file__).resolve().parent


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=2000, help="launches in each timed batch")
    calls = parser.parse_args().calls
    heddlecc = Path(os.environ.get("HEDDLE_BIN", BENCH.parent / "build" / "bin")) / "heddlecc"
    with tempfile.TemporaryDirectory() as scratch:
        driver, program = f"{scratch}/libcuda.so.1", f"{scratch}/launch_cost"
        build_driver = ["cc", "-O2", "-shared", "-fPIC", "-DCOUNT_MALLOC", f"-I{BENCH.parent}/src"]
        build_driver += [f"{BENCH}/launch_cost_{part}.c" for part in ("driver", "defaults")]
        subprocess.run([*build_driver, "-Wl,-soname,libcuda.so.1", "-o", driver], check=True)
        # Linked to the program, the stand-in is the libcuda.so.1 that libheddle then finds.
        build_program = [str(heddlecc), "-O2", f"{BENCH}/launch_cost.c", driver]
        subprocess.run([*build_program, f"-Wl,-rpath,{scratch}", "-o", program], check=True)
        settings = {
            "ACC_DEVICE_TYPE": "nvidia",
            "HEDDLE_NVRTC": driver,
            "HEDDLE_CACHE_DIR": f"{scratch}/cache",
            "LD_LIBRARY_PATH": f"{scratch}:{os.environ.get('LD_LIBRARY_PATH', scratch)}",
        }
        run = subprocess.run([program, str(calls)], env={**os.environ, **settings}, check=False)
        return run.returncode


if __name__ == "__main__":
    sys.exit(main())
