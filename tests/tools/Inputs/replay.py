"""Replays the recorded H100 sweep through the tuner's search. Usage: replay.py HEDDLE REPLAY.
It is offered the shapes that were measured, and the model's choice as the nearest that was."""

import subprocess
import sys
from statistics import geometric_mean

from sweep_table import choice_for, doublings_between, read_sweep


def replay(program, rows, shapes):
    lines = []
    for shape in shapes:
        row = min(rows[1:], key=lambda row, shape=shape: doublings_between(row, shape))
        if shape["chosen"] or (doublings_between(row, shape) == 0 and shape["block"][2] == 1):
            flags = [int(shape["layout"] == "adjacent"), int(shape["chosen"])]
            fields = [*shape["block"], *shape["coarsen"], *flags, shape["score"], row["us"]]
            lines.append(" ".join(map(str, fields)) + "\n")
    us, trials = subprocess.check_output([program], input="".join(lines), text=True).split()
    return min(float(row["us"]) for row in rows) / float(us), int(trials)


def main(heddle, program):
    results = []
    for name, rows in read_sweep().items():
        shapes = choice_for(heddle, name, "--alternatives")["alternatives"]
        results.append(replay(program, rows, shapes))
        print(f"{name:16} {results[-1][0]:6.1%} of best")
    shares, trials = zip(*results, strict=True)
    print(f"{len(shares)} kernels: {geometric_mean(shares):.2%} of best in {max(trials)} trials")
    return geometric_mean(shares) >= 0.99 and max(trials) <= 15


sys.exit(not main(*sys.argv[1:]))
