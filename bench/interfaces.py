#!/usr/bin/env python3
"""Times everything that users call, and prints the tables of docs/results.md.

Each thing runs at three sizes, of which the last is ten times the second. Its peer is the host
compiler, or GCC with libgomp. The GPU's calls go to a driver that does nothing, under both
runtimes, so their times are all the runtime's own; libgomp needs its NVIDIA plugin for that.
"""

from __future__ import annotations

import argparse
import math
import os
import re
import resource
import runpy
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

BENCH = Path(__file__).resolve().parent
PROGRAMS = Path(os.environ.get("HEDDLE_BIN", BENCH.parent / "build/bin")).resolve()
HEDDLE, HEDDLECC = str(PROGRAMS / "heddle"), str(PROGRAMS / "heddlecc")
GCC = ["gcc", "-O2", "-fopenacc", "-foffload=disable"]
LARGE_IN_ONE_WAY = runpy.run_path(str(BENCH.parent / "tests/driver/scale/write.py"))

Command = list[str]
CallTimes = dict[str, dict[int, float]]  # nanoseconds, by call and by the arrays that are present

C_START = "#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n"
CXX_START = "#include <cmath>\n#include <cstdio>\n#include <vector>\n#define restrict __restrict\n"
C_REGION = """
double step{k}(int n, const double *restrict u, double *restrict v) {{
    double change = 0;
    if (n < 3)
        printf("step {k}: %d rows are too few\\n", n);
#pragma acc parallel loop collapse(2) reduction(+:change) present(u[0:n*n], v[0:n*n])
    for (int j = 1; j < n - 1; j++)
        for (int i = 1; i < n - 1; i++) {{
            int at = j * n + i;
            v[at] = (u[at - 1] + u[at + 1] + u[at - n] + u[at + n]) / {k}.5;
            change += fabs(v[at] - u[at]);
        }}
    return change;
}}
"""
FORTRAN_REGION = """
real(8) function step{k}(n, u, v) result(change)
  integer :: n, i, j
  real(8) :: u(n, n), v(n, n)
  change = 0
  if (n < 3) print *, 'step {k}:', n, 'rows are too few'
  !$acc parallel loop collapse(2) reduction(+:change) present(u, v)
  do j = 2, n - 1
    do i = 2, n - 1
      v(i, j) = (u(i-1, j) + u(i+1, j) + u(i, j-1) + u(i, j+1)) / {k}.5d0
      change = change + abs(v(i, j) - u(i, j))
    end do
  end do
end function
"""
# The compiler, its host compiler, a suffix, and a file's start and regions.
LANGUAGES = [
    ("heddlecc", "gcc", "c", C_START, C_REGION),
    ("heddlec++", "clang++-22", "cpp", CXX_START, C_REGION),
    ("heddlefc", "flang-22", "f90", "", FORTRAN_REGION),
]
# Arrays that are present, the bytes of each, and queues.
TABLES = [(10, 512, 1), (1000, 4 << 20, 3), (10000, 4 << 20, 30)]
# A call belongs to the first whose pattern is in its name.
GROUPS = {
    "A tiny launch": "^launch",
    "Waits and tests": "wait|test|stream",
    "Choosing and querying devices": "acc_[gs]et_|on_device",
    "Finding data": "present$|of_absent|ptr$|host_data",
    "`update` and `acc_memcpy_*`": "update|memcpy",
    "Making and removing data, in pairs": "",
}


@dataclass
class Row:
    name: str
    unit: str
    sizes: Sequence[int]
    command: Callable[[int], Command]
    peer_name: str = ""
    peer: Callable[[int], Command] | None = None


def run(command: Command) -> str:
    """Runs it in the scratch folder, which is the current one."""
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    return done.stdout


def processor_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def best_seconds(commands: list[Command], clock: Callable[[], float]) -> list[float]:
    """The commands take turns; short ones get more of them."""
    best, spent = [math.inf] * len(commands), 0.0
    for _ in range(15):
        for k, command in enumerate(commands):
            start = clock()
            run(command)
            took = clock() - start
            best[k], spent = min(best[k], took), spent + took
        if spent > 1.5 or (spent > 0.3 and max(best) < 0.05):
            break
    return best


def source(name: str, text: str) -> str:
    Path(name).write_text(text)
    return name


def regions(suffix: str, start: str, region: str, count: int) -> str:
    return source(f"regions.{suffix}", start + "".join(region.format(k=k) for k in range(count)))


def large(kind: str, size: int) -> str:
    return source(f"{kind}.c", "\n".join(LARGE_IN_ONE_WAY[kind](size)))


def compiler_row(name: str, host: str, suffix: str, start: str, region: str) -> Row:
    def under(compiler: str) -> Callable[[int], Command]:
        return lambda n: [compiler, "-O2", "-c", regions(suffix, start, region, n)]

    ours = under(str(PROGRAMS / name))
    return Row(f"`{name} -O2 -c`", "regions", (1, 10, 100), ours, f"`{host}`", under(host))


def compiler_rows() -> Iterator[Row]:
    yield from (compiler_row(*language) for language in LANGUAGES)
    yield Row(
        "`heddlecc -O2 -c`",
        "statements in a region",
        (10, 200, 2000),
        lambda n: [HEDDLECC, "-O2", "-c", large("statements", n)],
        "`gcc`",
        lambda n: ["gcc", "-O2", "-c", large("statements", n)],
    )


def tool_rows() -> Iterator[Row]:
    run([HEDDLECC, "-O2", f"{BENCH}/interface_program.c", "-o", "program"])
    run([*GCC, f"{BENCH}/interface_program.c", "-o", "gcc"])
    host, emulated = ["env", "ACC_DEVICE_TYPE=host"], ["env", "ACC_DEVICE_TYPE=emulated"]
    cold = ["sh", "-c", 'HEDDLE_CACHE_DIR=$(mktemp -d -p .) exec "$@"', "sh"]

    def by_elements(*prefix: str, program: str = "./program") -> Callable[[int], Command]:
        return lambda n: [*prefix, program, str(n), "5"]

    def by_launches(*prefix: str, program: str = "./program") -> Callable[[int], Command]:
        return lambda n: [*prefix, program, "8", str(n // 2)]

    few, many = (1000, 100_000, 1_000_000), (2, 100_000, 1_000_000)
    yield Row(
        "`explain`, cold, with NVRTC if found",
        "regions",
        (1, 5, 50),
        lambda n: [*cold, HEDDLE, "explain", regions("c", C_START, C_REGION, n)],
    )
    yield Row(
        "`explain`, without NVRTC",
        "statements in a region",
        (10, 500, 5000),
        lambda n: ["env", "HEDDLE_NVRTC=none", HEDDLE, "explain", large("statements", n)],
    )
    gcc = by_launches(*host, program="./gcc")
    yield Row("A run on the host", "tiny launches", many, by_launches(*host), "libgomp", gcc)
    profile = by_launches(*host, HEDDLE, "profile", "--")
    yield Row("`profile`", "tiny launches", many, profile, "the run", by_launches(*host))
    for name, device in (("host", host), ("emulated", emulated)):
        yield Row(
            f"`verify`, {name}", "elements", few, by_elements(*device, HEDDLE, "verify", "--")
        )
    tune = by_elements(*host, HEDDLE, "tune", "--budget", "2", "--")
    yield Row("`tune --budget 2`", "elements", few, tune)
    yield Row("The emulator", "elements", few, by_elements(*emulated))
    yield Row("The emulator", "tiny launches", (2, 1000, 10_000), by_launches(*emulated))
    watched = by_elements(*emulated, "HEDDLE_EMULATED_RACES=1")
    yield Row("The race checker", "elements", few, watched)


def figure(value: float) -> str:
    """Two significant digits."""
    rounded = float(f"{value:.2g}")
    return f"{rounded:,.0f}" if rounded >= 10 else f"{rounded:.1f}"


def figures(values: Sequence[float]) -> str:
    return " / ".join(map(figure, values))


def print_commands(rows: Iterator[Row], clock: Callable[[], float], wanted: str) -> None:
    print("| Command | Sizes | Milliseconds | Times its peer's |\n|---|---|---|---|")
    for row in (row for row in rows if wanted in row.name):
        makers = [row.command, *([row.peer] if row.peer else [])]
        times = [best_seconds([make(n) for make in makers], clock) for n in row.sizes]
        ratios = f"{figures([t[0] / t[1] for t in times])} ({row.peer_name})" if row.peer else ""
        sizes = " / ".join(f"{size:,}" for size in row.sizes)
        cells = [row.name, f"{sizes} {row.unit}", figures([1000 * t[0] for t in times]), ratios]
        print("|", " | ".join(cells), "|", flush=True)


def time_calls(program: str, device: str) -> CallTimes:
    driver = os.path.abspath("libcuda.so.1")
    settings = [f"ACC_DEVICE_TYPE={device}", f"HEDDLE_NVRTC={driver}", f"LD_PRELOAD={driver}"]
    times: CallTimes = {}
    for arrays, size, queues in TABLES * 3:
        for line in run(
            ["env", *settings, program, *map(str, (arrays, size, queues))]
        ).splitlines():
            took, name = line.split("\t")
            each = times.setdefault(name, {})
            each[arrays] = min(float(took), each.get(arrays, math.inf))
    return times


def call_cells(names: list[str], ours: CallTimes, theirs: CallTimes) -> list[str]:
    """For each of TABLES, the mean of these calls' times and of their ratios; and the worst."""
    own = [name for name in names if name in ours]
    both = [name for name in own if name in theirs]
    sizes = [arrays for arrays, _, _ in TABLES]
    times = [geometric_mean(ours[name][n] for name in own) for n in sizes if own]
    ratios = [[ours[name][n] / theirs[name][n] for name in both] for n in sizes if both]
    worst = f"; worst {figure(max(map(max, ratios)))}" if len(both) > 1 else ""
    return [figures(times), figures([geometric_mean(each) for each in ratios]) + worst]


def print_calls(each: bool) -> None:
    parts = [f"{BENCH}/launch_cost_{part}.c" for part in ("driver", "defaults")]
    driver = ["gcc", "-O2", "-shared", "-fPIC", f"-I{BENCH.parent}/src", *parts]
    run([*driver, f"{BENCH}/interface_driver.c", "-Wl,-soname,libcuda.so.1", "-olibcuda.so.1"])
    run([HEDDLECC, "-O2", f"{BENCH}/interface_calls.c", "-o", "ours"])
    run([*GCC, "-DKERNELS=ON_HOST", f"{BENCH}/interface_calls.c", "-o", "theirs"])
    columns = [(time_calls("./ours", d), time_calls("./theirs", d)) for d in ("nvidia", "host")]
    groups: dict[str, list[str]] = {}
    for name in columns[0][0]:
        group = next(group for group, pattern in GROUPS.items() if re.search(pattern, name))
        groups.setdefault(f"`{name}`" if each else group, []).append(name)
    print("| Calls | GPU, ns | Times libgomp's | Host, ns | Times libgomp's |")
    print("|---|---|---|---|---|")
    for group, names in groups.items():
        cells = [cell for column in columns for cell in call_cells(names, *column)]
        print("|", " | ".join([group if each else f"{group} ({len(names)})", *cells]), "|")


def main() -> None:
    parts = ["compilers", "tools", "calls"]
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--part", choices=parts, action="append", help="time only this part")
    parser.add_argument("--row", default="", help="time only the commands with this in their name")
    parser.add_argument(
        "--processor", action="store_true", help="give processor time, for a busy machine"
    )
    parser.add_argument("--each", action="store_true", help="give each call a row of its own")
    arguments = parser.parse_args()
    chosen = arguments.part or parts
    makers = {"compilers": compiler_rows, "tools": tool_rows}
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["HEDDLE_CACHE_DIR"] = f"{scratch}/cache"
        if chosen != ["calls"]:
            rows = (row for part in makers if part in chosen for row in makers[part]())
            clock = processor_seconds if arguments.processor else time.perf_counter
            print_commands(rows, clock, arguments.row)
            print()
        if "calls" in chosen:
            print_calls(arguments.each)


if __name__ == "__main__":
    main()
