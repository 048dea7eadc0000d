"""Finds fixed text with string methods. For a short search, compiling it would take longer than matching it.

It gives the spans that the compiled form of `patterns.exact` gives.
"""

import math
from collections.abc import Iterable

from lsp_server.patterns.characters import fold_case, is_word_character
from lsp_server.patterns.nodes import Node, Text, unwrap_whole_word

# The start and the end of a match, in code points.
type Span = tuple[int, int]


class FixedText:
    def __init__(self, node: Text, is_whole_word: bool) -> None:
        self._ignore_case, self._is_whole_word = node.ignore_case, is_whole_word
        self._text = fold_case(node.text) if node.ignore_case else node.text

    @classmethod
    def from_node(cls, node: Node) -> FixedText | None:
        """None unless `node` is fixed text, perhaps as a whole word."""
        text = unwrap_whole_word(node) or node
        return cls(text, text is not node) if isinstance(text, Text) and text.text else None

    def find_spans(self, lines: list[str], max_distance: float = math.inf) -> list[list[Span]]:
        """For each line: its matches that start less than `max_distance` after the first."""
        folded_lines: Iterable[str] = lines
        if self._ignore_case:
            folded_lines = [line.lower() if line.isascii() else fold_case(line) for line in lines]
        text, length, is_substring = self._text, len(self._text), not self._is_whole_word
        return [
            [(start, start + length)]
            if (start := folded.find(text)) >= 0 and is_substring and folded.find(text, start + length) < 0
            else self._list_spans(line, folded, start, max_distance)
            for line, folded in zip(lines, folded_lines, strict=True)
        ]

    def _list_spans(self, line: str, folded: str, start: int, max_distance: float) -> list[Span]:
        """`start` is the first occurrence in `folded`, or -1."""
        spans: list[Span] = []
        text, limit = self._text, math.inf
        while 0 <= start < limit:
            end = start + len(text)
            if self._is_whole_word and (
                is_word_character(line[start - 1 : start]) or is_word_character(line[end : end + 1])
            ):
                end = start + 1
            else:
                spans.append((start, end))
                limit = spans[0][0] + max_distance
            start = folded.find(text, end)
        return spans
