"""Random flat loops whose index is taken apart by `/` and `%`, in each integer type and spelling.
Some calls give whole rows, and others a range or a plane size that does not fit. The
sizes are parameters or members, which the device may have changed.
"""

import re
from random import Random

from tree import Node

TYPES = ["int", "int", "long", "long", "unsigned", "size_t"]
HOLDERS = {"none": "", "pointer": "g->", "chain": "top->g->", "copy": "copy."}
OPENING = """
static void run_{seed}(void) {{
    static long a[4000], b[4000];
    long total = 0;
    FILL(a, 4000, 1, 1);
    #pragma acc enter data copyin(a, b)"""
MEMBERS = """
    Sizes{seed} sizes = {{{fields}}}, *g = &sizes;
    struct {{ Sizes{seed} *g; }} outer = {{g}}, *top = &outer;
    #pragma acc enter data copyin(top[0:1], top->g[0:1])"""
CLOSING = """    #pragma acc exit data copyout(a, b)
    print_hash("{seed} a", a, sizeof a);
    print_hash("{seed} b", b, sizeof b);
    print_hash("{seed} total", &total, sizeof total);
}}"""


class FlatProgram:
    def __init__(self, seed):
        self.seed, self.random = seed, Random(seed)
        self.rank = self.random.choice([2, 2, 3, 3, 3, 4])
        self.row = self.random.choice([None] * 5 + [8, 12])  # a constant length

    def extent(self, axis):
        return str(self.row) if self.row and not axis else f"n{axis}"

    def stride(self, axis):
        """Of an axis above 0: a product, or a parameter that should equal that."""
        product = " * ".join(map(self.extent, range(axis)))
        return f"s{axis}" if axis > 1 and self.has_strides else f"({product})"

    def parts(self):
        """Statements that set i0, i1 and so on from `flat`."""
        pick, top = self.random.choice, self.rank - 1
        style, lines = pick(["subtract", "subtract", "nested", "modulus", "chain", "mixed"]), []
        if pick([0, 0, 0, 0, 1]):
            return self.parts_in_a_loop()
        for axis in range(self.rank) if style == "chain" else ():
            value = "flat" if axis == top and pick([0, 1]) else f"flat % {self.extent(axis)}"
            back = f"flat - flat / {self.extent(axis)} * {self.extent(axis)}"
            lines.append(f"i{axis} = {pick([value, value, back])}; flat /= {self.extent(axis)};")
        for axis in range(top, -1, -1) if style != "chain" else ():
            form = pick(["subtract", "nested", "modulus"]) if style == "mixed" else style
            terms = [f"i{above} * {self.stride(above)}" for above in range(top, axis, -1)]
            value = f" / {self.stride(axis)}" * bool(axis)
            if form == "subtract" and terms:
                rest = pick([" - ".join(terms), " - ".join(terms[::-1]), f"({' + '.join(terms)})"])
                value = f"(flat - {rest}){value}"
            elif form == "nested" and terms:
                value = f"flat % {self.stride(axis + 1)}{value}"
            else:
                value = f"flat{value}" + f" % {self.extent(axis)}" * bool(terms or pick([0, 0, 1]))
            lines.append(f"i{axis} = {value};")
        return lines

    def parts_in_a_loop(self):
        axes, top = range(self.rank), self.rank - 1
        return [
            f"long len[] = {{{', '.join(map(self.extent, axes))}}}, at[{self.rank}];",
            f"for (int d = 0; d < {top}; d++) {{ at[d] = flat % len[d]; flat /= len[d]; }}",
            f"at[{top}] = flat;",
            *(f"i{axis} = at[{axis}];" for axis in axes),
        ]

    def loop(self, written, read, sums):
        pick, axes = self.random.choice, range(self.rank)
        index, first = pick(TYPES), pick(["0", "0", "0", "1", "from"])
        index = pick(["int", "long"]) if first == "from" else index  # which may be negative
        count = pick(["count", " * ".join(map(self.extent, axes))])
        end = {"0": f"< {count}", "1": f"<= {count}", "from": f"< from + {count}"}[first]
        shift = {"0": "", "1": " - 1", "from": pick(["", " - from"])}[first]
        construct = pick(["parallel loop", "parallel loop gang vector", "kernels loop independent"])
        is_boxed = pick([0, 0, 0, 1])
        lines = [f"#pragma acc {construct}{' collapse(2)' * is_boxed}{' reduction(+:sum)' * sums}"]
        lines += ["for (int box = 0; box < 2; box++)"] * is_boxed
        lines.append(f"for ({index} n = {first}; n {end}; n++) {{")
        part = pick(["int", "int", index])
        body = [f"{pick([index, index, *TYPES[: 4 if first == 'from' else 6]])} flat = n{shift};"]
        body += [f"{part} {', '.join(f'i{axis}' for axis in axes)};", *self.parts()]
        body += [f"i{axis} += low;" for axis in axes if pick([0, 1])]
        mixed = " + ".join(f"i{axis} * {7**axis}L" for axis in axes)
        extra = pick(["0", "0", "n % 2", "n % (low + 3)", "i0 / 2", "(i1 + 1) % n1", "n / n1"])
        at = f"n - {first}" + " + box * 2000" * is_boxed
        body += [f"if (i{pick(axes)} == 2) continue;"] * pick([0, 0, 1])
        body.append(
            f"{written}[{at}] += {read}[{at}] % 5 + {read}[i0 & 63] % 3 + {mixed} + {extra};"
        )
        body += [f"sum += {written}[{at}] % 1000;"] * sums
        if self.holder == "copy":
            body.insert(0, f"Sizes{self.seed} copy = *g;")
        lines = [self.by_members(line, "g->") for line in lines]
        body = [self.by_members(line, HOLDERS[self.holder]) for line in body]
        return Node("\n".join([*lines, *("    " + line for line in body), "}"]))

    def by_members(self, line, way):
        return re.sub(r"\w+", lambda name: way * (name[0] in self.members) + name[0], line)

    def change(self):
        """A region that changes a member on the device alone."""
        name = self.random.choice(self.members)
        value = {"count": "g->count / 2", "from": "-g->from", "low": "2 - g->low"}.get(
            name, f"g->{name} > 1 ? g->{name} - 1 : 1"
        )
        loop = self.random.choice(["serial", "parallel loop\nfor (int k = 0; k < 1; k++)"])
        return Node(f"#pragma acc {loop}\ng->{name} = {value};")

    def call(self):
        pick, sizes = self.random.choice, []
        for axis in range(self.rank):
            choices = [1, 3, 8, 17, 33] if not axis else [1, 2, 5, 9] if axis == 1 else [1, 2, 2]
            sizes.append(self.row if self.row and not axis else pick(choices))
        strides = [sizes[0]]
        for size in sizes[1:]:
            strides.append(strides[-1] * size)
        count = pick(
            [strides[-1]] * 6 + [strides[-1] - 1, strides[-2], strides[-1] + strides[-2], 0]
        )
        start = pick([0, strides[-2], strides[-2], 3, -strides[-2]])
        planes = [stride + pick([0] * 7 + [1, stride]) for stride in strides[1:-1]]
        numbers = ", ".join(map(str, [*sizes, *planes, min(count, 1900), start, pick([0, 1, 2])]))
        return Node(f"total += flat_{self.seed}({numbers}, a, b);")

    def build(self):
        pick, seed = self.random.choice, self.seed
        self.has_strides = pick([0, 1])
        names = [f"n{axis}" for axis in range(self.rank)]
        names += [f"s{axis}" for axis in range(2, self.rank)]
        size = pick(["int", "int", "long"])
        names += ["count", "from", "low"]
        numbers = ", ".join(f"{size} {name}" for name in names)
        self.holder = pick(["none", "none", "pointer", "pointer", "chain", "copy"])
        chosen = [name for name in names if name == "n0" or pick([0, 1, 1])]
        self.members = chosen * (self.holder != "none")
        head = f"static long flat_{seed}({numbers}, long *a, long *b) {{\n    long sum = 0;"
        loops = [self.loop(*pick(["ab", "ba"]), pick([0, 0, 1])) for _ in range(pick([1, 2]))]
        tail = "    return sum;\n}"
        if self.members:
            fields = ", ".join(self.members)
            head = f"typedef struct {{ {size} {fields}; }} Sizes{seed};\n{head}"
            head += MEMBERS.format(seed=seed, fields=fields)
            tail = f"    #pragma acc exit data delete(top->g[0:1], top[0:1])\n{tail}"
            for _ in range(pick([0, 0, 1])):
                loops.insert(self.random.randrange(len(loops)), self.change())
        function = Node(head, loops, tail, needed=True)
        calls = [self.call() for _ in range(3)]
        run = Node(OPENING.format(seed=seed), calls, CLOSING.format(seed=seed), needed=True)
        return Node("", [function, run], needed=True)
