"""One random compute region that is free of races by construction.

An array that the region writes belongs to one depth of its nest. Each iteration at that depth has
one element of it, its slot, and touches no other; deeper and shallower code only reads, and only
slots of its own part of the nest. Other arrays are read anywhere. Where no loop is said to be
independent, written arrays are read anywhere too, and the compiler must find the dependences.
"""

from dataclasses import dataclass, replace

from tree import Node
from values import (
    ARITHMETIC,
    LIMIT,
    NARROW,
    UNSIGNED,
    Expressions,
    Value,
    converted,
    promoted,
    read,
    tamed,
)

# The operator, the type, the first value and the update. No order of updates changes the result.
REDUCTIONS = [
    ("+", "unsigned long", "5", "{r} += {e};"),
    ("+", "double", "0.5", "{r} += (int){e};"),
    ("+", "int", "3", "{r} = {r} + {e} % 10;"),
    ("*", "unsigned", "3", "{r} *= {e} | 1;"),
    ("^", "unsigned", "9", "{r} ^= {e};"),
    ("|", "unsigned long", "0", "{r} |= 1ul << ({e} & 63);"),
    ("max", "long", "-900", "if ({e} > {r}) {r} = {e};"),
    ("min", "float", "900", "{r} = fminf({r}, (int){e});"),
    ("&&", "int", "1", "{r} = {r} && {e} != 77;"),
]
# A loop's header, and its position from 0 to below n.
LOOPS = [
    *[("int {i} = 0; {i} < {n}; {i}++", "{i}")] * 8,
    ("int {i} = 1; {i} < {n} - 1; ++{i}", "{i}"),
    ("long {i} = 0; {i} <= {n} - 1; {i} += 1", "{i}"),
    ("int {i} = 1; {i} <= {n}; {i}++", "({i} - 1)"),
    ("int {i} = {n} - 1; {i} >= 0; {i}--", "{i}"),
    ("int {i} = 1; {i} < {n}; {i} += 3", "{i}"),
    ("long {i} = {n} - 1; {i} > 0; {i} -= 2", "{i}"),
    ("int {i} = -5; {i} < {n} - 5; {i}++", "({i} + 5)"),
    ("int {i} = p; {i} < {n}; {i} += q", "{i}"),
    ("size_t {i} = 0; {i} < (size_t){n}; {i}++", "{i}"),
    ("unsigned {i} = {n}; {i} > 0; {i}--", "({i} - 1)"),
    ("short {i} = 0; {i} < {n}; {i}++", "{i}"),
]
LEVELS = {
    1: [[""], ["gang"], ["gang vector"], ["gang worker vector"]],
    2: [["", ""], ["gang", "vector"], ["gang worker", "vector"], ["gang", "worker vector"]],
    3: [["", "", ""], ["gang", "worker", "vector"]],
}
BLOCKS = ["32", "64", "128", "96", "8, 4", "16, 2", "32, 4", "4, 4, 2"]


@dataclass
class Array:
    """`names` may be the same array at a call, or with `shifted` overlap at an offset."""

    names: list
    type: str
    member: str = ""
    shifted: bool = False


@dataclass
class Scope:
    group: int  # how many parallel nests are open
    positions: tuple = ()
    counters: tuple = ()  # of sequential loops; each from 0 to 4
    readable: tuple = ()
    assignable: tuple = ()  # (name, type)
    reductions: tuple = ()  # (name, a row of REDUCTIONS)
    tables: tuple = ()  # private arrays: (name, type, length)
    jumps: tuple = ()
    depth: int = 0


class Region:
    def __init__(self, case, extents):
        self.case, self.extents = case, extents
        self.random = random = case.random
        self.construct = random.choice(["parallel"] * 7 + ["kernels", "automatic", "automatic"])
        if random.random() < 0.03:
            self.construct = "serial"
        cuts = [end for end in range(1, len(extents)) if random.random() < 0.35][:2]
        self.ends = [*cuts, len(extents)]
        self.levels = random.choice(LEVELS[len(self.ends)])
        self.transposed = random.random() < 0.12
        self.scale = random.choice(["{}"] * 5 + ["{} + 1", "2 * ({}) + 1"])
        written = random.sample(case.arrays, random.randint(1, 3))
        depths = [self.ends[-1], *(random.choice(self.ends) for _ in written)]
        self.owned = list(zip(written, depths))
        self.inputs = [array for array in case.arrays if array not in written]
        self.names = {
            id(array): [random.choice(array.names)] if array.shifted else array.names
            for array in written
        }
        self.outer_indices = []

    # ---- Reading ----

    def flat(self, positions):
        pairs = list(zip(positions, self.extents))[:: -1 if self.transposed else 1]
        text = pairs[0][0]
        for position, extent in pairs[1:]:
            text = f"({text} * {extent} + {position})"
        return text

    def element(self, array, subscript):
        name = self.random.choice(self.names.get(id(array), array.names))
        return f"{name}[{subscript}]{array.member}"

    def slot(self, array, depth, scope):
        middles = [f"{extent} / 2" for extent in self.extents[len(scope.positions) : depth]]
        positions = [*scope.positions[:depth], *(f"({middle})" for middle in middles)]
        return self.element(array, self.scale.format(self.flat(positions)))

    def anywhere(self, scope):
        choice, positions = self.random.choice, scope.positions
        near = [choice([at, at, f"({at} + 1)"]) for at in positions]
        forms = [self.flat(positions)] * 3 + [self.flat(near), f"{self.flat(near)} + 2"]
        forms += [choice(positions), "p"]
        if scope.counters:
            counter = choice(scope.counters)
            forms += [f"{self.flat(positions)} + {counter}", f"{positions[0]} * 5 + {counter}"]
            forms += [f"{counter} * {self.extents[len(positions) - 1]} + {positions[-1]}"] * 2
        if self.random.random() < 0.07:
            return f"{self.values(scope).make('unsigned', 0).text} % USED"
        return choice(forms)

    def leaf(self, scope):
        chance, choice = self.random.random(), self.random.choice
        if chance < 0.3:
            return choice(scope.readable + scope.readable[-9:] * 2)
        if chance < 0.4 and scope.tables:
            name, type, length = choice(scope.tables)
            return read(
                f"{name}[({choice(scope.positions + scope.counters)} + 1) % {length}]", type
            )
        if chance < 0.52:
            array, depth = choice(self.owned)
            if self.construct == "automatic" and self.random.random() < 0.25:
                return read(self.element(array, self.anywhere(scope)), array.type)
            return read(self.slot(array, depth, scope), array.type)
        array = choice(self.inputs[:2] + self.inputs)
        return read(self.element(array, self.anywhere(scope)), array.type)

    def values(self, scope):
        return Expressions(self.random, lambda: self.leaf(scope))

    # ---- Statements: each takes a scope, which it may add to, and gives nodes ----

    def assignment(self, target, type, scope):
        operator = self.random.choice(["=", "+=", "^="]) if type in UNSIGNED else "="
        value = self.values(scope).storable(type, self.random.randint(1, 3))
        return Node(f"{target} {operator} {value};", simpler=f"{target} {operator} 1;")

    def declare(self, scope):
        name, type = self.case.name("t"), self.random.choice([*ARITHMETIC, *NARROW])
        head = f"{type} {name} = "
        node = Node(f"{head}{self.values(scope).storable(type)};", simpler=f"{head}1;")
        scope.readable += (read(name, type),) * 3
        scope.assignable += ((name, type),)
        return [node]

    def assign(self, scope):
        if not scope.assignable:
            return self.declare(scope)
        name, type = self.random.choice(scope.assignable)
        if type == "unsigned":
            return [Node(f"scramble(&{name}, {self.values(scope).storable(type)});")]
        value = self.values(scope).storable(type)
        return [Node(f"{name} = {name} / 2 + {value} / 2;")]

    def store(self, scope):
        mine = [array for array, depth in self.owned if depth == len(scope.positions)]
        if not mine:
            return self.assign(scope)
        array = self.random.choice(mine)
        return [self.assignment(self.slot(array, len(scope.positions), scope), array.type, scope)]

    def witness(self, scope):
        """Stores a sum of what the iteration has computed, so that little of that is dead."""
        mine = [array for array, depth in self.owned if depth == len(scope.positions)]
        if not mine:
            return []
        array = self.random.choice(mine)
        values = list({value.text: value for value in scope.readable[3:]}.values())[-4:]
        for name, type, length in dict.fromkeys(scope.tables):
            values.append(read(f"{name}[({scope.positions[-1]} + 7) % {length}]", type))
        for other, depth in self.owned:
            values += [read(self.slot(other, depth, scope), other.type) for _ in other.names]
        type, name = promoted(array.type), self.case.name("t")
        terms = [Node(f"{name} += {tamed(converted(value, type)).text};") for value in values]
        total = tamed(Value(name, type, LIMIT * len(terms))).text
        store = Node(f"{self.slot(array, len(scope.positions), scope)} = {total};")
        return [Node(f"{type} {name} = 0;"), *terms, store]

    def accumulate(self, scope):
        return [
            Node(update.format(r=name, e=self.values(scope).storable(type, 1)))
            for name, (_, type, _, update) in scope.reductions
        ]

    def atomic(self, scope):
        values = self.values(scope)
        cell, value = values.make("unsigned", 0).text, values.make("unsigned", 1).text
        return [Node(f"#pragma acc atomic\ncounts[{cell} % 16] += {value};")]

    def branch(self, scope):
        test = self.values(scope).condition()
        if scope.jumps and self.random.random() < 0.3:
            return [Node(f"if ({test})\n    {self.random.choice(scope.jumps)};")]
        if self.random.random() < 0.2:
            test = self.random.choice(["p", "q == 2", "p > q"])
        arms = [Node(f"if ({test}) {{", self.block(scope), "}")]
        if self.random.random() < 0.5:
            arms.append(Node("else {", self.block(scope), "}"))
        return [Node("", arms)]

    def switch(self, scope):
        tails = ["}", "} break;", "} break;"]
        arms = [
            Node(f"{label}: {{", self.block(scope), self.random.choice(tails))
            for label in ("case 0", "case 2", "default")
        ]
        return [Node(f"switch ({self.values(scope).make('int', 0).text} & 3) {{", arms, "}")]

    def repeat(self, scope):
        counter, choice = self.case.name("s"), self.random.choice
        varying = f"({self.values(scope).make('int', 0).text} & 3)"
        trips = choice(["2", "3", "5", "p", "q + 2", "q + 2", varying])
        inside = replace(
            scope,
            counters=(*scope.counters, counter),
            readable=(*scope.readable, Value(counter, "int")),
            jumps=("break", "continue"),
        )
        unroll = choice(
            ["", "", "", "#pragma unroll\n", "#pragma unroll 2\n", "#pragma nounroll\n"]
        )
        head = ""
        if trips == varying:
            head, trips = f"int {counter}_end = {trips};\n", f"{counter}_end"
        head += f"{unroll}for (int {counter} = 0; {counter} < {trips}; {counter}++) {{"
        return [Node(head, self.block(inside) + self.assign(replace(inside)), "}")]

    def table(self, scope):
        """A private array, filled by a parallel loop where there is a level left for one."""
        name, type = self.case.name("w"), self.random.choice(ARITHMETIC)
        shared = scope.group < len(self.ends) and self.random.random() < 0.7
        length = 40 if shared else 4
        index = f"{name}_i"
        value = self.values(replace(scope, readable=(Value(index, "int"),))).storable(type)
        directive = self.directive(scope.group, 1, ()) if shared else ""
        fill = (
            f"for (int {index} = 0; {index} < {length}; {index}++)\n    {name}[{index}] = {value};"
        )
        scope.tables += ((name, type, length),) * 2
        return [Node(f"{type} {name}[{length}];\n{directive}{fill}")]

    def inner(self, scope):
        if scope.group == len(self.ends):
            return self.store(scope)
        if self.random.random() < 0.5:
            return [self.nest(scope)]
        name, row = self.case.name("r"), self.random.choice(REDUCTIONS)
        loop = self.nest(replace(scope, reductions=(*scope.reductions, (name, row))))
        scope.readable += (Value(name, row[1], 1e8),) * 5
        return [Node(f"{row[1]} {name} = {row[2]};"), loop]

    def block(self, scope, count=None):
        scope = replace(scope, depth=scope.depth + 1)
        kinds = [self.declare, self.assign, self.store] * 3 + [self.accumulate, self.table]
        if scope.depth < 3:
            kinds += [self.branch, self.repeat] * 3 + [self.switch, self.inner]
        if self.random.random() < 0.2:
            kinds.append(self.atomic)
        nodes = []
        for _ in range(self.random.randint(1, 2) if count is None else count):
            nodes += self.random.choice(kinds)(scope)
        if count is not None:
            if scope.group < len(self.ends):
                nodes += self.table(scope) if self.random.random() < 0.3 else []
                nodes += self.inner(scope)
            if nodes and scope.group == 1 and self.random.random() < 0.2 * self.case.steering:
                nodes.append(Node("#pragma heddle fission\n{", self.store(replace(scope)), "}"))
            nodes += self.accumulate(scope) + self.store(scope)
            if self.random.random() < 0.7:
                nodes += self.witness(scope)
        return nodes

    # ---- Parallel loops ----

    def loop_clauses(self, group, count, reductions):
        words = ["independent"] if self.construct == "kernels" else []
        words.append(self.levels[group])
        if count > 1:
            tiled = group == 0 and len(self.ends) == 1 and self.levels[0] in ("", "gang vector")
            sizes = ", ".join(["8", "3", "*", "2"][:count])
            words.append(
                f"tile({sizes})" if tiled and self.random.random() < 0.1 else f"collapse({count})"
            )
        words += [f"reduction({row[0]}:{name})" for name, row in reductions]
        return " ".join(filter(None, words))

    def directive(self, group, count, reductions):
        if self.construct == "automatic":
            return ""
        return f"#pragma acc loop {self.loop_clauses(group, count, reductions)}\n"

    def nest(self, scope, directive=None):
        extents = self.extents[len(scope.positions) : self.ends[scope.group]]
        if directive is None:
            directive = self.directive(scope.group, len(extents), scope.reductions)
        inside = replace(scope, group=scope.group + 1, assignable=(), jumps=("continue",))
        inside.depth = max(0, scope.depth - 1)
        headers = []
        for extent in extents:
            index = self.case.name("i")
            header, position = self.case.loop_form(len(inside.positions), self.random.choice(LOOPS))
            position, end = position.format(i=index), extent
            if scope.group == 0:
                self.outer_indices.append(index)
            elif not headers and self.random.random() < 0.25:
                end = f"((int){scope.positions[-1]} * 7 % ({extent} + 1))"
            elif self.random.random() < 0.2:
                position = f"({extent} - 1 - {position})"
            headers.append(f"for ({header.format(i=index, n=end)})")
            inside.positions += (position,)
            inside.readable += (Value(f"(int){index}", "int", 2100),)
        body = self.block(inside, self.random.choice([0, 0, 1, 1, 2, 3]))
        return Node(directive + "\n".join(headers) + " {", body, "}", needed=scope.group == 0)

    def schedule(self, first):
        random, indices = self.random, self.outer_indices
        factors = [random.choice([1, 2, 2, 3, 4, 4, 5, 7, 8]), *random.choices([1, 1, 2, 3], k=2)]
        chunks = ", ".join(f"{name}: {random.choice([1, 2, 7])}" for name in indices[:2])
        clauses = [
            (0.8, f"coarsen({str(factors[: len(indices)])[1:-1]})"),
            (0.7, f"layout({random.choice(['strided', 'adjacent'])})"),
            (0.6, f"block({random.choice(BLOCKS if len(self.ends) == 1 else BLOCKS[:3])})"),
            (0.6 * (len(self.ends) > 1), f"lanes({random.choice([1, 2, 4, 8, 16, 32])})"),
            (0.2 * (len(indices) > 1), f"order({', '.join(random.sample(indices, len(indices)))})"),
            (0.4 * (not first), random.choice(["fuse", "fuse", "fuse", "nofuse"])),
            (0.1, f"split({chunks})"),
            (0.15, f"specialize({random.choice(['p', 'q', 'p: 0, 1, 2'])})"),
        ]
        chosen = [Node(f"{clause} \\") for chance, clause in clauses if random.random() < chance]
        for node in chosen[:1]:
            node.needed = True
        return Node("#pragma heddle \\", chosen, " ") if chosen else Node("")

    def build(self, readable, reductions, queue, first):
        clauses = self.case.data_clause() + queue
        if self.construct == "parallel" and self.random.random() < 0.1:
            clauses += self.random.choice(
                [" num_gangs(3)", " vector_length(32)", " num_workers(2)"]
            )
        if self.construct == "automatic":
            directive = f"#pragma acc kernels{clauses}\n"
        else:
            loop = self.loop_clauses(0, self.ends[0], reductions)
            directive = f"#pragma acc {self.construct} loop {loop}{clauses}\n"
        nest = self.nest(Scope(0, readable=readable, reductions=reductions), directive)
        steered = self.construct != "serial" and self.random.random() < self.case.steering
        return Node("", [self.schedule(first), nest] if steered else [nest])
