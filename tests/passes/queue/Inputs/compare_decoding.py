"""Holds the decoder against objdump: compare_decoding.py DECODER FILE..."""

import re
import subprocess
import sys

OPAQUE = re.compile(r"lock|syscall|int3?$|hlt|ud2|rdtsc|cpuid|.fence|cmpxchg|xadd|xbegin|xend")
PREFIXES = re.compile(r"((cs|ds|data16|addr32|bnd|notrack|rex\S*) +|repz (?=ret))*")


def kind_of(text):
    word = text.split()[0]
    if OPAQUE.match(word) or (word == "xchg" and "(" in text):
        return "opaque"
    if word.startswith("rep"):
        return "rep"
    if word in ("jmp", "call", "ret"):
        return word
    return "branch" if word.startswith("j") else "plain"


instructions = {}
for path in sys.argv[2:]:
    listing = subprocess.check_output(["objdump", "-d", "-w", path], text=True)
    for at, code, text in re.findall(r"^ *(\w+):\t([\w ]+?) *\t(.+)$", listing, re.M):
        instructions[code] = (int(at, 16), text[PREFIXES.match(text).end() :])
codes = "\n".join(instructions) + "\n"
answers = subprocess.check_output(sys.argv[1], input=codes, text=True).splitlines()
wrong = opaque = 0
for (code, (at, text)), answer in zip(instructions.items(), answers, strict=True):
    kind, length, distance = answer.split()
    opaque += kind == "opaque"
    if kind == "opaque" or code.startswith("9b "):  # objdump joins fwait to what follows
        continue
    place = re.search(r"^(?:j\w+|call) +(?:\*\S+\(%rip\) +# )?([0-9a-f]+)\b", text)
    is_placed = not place or int(place[1], 16) == at + int(distance)
    if kind != kind_of(text) or int(length) != len(code.split()) or not is_placed:
        wrong += 1
        print(code, text, answer)
print(f"{len(answers)} instructions, {wrong} wrong, {100 * opaque // len(answers)}% opaque")
