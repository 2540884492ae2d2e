"""Reads the manual for the tests.

manual.py block PAGE WORDS   prints each fenced block of the page that holds those words
manual.py session PAGE       runs the page's console blocks here, and checks what they show
manual.py excerpts           checks that every source listing is part of a file of examples/
manual.py links              checks that every link leads to a file, and to a heading in it
manual.py variables          checks the manual's environment variables against the sources'
"""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
PAGES = sorted([*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")])
FENCED = re.compile(r"^```\w*\n(.*?)^```\n", re.MULTILINE | re.DOTALL)
# heddle's programs set these for each other.
INTERNAL = re.compile(r"HEDDLE_(TOOL(_\w+)?|CALLED_BY_HEDDLECC)")


def block(page, words):
    found = [text for text in FENCED.findall((ROOT / page).read_text()) if words in text]
    print(*found, sep="", end="")
    return [] if found else [f"{page} has no example with {words}"]


def listings(page, languages):
    fence = rf"^```(?:{languages})\n(.*?)^```\n"
    return re.findall(fence, page.read_text(), re.MULTILINE | re.DOTALL)


def session(page):
    """The lines shown must come in order. Numbers may differ, and ... stands for any text."""
    for listing in listings(ROOT / page, "console"):
        for step in re.split(r"^\$ ", listing, flags=re.MULTILINE)[1:]:
            command, *shown = step.splitlines()
            done = subprocess.run(
                ["bash", "-c", f"exec 2>&1; {command}"], capture_output=True, text=True, check=False
            )
            lines = (re.escape(" ".join(line.split())).replace(r"\.\.\.", ".*") for line in shown)
            pattern = re.sub(r"\d+(\\\.\d+)?", r"[\\d.]+", "(?s:.*?)".join(lines))
            fails = any("error:" in line for line in shown)
            if done.returncode != fails or not re.search(pattern, re.sub(" +", " ", done.stdout)):
                yield f"{command} ended with {done.returncode}, and printed:\n{done.stdout}"


def excerpts():
    examples = [path.read_text() for path in (ROOT / "examples").glob("*.*")]
    for page in PAGES:
        for listing in listings(page, "c|cpp|fortran"):
            if not any(listing in example for example in examples):
                yield f"{page.name}: this is in no example:\n{listing}"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links():
    for page in PAGES:
        prose = re.sub(r"`[^`]*`", "", FENCED.sub("", page.read_text()))
        for link in re.findall(r'(?:\]\(|src=")([^)":]+)[)"]', prose):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                yield f"{page.name}: {link} leads nowhere"


def variables():
    manual = set(re.findall(r"\bHEDDLE_[A-Z_]+", "".join(page.read_text() for page in PAGES)))
    sources = "".join(path.read_text() for path in (ROOT / "src").rglob("*.[ch]"))
    for name in set(re.findall(r'"(HEDDLE_[A-Z_]+)"', sources)) - manual:
        if not INTERNAL.fullmatch(name):
            yield f"the manual lacks {name}"
    tooling = [ROOT / "CMakeLists.txt", *ROOT.glob("scripts/*.*"), *ROOT.glob("bench/*.py")]
    known = sources + "".join(path.read_text() for path in [*tooling, *ROOT.glob("include/*.h")])
    yield from (f"nothing reads {name}" for name in manual if name not in known)


if __name__ == "__main__":
    commands = {each.__name__: each for each in (block, session, excerpts, links, variables)}
    sys.exit("\n".join(commands[sys.argv[1]](*sys.argv[2:])) or None)
