"""Classifies the bytes of a file as code, comment or string, for `in:` and `ref:`."""

from array import array
from bisect import bisect
from collections.abc import Iterable

from lsp_server.protocol.limits import MAX_SYNTAX_TREE_FILE_BYTES
from lsp_server.symbols.languages import detect_source_language
from lsp_server.symbols.lexer import SyntaxClass, Transition, iter_transitions
from lsp_server.symbols.lexer_rules import get_lexer_rules
lazy from lsp_server.symbols.trees.literals import parse_transitions


class SyntaxRanges:
    """Consumes its transitions only up to the largest offset requested. Not thread-safe."""

    def __init__(self, transitions: Iterable[Transition]) -> None:
        self._pending = iter(transitions)
        self._offsets = array("q", [0])
        self._classes: list[SyntaxClass] = ["code"]

    def get_class(self, byte_offset: int) -> SyntaxClass:
        """An interpolation is code, and a docstring is a string. Delimiters belong to what they delimit."""
        offsets, classes = self._offsets, self._classes
        if offsets[-1] <= byte_offset:
            for offset, syntax_class in self._pending:
                offsets.append(offset)
                classes.append(syntax_class)
                if offset > byte_offset:
                    break
        return classes[bisect(offsets, byte_offset) - 1]


def classify_syntax(path: str, text: bytes) -> SyntaxRanges | None:
    """Classify `text`, the whole file at `path` in UTF-8 with LF line endings.

    Return None if the file has no grammar, or needs its parser and exceeds the size or time limit. A parser
    can crash, so call this in a worker.
    """
    language = detect_source_language(path, text)
    if not language or not language.grammar:
        return None
    if rules := get_lexer_rules(language.grammar.name):
        return SyntaxRanges(iter_transitions(text, rules))
    if len(text) > MAX_SYNTAX_TREE_FILE_BYTES:
        return None
    try:
        return SyntaxRanges(parse_transitions(text, language.grammar))
    except TimeoutError:
        return None
