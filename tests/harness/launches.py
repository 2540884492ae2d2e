"""Runs a program on the emulated device, and reads what it launched from HEDDLE_LOG=launch."""

import os
import re
import subprocess
import sys

LINE = re.compile(
    r"heddle: launch \S+:(\d+) (\w+) grid\((.*?)\) block\((.*?)\) coarsen\((.*?)\) layout\((\w+)\)"
)


def call(command, **variables):
    done = subprocess.run(command, env={**os.environ, **variables}, capture_output=True)
    done.stderr = done.stderr.decode(errors="replace")
    if done.returncode:
        sys.exit(f"{command} with {variables} exited {done.returncode}:\n{done.stderr}")
    return done


def run_emulated(command, **variables):
    """The output, and each distinct launch in order, with the field names of `explain --json`."""
    done = call(command, ACC_DEVICE_TYPE="emulated", HEDDLE_LOG="launch", **variables)
    launches = []
    for line, function, *triples, layout in dict.fromkeys(LINE.findall(done.stderr)):
        grid, block, coarsen = ([int(n) for n in triple.split(",")] for triple in triples)
        shape = {"grid": grid, "block": block, "coarsen": coarsen, "layout": layout}
        launches.append({"function": function, "lines": [int(line)], **shape})
    if not launches:
        sys.exit(f"{command} with {variables} launched nothing:\n{done.stderr}")
    return done.stdout, launches
