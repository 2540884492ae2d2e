"""One random compute region: its directives, its parallel loops and its schedule."""

from dataclasses import replace

from body import Body, Scope
from tree import Node
from values import ARITHMETIC, Value, read

# A loop's header, and its position from 0 to below n. Those of the first list fuse with each other.
RISING_LOOPS = [
    *[("int {i} = 0; {i} < {n}; {i}++", "{i}")] * 8,
    ("int {i} = 1; {i} < {n} - 1; ++{i}", "{i}"),
    ("int {i} = 0; {i} < {n} - 2; {i}++", "{i}"),
]
LOOPS = [
    *RISING_LOOPS,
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
MOST_COPIES = 64  # that coarsen takes
BLOCKS = ["32", "64", "128", "96", "8, 4", "16, 2", "32, 4", "4, 4, 2"]


class Region(Body):
    """With `is_part`, one of several loop nests of a `kernels` construct."""

    def __init__(self, program, extents, is_part=False):
        random = program.random
        chance = 1 if program.is_planar else 0.02 if program.is_fusible else 0.35
        cuts = [end for end in range(1, len(extents)) if random.random() < chance][:2]
        super().__init__(program, extents, [*cuts, len(extents)])
        self.is_part = is_part
        parallel = 0 if is_part else 20 if program.is_fusible else 7
        self.construct = random.choice(
            ["kernels", "automatic", "automatic"] + ["parallel"] * parallel
        )
        if not is_part and random.random() < 0.03:
            self.construct = "serial"
        # Loops in order around parallel ones are many launches, in each of many laps.
        if program.is_long and self.construct == "automatic":
            self.construct = "kernels"
        if program.repeats_rows:
            self.construct = "automatic"
        # Counters that each iteration steps. Only the analysis may say what they allow.
        has_counters = self.construct == "automatic" and not program.queue and random.random() < 0.3
        self.stepped = [program.name("k") for _ in range(random.randint(1, 2) * has_counters)]
        self.levels = random.choice(LEVELS[len(self.ends)])
        # A level alone promises nothing in `kernels`, but that no pointers overlap.
        may_overlap = program.repeats_rows or any(len(array.names) > 1 for array, _ in self.owned)
        self.names_levels = not may_overlap and random.random() < 0.5
        program.has_one_way = self.names_levels and self.construct == "automatic"
        self.outer_indices = []
        self.has_long_sum = False
        # A temporary that is declared outside the region, and used by its innermost loop.
        self.temporary = (program.name("u"), random.choice(ARITHMETIC))
        self.has_temporary = random.random() < 0.15

    def loop_clauses(self, group, count, reductions):
        words = ["independent"] if self.construct == "kernels" else []
        words.append(self.levels[group])
        if count > 1:
            tiled = group == 0 and len(self.ends) == 1 and self.levels[0] in ("", "gang vector")
            sizes = ", ".join(["8", "3", "*", "2"][:count])
            words.append(
                f"tile({sizes})" if tiled and self.random.random() < 0.1 else f"collapse({count})"
            )
        if self.has_temporary and group == len(self.ends) - 1:
            words.append(f"private({self.temporary[0]})")
        words += [f"reduction({row[0]}:{name})" for name, row in reductions]
        return " ".join(filter(None, words))

    def directive(self, group, count, reductions):
        if self.construct == "automatic":
            return f"#pragma acc loop {self.levels[group]}\n" * self.names_levels
        return f"#pragma acc loop {self.loop_clauses(group, count, reductions)}\n"

    def loop_form(self, depth):
        prefers_rising = self.program.is_fusible or self.program.is_planar
        if prefers_rising and self.program.habit("rising", self.random.random() < 0.7):
            return self.random.choice(RISING_LOOPS)
        return self.program.habit(depth, self.random.choice(LOOPS))

    def step_counters(self, scope):
        nodes = []
        for name in self.stepped:
            stride = self.random.choice(["1", "3", "p", *self.stepped])
            nodes.append(Node(f"{name} {self.random.choice('++-')}= {stride};"))
            scope.readable += (read(name, "unsigned"),) * 3
        return nodes

    def nest(self, scope, directive=None):
        extents = self.extents[len(scope.positions) : self.ends[scope.group]]
        if directive is None:
            directive = self.directive(scope.group, len(extents), scope.reductions)
        inside = replace(scope, group=scope.group + 1, assignable=(), jumps=("continue",))
        inside.depth = max(0, scope.depth - 1)
        headers = []
        for extent in extents:
            index = self.program.name("i")
            header, position = self.loop_form(len(inside.positions))
            position, end = position.format(i=index), extent
            if scope.group == 0:
                self.outer_indices.append(index)
            elif not headers and self.random.random() < (0.05 if self.program.is_planar else 0.25):
                end = f"((int){scope.positions[-1]} * 7 % ({extent} + 1))"
            elif self.random.random() < 0.2:
                position = f"({extent} - 1 - {position})"
            headers.append(f"for ({header.format(i=index, n=end)})")
            inside.positions += (position,)
            inside.readable += (Value(f"(int){index}", "int", 2100),)
        body = self.step_counters(inside) if inside.group == len(self.ends) else []
        if self.has_temporary and inside.group == len(self.ends):
            name, type = self.temporary
            value = self.values(inside).storable(type)
            body.append(Node(f"{name} = {value};", needed=True, simpler=f"{name} = 1;"))
            inside.readable += (read(name, type),) * 3
        body += self.block(inside, self.random.choice([0, 0, 1, 1, 2, 3]))
        return Node(directive + "\n".join(headers) + " {", body, "}", needed=scope.group == 0)

    def schedule(self, first):
        random, indices = self.random, self.outer_indices
        if self.construct == "serial" or random.random() >= self.program.steering:
            return Node("")
        factors = [random.choice([1, 2, 2, 3, 4, 4, 5, 7, 8]), *random.choices([1, 1, 2, 3], k=2)]
        factors[2] = min(factors[2], MOST_COPIES // (factors[0] * factors[1]))
        chunks = ", ".join(f"{name}: {random.choice([1, 2, 7])}" for name in indices[:2])
        if random.random() < 0.35:
            named = random.sample(indices, random.randint(min(2, len(indices)), len(indices)))
            chunks = ", ".join(f"{name}: *" for name in named)
        joining = 0 if first else 1 if self.program.is_fusible else 0.4
        lanes, split = (0.1, 0.1) if self.program.is_planar else (0.6, 0.55)
        has_team = len(self.ends) > 1 or self.has_long_sum
        clauses = [
            (0.8, f"coarsen({str(factors[: len(indices)])[1:-1]})"),
            (0.7, f"layout({random.choice(['strided', 'adjacent'])})"),
            (0.6, f"block({random.choice(BLOCKS if len(self.ends) == 1 else BLOCKS[:3])})"),
            (lanes * has_team, f"lanes({random.choice([1, 2, 4, 8, 16, 32])})"),
            (0.2 * (len(indices) > 1), f"order({', '.join(random.sample(indices, len(indices)))})"),
            (joining, random.choice(["fuse"] * 9 + ["nofuse"])),
            (0.05 if self.program.is_fusible else split, f"split({chunks})"),
            (0.15, f"specialize({random.choice(['p', 'q', 'p: 0, 1, 2'])})"),
            (0.2, f"inner_unroll({random.choice([2, 4])})"),
        ]
        chosen = [Node(f"{clause} \\") for chance, clause in clauses if random.random() < chance]
        for node in chosen[:1]:
            node.needed = True
        return Node("#pragma heddle \\", chosen, " ") if chosen else Node("")

    def schedules(self, first):
        return [self.program.host.clauses(self.ends[0], len(self.ends) > 1), self.schedule(first)]

    def declarations(self):
        counters = [Node(f"unsigned {name} = 7;") for name in self.stepped]
        return counters + [Node("{1} {0};".format(*self.temporary))] * self.has_temporary

    def build(self, readable, reductions, first):
        scope = Scope(0, readable=readable, reductions=reductions)
        if self.is_part:
            return Node("", [self.nest(scope)])
        clauses = self.program.construct_clauses([array for array, _ in self.owned])
        if self.construct == "parallel" and self.random.random() < 0.1:
            clauses += self.random.choice(
                [" num_gangs(3)", " vector_length(32)", " num_workers(2)"]
            )
        if self.construct == "automatic":
            directive = f"#pragma acc kernels{clauses}\n{self.directive(0, self.ends[0], ())}"
        else:
            loop = self.loop_clauses(0, self.ends[0], reductions)
            directive = f"#pragma acc {self.construct} loop {loop}{clauses}\n"
        nest = self.nest(scope, directive)
        return Node("", [*self.schedules(first), nest])
