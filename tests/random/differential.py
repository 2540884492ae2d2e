#!/usr/bin/env python3
"""Generates OpenACC programs with random schedules, and compares what each prints under heddle with
what its sequential C prints, bit for bit. A failing case is shrunk, and left in the output folder.
"""

import argparse
import itertools
import os
import re
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from program import generate
from tree import shrink

HERE = Path(__file__).resolve().parent
MODES = {
    "host": {"ACC_DEVICE_TYPE": "host"},
    "emulated": {"ACC_DEVICE_TYPE": "emulated"},
    "unoptimized": {"ACC_DEVICE_TYPE": "emulated", "HEDDLE_DISABLE": "all"},
    "nvidia": {"ACC_DEVICE_TYPE": "nvidia"},
}
# What HEDDLE_LOG shows when a launch, or its plan, has an optimization.
SIGNS = {
    "coarsen": r"launch .* coarsen\((?!1, 1, 1)",
    "adjacent": r"launch .* layout\(adjacent",
    "lanes": r"launch .* lanes\((?!1\))",
    "split": r"plan .*split\(",
    "order": r"plan .*order\(",
    "specialize": r"plan .*specialize\(",
    "unroll": r"plan .*(inner_unroll\((?!1\))| unroll\()",
    "fuse": r"(?<!not )fused",
    "fission": r"fission|cut in",
}


def call(*command, **variables):
    try:
        environment = {**os.environ, **variables}
        return subprocess.run(
            command, env=environment, capture_output=True, text=True, errors="replace", timeout=300
        )
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, 1, "", "timed out")


def complaint(done):
    lines = done.stderr.splitlines()
    said = [line for line in lines if re.search("error|fault|timed out|ERROR", line)]
    return f"exit {done.returncode}: {(said or lines or [''])[0][:300]}"


class Trial:
    """Builds and runs one program. `failure` is None, or (the mode, what went wrong)."""

    def __init__(self, options, tree, modes, reference_flags=()):
        self.failure, self.log, self.invalid = None, "", ""
        source, sequential, program = (
            options.out / n for n in ("random.c", "sequential", "random")
        )
        source.write_text(tree.text())
        flags = [f"-I{HERE / 'Inputs'}", source, "-lm", "-o"]
        done = call(options.cc, "-w", "-ffp-contract=off", *reference_flags, *flags, sequential)
        expected = done if done.returncode else call(sequential)
        if expected.returncode:
            self.invalid = complaint(expected)
            return
        done = call(options.heddlecc, options.optimize, "-gpu=nofma", *flags, program)
        if done.returncode:
            self.failure = "compiling", complaint(done)
            return
        for mode in modes:
            done = call(program, HEDDLE_LOG="launch,plan", **MODES[mode])
            self.log += done.stderr
            lines = itertools.zip_longest(done.stdout.splitlines(), expected.stdout.splitlines())
            wrong = next((want for got, want in lines if got != want), None)
            if done.returncode or wrong:
                self.failure = mode, complaint(done) if done.returncode else f"wrong: {wrong}"
                return


def kind_of(failure):
    """What must stay the same while a program shrinks."""
    return failure and (failure[0], failure[1].split(":")[0])


def report(options, seed, failure):
    print(f"seed {seed}: {failure[0]}: {failure[1]}", flush=True)
    modes = [failure[0]] if failure[0] in MODES else []
    deadline = time.monotonic() + options.shrink

    def fails(tree):
        in_time = time.monotonic() < deadline
        return in_time and kind_of(Trial(options, tree, modes).failure) == kind_of(failure)

    named = re.match(r"wrong: (\d+)", failure[1])
    alone = (generate(seed, [n]) for n in ([int(named[1])] if named else range(options.cases)))
    tree = next(filter(fails, alone), None) or generate(seed, range(options.cases))
    shrink(tree, lambda: fails(tree))
    path = options.out / f"failure_{seed}.c"
    path.write_text(tree.text())
    print(f"    see {path}; build it with -gpu=nofma -I{HERE / 'Inputs'}", flush=True)


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    build, add = HERE.parents[1] / "build", parser.add_argument
    add("--first", type=int, default=0, help="the first seed")
    add("--programs", type=int, default=10)
    add("--cases", type=int, default=8, help="chains of regions in each program")
    add("--modes", default="host,emulated", help=f"a comma list of {', '.join(MODES)}")
    add("--shrink", type=float, default=300, metavar="SECONDS", help="for each failure")
    add("--optimize", default="-O2", metavar="FLAG", help="for heddlecc")
    add("--check-generator", action="store_true", help="run the sequential C under sanitizers")
    add("--heddlecc", default=build / "bin/heddlecc")
    add("--cc", default="cc")
    add("--out", type=Path, default=build / "random")
    return parser.parse_args()


def main():
    options = parse_arguments()
    options.out = options.out.resolve()
    options.out.mkdir(parents=True, exist_ok=True)
    os.environ["HEDDLE_CACHE_DIR"] = str(options.out / "cache")
    sanitizers = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
    failed, fired = 0, Counter()
    for count, seed in enumerate(range(options.first, options.first + options.programs), 1):
        tree = generate(seed, range(options.cases))
        trial = Trial(options, tree, options.modes.split(","), sanitizers * options.check_generator)
        if trial.invalid:
            sys.exit(f"seed {seed}: the generator wrote a wrong program: {trial.invalid}")
        if trial.failure:
            failed += 1
            report(options, seed, trial.failure)
        fired.update(name for name, sign in SIGNS.items() if re.search(sign, trial.log))
        if count % 10 == 0 or count == options.programs:
            shares = ", ".join(f"{name} {fired[name]}" for name in SIGNS)
            print(f"{count} programs, {failed} failed; planned in: {shares}", flush=True)
    return failed > 0


if __name__ == "__main__":
    sys.exit(main())
