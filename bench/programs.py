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

from twin import STYLES, openmp_twin

BENCH = Path(__file__).resolve().parent
WORKLOADS = BENCH / "workloads"

HEDDLE, UNOPTIMIZED, GCC, OPENMP, CUDA = "heddle", "unoptimized", "gcc", "openmp", "cuda"
CONTENDERS = {
    "host": [HEDDLE, UNOPTIMIZED, GCC, OPENMP],
    "nvidia": [HEDDLE, UNOPTIMIZED, GCC, CUDA],
}
FAST_MATH = "-ffast-math"
CLANG = "clang-22"
# The fastest of these counts.
OPENMP_BUILDS = {
    f".openmp-{name}-{style}": (compiler, style)
    for name, compiler in (("gcc", "gcc"), ("clang", CLANG))
    for style in STYLES
}
# For a GPU that is not at hand: newer ones compile the PTX.
ANY_GPU = [f"-gencode=arch=compute_{sm},code=[sm_{sm},compute_{sm}]" for sm in (80, 90)]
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
    footprint_bytes: int  # the least traffic to memory that a lap at full size needs; or 0
    tolerance: float  # between checksums, relative
    full_checksum: float  # of its sequential C, under gcc -O2

    @property
    def source(self) -> Path:
        return WORKLOADS / self.folder / f"{self.name}.c"

    @property
    def full_tolerance(self) -> float:
        """Sums over millions of elements round differently in another order."""
        return 100 * self.tolerance


def read_workloads() -> list[Workload]:
    with (WORKLOADS / "workloads.csv").open(newline="") as file:
        rows = list(csv.reader(file))[1:]
    return [Workload(row[0], row[1], int(row[2]), float(row[3]), float(row[4])) for row in rows]


def program_paths(folder: Path, device: str, contender: str, workload: Workload) -> list[Path]:
    if contender == CUDA:
        return [folder / "apps.cuda"]
    suffixes = {GCC: [f".gcc-{device}"], OPENMP: list(OPENMP_BUILDS)}.get(contender, [""])
    return [folder / workload.folder / (workload.name + suffix) for suffix in suffixes]


def competes(contender: str, workload: Workload, full: bool) -> bool:
    """Only the applications have hand-written CUDA, and only at full size."""
    return contender != CUDA or (workload.folder == "apps" and full)


@dataclass(frozen=True)
class Builder:
    folder: Path
    device: str
    heddlecc: str
    flags: list[str]  # for every C compiler, after its own
    is_for_here: bool = True

    def command(self, contender: str, workload: Workload, path: Path) -> list[str]:
        """heddle gets the level that Makefiles have, and each peer its best flags."""
        best = ["-O3", *["-march=native"] * self.is_for_here, *self.flags]
        if contender == CUDA:
            nvcc = shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc"
            gpus = ["-arch=native"] if self.is_for_here else ANY_GPU
            return [nvcc, "-O3", "-std=c++17", *gpus, str(BENCH / "cuda/apps.cu")]
        if contender == GCC:
            # Its offload compiler takes OpenACC or OpenMP, not both.
            flags = [flag for flag in best if flag != "-fopenmp"]
            return ["gcc", *flags, *GCC_FLAGS[self.device], str(workload.source)]
        if contender == OPENMP:
            compiler, style = OPENMP_BUILDS[path.suffix]
            twin = path.with_suffix(f".{style}.c")
            twin.write_text(openmp_twin(workload.source.read_text(), style))
            own = ["-foffload=disable"] if compiler == "gcc" else []
            # GCC calls glibc's vector functions under fast math unasked.
            if compiler == CLANG and FAST_MATH in self.flags:
                own = ["-fveclib=libmvec", "-Wl,--no-as-needed", "-lmvec"]
            return [compiler, *best, "-fopenmp", *own, str(twin)]
        return [self.heddlecc, "-O2", *self.flags, str(workload.source)]

    def build(self, entries: list[tuple[str, Workload]]) -> dict[Path, str]:
        """Builds those programs anew, and says why for each that could not be built."""
        commands = {}
        for contender, workload in entries:
            (self.folder / workload.folder).mkdir(parents=True, exist_ok=True)
            for path in program_paths(self.folder, self.device, contender, workload):
                commands[path] = self.command(contender, workload, path)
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
