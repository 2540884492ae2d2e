"""Prints a C program of random chains of loops, which prints a hash of each chain's results.

chains.py SEED CHAINS

Each loop alone is independent, also when its arrays overlap as main makes them; between loops
anything goes. Values are unsigned, so that no order of a reduction changes a bit.
"""

import random
import sys

ARRAYS = "abcde"
PARAMETERS = "int n, int m, int ld, " + ", ".join(f"unsigned *{name}" for name in ARRAYS)
ARGUMENTS = "n, m, ld, " + ", ".join(ARRAYS)
PRELUDE = """#include <stdio.h>
enum { SIZE = 1024, GAP = 2 * SIZE };
static unsigned pool[7 * GAP], total, bias;
static void fill(void) {
    for (unsigned k = 0; k < 7 * GAP; k++)
        pool[k] = k * 2654435761u >> 7;
    total = 0, bias = 3;
}
static void show(int chain, int call) {
    unsigned hash = total;
    for (int k = 0; k < 7 * GAP; k++)
        hash = hash * 31 + pool[k];
    printf("%d %d %u\\n", chain, call, hash);
}
"""


class Chain:
    def __init__(self, rng, number):
        self.rng, self.number = rng, number
        self.shape = rng.choice(["line", "line", "grid", "grid", "columns", "pairs"])
        self.kind = rng.choice(["regions"] * 3 + ["calls", "calls", "kernels"])
        self.aliased = rng.sample(ARRAYS, 2)
        self.sums = 0

    def bounds(self, index, size):
        first, less = self.rng.choice([(1, 1)] * 5 + [(2, 1), (1, 3)])
        kind = self.rng.choice(["int"] * 9 + ["long"])
        return f"for ({kind} {index} = {first}; {index} < {size} - {less}; {index}++)"

    def element(self, array, i, j, may_shift):
        rng = self.rng
        di, dj = rng.choice([(1, 0), (-1, 0), (0, 1), (0, -1)])
        if not may_shift or rng.random() < 0.8:
            di = dj = 0
        subscript = {
            "line": f"{i} + {di + dj}",
            "grid": f"({i} + {di}) * ld + {j} + {dj}",
            "columns": f"({j} + {dj}) * ld + {i} + {di}",
            "pairs": f"2 * ({i} + {di}) + {rng.randrange(2)}",
        }
        return f"{array}[{subscript[self.shape]}]"

    def loop(self):
        """Gives the clauses, the text and the arrays of one loop."""
        rng = self.rng
        i, j = rng.sample("ijkl", 2)
        absent = rng.choice(self.aliased)
        target, *sources = rng.sample([name for name in ARRAYS if name != absent], 3)
        terms = [f"{rng.randrange(1, 9)} * {self.element(name, i, j, True)}" for name in sources]
        value = " + ".join([*terms, rng.choice(["1", i, "scale", "bias"])])
        body = f"{self.element(target, i, j, False)} {rng.choice(['=', '=', '+=', '^='])} {value};"
        if rng.random() < 0.2:
            body = f"if ({self.element(sources[0], i, j, True)} & 4) {body}"
        if rng.random() < 0.2:
            body += f" {self.element(target, i, j, False)} += 5;"
        clauses = ""
        if self.kind != "calls" and self.sums < 2 and rng.random() < 0.25:
            clauses = f"reduction(+:sum{self.sums})"
            body += f" sum{self.sums} += {self.element(target, i, j, False)};"
            self.sums += rng.random() < 0.8
        heads = self.bounds(i, "n")
        if self.shape == "grid" and rng.random() < 0.5:
            clauses += " collapse(2)"
        elif self.shape == "grid":
            heads += f"\n#pragma acc loop {clauses}"
        elif self.shape == "columns":
            heads += "\n#pragma acc loop seq"
        if self.shape in ("grid", "columns"):
            heads += "\n" + self.bounds(j, "m")
        return clauses, f"{heads} {{ {body} }}", [target, *sources]

    def region(self):
        clauses, text, arrays = self.loop()
        sections = ", ".join(f"{name}[0:SIZE]" for name in arrays)
        clauses += self.rng.choice([""] * 6 + [" if(scale)"])
        return f"#pragma acc parallel loop copy({sections}) {clauses}\n{text}"

    def statements(self, helpers):
        rng, lines = self.rng, []
        for step in range(rng.randrange(3, 7)):
            if self.kind == "calls":
                name = f"step{self.number}_{step}"
                helpers.append(f"static void {name}({PARAMETERS}, unsigned scale) {{")
                helpers.append(f"{self.region()}\n}}")
                lines.append(f"{name}({ARGUMENTS}, scale + {rng.randrange(2)});")
            elif self.kind == "regions":
                lines.append(self.region())
            else:
                clauses, text, _ = self.loop()
                lines.append(f"#pragma acc loop independent {clauses}\n{text}")
            if self.kind != "kernels" and rng.random() < 0.12:
                lines.append(rng.choice(["scale += 2 * sum0 + 2;", "bias++;"]))
        if self.kind == "kernels":
            sections = ", ".join(f"{name}[0:SIZE]" for name in ARRAYS)
            lines = [f"#pragma acc kernels copy({sections})", "{", *lines, "}"]
        if rng.random() < 0.3:
            lines = [f"for (int lap = 0; lap < {rng.choice([2, 70])}; lap++) {{", *lines, "}"]
        return lines

    def function(self):
        helpers = []
        lines = self.statements(helpers)
        head = f"static void chain{self.number}({PARAMETERS}) {{"
        start, end = "unsigned scale = 3, sum0 = 0, sum1 = 1;", "total += sum0 + 7 * sum1;\n}"
        return "\n".join([*helpers, head, start, *lines, end])

    def calls(self):
        """With arrays apart, with two that overlap, with nothing present, and with no trips."""
        rng, lines = self.rng, []
        for call, (n, m) in enumerate([(21, 19), (21, 19), (21, 19), (2, 19)]):
            offsets = {name: f"{k + 1} * GAP" for k, name in enumerate(ARRAYS)}
            if call == 1:
                first, second = self.aliased
                offsets[first] = f"{offsets[second]} + {rng.choice([0, 4, -4, 24])}"
            pointers = ", ".join(f"pool + {offsets[name]}" for name in ARRAYS)
            data = "" if call == 2 else "#pragma acc data copy(pool)"
            run = f"chain{self.number}({n}, {m}, 24, {pointers});"
            lines += ["fill();", data, run, f"show({self.number}, {call});"]
        return "\n".join(lines)


def main():
    rng = random.Random(int(sys.argv[1]))
    chains = [Chain(rng, number) for number in range(int(sys.argv[2]))]
    print(PRELUDE + "\n".join(chain.function() for chain in chains))
    print("int main(void) {\n" + "\n".join(chain.calls() for chain in chains) + "\nreturn 0;\n}")


main()
