"""The recorded H100 sweep, and the planner's choices for its kernels."""

import csv
import json
import re
import subprocess
from math import log2
from pathlib import Path

BENCH = Path(__file__).resolve().parents[2] / "bench"


def read_sweep():
    """Each kernel's rows, of which the first is the plain one."""
    sweep = {}
    for row in csv.DictReader((BENCH / "data/h100-sweep.csv").read_text().splitlines()):
        sweep.setdefault(row["kernel"], []).append(row)
    return dict(sorted(sweep.items()))


def choice_for(heddle, kernel, *options):
    source = BENCH / f"workloads/kernels/{kernel}.c"
    command = [heddle, "explain", source, f"-I{BENCH}/workloads", "--device", "h100", "--json"]
    for name, size in re.findall(r"(\w+) = full \? (\d+)", source.read_text()):
        command += ["--set", f"{name}={size}"]
    return json.loads(subprocess.check_output([*command, *options]))["kernels"][0]


def doublings_between(row, choice):
    factors = zip([row[f"factor_{axis}"] for axis in "xyz"], choice["coarsen"], strict=True)
    block = zip([row["block_x"], row["block_y"]], choice["block"][:2], strict=True)
    adjacent = choice["layout"] == "adjacent" and choice["coarsen"][0] > 1
    return (
        sum(4 * abs(log2(int(a) / b)) for a, b in factors)
        + sum(abs(log2(int(a) / b)) for a, b in block)
        + 2 * (adjacent != (row["layout"] == "adjacent"))
    )
