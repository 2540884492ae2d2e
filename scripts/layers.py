#!/usr/bin/env python3
"""Checks that each folder of src/ includes only the folders that it may.

A folder may include itself, base, the folders that the `heddle_folder` line of its CMakeLists.txt
links, and whatever those may include. src/cli may include any.
"""

import re
import sys
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[1] / "src"
# Compute nodes lack these libraries, so each is confined to one folder.
CONFINED = {"clang-c": "front"}


def linked(folder: Path) -> set[str]:
    lists = folder / "CMakeLists.txt"
    text = re.sub("#.*", "", lists.read_text()) if lists.exists() else ""
    call = re.search(r"heddle_folder\(([^)]*)\)", text)
    return set(call[1].split()) if call else set()


def reachable(start: str, links: dict[str, set[str]]) -> set[str]:
    """The folders that one or more links lead to."""
    found: set[str] = set()
    pending = set(links[start])
    while pending:
        name = pending.pop()
        found.add(name)
        pending |= links[name] - found
    return found


def faults(sources: Path) -> list[str]:
    folders = {path.name: path for path in sorted(sources.iterdir()) if path.is_dir()}
    links = {name: (linked(path) & folders.keys()) - {name} for name, path in folders.items()}
    found = []
    for name, folder in folders.items():
        below = reachable(name, links)
        if name in below:
            found.append(f"src/{name}/CMakeLists.txt: error: {name} depends on itself")
        allowed = set(folders) if name == "cli" else below | {name, "base"}
        allowed |= {library for library, user in CONFINED.items() if user == name}
        for path in sorted(folder.rglob("*.[ch]")):
            for number, line in enumerate(path.read_text(errors="replace").splitlines(), 1):
                include = re.match(r'\s*#\s*include\s*["<](?:\.\./)*([\w-]+)/', line)
                if include and include[1] in (folders.keys() | CONFINED.keys()) - allowed:
                    place = f"{path.relative_to(sources.parent)}:{number}"
                    found.append(f"{place}: error: {name} may not include {include[1]}")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]) if sys.argv[1:] else SOURCES)) or 0)
