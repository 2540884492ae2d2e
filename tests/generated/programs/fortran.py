"""Generates Fortran programs, and compares heddlefc's results with flang's sequential ones.

Each seed gives one program. Several share a file, as subroutines that print one line each. All
values are small whole numbers, so no rounding can differ.
"""

import argparse
import os
import random
import subprocess
import sys
from pathlib import Path

ARRAYS = "abc"
INDICES = "ijk"
FOLDS = ["sum", "maxval", "minval"]


class Program:
    """Three arrays of one shape, each with its own bounds and its own kind of storage."""

    def __init__(self, seed):
        self.seed = seed
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.rank = self.pick([1, 2, 2, 3])
        most = [70, 11, 6][self.rank - 1]
        self.sizes = [self.random.randint(3, most) for _ in range(self.rank)]
        self.lower = {a: [self.pick([1, 1, 0, -3]) for _ in self.sizes] for a in ARRAYS}
        self.type = self.pick(["integer", "integer(8)", "real", "real(8)"])
        self.storage = {a: self.pick(["explicit", "assumed", "strided", "member"]) for a in ARRAYS}
        self.colons = ",".join(":" * self.rank)

    def name(self, array):
        return f"g%{array}" if self.storage[array] == "member" else array

    def element(self, array, reach):
        """Indices run from 2 to the size less 1."""
        subscripts = [
            f"{index}{lower - 1 + self.random.randint(-reach, reach):+d}"
            for index, lower in zip(INDICES, self.lower[array], strict=False)
        ]
        return f"{self.name(array)}({','.join(subscripts)})"

    def section(self, array):
        """Of the sizes less 1."""
        triplets = []
        for axis, lower in enumerate(self.lower[array]):
            first = lower + self.pick([0, 1])
            last = f"n{axis}{first - 2:+d}"
            triplets.append(self.pick([f"{first}:{last}"] * 4 + [f"{last}:{first}:-1"]))
        return f"{self.name(array)}({','.join(triplets)})"

    def value(self, leaf, depth=2):
        if not depth or self.random.random() < 0.2:
            return self.pick([leaf(), leaf(), leaf(), f"{self.random.randint(1, 9)}*one", "t*one"])
        x, y = self.value(leaf, depth - 1), self.value(leaf, depth - 1)
        return self.pick(
            [f"({x} + {y})", f"({x} - {y})", f"max({x}, {y})", f"abs({x})", f"mix({x}, {y})"]
            + [f"merge({x}, {y}, {leaf()} > 40)", f"sign({x}, 2*{y} + one)", f"dim({x}, {y})"]
        )

    def bounded(self, leaf):
        return f"{self.pick(['mod', 'modulo'])}({self.value(leaf)}, 97*one)"

    def nest(self, body):
        for axis in range(self.rank):
            bounds = self.pick(["2, n{0}-1"] * 4 + ["n{0}-1, 2, -1", "2, n{0}-1, t"])
            body = [f"do {INDICES[axis]} = {bounds.format(axis)}", *body, "end do"]
        return body

    def loop_body(self, target, is_independent):
        def leaf():
            array = self.pick(ARRAYS)
            return self.element(array, int(array != target or not is_independent))

        store = f"{self.element(target, 0)} = {self.bounded(leaf)}"
        return self.pick(
            [[store]] * 3
            + [
                [f"if ({leaf()} < 30) cycle", store],
                [
                    f"select case (int({leaf()}))",
                    "case (:9, 50)",
                    "case default",
                    store,
                    "end select",
                ],
                ["do m = 1, 3", store, f"if ({leaf()} > 60) exit", "end do"],
            ]
        )

    def parallel_loop(self):
        target = self.pick(ARRAYS)
        body = self.loop_body(target, True)
        clauses = self.pick(["", f" collapse({self.rank})", " gang"])
        if self.random.random() < 0.3:
            clauses += " reduction(+:s)"
            body.append(f"s = s + int({self.element(target, 0)})")
        return [f"!$acc parallel loop{clauses}", *self.nest(body)]

    def kernels_statement(self):
        def leaf():
            return self.section(self.pick(ARRAYS))

        def assignment():
            return f"{leaf()} = {self.bounded(leaf)}"

        return self.pick(
            [
                self.nest(self.loop_body(self.pick(ARRAYS), self.pick([True, False]))),
                [assignment()],
                [assignment()],
                [f"where ({leaf()} > 45)", assignment(), "elsewhere", assignment(), "end where"],
                [f"s = s + {self.pick(FOLDS)}(int({leaf()})) + count({leaf()} > 9)"],
            ]
        )

    def step(self):
        kind = self.random.random()
        if kind < 0.45:
            lines = self.parallel_loop()
        else:
            construct = "kernels" if kind < 0.93 else "serial"
            lines = [f"!$acc {construct}" + (" copy(s)" if construct == "serial" else "")]
            for _ in range(self.pick([1, 1, 2])):
                lines += self.kernels_statement()
            lines.append(f"!$acc end {construct}")
        return self.pick([lines] * 5 + [["if (mod(s + t, 2) == 0) then", *lines, "end if"]])

    def bounds(self, array, form):
        return ",".join(
            form.format(low, axis, low - 1) for axis, low in enumerate(self.lower[array])
        )

    def text(self):
        extents = ", ".join(f"n{axis}" for axis in range(self.rank))
        dummies, actuals, setup, wholes = [], [], [], []
        for array, storage in self.storage.items():
            explicit = self.bounds(array, "{0}:n{1}{2:+d}")
            shape = explicit if storage in ("explicit", "member") else self.bounds(array, "{0}:")
            dummies.append(f"{self.type} :: {array}({shape})")
            whole = f"g%{array}" if storage == "member" else f"h{array}"
            room = self.bounds(array, "2*n{1}") if storage == "strided" else explicit
            part = self.bounds(array, self.pick(["1:2*n{1}:2", "2*n{1}:1:-2"]))
            actuals.append("unused" if storage == "member" else whole)
            actuals[-1] += f"({part})" if storage == "strided" else ""
            wholes.append(whole)
            setup += [
                f"allocate({whole}({room}))",
                f"call fill({whole}, size({whole}), {ord(array)})",
            ]
        sizes = ", ".join(map(str, self.sizes))
        steps = [line for _ in range(self.pick([1, 2, 2, 3])) for line in self.step()]
        return f"""module m{self.seed}
implicit none
{self.type}, parameter :: one = 1
type grid
{self.type}, allocatable, dimension({self.colons}) :: a, b, c
end type
contains
elemental {self.type} function mix(x, y)
!$acc routine seq
{self.type}, intent(in) :: x, y
mix = 3*x - y
end function
subroutine fill(x, n, start)
integer :: n, start, i
{self.type} :: x(n)
x = [(mod(start + i*i, 97), i = 1, n)]
end subroutine
integer(8) function digest(x, n)
integer :: n, i
{self.type} :: x(n)
digest = sum([(int(x(i), 8)*(7*i + 1), i = 1, n)])
end function
subroutine work(g, a, b, c, s, {extents})
type(grid) :: g
integer :: s, t, i, j, k, m, {extents}
{os.linesep.join(dummies)}
do t = 1, {self.pick([1, 2, 3])}
{os.linesep.join(steps)}
end do
end subroutine
subroutine run{self.seed}(s, {extents})
type(grid) :: g
{self.type}, allocatable, dimension({self.colons}) :: ha, hb, hc
{self.type} :: unused(1)
integer :: s, {extents}
{os.linesep.join(setup)}
!$acc data copy(g, {", ".join(wholes)})
call work(g, {", ".join(actuals)}, s, {extents})
!$acc end data
print *, {self.seed}, s, {", ".join(f"digest({w}, size({w}))" for w in wholes)}
end subroutine
subroutine start{self.seed}
integer :: s
s = 0
call run{self.seed}(s, {sizes})
end subroutine
end module
"""


def file_text(seeds):
    uses = "".join(f"use m{seed}, only: start{seed}\n" for seed in seeds)
    calls = "".join(f"call start{seed}\n" for seed in seeds)
    return "".join(Program(seed).text() for seed in seeds) + f"{uses}{calls}end\n"


def output_of(command, folder, **environment):
    done = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=False,
    )
    return done.stdout + (
        f"status {done.returncode}: {done.stderr[:600]}" if done.returncode else ""
    )


def check(seeds, options):
    source = f"from{seeds[0]}.f90"
    (options.out / source).write_text(file_text(seeds))
    problems = output_of([options.flang, source, "-o", "reference"], options.out)
    problems += output_of([options.heddlefc, source, "-o", "program"], options.out)
    if problems:
        return [f"{source}: {problems}"]
    expected = output_of(["./reference"], options.out).splitlines()
    differences = []
    for device in options.devices.split(","):
        got = output_of(["./program"], options.out, ACC_DEVICE_TYPE=device).splitlines()
        differences += [f"{source} on {device}: {line}" for line in got if line not in expected]
        if len(got) < len(seeds):
            differences.append(f"{source} on {device}: output is missing")
    return differences


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--heddlefc", required=True)
    parser.add_argument("--flang", default="flang-22")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--programs", type=int, default=20)
    parser.add_argument("--per-file", type=int, default=20)
    parser.add_argument("--devices", default="host,emulated")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    seeds = range(options.first, options.first + options.programs)
    count = 0
    for start in range(0, len(seeds), options.per_file):
        for difference in check(seeds[start : start + options.per_file], options):
            print(difference, flush=True)
            count += 1
    print(f"{len(seeds)} programs, {count} differences")
    return int(count > 0)


if __name__ == "__main__":
    sys.exit(main())
