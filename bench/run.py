#!/usr/bin/env python3
"""Times the workloads under heddle and its peers, interleaved in one run.

The contenders are heddle, unoptimized (the same program under HEDDLE_DISABLE=all) and gcc (GCC's
OpenACC, which on the host uses one thread); on the host also openmp (each workload's OpenMP twin),
and on a GPU cuda (the best hand-written variant of each application). A peer that cannot be built
or run is left out, with a note. The exit status is 1 if heddle fails or any checksum differs.
"""

from __future__ import annotations

import argparse
import math
import os
import platform
import re
import shlex
import statistics
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import report
from gpu import Gpu
from programs import (
    BENCH,
    CONTENDERS,
    CUDA,
    HEDDLE,
    UNOPTIMIZED,
    Builder,
    Workload,
    competes,
    program_path,
    read_workloads,
)

PEAK_MEBIBYTES = 1024
RESULT_LINE = re.compile(r"^\S+ ([0-9.]+) (\S+)$", re.MULTILINE)


class NoResult(Exception):
    """A program gave no time; the text says why."""


@dataclass
class Runner:
    folder: Path
    device: str
    full: bool
    timeout: float
    notes: dict[str, list[str]] = field(default_factory=dict)  # the workloads that each concerns
    failed: bool = False

    def note(self, contender: str, workload: Workload, reason: str, is_failure: bool) -> None:
        heading = f"{'error' if is_failure else 'skipped'}: {contender}: {reason}"
        self.notes.setdefault(heading, []).append(workload.name)
        self.failed |= is_failure

    def run_once(self, contender: str, workload: Workload) -> list[tuple[float, float]]:
        """The time and checksum of each variant that the program has."""
        environment = dict(os.environ, ACC_DEVICE_TYPE=self.device)
        for name in ("HEDDLE_DISABLE", "HEDDLE_SCHEDULE", "HEDDLE_LOG"):
            environment.pop(name, None)
        if contender == UNOPTIMIZED:
            environment["HEDDLE_DISABLE"] = "all"
        done = subprocess.run(
            [
                program_path(self.folder, self.device, contender, workload),
                workload.name if contender == CUDA else "full" if self.full else "small",
            ],
            env=environment,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=self.timeout,
            check=False,
        )
        lines = RESULT_LINE.findall(done.stdout)
        if done.returncode or not lines or "ERROR" in done.stdout:
            said = (done.stderr or done.stdout).strip().partition("\n")[0]
            raise NoResult(f"status {done.returncode}, {said or 'no output'}")
        return [(float(time), float(checksum)) for time, checksum in lines]

    def measure(self, workload: Workload, contenders: list[str], rounds: int) -> dict[str, float]:
        """Median times. Each round starts with another contender, so none is always first."""
        times: dict[str, list[float]] = {contender: [] for contender in contenders}
        reference: tuple[str, float] | None = None
        for turn in range(rounds * len(contenders)):
            contender = contenders[(turn + turn // len(contenders)) % len(contenders)]
            if contender not in times:
                continue
            try:
                variants = self.run_once(contender, workload)
            except subprocess.TimeoutExpired:
                self.note(contender, workload, f"over {self.timeout:g} s", is_failure=False)
            except (NoResult, OSError) as error:
                self.note(contender, workload, str(error), contender in (HEDDLE, UNOPTIMIZED))
            else:
                reference = reference or (contender, variants[0][1])
                wrong = [
                    checksum
                    for _, checksum in variants
                    if not math.isclose(checksum, reference[1], rel_tol=workload.tolerance)
                ]
                if not wrong:
                    times[contender].append(min(time for time, _ in variants))
                    continue
                reason = f"checksum {wrong[0]}, but {reference[0]} gave {reference[1]}"
                self.note(contender, workload, reason, is_failure=True)
            del times[contender]
        return {contender: statistics.median(laps) for contender, laps in times.items()}


def parse_arguments(workloads: list[Workload]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="a workload, `kernels` or `apps`; default: all")
    add("--device", help="nvidia or host; default: ACC_DEVICE_TYPE, else a GPU if there is one")
    add("--peers", metavar="LIST", help="only these beside heddle, as in unoptimized,openmp")
    add("--small", action="store_true", help="the test size: a quick check, not a benchmark")
    add("--rounds", type=int, default=3, help="runs of each program; default: 3")
    add("--timeout", type=float, default=300, metavar="SECONDS", help="for a run; default: 300")
    add("--flags", default="-O3 -fopenmp", help="for heddlecc and gcc; default: '-O3 -fopenmp'")
    add("--built", type=Path, metavar="DIR", help="build nothing: time the programs in DIR")
    add("--build-only", action="store_true", help="leave the programs in --out, for --built")
    add("--out", type=Path, metavar="DIR", help="for programs, results.csv and chart.svg")
    options = parser.parse_args()
    options.out = options.out or (Path() if options.built else BENCH.parent / "build/bench")
    options.device = (options.device or os.environ.get("ACC_DEVICE_TYPE", "")).lower()
    if options.device == "emulated":
        parser.error("the emulated device is never timed: its speed says nothing about a GPU's")
    if options.device and options.device not in CONTENDERS:
        parser.error(f"unknown device {options.device}: expected nvidia or host")
    if options.rounds < 1 or options.timeout <= 0:
        parser.error("--rounds and --timeout must be positive")
    known = {word for workload in workloads for word in (workload.name, workload.folder)}
    for name in set(options.names) - known:
        parser.error(f"unknown workload {name}: expected one of {', '.join(sorted(known))}")
    return options


def find_gpu(device: str) -> Gpu | None:
    try:
        return Gpu() if device != "host" else None
    except OSError as error:
        if device:
            sys.exit(f"error: no GPU can be used: {error}")
        return None


def choose_contenders(device: str, peers: str | None) -> list[str]:
    known = CONTENDERS[device]
    chosen = known if peers is None else [HEDDLE, *filter(None, peers.split(","))]
    for name in set(chosen) - set(known):
        sys.exit(f"error: unknown peer {name}: on {device} there are {', '.join(known[1:])}")
    return [name for name in known if name in chosen]


def prepare(
    options: argparse.Namespace, runner: Runner, workloads: list[Workload]
) -> dict[Workload, list[str]]:
    """For each workload, the contenders whose programs are there to run."""
    entries = [
        (contender, workload)
        for workload in workloads
        for contender in choose_contenders(runner.device, options.peers)
        if competes(contender, workload, runner.full)
    ]
    reasons = {}
    if not options.built:
        programs = Path(os.environ.get("HEDDLE_BIN") or BENCH.parent / "build/bin").resolve()
        flags = shlex.split(options.flags)
        builder = Builder(runner.folder, runner.device, str(programs / "heddlecc"), flags)
        reasons = builder.build(entries)
    ready: dict[Workload, list[str]] = {workload: [] for workload in workloads}
    for contender, workload in entries:
        path = program_path(runner.folder, runner.device, contender, workload)
        if path.is_file():
            ready[workload].append(contender)
        else:
            runner.note(contender, workload, reasons.get(path, "not built"), contender == HEDDLE)
    return ready


def describe_host() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    threads = os.environ.get("OMP_NUM_THREADS") or len(os.sched_getaffinity(0))
    return f"{model[1] if model else platform.machine()}, {threads} threads"


def measure_peak(gpu: Gpu | None, folder: Path) -> float | None:
    try:
        if gpu:
            return gpu.peak(PEAK_MEBIBYTES)
        return float(subprocess.check_output([folder / "peak", str(PEAK_MEBIBYTES)]))
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"skipped: peak bandwidth: {error}", file=sys.stderr)
        return None


def benchmark(
    options: argparse.Namespace, runner: Runner, gpu: Gpu | None, ready: dict[Workload, list[str]]
) -> None:
    peak = measure_peak(gpu, runner.folder) if runner.full else None
    times = {}
    for number, (workload, contenders) in enumerate(ready.items(), 1):
        print(f"[{number}/{len(ready)}] {workload.name}", file=sys.stderr, flush=True)
        times[workload] = runner.measure(workload, contenders, options.rounds)
    title = gpu.name() if gpu else describe_host()
    title += "; full size" if runner.full else "; test size, not a benchmark"
    title += "" if options.built else f"; {options.flags}"
    results = report.Results(title, times, peak)
    print(report.table(results))
    report.write_csv(results, options.out / "results.csv")
    (options.out / "chart.svg").write_text(report.chart(results), encoding="utf-8")
    print(f"Wrote results.csv and chart.svg in {options.out.resolve()}")


def main() -> int:
    workloads = read_workloads()
    options = parse_arguments(workloads)
    if options.names:
        workloads = [each for each in workloads if {each.name, each.folder} & set(options.names)]
    gpu = None if options.build_only and options.device else find_gpu(options.device)
    device = options.device or ("nvidia" if gpu else "host")
    try:
        options.out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        sys.exit(f"error: cannot make {options.out}: {error.strerror}")
    folder = (options.built or options.out).resolve()
    runner = Runner(folder, device, not options.small, options.timeout)
    ready = prepare(options, runner, workloads)
    if not options.build_only:
        benchmark(options, runner, gpu, ready)
    for heading, names in runner.notes.items():
        print(f"{heading} ({', '.join(names) if len(names) < 5 else f'{len(names)} workloads'})")
    return int(runner.failed)


if __name__ == "__main__":
    sys.exit(main())
