"""A random mesh code with one loop a function: sweeps over the whole grid or within a halo of a
variable width, edges, packing and sums. Its steps choose among them by branches and inner loops,
and its time loops swap and rotate pointers. Fields come as arguments, from behind two pointers
into large structs that kernels and updates change, or beside a struct that is passed by value.
"""

import re
from random import Random

from tree import Node

TYPES = """
typedef struct {{
    int rows, width;
    char name[{gap}];
    int halo;
    double {restrict}u, {restrict}v, {restrict}w;
    double *lead, *trail, *twin;
}} Mesh_{seed};
typedef struct {{ char path[{path}]; Mesh_{seed} *mesh; }} Model_{seed};
typedef struct {{ int rows, width, halo; double gain; }} Shape_{seed};
static double probes_{seed}[4];"""

PARAMETERS = (
    "Model_{seed} *model, Shape_{seed} shape, int rows, int width, int halo, int flags, "
    "double *u, double *v, double *w"
)
ARGUMENTS = "model, shape, rows, width, halo, flags"

OPENING = """
static void run_{seed}(void) {{
    static _Alignas(64) double a[1600], b[1600], c[1600], d[200], e[200];
    static Mesh_{seed} mesh;
    static Model_{seed} state;
    Model_{seed} *model = &state;
    long total = 0;
    FILL(a, 1600, 1, 0.37);
    FILL(b, 1600, 2, 0.37);
    FILL(c, 1600, 3, 0.37);
    state.mesh = &mesh;
    #pragma acc enter data copyin(a, b, c, d, e, model[0:1], model->mesh[0:1])"""

CLOSING = """    #pragma acc exit data copyout(a, b, c, d, e) delete(model->mesh[0:1])
    #pragma acc exit data delete(model[0:1])
    print_hash("{seed} a", a, sizeof a);
    print_hash("{seed} b", b, sizeof b);
    print_hash("{seed} c", c, sizeof c);
    print_hash("{seed} d", d, sizeof d);
    print_hash("{seed} total", &total, sizeof total);
}}"""

CALL = """{{
    mesh.rows = {rows}, mesh.width = {width}, mesh.halo = {band};
    mesh.u = {members[0]}, mesh.v = {members[1]}, mesh.w = {members[2]};
    mesh.lead = d + 1, mesh.trail = {trail}, mesh.twin = {twin};
    #pragma acc update device(mesh)
    #pragma acc enter data attach(mesh.u, mesh.v, mesh.w, mesh.lead, mesh.trail, mesh.twin)
    Shape_{seed} shape = {{{rows}, {width}, {halo}, {gain}}};
    total += solve_{seed}(model, shape, {rows}, {width}, {halo}, {flags}, {pointers});
    #pragma acc exit data detach(mesh.u, mesh.v, mesh.w, mesh.lead, mesh.trail, mesh.twin)
}}"""

# In the text of a loop, R, W and H are the rows, the width and the halo; X is written, Y is read.
SWEEPS = [
    (["y = 0; y < R; y++", "x = 0; x < W; x++"], "y * W + x"),
    (["y = H; y < R - H; y++", "x = H; x < W - H; x++"], "y * W + x"),
    (["y = H; y < R - H; y++", "x = H; x < W - H; x++"], "y * W + x"),
    (["y = H; y < R - 1; y++", "x = 1; x < W - H; x++"], "y * W + x"),
    (["y = 0; y < R - 2 * H; y++", "x = 0; x < W - 2 * H; x++"], "(y + H) * W + x + H"),
    (["k = 0; k < R * W; k++"], "k"),
    (["k = H; k < R * W - H; k++"], "k"),
]
ROWS = ["y = H; y < R - H; y++"] * 3 + ["y = 0; y < R; y++", "y = R - H - 1; y >= H; y -= 2"]
COLUMNS = ["x = H; x < W - H; x++"] * 4 + ["x = 0; x < W; x++"]
SIDES = [("y * W + H - 1 - k", "y * W + H + k"), ("y * W + W - H + k", "y * W + W - H - 1 - k")]
ENDS = [
    ("(H - 1 - k) * W + x", "(H + k) * W + x"),
    ("(R - H + k) * W + x", "(R - H - 1 - k) * W + x"),
]
LAYERS = "k = 0; k < H; k++"
OVERLAPPING = [
    ("kernels", "mesh->lead[k] = 0.5 * mesh->trail[k] + k;"),
    ("parallel loop", "mesh->lead[k] = 0.5 * mesh->twin[k] + k, mesh->lead[k] += mesh->twin[k];"),
]


class UnitsProgram:
    GRAPH_STEPS = 64

    def __init__(self, seed):
        self.random = random = Random(seed)
        self.seed, self.functions = seed, []
        self.ways = random.choices(["arguments", "arguments", "members", "value"], k=2)
        self.ways[1] = random.choice([self.ways[0], self.ways[1]])
        self.construct = random.choice(["parallel loop"] * 3 + ["kernels loop independent", ""])

    def function(self, loops, body, before="", sums=False, fields=None, way=None):
        """Defines a function of one nest, and gives its call."""
        random, way = self.random, way or self.random.choice(self.ways)
        written, read = fields or random.sample("uvw", 2)
        holder = {"arguments": "", "members": "model->mesh->", "value": "shape."}[way]
        names = {"R": f"{holder}rows", "W": f"{holder}width", "H": f"{holder}halo"}
        names["G"] = "shape.gain" if way == "value" else "0.5"
        names["X"], names["Y"] = holder + written, holder + read
        if way != "members":
            names["X"], names["Y"] = "to", "from"
        collapse = f" collapse({len(loops)})" * (len(loops) > 1)
        directive = f"{self.construct}{collapse}" if self.construct else "kernels loop"
        directive = "parallel loop gang" if "#pragma" in body else directive
        lines = ["long sum = 0;"] * sums + [f"for (int {before})"] * bool(before)
        lines.append(f"#pragma acc {directive}{' reduction(+:sum)' * sums}")
        lines += [f"for (int {loop})" for loop in loops] + [body] + ["return sum;"] * sums
        text = "\n    ".join(lines).translate(str.maketrans(names))
        parameters, arguments = {
            "arguments": ("int rows, int width, int halo", "rows, width, halo"),
            "members": (f"const Model_{self.seed} *model", "model"),
            "value": (f"Shape_{self.seed} shape", "shape"),
        }[way]
        if way != "members":
            parameters += ", double *to, const double *from"
            arguments += f", {written}, {read}"
        name = f"loop_{self.seed}_{len(self.functions)}"
        result = random.choice(["", "static "]) + ("long" if sums else "void")
        self.functions.append(Node(f"{result} {name}({parameters}) {{\n    {text}\n}}"))
        return f"{'total += ' * sums}{name}({arguments});"

    def sweep(self):
        loops, at = self.random.choice(SWEEPS)
        neighbour = self.random.choice([""] * 5 + [" + 1", " + W", " + H"])
        return [self.function(loops, f"X[{at}] = G * X[{at}] + 0.25 * Y[{at}{neighbour}] + 1;")]

    def sum(self):
        loops, at = self.random.choice(SWEEPS)
        return [*self.sweep(), self.function(loops, f"sum += (long)(16 * X[{at}]);", sums=True)]

    def row_sums(self):
        fields, rows = self.random.sample("uvw", 2), self.random.choice(ROWS[:4])
        body = (
            "{\nlong row = 0;\n#pragma acc loop vector reduction(+:row)\n"
            "for (int x = 0; x < W; x++)\n    row += (long)Y[y * W + x];\nX[y] = row % 64;\n}"
        )
        at = self.random.choice(["y", "y", "y + 1"])
        return [
            self.function([rows], body, fields=fields),
            self.function(ROWS[:1], f"sum += (long)X[{at}];", sums=True, fields=fields),
        ]

    def edges(self):
        random, calls = self.random, []
        fields, way = random.sample("uvw", 2), random.choice(self.ways)
        for to, source in random.sample(SIDES + ENDS, random.randint(2, 4)):
            along = random.choice(ROWS if (to, source) in SIDES else COLUMNS)
            body = f"X[{to}] = X[{source}] + {random.randint(1, 9)};"
            on_host = way != "members" and random.random() < 0.3
            loops = [along] if on_host else random.sample([along, LAYERS], 2)
            calls.append(self.function(loops, body, LAYERS * on_host, fields=fields, way=way))
        if random.random() < 0.4:
            packing = "X[(y - H) * H + k] = Y[y * W + H + k];"
            calls.append(self.function([ROWS[0], LAYERS], packing))
        return calls

    def overlapping(self):
        """Members that may lead to the same elements."""
        directive, body = self.random.choice(OVERLAPPING)
        name = f"loop_{self.seed}_{len(self.functions)}"
        head = f"void {name}(const Mesh_{self.seed} *mesh) {{\n    #pragma acc {directive}"
        loop = f"for (int k = 0; k < mesh->width; k++)\n    {body}"
        self.functions.append(Node(f"{head}\n    {loop}\n}}"))
        return [f"{name}(model->mesh);"]

    def probe(self):
        """The host reads what a region has copied back, after others that may not run."""
        probes = f"probes_{self.seed}"
        probe = self.function(["k = 0; k < 4; k++"], f"{probes}[k] += Y[k];")
        optional = f"{{\nif (flags == 7)\n{self.sweep()[0]}\n}}"
        return [probe, optional, f"total += (long)(16 * {probes}[1]);"]

    def store_halo(self):
        store = "model->mesh->halo = (model->mesh->halo + 1) % 4;"
        return [f"{{\n#pragma acc serial\n{store}\n}}"]

    def step(self, branches, sums, stores=True):
        random, calls = self.random, []
        parts = [self.sweep] * 3 + [self.edges] * 2 + [self.overlapping]
        parts += [self.sum, self.row_sums, self.probe] * sums
        parts += [self.store_halo] * (stores and "members" in self.ways)
        for _ in range(random.randint(2, 3)):
            calls += random.choice(parts)()
        nodes = []
        for call in calls:
            test = f"if (flags & {1 << random.randint(0, 2)})"
            forms = [f"{test}\n{call}", f"{test} {{\n{call}\n}} else\n{random.choice(calls)}"]
            nodes.append(Node(random.choice(forms) if random.random() < branches else call))
        return nodes

    def solve(self):
        random, seed = self.random, self.seed
        parameters = PARAMETERS.format(seed=seed)
        if random.random() < 0.3:
            steps = random.choice([self.GRAPH_STEPS + random.randint(0, 7)] * 3 + [5])
            swap = random.choice(["u = v, v = old", "u = v, v = w, w = old"])
            body = [*self.step(0, False, steps < 9), Node(f"double *old = u;\n{swap};")]
            head = f"for (int step = 0; step < {steps}; step++) {{"
            nodes = [Node(head, body, "}")]
        else:
            inner = self.step(random.choice([0, 0.5]), False)
            inner.insert(random.randint(1, len(inner)), Node("if (flags == 5)\n    return;"))
            self.functions.append(Node(f"void part_{seed}({parameters}) {{", inner, "}"))
            nodes = self.step(random.choice([0, 0.4]), True)
            order = ", ".join(random.sample("uvw", 3))
            nodes.insert(random.randint(0, len(nodes)), Node(f"part_{seed}({ARGUMENTS}, {order});"))
        head = f"long solve_{seed}({parameters}) {{\n    long total = 0;"
        return Node(head, nodes, "    return total;\n}", needed=True)

    def call(self, rows, width):
        random, halo = self.random, self.random.choice([0, 1, 1, 2, 2, 3])
        offsets = random.choice([[0], [0], [0, 1, 2, width]])
        members = [f"{name} + {random.choice(offsets)}" for name in random.sample("abc", 3)]
        pointers = ", ".join(random.sample("abc", 3))
        band, flags = random.choice([halo, halo, 1]), random.choice([7, 7, 5, 3, 6])
        sizes = {"rows": rows, "width": width, "halo": halo, "band": band, "flags": flags}
        gain = random.choice([0.5, 0.25])
        sizes["trail"] = random.choice(["d", "d + 100", "e"])
        sizes["twin"] = random.choice(["d + 1", "e"])
        return CALL.format(seed=self.seed, members=members, pointers=pointers, gain=gain, **sizes)

    def build(self):
        random, seed = self.random, self.seed
        gaps = {name: random.choice([1, 61, 5000, 70000]) for name in ("gap", "path")}
        types = TYPES.format(seed=seed, restrict=random.choice(["*", "*restrict "]), **gaps)
        solve = self.solve()
        sizes = [(random.choice([7, 8, 13, 24]), random.choice([7, 8, 24, 33, 56])) for _ in "ab"]
        calls = [Node(self.call(*random.choice(sizes))) for _ in range(2)]
        run = Node(OPENING.format(seed=seed), calls, CLOSING.format(seed=seed), needed=True)
        return Node(types, [*self.functions, solve, run], needed=True)


class QueueProgram(UnitsProgram):
    """The same with weak functions, which no reader looks through, so that only the runtime can put
    their launches together. Most are `async`, and some of the host's code stands between them."""

    GRAPH_STEPS = 200  # a lap has a step for each pointer that rotates

    def __init__(self, seed):
        super().__init__(seed)
        self.ways = [self.random.choice([way, "arguments"]) for way in self.ways]
        self.queued = self.random.choice([0, 0.8, 1, 1, 1])

    def function(self, loops, body, before="", sums=False, fields=None, way=None):
        call, random = super().function(loops, body, before, sums, fields, way), self.random
        text = "__attribute__((weak)) " + self.functions.pop().head.removeprefix("static ")
        if not sums and "probes" not in body and random.random() < self.queued:
            text = re.sub("#pragma acc .*", r"\g<0> async(1)", text, count=1)
        if "double *to" in text and random.random() < 0.2:
            text = text.replace("#pragma", "#pragma acc data present(to[0:1])\n    #pragma", 1)
        self.functions.append(Node(text))
        between = [
            "shape.gain = 0.75 - shape.gain;",
            "\n#pragma acc wait\n",
            "flags += sin(flags) > 2;",
        ]
        return f"{{{call} {random.choice(between)}}}" if random.random() < 0.15 else call
