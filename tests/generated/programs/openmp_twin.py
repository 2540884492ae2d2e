#!/usr/bin/env python3
"""Respells a C program's OpenACC as OpenMP, with each directive on the line that it had.

Usage: openmp_twin.py SOURCE > TWIN. It knows what the workloads and the generator write.
"""

import re
import sys
from pathlib import Path

PRAGMA = re.compile(r"#pragma acc ((?:\\\n|.)*)")
HEAD = re.compile(r"(?:parallel|kernels|serial) loop\b|(?:enter|exit) data|\w+")
MAPS = {"copy": "tofrom", "copyin": "to", "copyout": "from", "create": "alloc"}
MAPS |= {"present": "present, alloc", "delete": "release"}
RENAMED = {"deviceptr": "is_device_ptr", "use_device": "use_device_ptr", "device": "to"}
RENAMED |= {"self": "from", "host": "from", "num_gangs": "num_teams", "if": "if"}
OF_LOOPS = {"collapse", "private", "reduction"}
OTHERS = {"data": "target data", "host_data": "target data", "wait": "taskwait"}


def clauses_of(text):
    clauses = []
    while word := re.match(r"[\s,]*(\w+)\s*", text):
        text, end, depth = text[word.end() :], 0, 0
        while text.startswith("(") and (depth or not end):
            depth += (text[end] == "(") - (text[end] == ")")
            end += 1
        clauses.append((word[1], text[1 : end - 1] if end else ""))
        text = text[end:]
    return clauses


def spell(name, inside):
    if name in MAPS:
        return f"map({MAPS[name]}: {inside})"
    if name in RENAMED:
        return f"{RENAMED[name]}({inside})"
    if name in ("attach", "detach"):
        sections = ", ".join(f"{pointer.strip()}[0:0]" for pointer in inside.split(","))
        return f"map({'to' if name == 'attach' else 'release'}: {sections})"
    if name == "tile":
        return f"collapse({inside.count(',') + 1})"
    if name == "async":
        return "nowait depend(inout: twin_queue)"
    if name in ("read", "write", "update", "capture"):
        return name
    return f"{name}({inside})" * (name in OF_LOOPS or name == "firstprivate")


def loop_word(construct, names):
    is_promised = construct == "parallel" or (construct == "kernels" and "independent" in names)
    return "loop" if is_promised and not names & {"seq", "auto"} else "simd"


def respell(text):
    construct = "parallel"

    def directive(found):
        nonlocal construct
        written = found[1].replace("\\\n", " ")
        head = HEAD.match(written)[0]
        clauses = clauses_of(written[len(head) :]) * (head != "wait")
        names, first = {name for name, _ in clauses}, head.split()[0]
        if first in ("parallel", "kernels", "serial"):
            construct = first
            words = "target teams" if first == "parallel" else "target"
            if head.endswith("loop") and loop_word(first, names) == "simd":
                words = "target simd"
            elif head.endswith("loop"):
                is_gang = "gang" in names and "vector" not in names
                words = "target teams distribute" + " parallel for" * (not is_gang)
            words += " defaultmap(tofrom: scalar)" * (first != "parallel")
            clauses = [each for each in clauses if "teams" in words or each[0] != "num_gangs"]
        elif head == "loop":
            words = loop_word(construct, names)
        elif head in ("routine", "cache"):
            return "\n" * found[1].count("\n")
        else:
            words = OTHERS.get(head, head if head == "atomic" else f"target {head}")
        line = " ".join(filter(None, ["#pragma omp", words, *(spell(*each) for each in clauses)]))
        return line + "\n" * found[1].count("\n")

    twin = PRAGMA.sub(directive, text)
    return "static char twin_queue;\n#line 1\n" * ("twin_queue" in twin) + twin


if __name__ == "__main__":
    print(respell(Path(sys.argv[1]).read_text()), end="")
