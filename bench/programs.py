"""The workloads, those who compete on them, and how their programs are built.

A folder of programs holds FOLDER/NAME (heddle's), FOLDER/NAME.SUFFIX (the others'), `apps.cuda` and
`peak`.
"""

from __future__ import annotations

import csv
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from twin import openmp_twin

BENCH = Path(__file__).resolve().parent
WORKLOADS = BENCH / "workloads"

HEDDLE, UNOPTIMIZED, GCC, OPENMP, CUDA = "heddle", "unoptimized", "gcc", "openmp", "cuda"
CONTENDERS = {
    "host": [HEDDLE, UNOPTIMIZED, GCC, OPENMP],
    "nvidia": [HEDDLE, UNOPTIMIZED, GCC, CUDA],
}
GCC_FLAGS = {
    "host": ["-fopenacc", "-foffload=disable"],
    # CUDA 13's assembler refuses GCC 12's default architecture.
    "nvidia": [
        "-fopenacc",
        "-foffload=nvptx-none",
        "-foffload-options=nvptx-none=-misa=sm_80 -lm",
        "-fno-math-errno",
    ],
}


@dataclass(frozen=True)
class Workload:
    name: str
    folder: str
    footprint_bytes: int  # the least traffic to memory that a lap at full size needs
    tolerance: float  # between checksums, relative


def read_workloads() -> list[Workload]:
    with (WORKLOADS / "workloads.csv").open(newline="") as file:
        return [
            Workload(
                row["name"], row["folder"], int(row["footprint_bytes"]), float(row["tolerance"])
            )
            for row in csv.DictReader(file)
        ]


def program_path(folder: Path, device: str, contender: str, workload: Workload) -> Path:
    if contender == CUDA:
        return folder / "apps.cuda"
    suffix = {GCC: f".gcc-{device}", OPENMP: ".openmp"}.get(contender, "")
    return folder / workload.folder / (workload.name + suffix)


def competes(contender: str, workload: Workload, full: bool) -> bool:
    """Only the applications have hand-written CUDA, and only at full size."""
    return contender != CUDA or (workload.folder == "apps" and full)


@dataclass(frozen=True)
class Builder:
    folder: Path
    device: str
    heddlecc: str
    flags: list[str]  # the same for every C compiler

    def command(self, contender: str, workload: Workload) -> list[str]:
        source = WORKLOADS / workload.folder / f"{workload.name}.c"
        if contender == CUDA:
            nvcc = shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc"
            flags = ["-O3", "-std=c++17", "-arch=native"]
            return [nvcc, *flags, str(BENCH / "cuda/apps.cu")]
        if contender == GCC:
            # Its offload compiler takes OpenACC or OpenMP, not both.
            flags = [flag for flag in self.flags if flag != "-fopenmp"]
            return ["gcc", *flags, *GCC_FLAGS[self.device], str(source)]
        if contender == OPENMP:
            twin = self.folder / workload.folder / f"{workload.name}.openmp.c"
            twin.write_text(openmp_twin(source.read_text()))
            return ["gcc", *self.flags, "-fopenmp", str(twin)]
        return [self.heddlecc, *self.flags, str(source)]

    def build(self, entries: list[tuple[str, Workload]]) -> dict[Path, str]:
        """Builds those programs anew, and says why for each that could not be built."""
        commands = {}
        for contender, workload in entries:
            (self.folder / workload.folder).mkdir(parents=True, exist_ok=True)
            path = program_path(self.folder, self.device, contender, workload)
            commands[path] = self.command(contender, workload)
        if self.device == "host":
            commands[self.folder / "peak"] = ["gcc", "-O2", "-fopenmp", str(BENCH / "peak.c")]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            reasons = pool.map(compile_program, commands, commands.values())
        return {path: reason for path, reason in zip(commands, reasons) if reason}


def compile_program(path: Path, command: list[str]) -> str:
    """Gives the reason for a failure, or nothing."""
    path.unlink(missing_ok=True)
    words = [*command, f"-I{WORKLOADS}", "-o", str(path), "-lm"]
    try:
        done = subprocess.run(words, capture_output=True, text=True, errors="replace", check=False)
    except OSError as error:
        return f"{command[0]}: {error.strerror}"
    if done.returncode == 0:
        return ""
    errors = [line for line in done.stderr.splitlines() if "error" in line]
    return errors[0] if errors else f"{command[0]} ended with status {done.returncode}"
