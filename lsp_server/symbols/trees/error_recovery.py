"""Finds the parts of broken code that parse.

One stray bracket can make a parser discard a whole class or the rest of a file. Indentation still shows the
structure, so each block is parsed alone, between the first and last lines of the blocks around it. A block
that fails is split in the same way.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node

from lsp_server.symbols.languages import Grammar
from lsp_server.symbols.trees.parser import Span, TextParser

CONTINUATION = rb"[{})\]>]|(?:end|else|elif|elsif|elseif|except|finally|rescue|ensure|fi|done|esac)\b"
"""The start of a line that belongs to the block above it, whatever its indentation."""

# Every block costs a parse, so these bound the work on a file that is not code at all.
MAX_FRAME_BYTES = 2000
_MAX_BYTES = 1 << 19
_MAX_BLOCKS = 2000
_MAX_DEPTH = 4

_LINE = re.compile(rb"([ \t]*+)([^\n]*+)\n?")
_CONTINUATION = re.compile(CONTINUATION)
_LITERAL_NODE_TYPE = re.compile("string|comment|heredoc|text")
_PHP_PROLOGUE = re.compile(rb"(?:#![^\n]*+\n)?<\?(?:php)?\s")


class _Line(NamedTuple):
    """A line that is not blank."""

    start: int
    end: int
    indent: int
    is_continuation: bool


def list_prologue_spans(text: bytes) -> list[Span]:
    """List the spans that must precede any part of `text`: without its opening tag, PHP is only text."""
    prologue = _PHP_PROLOGUE.match(text)
    return [prologue.span()] if prologue else []


def iter_recovered_trees(parser: TextParser, grammar: Grammar, broken_root: Node) -> Iterator[Node]:
    """Yield error-free trees for the blocks of the text that parsed as `broken_root`. Raises TimeoutError."""
    if len(parser.text) > _MAX_BYTES:
        return
    prologue = list_prologue_spans(parser.text)
    lines = [
        _Line(*line.span(), len(line[1]), _CONTINUATION.match(line[2]) is not None)
        for line in _LINE.finditer(parser.text, prologue[0][1] if prologue else 0)
        if line[2].strip()
    ]
    yield from _Recovery(parser, grammar, broken_root).iter_trees(lines, prologue, [], 1)


class _Recovery:
    def __init__(self, parser: TextParser, grammar: Grammar, broken_root: Node) -> None:
        self._parser = parser
        self._grammar = grammar
        self._broken_root = broken_root
        self._remaining_blocks = _MAX_BLOCKS
        self._first_error = next((child.start_byte for child in broken_root.children if child.has_error), 0)

    def iter_trees(
        self, lines: list[_Line], before: list[Span], after: list[Span], depth: int
    ) -> Iterator[Node]:
        """`before` and `after` are the frame: the first and last lines of the enclosing blocks."""
        for block in self._split_blocks(lines):
            if block[-1].end <= self._first_error:
                continue
            if tree := self._parse([*before, _get_span(block), *after]):
                yield tree
                continue
            header, body, footer = _partition_block(block)
            inner_before = [*before, _get_span(header)]
            inner_after = [_get_span(footer), *after] if footer else after
            frame = [*inner_before, *inner_after]
            if not body or sum(end - start for start, end in frame) > MAX_FRAME_BYTES:
                continue
            if frame_tree := self._parse(frame):
                yield frame_tree
                if depth < _MAX_DEPTH:
                    yield from self.iter_trees(body, inner_before, inner_after, depth + 1)

    def _split_blocks(self, lines: list[_Line]) -> list[list[_Line]]:
        """Split before each line that is indented no deeper than the last split."""
        starts = [0]
        for index, line in enumerate(lines):
            is_start = index and line.indent <= lines[starts[-1]].indent and not line.is_continuation
            if is_start and self._remaining_blocks:
                self._remaining_blocks -= 1
                if not self._is_in_literal(line):
                    starts.append(index)
        return [lines[start:end] for start, end in pairwise([*starts, len(lines)]) if start < end]

    def _is_in_literal(self, line: _Line) -> bool:
        """Whether `line` starts inside a string or a comment, where an example may look like code."""
        node = self._broken_root.descendant_for_byte_range(line.start - 1, line.start + line.indent + 1)
        if node is None or not _LITERAL_NODE_TYPE.search(node.type):
            return False
        # In its error state, a parser takes any text for the content of a string.
        return node.parent is not None and not node.parent.is_error

    def _parse(self, spans: list[Span]) -> Node | None:
        root = self._parser.parse(self._grammar, spans)
        return None if root.has_error else root


def _partition_block(block: list[_Line]) -> tuple[list[_Line], list[_Line], list[_Line]]:
    """Return the header of `block`, its last run of indented lines, and the lines that close it."""
    margin = block[0].indent
    end = len(block)
    while end > 1 and block[end - 1].indent <= margin:
        end -= 1
    start = end
    while block[start - 1].indent > margin:
        start -= 1
    # A wrapped header continues with deeper indentation than the body.
    body_indent = min((line.indent for line in block[start:end]), default=0)
    while start < end and block[start].indent > body_indent:
        start += 1
    return block[:start], block[start:end], block[end:]


def _get_span(lines: list[_Line]) -> Span:
    return lines[0].start, lines[-1].end
