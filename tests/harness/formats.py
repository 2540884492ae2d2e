"""Kinds of test whose files need no RUN line: each class says what a file's commands are."""

import csv
import re
import shlex
from pathlib import Path

import lit.formats
import lit.Test
import lit.TestRunner

WORKLOADS = Path(__file__).resolve().parents[2] / "bench/workloads"
INCLUDE = "-I%root/bench/workloads"
GPU_MODES = ("watched", "unoptimized", "wide")
# NVRTC optimizes quite differently from sm_100 on.
ARCHITECTURES = ("sm_90", "sm_120")


def compiler_for(source):
    return "%heddlecxx -std=c++20" if source.suffix == ".cpp" else "%heddlecc"


def build_cleanly(flags="", compiler="%heddlecc"):
    return [
        f'{compiler} -O2 {flags} "%s" -o "%t" -lm -pthread 2> "%t.messages"',
        'not grep warning: "%t.messages"',
    ]


def run_everywhere():
    """Leaves each mode's output in %t.MODE. On the emulated device, a kernel must have run."""
    commands = ['%host "%t" > "%t.host"']
    for mode in GPU_MODES:
        commands += [
            f'%{mode} HEDDLE_LOG=launch "%t" > "%t.{mode}" 2> "%t.log"',
            'grep -q "^heddle: launch" "%t.log"',
        ]
    return commands


def run_ptx():
    """Runs NVRTC's own code, for each architecture that it knows."""
    return [
        f'%if {name} %{{ %{name} HEDDLE_LOG=launch "%t" 2> "%t.{name}" > /dev/null && '
        f'grep -q "^heddle: launch.* as {name}$" "%t.{name}" %}} %else %{{ true %}}'
        for name in ARCHITECTURES
    ]


class Scripted(lit.formats.ShTest):
    def commands(self, source):
        raise NotImplementedError

    def execute(self, test, lit_config):
        commands = self.commands(Path(test.getSourcePath()))
        return lit.TestRunner.executeShTest(test, lit_config, False, preamble_commands=commands)


class Unit(Scripted):
    """A cmocka program, which CMake has built."""

    def commands(self, source):
        return [f"timeout 300 env ASAN_OPTIONS=detect_leaks=1 %build/unit/test_{source.stem}"]


class SelfChecking(Scripted):
    """A right program that exits 0 on every device."""

    flags = ""

    def commands(self, source):
        commands = build_cleanly(self.flags, compiler_for(source)) + run_everywhere() + run_ptx()
        if re.search(rb"^// RACY: \w", source.read_bytes(), re.MULTILINE):
            return [command.replace("%watched", "%emulated") for command in commands]
        return commands


class Diagnosis(Scripted):
    """A mistake. Line 1 is `// expect: error|warning|abort LINE WORD`: one message of that kind
    names that line and that word. An abort is an error at run time."""

    def commands(self, source):
        first = source.read_text().partition("\n")[0]
        expected = re.fullmatch(r"// expect: (error|warning|abort) (\d+) (\w+)", first)
        if not expected:
            raise ValueError(f"{source}:1: not `// expect: error|warning|abort LINE WORD`")
        kind, line, word = expected.groups()
        build = f'{compiler_for(source)} -O2 "%s" -o "%t" -lm 2> "%t.messages"'
        steps = {
            "error": [f"not {build}"],
            "warning": [build],
            "abort": [build, '%emulated not "%t" 2> "%t.messages"'],
        }
        place = rf"{re.escape(source.name)}:{line}\b" + ("" if kind == "abort" else f".*{kind}")
        return [*steps[kind], f'grep {shlex.quote(place)} "%t.messages" | grep -w {word}']


class BorrowedTest(lit.Test.Test):
    """A test whose source lies outside tests/."""

    def __init__(self, suite, path, config, source):
        super().__init__(suite, path, config)
        self.source = source

    def getSourcePath(self):
        return str(self.source)


class ForEachWorkload(Scripted):
    """One test for each program in the given folders of bench/."""

    folders = ("*",)

    def sources(self):
        return sorted(path for name in self.folders for path in WORKLOADS.glob(f"{name}/*.c"))

    def getTestsInDirectory(self, suite, path, lit_config, config):
        for source in self.sources():
            yield BorrowedTest(suite, (*path, source.name), config, source)


class Workload(ForEachWorkload):
    """A workload prints, on every device, the checksum of its sequential C."""

    def commands(self, source):
        outputs = " ".join(f'"%t.{mode}"' for mode in ("host", *GPU_MODES))
        rows = csv.DictReader((WORKLOADS / "workloads.csv").read_text().splitlines())
        tolerance = {row["name"]: row["tolerance"] for row in rows}[source.stem]
        return [
            f'%cc -O2 {INCLUDE} "%s" -o "%t.sequential" -lm',
            '"%t.sequential" > "%t.expected"',
            *build_cleanly(INCLUDE),
            *run_everywhere(),
            '%emulated %heddle verify --launches 2 -- "%t" 2> "%t.verdict"',
            'not grep warning: "%t.verdict"',
            f'awk -v tolerance={tolerance} -f %root/scripts/checksums.awk "%t.expected" {outputs}',
        ]


class Sweep(ForEachWorkload):
    """No coarsening factor changes a byte of a kernel's output; see coarsen/sweep.py."""

    folders = ("kernels",)

    def __init__(self, extent):
        super().__init__()
        self.extent = extent

    def commands(self, source):
        return [
            *build_cleanly(f"{INCLUDE} -include %root/tests/passes/coarsen/Inputs/bytes.h"),
            f'timeout 900 %python %root/tests/passes/coarsen/sweep.py "%s" "%t" {self.extent}',
        ]
