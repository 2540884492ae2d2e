"""Scores the planner's choices against the recorded H100 sweep, and fails below the goals.
Usage: score.py HEDDLE. A choice that was not measured counts as the nearest one that was."""

import csv
import json
import re
import subprocess
import sys
from math import log2
from pathlib import Path
from statistics import geometric_mean, median

BENCH = Path(__file__).resolve().parents[3] / "bench"


def choice_for(heddle, source):
    command = [heddle, "explain", source, f"-I{BENCH}/workloads", "--device", "h100", "--json"]
    for name, size in re.findall(r"(\w+) = full \? (\d+)", source.read_text()):
        command += ["--set", f"{name}={size}"]
    return json.loads(subprocess.check_output(command))["kernels"][0]


def doublings_between(row, choice):
    factors = zip([row[f"factor_{axis}"] for axis in "xyz"], choice["coarsen"], strict=True)
    block = zip([row["block_x"], row["block_y"]], choice["block"][:2], strict=True)
    adjacent = choice["layout"] == "adjacent" and choice["coarsen"][0] > 1
    return (
        sum(4 * abs(log2(int(a) / b)) for a, b in factors)
        + sum(abs(log2(int(a) / b)) for a, b in block)
        + 2 * (adjacent != (row["layout"] == "adjacent"))
    )


def judge(rows, choice):
    plain, *tuned = rows
    row = min(tuned, key=lambda row: doublings_between(row, choice))
    us = float(row["us"])
    return {
        "share": min(float(row["us"]) for row in rows) / us,
        "gain": float(plain["us"]) / us,
        "error": abs(choice["predicted_us"] / us - 1),
        "outside": doublings_between(row, choice) > 0,
    }


def main(heddle):
    sweep = {}
    for row in csv.DictReader((BENCH / "data/h100-sweep.csv").read_text().splitlines()):
        sweep.setdefault(row["kernel"], []).append(row)
    results = []
    for name, rows in sorted(sweep.items()):
        choice = choice_for(heddle, BENCH / f"workloads/kernels/{name}.c")
        results.append(judge(rows, choice))
        print(f"{name:16} {results[-1]['share']:4.0%} of best  {choice['schedule']}")
    shares, gains, errors, outside = zip(*(result.values() for result in results), strict=True)
    print(
        f"{len(results)} kernels: {geometric_mean(shares):.1%} of best, "
        f"{geometric_mean(gains):.2f}x plain, least {min(gains):.2f}x; "
        f"median prediction error {median(errors):.0%}; {sum(outside)} outside the table"
    )
    return (
        geometric_mean(shares) >= 0.96
        and min(gains) >= 0.95
        and median(errors) <= 0.1
        and sum(outside) <= 3
    )


sys.exit(not main(sys.argv[1]))
