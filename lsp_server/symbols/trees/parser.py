"""Loads grammars, and parses within a budget of processor time."""

import time
from collections.abc import Sequence
from functools import cache
from importlib import import_module

from tree_sitter import Language, Node, Parser, Point, Range

from lsp_server.protocol.limits import PARSE_BASE_SECONDS, PARSE_BYTES_PER_SECOND
from lsp_server.symbols.languages import Grammar

type Span = tuple[int, int]
"""The start and end of a byte range."""

# A query predicate copies a whole chunk to read one node's text.
_CHUNK_BYTES = 2048


@cache
def load_language(grammar: Grammar) -> Language:
    return Language(getattr(import_module(grammar.module), grammar.function)())


class TextParser:
    """Parses one text, or parts of it. All parses share one time budget, which load does not consume."""

    def __init__(self, text: bytes) -> None:
        self.text = text
        self._deadline = time.thread_time() + PARSE_BASE_SECONDS + len(text) / PARSE_BYTES_PER_SECOND

    def parse(self, grammar: Grammar, spans: Sequence[Span] = ()) -> Node:
        """Parse the sorted byte `spans` as one text, or all of it. Raises TimeoutError."""
        # No caller reads row numbers, which only need to increase.
        ranges = [Range((start, 0), (end, 0), start, end) for start, end in spans]
        parser = Parser(load_language(grammar), included_ranges=ranges)
        try:
            # The progress callback is called only if the text comes from a callback too.
            tree = parser.parse(self._read_chunk, progress_callback=self._is_expired)
        except ValueError as error:
            raise TimeoutError(f"parsing {len(self.text)} bytes exceeded its time limit") from error
        return tree.root_node

    def parse_best(self, grammar: Grammar, spans: Sequence[Span] = ()) -> tuple[Node, Grammar]:
        """Parse with `grammar`, or with its superset if that finds errors. Return the grammar used too."""
        root = self.parse(grammar, spans)
        if not root.has_error or not grammar.superset:
            return root, grammar
        del root  # Frees the first tree before the second is built.
        return self.parse(grammar.superset, spans), grammar.superset

    def _read_chunk(self, offset: int, _point: Point) -> bytes:
        return self.text[offset : offset + _CHUNK_BYTES]

    def _is_expired(self, _offset: int, _has_error: bool) -> bool:
        return time.thread_time() > self._deadline
