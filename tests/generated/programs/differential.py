#!/usr/bin/env python3
"""Generates OpenACC programs with random schedules, and compares what each prints under heddle with
what its sequential C prints, bit for bit. A failure is shrunk, and left in the output folder.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

from cxx_twin import as_cxx
from openmp_twin import respell
from source import KINDS, generate
from steering import machine, schedule_file
from tree import shrink

INPUTS = Path(__file__).resolve().parent / "Inputs"
HOST = {"ACC_DEVICE_TYPE": "host", "OMP_WAIT_POLICY": "passive"}
WATCHED = {"ACC_DEVICE_TYPE": "emulated", "HEDDLE_EMULATED_RACES": "1"}
MODES = {
    "host": {**HOST, "OMP_NUM_THREADS": "3"},
    # Each program runs alone, with its schedule and the caches and threads of its seed.
    "variants": {**HOST, "HEDDLE_VARIANTS": "eager"},
    "emulated": WATCHED,
    "unoptimized": {"ACC_DEVICE_TYPE": "emulated", "HEDDLE_DISABLE": "all"},
    "wide": {**WATCHED, "HEDDLE_EMULATED_WARP": "64", "HEDDLE_NVRTC": "none"},
    "sm_90": {**WATCHED, "HEDDLE_EMULATED_ARCH": "sm_90"},
    "sm_120": {**WATCHED, "HEDDLE_EMULATED_ARCH": "sm_120"},
    "nvidia": {"ACC_DEVICE_TYPE": "nvidia"},
}
# What HEDDLE_LOG shows when an optimization has been applied, and not just asked for. A kernel's
# plan and remarks come when it is first dispatched, and count only if it is then launched.
SIGNS = {
    "coarsen": r"heddle: launch .* coarsen\((?!1, 1, 1)",
    "split": r"heddle: plan .* split\(\w+: \d",
    "flatten": r"heddle: plan .* split\(\w+: \*",
    "shared_sum": r"remark: .*lanes share each inner sum",
    "specialize": r"remark: specialized on",
    "unroll": r"remark: (unrolled loops in full|inner loops unrolled)",
    "promote": r"remark: what this loop updates .* stays in a register",
    "interior": r"remark: .*the interior is split off",
    "tighten": r"remark: this loop is spread over the whole GPU",
    "fuse": r"heddle: unit .* runs fused",
    "fission": r"heddle: unit .* runs cut",
    "overlap": r"heddle: unit .* no wait between",
}
# What the kinds `units` and `queue` are for, whichever kernels they concern.
UNIT_SIGNS = {
    "beside": r"heddle: unit .* runs fused side by side",
    "halo": r"remark: fused .* under a mask",
    "trace": r"heddle: unit .* starts a trace",
    "graph": r"heddle: graph of",
}
FLAT_SIGNS = {"nest": r"remark: .* is taken apart by division"}
# The same for the host's variants, each of which runs as soon as it is built.
HOST_SIGNS = {
    "vector": r"remark: .*(?<!not )vectorized",
    "masks": r"remark: .*under masks",
    "private": r"remark: .*dimension for lanes",
    "peel": r"remark: .*interior",
    "jam": r"remark: .*(?<!not )jammed",
    "tile": r"remark: .*tiles of",
    "stream": r"remark: .*(?<!not )bypass the cache",
    "wavefront": r"heddle: wavefront of (?![01] )\d+ sweeps",
    "share": r"remark: .*loaded and stored once",
    "shuffle": r"remark: .*by shuffles",
    "prefetch": r"remark: .*prefetches down",
    "scout": r"remark: a short copy of the loop",
    "halves": r"remark: .*halves side by side",
    "pairs": r"remark: .*values in pairs",
    "order": r"remark: .*adds in this order",
    "sums": r"remark: .*only adds up",  # under fast math
}
VARIANT_KINDS = [*["stencils", "lanes", "tables"] * 2, "stencils", "lanes", "matrices", "nests"]
LOG = "launch,plan,unit"


def call(*command, limit=900, **variables):
    try:
        environment = {**os.environ, **variables}
        return subprocess.run(
            command,
            env=environment,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=limit,
        )
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, 1, "", "timed out")


def complaint(done):
    lines = done.stderr.splitlines()
    said = [line for line in lines if re.search("error|fault|timed out|ERROR|matches no", line)]
    return f"exit {done.returncode}: {(said or lines or [''])[0][:300]}"


def results_by_seed(output):
    results = defaultdict(list)
    for line in output.splitlines():
        results[line.split()[0]].append(line)
    return results


def optimizations_in(log):
    """Of one program's log, leaves out the kernels that never ran, and the dropped splits."""
    launched = set(re.findall(r"heddle: launch \S*?:(\d+) ", log))
    unsplit = set(re.findall(r":(\d+):\d+: warning: split\(\w+\) is dropped", log))
    found = {name for name, sign in (UNIT_SIGNS | FLAT_SIGNS).items() if re.search(sign, log)}
    planned = []
    for line in log.splitlines():
        places = re.findall(r"\.c:(\d+)", line)[:1]
        planned = places if line.startswith("heddle: plan") else planned
        places = planned if ": remark: " in line else places
        for name, sign in SIGNS.items():
            is_idle = name != "overlap" and not launched.intersection(places)
            is_dropped = name == "split" and unsplit.intersection(places)
            if re.search(sign, line) and not is_idle and not is_dropped:
                found.add(name)
    return found


def variant_settings(seed, schedule):
    return {**MODES["variants"], **machine(seed), "HEDDLE_SCHEDULE": str(schedule)}


class Trial:
    """Builds and runs one file. `failures` maps a seed to (the mode, what went wrong); a crash is
    held against every program that it kept from finishing."""

    def __init__(self, options, tree, modes, quick=()):
        self.failures, self.applied, self.invalid = {}, defaultdict(set), ""
        source, sequential, program = (
            options.out / name for name in ("random.c", "sequential", "random")
        )
        source.write_text(options.spell(tree.text()))
        text = ["-x", "c++", source, "-x", "none"] if options.cxx else [source]
        flags = [f"-I{INPUTS}", *text, options.out / "support.o", "-lm", "-ldl", "-o"]
        plain = ["clang++-22", "-Wno-narrowing"] if options.cxx else [options.cc]
        done = call(*plain, "-w", "-ffp-contract=off", *options.checks, *flags, sequential)
        done = done if done.returncode else call(sequential)
        if done.returncode:
            self.invalid = complaint(done)
            return
        self.expected = results_by_seed(done.stdout)
        quickly = {part: {"HEDDLE_HOST_CC": str(INPUTS / "quick_cc.sh")} for part in quick}
        command = [options.heddlecc, options.optimize, "-gpu=nofma", *options.link, *flags, program]
        done = call(*command, **quickly.get("host", {}))
        if done.returncode:
            self.failures = {int(seed): ("compiling", complaint(done)) for seed in self.expected}
            return
        for mode in modes:
            if mode == "variants":
                self.run_variants(program, source)
                continue
            variables = {**MODES[mode], **quickly.get("kernels", {})}
            done = call(program, HEDDLE_LOG=LOG, **variables)
            parts = re.split(r"^program (\d+)\n", done.stderr, flags=re.M)
            for seed, log in zip(parts[1::2], parts[2::2]):
                self.applied[int(seed)] |= optimizations_in(log)
            self.compare(mode, done, self.expected)
        shutil.rmtree(options.out / "cache", ignore_errors=True)

    def run_variants(self, program, source):
        schedule = source.with_suffix(".schedule")
        schedule.write_text(schedule_file(source.name, source.read_text()))
        for seed, lines in self.expected.items():
            settings = variant_settings(seed, schedule)
            done = call(program, seed, limit=60, HEDDLE_LOG="plan,unit", **settings)
            found = {name for name, sign in HOST_SIGNS.items() if re.search(sign, done.stderr)}
            self.applied[int(seed)] |= found
            self.compare("variants", done, {seed: lines})
            # The generic version would hide a variant that the C compiler refuses.
            if re.search(r"\berror\b|matches no region", done.stderr):
                self.failures.setdefault(int(seed), ("variants", complaint(done)))

    def compare(self, mode, done, expected):
        results = results_by_seed(done.stdout)
        for seed, lines in expected.items():
            is_last = seed == next(reversed(expected))
            if done.returncode and (is_last or len(results[seed]) < len(lines)):
                self.failures.setdefault(int(seed), (mode, complaint(done)))
            elif results[seed] != lines:
                wrong = next((line for line in lines if line not in results[seed]), "extra output")
                self.failures.setdefault(int(seed), (mode, f"wrong: {wrong}"))


def kind_of(failure):
    """What must stay the same while a program shrinks."""
    return failure and (failure[0], failure[1].split(":")[0])


def report(options, seed, failure):
    print(f"seed {seed}: {failure[0]}: {failure[1]}", flush=True)
    modes = [failure[0]] if failure[0] in MODES else []
    deadline, tree = time.monotonic() + options.shrink, generate([seed], options.kinds)

    def fails():
        if time.monotonic() >= deadline:
            return False
        found = Trial(options, tree, modes, options.quick).failures.get(seed)
        return kind_of(found) == kind_of(failure)

    shrink(tree, fails)
    path = options.out / f"failure_{seed}.c"
    path.write_text(options.spell(tree.text()))
    flags = " ".join(["-gpu=nofma", *options.link])
    print(f"    heddlecc {flags} -I{INPUTS} {INPUTS / 'support.c'} {path} -lm", flush=True)
    if failure[0] == "variants":
        schedule = path.with_suffix(".schedule")
        schedule.write_text(schedule_file(path.name, tree.text()))
        settings = " ".join(map("=".join, variant_settings(seed, schedule).items()))
        print(f"    {settings} ./a.out", flush=True)


def is_fault_of_tcc(options, seeds, failure):
    """tcc 0.9.27 has faults of its own: it takes (unsigned short)(signed char)-3 for -3."""
    if (
        "kernels" not in options.quick
        or MODES.get(failure[0], {}).get("ACC_DEVICE_TYPE") != "emulated"
    ):
        return False
    others = [part for part in options.quick if part != "kernels"]
    return not Trial(options, generate(seeds, options.kinds), options.modes, others).failures


def examine(options, seeds, fired):
    """Gives how many failed. A failure is tried again alone, since a neighbour may be at fault."""
    trial = Trial(options, generate(seeds, options.kinds), options.modes, options.quick)
    if trial.invalid:
        sys.exit(f"seeds from {seeds[0]}: the generator wrote a wrong program: {trial.invalid}")
    for seed in set(seeds) - set(trial.failures):
        fired.update(trial.applied[seed])
    suspects = sorted(trial.failures)
    if not suspects:
        return 0
    if len(seeds) == 1:
        if is_fault_of_tcc(options, seeds, trial.failures[seeds[0]]):
            print(f"seed {seeds[0]}: right with gcc's kernels, though not with tcc's", flush=True)
            return 0
        report(options, seeds[0], trial.failures[seeds[0]])
        return 1
    half = len(suspects) // 2 if trial.failures[suspects[0]][0] == "compiling" else 1
    parts = filter(None, (suspects[:half], suspects[half:]))
    failed = sum(examine(options, part, fired) for part in parts)
    if failed or is_fault_of_tcc(options, seeds, trial.failures[suspects[0]]):
        return failed
    print(f"seeds {seeds[0]} to {seeds[-1]}, only together: {trial.failures[suspects[0]]}")
    return 1


def export(options, seeds):
    trial = Trial(options, generate(seeds, options.kinds), (), options.quick)
    if trial.invalid or trial.failures:
        sys.exit(f"seeds from {seeds[0]}: {trial.invalid or trial.failures[seeds[0]][1]}")
    program = options.export / f"seeds_{seeds[0]}_to_{seeds[-1]}"
    subprocess.run(["strip", options.out / "random", "-o", program], check=True)
    lines = [f"{line}\n" for lines in trial.expected.values() for line in lines]
    program.with_suffix(".expected").write_text("".join(lines))


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    build, add = INPUTS.parents[3] / "build", parser.add_argument

    def words(text):
        return text.split(",")

    add("--first", type=int, default=0, help="the first seed")
    add("--programs", type=int, default=100)
    add("--together", type=int, default=25, help="programs in one file")
    add("--modes", type=words, default="host,emulated", help=f"a comma list of {', '.join(MODES)}")
    add("--kinds", type=words, help=f"a comma list of {', '.join(KINDS)}; seeds take them in turn")
    add("--quick", type=words, default=(), help="a comma list of host (gcc -O0) and kernels (tcc)")
    add("--shrink", type=float, default=300, metavar="SECONDS", help="for each failure")
    add("--optimize", default="-O2", metavar="FLAG", help="for heddlecc")
    add("--check-generator", action="store_true", help="run the sequential C under sanitizers")
    add("--least-share", type=float, default=0, help="fail if an optimization is rarer than this")
    add("--export", type=Path, metavar="FOLDER", help="run nothing; keep executables and results")
    add("--link", action="append", default=[], metavar="FLAG", help="for heddlecc; may be repeated")
    add("--heddlecc", default=Path(os.environ.get("HEDDLE_BIN") or build / "bin") / "heddlecc")
    add("--openmp", action="store_true", help="respell the programs as OpenMP")
    add("--cxx", action="store_true", help="respell the programs as C++, for heddlec++")
    add("--cc", default="cc")
    add("--out", type=Path, default=build / "random")
    options = parser.parse_args()
    usual_kinds = VARIANT_KINDS if "variants" in options.modes else ["nests"]
    options.kinds = options.kinds or usual_kinds
    for word in {*options.kinds} - {*KINDS} | {*options.modes} - {*MODES}:
        parser.error(f"unknown kind or mode {word}")
    sanitizers = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
    options.checks = sanitizers * options.check_generator
    options.out = options.out.resolve()
    options.spell = respell if options.openmp else as_cxx if options.cxx else str
    if options.cxx:
        options.heddlecc = Path(options.heddlecc).with_name("heddlec++")
    options.link += ["-mp=gpu"] * options.openmp
    return options


def main():
    options = parse_arguments()
    options.out.mkdir(parents=True, exist_ok=True)
    os.environ["HEDDLE_CACHE_DIR"] = str(options.out / "cache")
    support = [options.cc, "-O2", "-c", INPUTS / "support.c", "-o", options.out / "support.o"]
    subprocess.run(support, check=True)
    failed, fired = 0, Counter()
    names = [*SIGNS] if {*options.modes} - {"host", "variants"} else []
    names += UNIT_SIGNS if names and {"units", "queue"} & {*options.kinds} else []
    names += FLAT_SIGNS if names and "flat" in options.kinds else []
    names += HOST_SIGNS if "variants" in options.modes else []
    names = [name for name in names if name != "sums" or options.optimize == "-Ofast"]
    seeds = range(options.first, options.first + options.programs)
    for start in range(0, len(seeds), options.together):
        some = seeds[start : start + options.together]
        if options.export:
            export(options, some)
            continue
        failed += examine(options, some, fired)
        shares = ", ".join(f"{name} {fired[name]}" for name in names)
        applied = f"; applied in: {shares}" * bool(names)
        print(f"{start + len(some)} programs, {failed} failed{applied}", flush=True)
    rare = [name for name in names if fired[name] < options.least_share * len(seeds)]
    if rare:
        print(f"too seldom applied: {', '.join(rare)}")
    return bool(failed or rare)


if __name__ == "__main__":
    sys.exit(main())
