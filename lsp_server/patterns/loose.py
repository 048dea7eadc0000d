"""Writes a tree for RE2, whose automaton finds candidate matches in time linear in the text.

Invariant: wherever the tree matches a span, its loose form matches that span. What RE2 lacks or defines
differently (look-around, back-references, Unicode classes, case folding) is dropped, widened or spelled out
from the matcher's own tables.
"""

from typing import assert_never

from lsp_server.patterns.characters import list_case_variants
from lsp_server.patterns.exact import list_ascii_members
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
    unwrap_whole_word,
)

# RE2 rejects nested counts whose product exceeds this.
MAX_COUNT_PRODUCT = 1_000
# A wide range of counts multiplies the automaton's states, so it becomes an open range.
MAX_COUNT_RANGE = 16

_NON_ASCII = r"\x{80}-\x{10ffff}"
_ANY_TEXT_ANCHORS = {"^": "(?m:^)", "$": "(?m:$)"}
# RE2's word boundary knows only ASCII.
_ASCII_ANCHORS = _ANY_TEXT_ANCHORS | {r"\b": r"\b", r"\B": r"\B", r"\m": r"\b", r"\M": r"\b"}


def write_loose_source(node: Node, *, ascii_text: bool, count_limit: int = MAX_COUNT_PRODUCT) -> str:
    """With `ascii_text` the form is valid for ASCII text only, and is tighter."""

    def write(item: Node, limit: int = count_limit) -> str:
        return write_loose_source(item, ascii_text=ascii_text, count_limit=limit)

    match node:
        case Text(ignore_case=False):
            return _escape(node.text)
        case Text() if ascii_text and node.text.isascii():
            return f"(?i:{_escape(node.text)})"
        case Text():
            return "".join(f"[{_escape(''.join(list_case_variants(each)))}]" for each in node.text)
        case CharSet():
            members = _escape(list_ascii_members(node).decode())
            return f"[{members}{_NON_ASCII * (not ascii_text or not members)}]"
        case Sequence() if ascii_text and (inner := unwrap_whole_word(node)):
            return r"\b" * _has_word_edge(inner, 0) + write(inner) + r"\b" * _has_word_edge(inner, -1)
        case Sequence():
            return "".join(map(write, node.items))
        case Choice():
            return f"(?:{'|'.join(map(write, node.items))})"
        case Repeat():
            min_count, max_count = min(node.min_count, count_limit), node.max_count
            if max_count is not None and (max_count > count_limit or max_count - min_count > MAX_COUNT_RANGE):
                max_count = None
            item = write(node.item, count_limit // max(min_count, max_count or 1))
            return f"(?:{item}){{{min_count},{'' if max_count is None else max_count}}}"
        case Group():
            return write(node.item)
        case Anchor():
            return (_ASCII_ANCHORS if ascii_text else _ANY_TEXT_ANCHORS).get(node.source, "")
        case Look():
            return ""
        case Backreference():
            return "(?s:.*)" if node.multiline else ".*"
    assert_never(node)


def _has_word_edge(node: Node, index: int) -> bool:
    """Whether every match has an ASCII word character at `index`. Beside one, "no word" means `\\b`."""
    if isinstance(node, Choice):
        return all(_has_word_edge(item, index) for item in node.items)
    edge = node.text[index] if isinstance(node, Text) and node.text else ""
    return edge.isascii() and (edge.isalnum() or edge == "_")


def _escape(text: str) -> str:
    return "".join(f"\\x{{{ord(character):x}}}" for character in text)
