"""A random program of loops that read tables: by chains of subscripts, down columns, and at short
strides; with sums, and with elements that are updated again and again.

All values are small whole numbers, or those and a half. So they are exact in any order and never
zero, and the program has the same bytes under fast math. Arrays start or end at pages that fault.
"""

from random import Random

from steering import MARK, Steering
from tree import Node

LENGTHS = [1, 2, 5, 16, 17, 31, 32, 48, 64, 67, 100]
WIDTH, KINDS, PITCH = 6, 37, 600


class TableProgram:
    """Each region gives its host clauses, its directive's, its body, and the length of `a`."""

    def __init__(self, seed):
        self.seed, self.host = seed, Steering(seed)
        self.random = Random(seed)
        self.type = self.random.choice(["float", "double"])

    def products(self, leaf, count):
        return " + ".join(f"({leaf()} - {leaf()} * i0) * ({leaf()} + 1)" for _ in range(count))

    def inner_sum(self, head, terms, directive=""):
        body = [Node(f"sum += {term};") for term in terms]
        start = f"{directive}for (int k = 0; k < length[i]; k++) {{"
        loop = Node(start, [Node(head, needed=True), *body], "}")
        first = Node(f"{self.type} sum = 0.5, i0 = i % 3;", needed=True)
        return [first, loop, Node("out[i] = sum;")]

    def look_up(self):
        """Past the end of each row lie wild subscripts."""
        head = f"const {self.type} *p = a + at[kind[i * n + k]] * {WIDTH};"
        terms = [self.products(lambda: f"p[{self.random.randrange(WIDTH)}]", 3) for _ in range(4)]
        clauses = self.random.choice(["vector(1)"] * 4 + ["vector(4) lanes(4)"])
        return clauses, "", self.inner_sum(head, terms), f"{KINDS * WIDTH}"

    def row_sums(self):
        """Fast math lets the lanes go to the inner loop."""
        head = f"{self.type} x = a[i * n + k];"
        term = self.random.choice(["x", "x * a[k]", "x > i0 ? x : -1", "x * at[kind[i * n + k]]"])
        clauses = f"vector({self.random.choice([2, 4, 8])}) lanes(8)"
        return clauses, "", self.inner_sum(head, [term]), "n * n"

    def sparse_rows(self):
        head = "int column = kind[i * n + k];"
        term = self.random.choice(["a[i * n + k] * at[column]", "at[column] - i0", "a[column % n]"])
        body = self.inner_sum(head, [term], "#pragma acc loop reduction(+ : sum)\n")
        return "vector(1)", "", body, "n * n"

    def columns(self):
        update = Node(f"sum += a[k * {PITCH} + i]{self.random.choice(['', ' * k', ' - k'])};")
        body = [Node(f"{self.type} sum = 0.5;", needed=True)]
        body += [Node("for (int k = 0; k < rows; k++) {", [update], "}"), Node("out[i] = sum;")]
        return f"vector({self.random.choice([2, 4, 8])})", "", body, f"(rows - 1) * {PITCH} + n"

    def strided(self):
        stride = self.random.choice([1, 2, 2, 3, 3, 4, 5])
        fields = self.random.sample(range(stride), self.random.randint(1, stride))
        index = self.random.choice(["i", "i", "(n - 1 - i)"])
        terms = [f"{field + 1} * a[{stride} * {index} + {field - min(fields)}]" for field in fields]
        length = f"{stride} * (n - 1) + {max(fields) - min(fields) + 1}"
        clauses = f"vector({self.random.choice([2, 4, 8, 16])})"
        return clauses, "", [Node(f"out[i] = 0.5 + {' + '.join(terms)};")], length

    def updates(self):
        """`also` may be `out`."""
        cells = ["out[i]", "out[i]", "also[i]", "out[n + i]"]
        body = []
        for _ in range(self.random.randint(3, 7)):
            to, other = self.random.choice(cells), self.random.choice(cells)
            guard = self.random.choice([""] * 6 + ["if (a[i] > 0)\n    "])
            body.append(Node(f"{guard}{to} = {other} + a[i] * a[i] - {to} + {to} - a[i];"))
        return "", "", body, "n"

    def total(self):
        first = self.random.choice(["a[i]", "a[i] * a[i]", "a[n - 1 - i] - 2 * a[i]"])
        return "vector(1)", " reduction(+ : total)", [Node(f"total += {first};")], "n"

    def wide_total(self):
        """Its schedule leaves the vectors to heddle."""
        body = self.total()[2][0].head.replace("total", "wide")
        return "stream(1)", " reduction(+ : wide)", [Node(body)], "n"

    def function(self, kind):
        clauses, reduction, body, length = kind()
        steering = Node(MARK + clauses) if clauses else self.host.clauses(1, False, ["rows"])
        nest = f"#pragma acc parallel loop{reduction}\nfor (int i = 0; i < n; i++) {{"
        name, type = f"{kind.__name__}_{self.seed}", self.type
        head = (
            f"\nstatic void {name}(int n, int rows, const int *length, const int *kind,\n"
            f"    const int *at, const {type} *a, {type} *out, {type} *also) {{\n"
            f"    {type} total = 0.5;\n    double wide = 0.5;"
        )
        nodes = [steering, Node(nest, body, "}", needed=True)]
        tail = f'    print_hash("{self.seed} total", &(double){{total + wide}}, 8);\n}}'
        return name, Node(head, nodes, tail, needed=True), length

    def call(self, name, length):
        random, type = self.random, self.type
        lines = [
            f"int n = {random.choice(LENGTHS)}, rows = {random.randint(1, 9)}, count = {length};",
            f"int length[n], kind[n * n], at[{KINDS}];",
            f"{type} *a = fenced(count * sizeof *a, {random.choice([0, 1, 1])}), out[4 * n];",
            "for (int k = 0; k < count; k++)\n    a[k] = noise(1, k) % 8;",
            "for (int k = 0; k < 4 * n; k++)\n    out[k] = noise(2, k) + 0.5;",
            f"for (int k = 0; k < {KINDS}; k++)\n    at[k] = k * 11 % {KINDS};",
            "for (int k = 0; k < n; k++)\n    length[k] = (noise(3, k) + 100) % (n + 1);",
            "for (int k = 0; k < n * n; k++)",
            f"    kind[k] = k % n < length[k / n] ? k % {KINDS} : 1 << 30;",
            "#pragma acc data copyin(length, kind, at, a[0:count]) copy(out)",
            f"{name}(n, rows, length, kind, at, a, out, out + {random.choice([0, 2])} * n);",
            f'print_hash("{self.seed} out", out, sizeof out);',
        ]
        return Node("{", [Node("\n".join(lines), needed=True)], "}")

    def build(self):
        kinds = [self.look_up, self.row_sums, self.columns, self.strided, self.updates, self.total]
        kinds += [self.sparse_rows, self.wide_total]
        functions = [self.function(kind) for kind in kinds]
        calls = [self.call(name, length) for name, _, length in functions]
        runner = Node(f"\nstatic void run_{self.seed}(void) {{", calls, "}", needed=True)
        return Node("", [*(node for _, node, _ in functions), runner], needed=True)
