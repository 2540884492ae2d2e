"""A random program: several cases, each a chain of regions that is called at a few sizes and with
its arrays apart, misaligned or overlapping. It prints a hash of the bytes of every array."""

import math
from random import Random

from region import REDUCTIONS, Array, Region
from tree import Node
from values import ARITHMETIC, NARROW, REAL, Value

MOST_POINTS = 2000  # support.h's USED is above six times this
MEMBERS = {".x": "double", ".y": "float", ".z": "short", ".u": "unsigned char"}
LONG_EXTENTS = [0, 1, 2, 7, 16, 31, 32, 33, 36, 64, 100, 129, 256, 260, 511, 1024, 1027, 2000]
SHORT_EXTENTS = [1, 2, 3, 4, 5, 8, 9, 13, 17, 35]


class Case:
    def __init__(self, random, number):
        self.random, self.number, self.count = random, number, 0
        self.depth = random.choice([1, 1, 2, 2, 2, 3, 3, 4])
        self.steering = random.choice([0, 0.9, 0.9, 0.9])
        self.forms = {}
        usual = random.choice(ARITHMETIC + REAL)
        self.arrays = []
        for name in "abcde":
            type = random.choice([usual, random.choice([*ARITHMETIC, *NARROW])])
            names = [name, f"{name}2"] if random.random() < 0.4 else [name]
            self.arrays.append(Array(names, type, shifted=random.random() < 0.4))
        self.pointers = {name: array.type for array in self.arrays for name in array.names}
        if random.random() < 0.3:
            self.arrays += [Array(["records"], type, member) for member, type in MEMBERS.items()]
            self.pointers["records"] = "Record"

    def name(self, prefix):
        self.count += 1
        return f"{prefix}{self.count}"

    def loop_form(self, depth, fresh):
        """Mostly the form that the case's other loops at this depth have, so that they can fuse."""
        return self.forms.setdefault(depth, fresh) if self.random.random() < 0.8 else fresh

    def data_clause(self):
        sections = ", ".join(f"{name}[0:USED]" for name in self.pointers)
        return f" present({sections})" if self.random.random() < 0.2 else ""

    def sizes(self):
        while True:
            sizes = self.random.choices(SHORT_EXTENTS, k=self.depth - 1)
            sizes.append(self.random.choice(LONG_EXTENTS))
            if self.random.random() < 0.2:
                self.random.shuffle(sizes)
            points = math.prod(size or 1 for size in sizes)
            if points <= MOST_POINTS and (points > 200 or self.random.random() < 0.3):
                return sizes

    def chain(self):
        random = self.random
        extents = [f"n{depth}" for depth in range(self.depth)]
        if random.random() < 0.15:
            extents = [str(size) for size in self.sizes()]
        queue = " async(1)" if random.random() < 0.1 else ""
        readable = (Value("p", "int", 3), Value("q", "int", 3), Value("gain", "double", 2))
        nodes = []
        for _ in range(random.choice([1, 1, 2, 2, 3])):
            shape = extents if random.random() < 0.85 else [f"({' * '.join(extents)})"]
            count = 0 if queue else random.choice([0, 0, 0, 1, 2])
            reductions = tuple((self.name("r"), random.choice(REDUCTIONS)) for _ in range(count))
            nodes += [Node(f"{row[1]} {name} = {row[2]};") for name, row in reductions]
            nodes.append(Region(self, shape).build(readable, reductions, queue, not nodes))
            for name, row in reductions:
                nodes.append(Node(f'print_hash("{self.number} {name}", &{name}, sizeof {name});'))
                readable += (Value(name, row[1], 1e8),)
        if random.random() < 0.15:
            nodes = [Node("for (int step = 0; step < 3; step++) {", nodes, "}")]
        return nodes + [Node("#pragma acc wait", needed=True)] * bool(queue)

    def call(self):
        random = self.random
        offsets = [0] if random.random() < 0.6 else [0, 1, 2, 3]
        pointers = {name: f"{name} + {random.choice(offsets)}" for name in self.pointers}
        for array in self.arrays:
            if len(array.names) > 1 and random.random() < 0.6:
                shift = f" + {random.choice([0, 1, 4])}" if array.shifted else ""
                pointers[array.names[1]] = pointers[array.names[0]] + shift
        scalars = [
            *self.sizes(),
            random.randint(0, 3),
            random.randint(1, 3),
            random.choice([0.5, 1.1]),
        ]
        arguments = ", ".join([*map(str, scalars), "counts", *pointers.values()])
        return Node(f"case_{self.number}({arguments});")

    def build(self):
        parameters = [f"int n{depth}" for depth in range(self.depth)]
        parameters += ["int p", "int q", "double gain", "unsigned *counts"]
        parameters += [f"{type} *{name}" for name, type in self.pointers.items()]
        head = f"\nstatic void case_{self.number}({', '.join(parameters)}) {{"
        function = Node(head, self.chain(), "}", needed=True)

        arrays = {"counts": "unsigned", **self.pointers}
        lines = [f"static _Alignas(64) {type} {name}[SIZE];" for name, type in arrays.items()]
        for array in self.arrays:
            scale = "0.37" if array.type in REAL else "1"
            for name in array.names:
                lines.append(f"FILL({name}, {array.member}, {scale}, {len(lines)});")
        lines += [f"#pragma acc data copy({', '.join(arrays)})", "{"]
        hashes = [f'print_hash("{self.number} {name}", {name}, sizeof {name});' for name in arrays]
        calls = Node("\n".join(lines), [self.call(), self.call()], "\n".join(["}", *hashes]), True)
        runner = Node(f"\nstatic void run_{self.number}(void) {{", [calls], "}", needed=True)
        return Node("", [function, runner])


def generate(seed, cases):
    """`cases` are numbers; a case is the same whichever others the program has."""
    parts = [Case(Random(f"{seed} {number}"), number).build() for number in cases]
    calls = [Node(f"run_{number}();", needed=True) for number in cases]
    main = Node("\nint main(void) {", calls, "    return 0;\n}", needed=True)
    return Node(f'/* Generated from seed {seed}. */\n#include "support.h"', [*parts, main])
