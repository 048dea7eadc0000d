"""Seeded generators of text from real code, and of patterns that tend to match it."""

import functools
import os
import re
import sysconfig
from pathlib import Path

NON_ASCII = [
    "©",
    "é",
    "É",
    "\u212a",
    "\u017f",
    "ß",
    "ẞ",
    "я",
    "В",
    "\u1c80",
    "İ",
    "ı",
    "的",
    "😀",
    "\u0301",
    "\u2126",
    "\ua7dd",
]
CLASSES = [
    ".",
    r"\w",
    r"\W",
    r"\s",
    r"\S",
    r"\d",
    "[a-f]",
    "[^a-m]",
    "[A-Z_]",
    r"[^\s(]",
    r"\p{L}",
    "[kя]",
    r"[\w&&[^e]]",
]
REPEATS = ["?", "*", "+", "*?", "+?", "{2}", "{1,3}", "{5,}", "{0,40}", "++"]
ANCHORS = ["^", "$", r"\b", r"\B", r"\<", r"\>"]


@functools.cache
def load_lines():
    """Real code: the directory in DIFFERENTIAL_CORPUS, or else Python's standard library."""
    directory = os.environ.get("DIFFERENTIAL_CORPUS")
    paths = Path(directory).rglob("*.*") if directory else Path(sysconfig.get_path("stdlib")).glob("*.py")
    texts = [path.read_text("utf-8", "replace") for path in sorted(filter(Path.is_file, paths))[:3000]]
    return [line for text in texts for line in text.split("\n") if len(line) < 300]


def generate_text(random, line_count=40):
    """Consecutive lines, some joined into long ones. Most texts get non-ASCII characters."""
    start = random.randrange(len(load_lines()) - line_count)
    non_ascii_rate = random.choice([0, 0.05, 0.5])
    parts = []
    for line in load_lines()[start : start + line_count]:
        while random.random() < non_ascii_rate:
            offset = random.randint(0, len(line))
            line = line[:offset] + random.choice(NON_ASCII) + line[offset + random.randint(0, 1) :]
        parts += [line, "\n" if random.random() < 0.7 else " "]
    return "".join(parts[: -random.randint(1, 2)]) + random.choice(["\n", ""])


def generate_pattern(random, text, *, multiline=False, depth=2):
    """A regex that generalizes a random excerpt of `text`."""
    offset = random.randrange(len(text) + 1)
    items = []
    for _ in range(random.randint(1, 4)):
        length = random.choice([1, 2, 2, 3, 5, 12])
        excerpt = text[offset : offset + length] or "x"
        offset += length
        literal = re.escape(excerpt).replace("\\\n", r"\n" if multiline else " ")
        kind = random.randrange(12)
        if kind < 5:
            items.append(literal)
        elif kind < 7:
            items.append(random.choice(CLASSES) + random.choice(["", *REPEATS]))
        elif kind == 7:
            items += [random.choice([".*", ".?", ".{5,}", r"\s*"]), literal]
        elif kind == 8:
            items += random.sample([random.choice(ANCHORS), literal], 2)
        elif kind == 9:
            items.append(f"({random.choice(['?=', '?!', '?<=', '?<!', '?i:', '?-i:', '?>'])}{literal})")
        elif depth:
            other = generate_pattern(random, text, multiline=multiline, depth=depth - 1)
            items.append(f"(?:{literal}|{other})" + random.choice(["", "", "?", "{2}"]))
        else:
            items.append(f"(?:{literal})" + random.choice(REPEATS))
    return "".join(items)
