"""A workload's OpenMP twin: the same source, with the directives an OpenMP user would write."""

from __future__ import annotations

import re

DIRECTIVE = re.compile(r"^[ \t]*#pragma acc ((?:.*\\\n)*.*)$", re.MULTILINE)
CLAUSE = re.compile(r"(\w+)\s*(\((?:[^()]|\([^()]*\))*\))?")
KEPT = {"collapse", "reduction", "private", "firstprivate"}
DROPPED = {"present", "copy", "copyin", "copyout", "create", "gang", "worker", "vector"}


def translate(directive: str, following: str) -> str:
    """Where an inner loop is marked, it takes the SIMD lanes."""
    if directive.startswith(("data ", "routine ")):
        return ""
    if directive.startswith("parallel loop"):
        construct = "parallel for" if following.startswith("loop") else "parallel for simd"
    elif directive.startswith("loop"):
        construct = "simd"
    else:
        raise ValueError(f"no OpenMP twin for the directive `{directive}`")
    words = ["#pragma omp", construct]
    for name, arguments in CLAUSE.findall(directive.partition("loop")[2]):
        if name in KEPT:
            words.append(name + arguments)
        elif name not in DROPPED:
            raise ValueError(f"no OpenMP twin for the clause `{name}`")
    return " ".join(words)


def openmp_twin(source: str) -> str:
    directives = [" ".join(text.replace("\\\n", " ").split()) for text in DIRECTIVE.findall(source)]
    translated = map(translate, directives, [*directives[1:], ""])
    return DIRECTIVE.sub(lambda _: next(translated), source)
