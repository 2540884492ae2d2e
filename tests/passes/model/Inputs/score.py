"""Scores the planner's choices against the recorded H100 sweep, and fails below the goals.
Usage: score.py HEDDLE. A choice that was not measured counts as the nearest one that was.

The model's fit left out colsum_f64, ell_spmv_f64, gemm_f32, invert_u8, nbody_f32, sum8_f64 and
triad_f32_small. All but the first remain independent checks."""

import sys
from statistics import geometric_mean, median

from sweep_table import choice_for, doublings_between, read_sweep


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
    results = []
    for name, rows in read_sweep().items():
        choice = choice_for(heddle, name)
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
