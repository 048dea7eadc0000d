"""Fragments of regular expressions for C and C++. None backtracks, so a scan built from them is linear."""

import re


def build_repeat(*alternatives: bytes, times: bytes = b"*") -> bytes:
    """Build a possessive repetition of the alternatives."""
    return b"(?:" + b"|".join(alternatives) + b")" + times + b"+"


def build_brackets(
    opener: bytes, closer: bytes, *contents: bytes, depth: int = 8, unless: bytes = b""
) -> bytes:
    """Build a pattern for a pair of brackets around `contents` and further pairs, down to `depth`.

    `unless` holds assertions for the position after the outermost opener.
    """
    inner = (build_brackets(opener, closer, *contents, depth=depth - 1),) if depth > 1 else ()
    return opener + unless + build_repeat(*contents, *inner) + closer


def compile_pattern(*parts: bytes) -> re.Pattern[bytes]:
    return re.compile(b"".join(parts), re.DOTALL)


LETTER = rb"[\w$\x80-\xff]"
WORD = LETTER + b"++"
PARENTHESES = build_brackets(rb"\(", rb"\)", rb"[^()]++")
MACRO = rb"(?:__\w++|_?[A-Z][A-Z\d_]++\b)"
"""A word spelled by the convention for macros."""
