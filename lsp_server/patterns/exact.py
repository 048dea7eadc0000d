"""Writes a tree for the `regex` package, the engine that defines what matches."""

import functools
import re
from itertools import chain, starmap
from typing import assert_never

import regex
from msgspec.structs import replace

from lsp_server.patterns.characters import TURKIC, fold_case
from lsp_server.patterns.nodes import (
    Anchor,
    Backreference,
    CharSet,
    Choice,
    Group,
    Look,
    Node,
    Repeat,
    Sequence,
    Text,
)

# The package's tables for a literal take cubic time in its length, and no timeout interrupts that.
MAX_RUN = 100


def compile_exact(node: Node, *, turkic: bool = False) -> regex.Pattern[str]:
    """Text that holds a TURKIC letter needs the slower `turkic` form."""
    return regex.compile(_write_source(node, turkic), regex.MULTILINE | regex.VERSION0, cache_pattern=False)


@functools.cache
def _list_cased_letters() -> str:
    """All of Unicode's cased letters. Only these blocks hold any."""
    blocks = [(0, 0x600), (0x1000, 0x2E00), (0xA600, 0xAC00), (0xFB00, 0x11900), (0x16E00, 0x16F00)]
    members = "".join(map(chr, chain(*starmap(range, blocks), range(0x1E900, 0x1EA00))))
    return "".join(regex.findall(r"[\p{Cased}\p{Changes_When_Casemapped}]+", members))


def _write_source(node: Node, turkic: bool) -> str:
    match node:
        case Text() if len(node.text) > MAX_RUN:
            runs = (node.text[start : start + MAX_RUN] for start in range(0, len(node.text), MAX_RUN))
            return "".join(f"(?>{_write_source(Text(run, node.ignore_case), turkic)})" for run in runs)
        case Text(ignore_case=False):
            return re.escape(node.text)
        case Text() if node.text.isascii() and not turkic:
            return f"(?i:{re.escape(node.text)})"
        case Text():
            separator = f"([{TURKIC}{'iI' * turkic}])"
            return "".join(
                (part if part in TURKIC else "[iI]") if index % 2 else f"(?i:{regex.escape(part)})"
                for index, part in enumerate(re.split(separator, node.text))
                if part
            )
        case CharSet():
            return _write_set(node, turkic)
        case Sequence():
            return "".join(_write_source(item, turkic) for item in node.items)
        case Choice():
            return f"(?:{'|'.join(_write_source(item, turkic) for item in node.items)})"
        case Repeat():
            max_count = "" if node.max_count is None else node.max_count
            return f"(?:{_write_source(node.item, turkic)}){{{node.min_count},{max_count}}}{node.mode}"
        case Group():
            return f"(?{f'P<{node.name}' if node.name else ''}>{_write_source(node.item, turkic)})"
        case Look():
            return f"(?{node.kind}{_write_source(node.item, turkic)})"
        case Anchor():
            return node.source
        case Backreference():
            return f"(?{'i' * node.ignore_case}:(?P={node.name}))"
    assert_never(node)


@functools.lru_cache(maxsize=64)
def _add_case_variants(body: str) -> str:
    """The package does not fold a property's members, so it would miss the micro sign in `\\p{Greek}`."""
    if not (properties := "".join(re.findall(r"\\p\{[^^}]*\}", body))):
        return body
    folds = {fold_case(letter) for letter in regex.findall(f"[{properties}]", _list_cased_letters())}
    others = regex.findall(f"[^{properties}]", _list_cased_letters())
    return body + "".join(f"\\U{ord(letter):08x}" for letter in others if fold_case(letter) in folds)


def _write_set(node: CharSet, turkic: bool) -> str:
    if node.ignore_case:
        node = replace(node, body=_add_case_variants(node.body))
    source = f"[{'^' * node.negated}{node.body}]"
    if node.multiline:
        pass
    elif node.negated:
        source = f"[^{node.body}\\n]"
    elif node.body == r"\s":
        return r"[^\S\n]"
    elif regex.match(source, "\n"):
        source = f"(?!\\n){source}"
    if not node.ignore_case or not re.sub(r"\\[dDsSwWn]", "", node.body):
        return source
    members = "".join(regex.findall(f"[{node.body}]", f"iI{TURKIC}"))
    has_i = "i" in members or "I" in members
    if not turkic and (has_i or not members):
        return f"(?i:{source})"
    accepted = [letter for letter in f"iI{TURKIC}" if (letter in members + "iI" * has_i) != node.negated]
    return f"(?:{'|'.join([f'(?![iI{TURKIC}])(?i:{source})', *accepted])})"


@functools.lru_cache(maxsize=256)
def list_ascii_members(node: CharSet) -> bytes:
    """The ASCII characters that `node` matches, by asking the engine that defines them."""
    return "".join(compile_exact(node).findall("".join(map(chr, range(128))))).encode()
