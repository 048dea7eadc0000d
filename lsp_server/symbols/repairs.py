"""Rewrites code that a grammar rejects, or parses in quadratic time, and keeps its definitions."""

import re
from array import array
from bisect import bisect_left
from itertools import pairwise
from typing import NamedTuple

from lsp_server.symbols.languages import Grammar
from lsp_server.symbols.lexer import LexerRules, iter_string_spans, iter_transitions
from lsp_server.symbols.lexer_rules import get_lexer_rules

# A parser scans to the end of the text for each `/*` that is not closed.
_MAX_UNCLOSED_COMMENTS = 20
# Each level of nesting reads its text again.
_MAX_CONDITIONAL_DEPTH = 16
_CONDITIONAL_DIRECTIVE = re.compile(rb"(?m)^[ \t]*+#[ \t]*+(if|elif|elseif|else|endif)\b[^\r\n]*+")
_ONE_LINE_BODY_END = re.compile(rb"[^\s{;][ \t]*+(?=\})(?<!->)(?<!-> )")
_COMPLETE_BRANCH_END = re.compile(rb"(?:[;,}]|\A)\s*+(?://[^\n]*+\s*+)*+\Z")


class RepairedText(NamedTuple):
    variants: list[bytes]
    """Versions of the code, with equal offsets. Together they hold all definitions."""
    inserted_offsets: array[int]
    """The sorted offsets in a variant of the bytes that the source does not have."""

    def map_to_source(self, code_offset: int) -> int:
        return code_offset - bisect_left(self.inserted_offsets, code_offset)


def repair_text(text: bytes, grammar: Grammar) -> RepairedText:
    rules = get_lexer_rules(grammar.name)
    if rules and text.count(b"/*") > text.count(b"*/") + _MAX_UNCLOSED_COMMENTS:
        text = _strip_final_comment(text, rules)
    if grammar.name in ("csharp", "swift"):
        return RepairedText(_resolve_conditionals(text, has_semicolons=grammar.name == "csharp"), array("i"))
    if rules and grammar.name == "kotlin":
        return _terminate_last_members(_blank_strings(text, rules))
    return RepairedText([text], array("i"))


def _strip_final_comment(text: bytes, rules: LexerRules) -> bytes:
    comment_start = None
    for offset, syntax_class in iter_transitions(text, rules):
        if syntax_class != "comment":
            comment_start = None
        elif comment_start is None:
            comment_start = offset
    return text[:comment_start]


def _resolve_conditionals(text: bytes, *, has_semicolons: bool) -> list[bytes]:
    """Blank the `#if` directives, which the grammars accept only between some kinds of nodes.

    Branches that are complete statements all stay. Alternative parts of one statement cannot, so one variant
    keeps the first of them and a second variant keeps the last.
    """
    first, last = bytearray(text), bytearray(text)
    open_conditionals: list[list[re.Match[bytes]]] = []
    for directive in _CONDITIONAL_DIRECTIVE.finditer(text):
        _blank_span(first, *directive.span())
        _blank_span(last, *directive.span())
        if directive[1] == b"if":
            open_conditionals.append([])
        if open_conditionals:
            open_conditionals[-1].append(directive)
        if directive[1] != b"endif" or not open_conditionals:
            continue
        branches = [(above.end(), below.start()) for above, below in pairwise(open_conditionals.pop())]
        if len(branches) < 2 or len(open_conditionals) > _MAX_CONDITIONAL_DEPTH:
            continue
        branch = bytes(first[slice(*branches[0])])
        is_terminated = not has_semicolons or _COMPLETE_BRANCH_END.search(branch[-500:])
        if not is_terminated or branch.count(b"{") != branch.count(b"}"):
            _blank_span(first, branches[1][0], branches[-1][1])
            _blank_span(last, branches[0][0], branches[-2][1])
    return list(dict.fromkeys([bytes(first), bytes(last)]))


def _blank_span(code: bytearray, start: int, end: int) -> None:
    code[start:end] = b" " * (end - start)


def _blank_strings(text: bytes, rules: LexerRules) -> bytes:
    """Replace each Kotlin string with `0`, padded to the same length. The grammar rejects `$$"…"`."""
    code = bytearray(text)
    for start, end in iter_string_spans(text, rules):
        code[start:end] = b"0".ljust(end - start)
    return bytes(code)


def _terminate_last_members(text: bytes) -> RepairedText:
    """Insert the `;` that the Kotlin grammar requires between a member and a `}` on the same line."""
    offsets = [match.end() for match in _ONE_LINE_BODY_END.finditer(text)]
    code = b";".join(text[start:end] for start, end in pairwise([0, *offsets, len(text)]))
    return RepairedText([code], array("i", (offset + index for index, offset in enumerate(offsets))))
