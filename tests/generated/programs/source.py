"""A C file of generated programs. Each depends on its seed and its kind alone; several share a file
only to share the compilers' start-up.
"""

from flat import FlatProgram
from lanes import LanesProgram
from matrices import MatrixProgram
from options import OptionsProgram
from program import Program
from stencils import StencilProgram
from tables import TableProgram
from tree import Node
from units import QueueProgram, UnitsProgram

KINDS = {
    "nests": Program,
    "lanes": LanesProgram,
    "stencils": StencilProgram,
    "matrices": MatrixProgram,
    "tables": TableProgram,
    "options": OptionsProgram,
    "units": UnitsProgram,
    "queue": QueueProgram,
    "flat": FlatProgram,
}


def generate(seeds, kinds=("nests",)):
    """The file runs the programs of `seeds` in turn, or the one whose seed is its argument."""
    programs = [KINDS[kinds[seed % len(kinds)]](seed).build() for seed in seeds]
    call = 'if (argc < 2 || !strcmp(argv[1], "{0}"))\n    announce({0}), run_{0}();'
    calls = [Node(call.format(seed), needed=True) for seed in seeds]
    main = Node("\nint main(int argc, char **argv) {", calls, "    return 0;\n}", needed=True)
    return Node('#include "support.h"\n#include <string.h>', [*programs, main])
