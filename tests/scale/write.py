"""Prints a C file that is large in one way. Usage: write.py KIND SIZE"""

import sys


def regions(count):
    """40 lines for each region. The program exits 0 if its results are those of plain C."""
    yield "enum { N = 50 };"
    for number in range(count):
        body = [
            f"        x = x * {2 * line + 3} + (x >> {(number + line) % 13 + 1});"
            for line in range(14)
        ]
        loop = ["    for (int i = 0; i < n; i++) {", "        unsigned x = ARRAY[i];", *body]
        loop += ["        ARRAY[i] = x;", "    }"]
        yield f"\nstatic void step{number}(int n, unsigned *got, unsigned *want) {{"
        yield "#pragma acc parallel loop copy(got[0:n])"
        for array in ("got", "want"):
            yield from (line.replace("ARRAY", array) for line in loop)
        yield "}"
    yield "int main(void) {\n    unsigned got[N], want[N], wrong = 0;"
    yield "    for (int i = 0; i < N; i++)\n        got[i] = want[i] = i;"
    yield from (f"    step{number}(N, got, want);" for number in range(count))
    yield "    for (int i = 0; i < N; i++)\n        wrong |= got[i] ^ want[i];"
    yield "    return wrong != 0;\n}"


def program(body, clauses="", before=""):
    """The directive is on line 4. The program exits 0 if `body` leaves 1 in a[0]."""
    yield f"int main(int argc, char **argv) {{\n    int a[1] = {{0}};\n    {before}"
    yield f"#pragma acc parallel loop {clauses} copy(a)\n    for (int i = 0; i < argc; i++) {body}"
    yield "    return a[0] != 1;\n}"


def nest(depth):
    loops = "".join(f"for (int i{n} = 0; i{n} < argc; i{n}++) " for n in range(depth - 1))
    return program(f"{loops}a[i] = 1;", f"collapse({depth})")


def terms(count):
    total = "".join(f" + x * {n}.5" for n in range(count))
    return program(f"a[i] = 1{total};", before="double x = argc - 1;")


def branches(count):
    return program(
        "".join(f"if (i == {n + 1}) a[i] = 2; else " for n in range(count)) + "a[i] = 1;"
    )


def private_bytes(count):
    fill = "for (int k = 0; k < 9; k++) w[k * argc] = k;"
    return program(f"{{ char w[argc * {count}l]; {fill} a[i] = w[argc]; }}", "gang vector")


def unrolled(count):
    loop = f"for (int k = 0; k < {count}; k++) x = x * 3 + argc;"
    return program(f'{{ unsigned x = i; _Pragma("unroll") {loop} a[i] = x != 2; }}')


def variables(count):
    names = [f"v{n}" for n in range(count)]
    declarations = "".join(f"double {name} = argc - 1; " for name in names)
    return program(f"a[i] = 1 + {' + '.join(names)};", before=declarations)


KINDS = {
    kind.__name__: kind
    for kind in (regions, nest, terms, branches, private_bytes, unrolled, variables)
}
print(*KINDS[sys.argv[1]](int(sys.argv[2])), sep="\n")
