"""The statements of a random compute region, free of races by construction.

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
    ("&", "unsigned", "~0u", "{r} &= ~(1u << {e} % 29);"),
    ("max", "long", "-900", "if ({e} > {r}) {r} = {e};"),
    ("min", "float", "900", "{r} = fminf({r}, (int){e});"),
    ("&&", "int", "1", "{r} = {r} && {e} != 77;"),
    ("||", "int", "0", "{r} = {r} || {e} == 77;"),
]
# The same for arrays, whose first value gives their length. They are kept in registers, updated by
# atomics, and updated in turn.
HISTOGRAMS = [
    ("+", "unsigned", "{1, 2, [5] = 0}", "{r}[{e} % 6] += 3;"),
    ("+", "unsigned", "{1, 2, [39] = 0}", "{r}[{e} % 40] += 3;"),
    ("+", "double", "{1, 2, [39] = 0}", "{r}[(unsigned)(int){e} % 40] += 0.5;"),
]
MEMBERS = {".x": "double", ".y": "float", ".z": "short", ".u": "unsigned char"}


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


class Body:
    """A subclass adds the parallel loops: `ends`, `construct`, `nest` and `directive`."""

    def __init__(self, program, extents, ends):
        self.program, self.extents, self.ends = program, extents, ends
        self.random = random = program.random
        self.transposed = program.habit("transposed", random.random() < 0.12)
        self.scale = program.habit("scale", random.choice(["{}"] * 5 + ["{} + 1", "2 * ({}) + 1"]))
        written = random.sample(program.arrays, random.randint(1, 3))
        depths = [ends[-1], *(random.choice(ends) for _ in written)]
        self.owned = list(zip(written, depths))
        self.inputs = [array for array in program.arrays if array not in written]
        self.names = {
            id(array): [random.choice(array.names)] if array.shifted else array.names
            for array in written
        }

    # ---- Reading ----

    def flat(self, positions, first=0):
        pairs = list(zip(positions, self.extents))[first:][:: -1 if self.transposed else 1]
        text = pairs[0][0] if pairs else "0"
        for position, extent in pairs[1:]:
            text = f"({text} * {extent} + {position})"
        return text

    def element(self, array, subscript):
        name = self.random.choice(self.names.get(id(array), array.names))
        return f"{self.program.reach(name)}[{subscript}]{array.member}"

    def subscript(self, positions):
        """With rows behind pointers, both subscripts."""
        if not self.program.has_rows:
            return self.scale.format(self.flat(positions))
        return f"{positions[0]}][{self.scale.format(self.flat(positions, 1))}"

    def slot(self, array, depth, scope):
        middles = [f"{extent} / 2" for extent in self.extents[len(scope.positions) : depth]]
        positions = [*scope.positions[:depth], *(f"({middle})" for middle in middles)]
        return self.element(array, self.subscript(positions))

    def anywhere(self, scope):
        choice, positions = self.random.choice, scope.positions
        if self.random.random() < self.program.locality:
            return self.subscript(positions)
        near = [choice([at, at, f"({at} + 1)"]) for at in positions]
        if self.program.has_rows:
            row = choice([near[0]] * 6 + ["0", f"({positions[0]} + 1) % n0"])
            column = self.flat(positions, 1)
            return f"{row}][{choice([column, column, f'{column} + 1', 'p', *scope.counters])}"
        if self.random.random() < self.program.edginess:
            return self.flat([self.neighbour(*pair) for pair in zip(positions, self.extents)])
        forms = [self.flat(positions)] * 3 + [self.flat(near), f"{self.flat(near)} + 2"]
        forms += [choice(positions), "p"]
        if scope.counters:
            counter = choice(scope.counters)
            forms += [f"{self.flat(positions)} + {counter}", f"{positions[0]} * 5 + {counter}"]
            forms += [f"{counter} * {self.extents[len(positions) - 1]} + {positions[-1]}"] * 2
        wrapped = [f"(({at} + 1) % {extent})" for at, extent in zip(positions, self.extents)]
        forms.append(self.flat(wrapped))
        if self.random.random() < 0.07:
            return f"{self.values(scope).make('unsigned', 0).text} % USED"
        return choice(forms)

    def neighbour(self, at, extent):
        forms = ["{0}", "({0} > 0 ? {0} - 1 : 0)", "({0} == {1} - 1 ? 0 : {0} + 1)"]
        forms += ["(({0} + {1} - 1) % {1})", "({0} + 1 < {1} - 1 ? {0} + 1 : {1} - 1)"]
        forms += ["({0} - 1 > 0 ? {0} - 1 : 0)"] * 2
        return self.random.choice(forms).format(f"(int){at}", extent)

    def lookup(self, scope):
        """An element of one of support.h's const tables."""
        at = self.random.choice(("3", "p", f"{scope.positions[-1]} % 5", *scope.counters * 3))
        if self.random.random() < 0.5:
            return read(f"lattice_steps[{at}]", "int")
        return read(f"lattice_weights[{self.random.choice(['0', '1', 'q % 2'])}][{at}]", "float")

    def entry(self, table, scope):
        """A short table has subscripts that unrolling makes constant."""
        name, type, length = table
        if length == 5:
            return read(f"{name}[{self.random.choice(('0', '3', *scope.counters * 3))}]", type)
        at = self.random.choice(scope.positions + scope.counters)
        return read(f"{name}[({at} + 7) % {length}]", type)

    def leaf(self, scope):
        chance, choice = self.random.random(), self.random.choice
        if chance < 0.3:
            return choice(scope.readable + scope.readable[-9:] * 2)
        if chance < 0.4 and scope.tables:
            return self.entry(choice(scope.tables), scope)
        if chance > 0.96:
            return self.lookup(scope)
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
        name, type = self.program.name("t"), self.random.choice([*ARITHMETIC, *NARROW])
        head = f"{type} {name} = "
        node = Node(f"{head}{self.values(scope).storable(type)};", simpler=f"{head}1;")
        scope.readable += (read(name, type),) * 3
        scope.assignable += ((name, type),)
        return [node]

    def record(self, scope):
        name, member = self.program.name("t"), self.random.choice(list(MEMBERS))
        first = f"{{{member} = {self.values(scope).storable(MEMBERS[member], 1)}}}"
        if sum(bool(array.member) for array in self.inputs) == len(MEMBERS):
            first = f"{self.program.reach('records')}[{self.anywhere(scope)}]"
        scope.readable += tuple(read(name + member, type) for member, type in MEMBERS.items())
        scope.assignable += ((name + member, MEMBERS[member]),)
        return [Node(f"Record {name} = {first};")]

    def assign(self, scope):
        if not scope.assignable:
            return self.declare(scope)
        name, type = self.random.choice(scope.assignable)
        if type == "unsigned":
            return [Node(f"scramble(&{name}, {self.values(scope).storable(type)});")]
        value = self.values(scope).storable(type)
        return [Node(f"{name} = {name} / 2 + {value} / 2;")]

    def mine(self, scope):
        return [array for array, depth in self.owned if depth == len(scope.positions)]

    def store(self, scope):
        if not self.mine(scope):
            return self.assign(scope)
        array = self.random.choice(self.mine(scope))
        return [self.assignment(self.slot(array, len(scope.positions), scope), array.type, scope)]

    def boundary(self, scope):
        """A choice between an array that the region only reads and one that it writes. NVRTC
        merges the two loads, where their types are alike."""
        pairs = [(a, b) for a in self.mine(scope) for b in self.inputs if a.type == b.type]
        if not pairs:
            return self.store(scope)
        (written, constant), name = self.random.choice(pairs), self.program.name("t")
        home = self.slot(written, len(scope.positions), scope)
        arms = [home, self.element(constant, self.anywhere(scope))]
        self.random.shuffle(arms)
        is_edge = self.random.random() < 0.4
        test = self.edge_test(scope) if is_edge else self.values(scope).condition()
        forms = ["{n} = {t} ? {0} : {1};", "{n};\nif ({t})\n    {n} = {0};\nelse\n    {n} = {1};"]
        nodes = [Node(f"{written.type} " + self.random.choice(forms).format(*arms, n=name, t=test))]
        scope.readable += (read(name, written.type),) * 5
        return [*nodes, Node(f"{home} = {name} / 2 + 1;")]

    def witness(self, scope):
        """Stores a sum of what the iteration has computed, so that little of that is dead."""
        if not self.mine(scope):
            return []
        array = self.random.choice(self.mine(scope))
        values = list({value.text: value for value in scope.readable[3:]}.values())[-4:]
        values += [self.entry(table, scope) for table in dict.fromkeys(scope.tables)]
        for other, depth in self.owned:
            values += [read(self.slot(other, depth, scope), other.type) for _ in other.names]
        type, name = promoted(array.type), self.program.name("t")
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
        """Each operator has cells of its own, so that their order does not matter."""
        values = self.values(scope)
        cell, value = values.make("unsigned", 0).text, values.make("unsigned", 1).text
        first, operator = self.random.choice([(0, "+"), (0, "-"), (16, "^"), (32, "|")])
        return [Node(f"#pragma acc atomic\ncounts[{first} + {cell} % 16] {operator}= {value};")]

    def edge_test(self, scope):
        """True nearly everywhere, or nearly nowhere."""
        at, extent = self.random.choice(list(zip(scope.positions, self.extents)))
        at = f"(int){at}" + self.random.choice(["", *(f" + {s} - 1" for s in scope.counters)])
        forms = ["{0} > 0 && {0} < {1} - 1", "{0} == 0", "{0} != {1} - 1", "{0} >= {1} - 2"]
        return self.random.choice(forms).format(at, extent)

    def branch(self, scope):
        is_edge = self.random.random() < 0.25 + self.program.edginess
        test = self.edge_test(scope) if is_edge else self.values(scope).condition()
        if scope.jumps and self.random.random() < 0.3:
            return [Node(f"if ({test})\n    {self.random.choice(scope.jumps)};")]
        if self.random.random() < 0.2:
            test = self.random.choice(["p", f"{self.program.reach('q')} == 2", "p > q"])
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

    def gather(self, scope):
        """A loop that updates one element in every trip, often after a store to it."""
        if not self.mine(scope):
            return self.repeat(scope)
        array = self.random.choice(self.mine(scope))
        home = self.slot(array, len(scope.positions), scope)

        def update(inside):
            value = self.values(inside).storable(array.type, 1)
            return [Node(f"{home} = {home} / 2 + {value} / 2;")]

        first = [self.assignment(home, array.type, scope)] * (self.random.random() < 0.5)
        return first + self.repeat(scope, update)

    def window(self, scope):
        """A sum over those neighbours that lie inside the innermost loop's range."""
        name, extent = self.program.name("t"), self.extents[len(scope.positions) - 1]
        test = self.random.choice(["{0} >= 0 && {0} < {1}", "{0} > 0", "!({0} < 0 || {1} <= {0})"])

        def update(inside):
            at = f"(int){inside.positions[-1]} + {inside.counters[-1]} - 1"
            value = self.values(inside).storable("unsigned", 0)
            return [Node(f"if ({test.format(at, extent)})\n    {name} += {value} + 1;")]

        nodes = [Node(f"unsigned {name} = 0;"), *self.repeat(scope, update)]
        scope.readable += (read(name, "unsigned"),) * 5
        return nodes

    def long_sum(self, scope):
        """A loop with no directive that only folds values, and is long enough for lanes."""
        self.has_long_sum = True
        name, counter = self.program.name("r"), self.program.name("s")
        _, type, first, update = self.random.choice(REDUCTIONS)
        trips = self.random.choice(["33", "40 + p", f"(int){scope.positions[0]} * 7 % 45"])
        inside = replace(
            scope,
            counters=(*scope.counters, f"({counter} % 5)"),
            readable=(*scope.readable, Value(counter, "int", 50)),
        )
        skip = Node(f"if ({self.values(inside).condition()})\n    continue;")
        body = [skip] * (self.random.random() < 0.3) + self.declare(inside)
        body.append(Node(update.format(r=name, e=self.values(inside).storable(type, 1))))
        body += self.accumulate(inside) if self.random.random() < 0.3 else []
        scope.readable += (Value(name, type, 1e8),) * 5
        head = f"for (int {counter} = 0; {counter} < {trips}; {counter}++) {{"
        return [Node(f"{type} {name} = {first};"), Node(head, body, "}")]

    def repeat(self, scope, update=None):
        counter, choice = self.program.name("s"), self.random.choice
        varying = f"({self.values(scope).make('int', 0).text} & 3)"
        trips = choice(["2", "3", "5", "p", "q + 2", f"{self.program.reach('q')} + 2", varying])
        # A whole grid for it in each trip of a loop in order would take the emulator minutes.
        if update and self.construct == "automatic" and (trips == varying or "->" in trips):
            trips = "q + 2"
        inside = replace(
            scope,
            counters=(*scope.counters, counter),
            readable=(*scope.readable, Value(counter, "int")),
            jumps=("break", "continue"),
        )
        unroll = choice([""] * 5 + ["#pragma unroll\n", "#pragma unroll 2\n", "#pragma nounroll\n"])
        head = ""
        if trips == varying:
            head, trips = f"int {counter}_end = {trips};\n", f"{counter}_end"
        forms = ["{unroll}for (int {s} = 0; {s} < {n}; {s}++) {{"] * 5
        forms += ["{unroll}for (int {s} = {n} - 1; {s} >= 0; {s}--) {{"]
        forms += ["int {s} = {n};\nwhile ({s}-- > 0) {{"]
        head += choice(forms).format(unroll=unroll, s=counter, n=trips)
        ending = self.random.choice([self.assign, self.assign, self.store])
        start = [] if update and self.random.random() < 0.6 else self.block(inside)
        return [Node(head, start + (update or ending)(replace(inside)), "}")]

    def table(self, scope):
        """A private array, filled by a parallel loop where there is a level left for one."""
        name, type = self.program.name("w"), self.random.choice(ARITHMETIC)
        shared = scope.group < len(self.ends) and self.random.random() < 0.7
        length = 40 if shared else self.random.choice([4, 5, 5])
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
        name, row = self.program.name("r"), self.random.choice(REDUCTIONS)
        loop = self.nest(replace(scope, reductions=(*scope.reductions, (name, row))))
        scope.readable += (Value(name, row[1], 1e8),) * 5
        return [Node(f"{row[1]} {name} = {row[2]};"), loop]

    def cut(self, scope):
        """A request for fission, often across a value whose home the first part overwrites."""
        nodes = []
        if self.mine(scope) and self.random.random() < 0.5:
            array, name = self.random.choice(self.mine(scope)), self.program.name("t")
            home = self.slot(array, len(scope.positions), scope)
            nodes.append(Node(f"{array.type} {name} = {home};"))
            scope.readable += (read(name, array.type),) * 5
        nodes += self.store(scope)
        return [*nodes, Node("#pragma heddle fission\n{", self.store(replace(scope)), "}")]

    def guarded_cut(self, scope):
        """The same inside the branches that end an iteration, and after early exits."""
        inside = replace(scope, depth=scope.depth + 1)
        nodes = self.random.choice([self.declare, self.table, self.repeat])(inside)
        if self.random.random() < 0.5:
            nodes.append(Node(f"if ({self.values(inside).condition()})\n    continue;"))
        if self.random.random() < 0.3:
            nodes += self.guarded_cut(inside)
        else:
            nodes += self.cut(inside) + self.branch(inside) + self.accumulate(inside)
            nodes += self.witness(inside)
        return [Node(f"if ({self.values(scope).condition()}) {{", nodes, "}")]

    def plane(self, scope):
        """A few values, and then the inner parallel loop alone."""
        nodes = []
        for _ in range(self.random.randint(1, 2)):
            array, name = self.random.choice(self.inputs + self.mine(scope)), self.program.name("t")
            at = self.anywhere(scope) if array in self.inputs else self.subscript(scope.positions)
            nodes.append(Node(f"{array.type} {name} = {self.element(array, at)};"))
            scope.readable += (read(name, array.type),) * 6
        return [*nodes, self.nest(scope)]

    def block(self, scope, count=None):
        """With a `count`, the whole body of a parallel loop."""
        scope = replace(scope, depth=scope.depth + 1)
        if self.program.is_planar and count is not None and scope.group < len(self.ends):
            return self.plane(scope)
        kinds = [self.declare, self.assign, self.store] * 3
        kinds += [self.accumulate, self.table, self.table, self.record, self.boundary]
        if scope.depth < 3:
            kinds += [self.branch, self.repeat] * 3 + [self.switch, self.inner, self.gather]
        if self.random.random() < 0.3:
            kinds.append(self.atomic)
        steps = self.random.choices(kinds, k=self.random.randint(1, 2) if count is None else count)
        if count is not None and scope.group == 1 and self.random.random() < self.program.cutting:
            steps.insert(self.random.randint(0, count), self.cut)
        nodes = [node for step in steps for node in step(scope)]
        if count is not None:
            if scope.group < len(self.ends):
                nodes += self.table(scope) if self.random.random() < 0.3 else []
                nodes += self.inner(scope)
            nodes += self.window(scope) if self.random.random() < self.program.edginess else []
            nodes += self.long_sum(scope) if self.random.random() < 0.25 else []
            nodes += self.accumulate(scope) + self.store(scope)
            nodes += self.gather(scope) if self.random.random() < 0.1 else []
            if self.random.random() < 0.7:
                nodes += self.witness(scope)
            if scope.group == 1 and self.random.random() < self.program.cutting / 2:
                nodes += self.guarded_cut(scope)
        return nodes
