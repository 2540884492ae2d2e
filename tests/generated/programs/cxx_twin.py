"""A generated program as C++, with each plain assignment to an element behind a lambda and a view.

C++ cannot pass arrays of variable length, so the kind `stencils` has no twin.
"""

import re

PRELUDE = """#include <math.h>
#include <sys/mman.h>
struct Any {
    void *address;
    Any(void *address) : address(address) {}
    template <class T> operator T *() const { return (T *)address; }
};
template <class T> struct View {
    T *data;
    template <class I> T &operator[](I index) const { return data[index]; }
    operator T *() const { return data; }
};
template <class T> View<T> view(T *data) { return {data}; }
template <class F> void behind_lambda(F body) { body(); }
#define restrict __restrict
#define _Bool bool
extern "C" {
#include "support.h"
}
"""


def as_cxx(text):
    text = re.sub(r"(fenced\(|\(void \*\))", r"(Any)\1", text).replace("void *spare", "Any spare")
    text = re.sub(r"&\((\w[\w ]*)\)\{(\w+)\}", r"&(const \1 &)(\1)\2", text)
    lines = text.replace('#include "support.h"\n', "").splitlines()
    for k, line in enumerate(lines):
        assignment = re.fullmatch(r"( +)((\w+)\[[^;]*\] \S?= [^;]*;)", line)
        if assignment and not any("atomic" in before for before in lines[k - 3 : k]):
            indent, statement, array = assignment.groups()
            lines[k] = f"{indent}behind_lambda([&, {array} = view({array})] {{ {statement} }});"
    return PRELUDE + "\n".join(lines) + "\n"
