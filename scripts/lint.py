#!/usr/bin/env python3
"""Runs the formatters and linters over every file that git knows or would add."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# For the programs that heddlecc builds, and CMake does not: tests, examples and benchmarks.
SAMPLE_FLAGS = ["-w", "-D_OPENACC=201811", "-Iinclude", "-Isrc", "-Itests", "-Ibench/workloads"]


def run(*command: object) -> bool:
    """Says whether the command passed, and shows its output only if it did not."""
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        print(re.sub(r"\d+ warnings? generated\.\n", "", done.stdout + done.stderr), end="")
    return done.returncode == 0


def files(*patterns: str) -> list[Path]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", *patterns]
    names = subprocess.check_output(command, text=True).split("\0")
    return sorted({Path(name) for name in names if Path(name).is_file()})


def python_tool(build: Path, name: str) -> Path:
    """A pinned tool from PyPI, in a virtual environment that is made on first use."""
    environment = build / "venv"
    wanted, installed = ROOT / "scripts/requirements.txt", environment / "requirements.txt"
    if not installed.exists() or installed.read_text() != wanted.read_text():
        print(f"Installing {wanted.relative_to(ROOT)} from PyPI into {environment}", flush=True)
        if not (
            run(sys.executable, "-m", "venv", "--clear", environment)
            and run(environment / "bin/python", "-m", "pip", "install", "-r", wanted)
        ):
            sys.exit("error: the linters for Python could not be installed")
        installed.write_text(wanted.read_text())
    return environment / "bin" / name


def clang_format(_build: Path, paths: list[Path]) -> bool:
    sources = [path for path in paths if path.suffix in (".c", ".h")]
    return not sources or run("clang-format", "--dry-run", "--Werror", *sources)


def mpi_flags() -> list[str]:
    folders = subprocess.check_output(["mpicc", "--showme:incdirs"], text=True)
    return [f"-isystem{folder}" for folder in folders.split()]


def tidy_one(build: Path, compiled: set[Path], source: Path) -> bool:
    tidy = ["clang-tidy", "--quiet", f"--extra-arg=-isystem{build.resolve()}/lint-include"]
    if source.resolve() in compiled:
        # The commands there have options of GCC's optimizer that Clang lacks.
        return run(*tidy, "--extra-arg=-Wno-ignored-optimization-argument", "-p", build, source)
    if re.search(rb"^// NO-TIDY: \w", source.read_bytes(), re.MULTILINE):
        return True
    mpi = mpi_flags() if b"#include <mpi.h>" in source.read_bytes() else []
    return run(*tidy, source, "--", *SAMPLE_FLAGS, *mpi)


def clang_tidy(build: Path, paths: list[Path]) -> bool:
    # Debian installs omp.h for one version of Clang at a time, and the benchmarks need version 22.
    (build / "lint-include").mkdir(exist_ok=True)
    shutil.copy("/usr/lib/llvm-22/lib/clang/22/include/omp.h", build / "lint-include")
    database = json.loads((build / "compile_commands.json").read_text())
    compiled = {Path(entry["file"]).resolve() for entry in database}
    sources = [path for path in paths if path.suffix == ".c"]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return all(list(pool.map(partial(tidy_one, build, compiled), sources)))


def ruff(build: Path, _paths: list[Path]) -> bool:
    tool = python_tool(build, "ruff")
    return run(tool, "check", "--no-cache") & run(tool, "format", "--no-cache", "--diff")


def mypy(build: Path, _paths: list[Path]) -> bool:
    scripts = files("*.py", ":!tests")
    return run(python_tool(build, "mypy"), "--strict", f"--cache-dir={build}/mypy", *scripts)


def layers(_build: Path, _paths: list[Path]) -> bool:
    return run(sys.executable, "scripts/layers.py")


CHECKS: dict[str, Callable[[Path, list[Path]], bool]] = {
    "clang-format": clang_format,
    "layers": layers,
    "ruff": ruff,
    "mypy": mypy,
    "clang-tidy": clang_tidy,
}


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", help="check only the C under these; skips the rest")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="a configured build")
    parser.add_argument("--fix", action="store_true", help="reformat, and check nothing")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    chosen = [os.path.abspath(path) for path in arguments.paths]
    os.chdir(ROOT)
    paths = files(*chosen)
    if arguments.fix:
        sources = [path for path in paths if path.suffix in (".c", ".h")]
        formatted = not sources or run("clang-format", "-i", *sources)
        return formatted and (bool(chosen) or run(python_tool(build, "ruff"), "format", "-n"))

    passed = True
    for name in ("clang-format", "clang-tidy") if chosen else CHECKS:
        clean = CHECKS[name](build, paths)
        print(f"{name}: {'clean' if clean else 'FAILED'}", flush=True)
        passed &= clean
    return passed


if __name__ == "__main__":
    sys.exit(not main())
