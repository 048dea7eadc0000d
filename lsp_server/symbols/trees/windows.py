"""Splits a large text into windows that are parsed separately, which bounds the memory of a syntax tree.

A window ends before the least indented definition near its size limit. Where that lies inside a block, the
block's first and last lines are added to the windows on both sides, so each window is well-formed code.
"""

import re
from collections.abc import Callable, Iterator

from lsp_server.protocol.limits import PARSE_WINDOW_BYTES
from lsp_server.symbols.trees.error_recovery import CONTINUATION, MAX_FRAME_BYTES, list_prologue_spans
from lsp_server.symbols.trees.parser import Span

_MAX_FRAME_DEPTH = 8
# Neither a comment nor a directive, whose indentation says nothing about the structure.
_STATEMENT = rb"(?!" + CONTINUATION + rb"|[*/]|#[a-z])\S"
_DEFINITION_KEYWORD = (
    rb"#+ |(?:class|const|def|enum|export|fn|func?|function|pub|public|struct|typedef|var)\b"
)
_CUT_CANDIDATE = re.compile(
    rb"\n(?P<blank>\r?\n)?(?P<indent>[ \t]*+)(?=%b)(?P<keyword>%b)?" % (_STATEMENT, _DEFINITION_KEYWORD)
)
_CLOSING_LINE = re.compile(rb"(?:%b)[^\n]{0,80}+(?:\n|\Z)" % CONTINUATION)


def iter_windows(text: bytes, is_code: Callable[[int], bool]) -> Iterator[list[Span]]:
    """Yield the sorted spans of each window. `is_code` is false for an offset in a comment or string."""
    # Whitespace takes no memory in a tree.
    if len(text) <= PARSE_WINDOW_BYTES or len(text.translate(None, b" \t\r\n")) <= PARSE_WINDOW_BYTES:
        yield [(0, len(text))]
        return
    start, headers = 0, list[Span]()
    while len(text) - start > PARSE_WINDOW_BYTES:
        end, indent = _choose_cut(text, start, is_code)
        yield [*headers, (start, end), *_find_closing_lines(text, end, indent, is_code)]
        start, headers = end, [*list_prologue_spans(text), *_find_headers(text, end, indent, is_code)]
    yield [*headers, (start, len(text))]


def _choose_cut(text: bytes, start: int, is_code: Callable[[int], bool]) -> tuple[int, int]:
    """Return the end of the window that begins at `start`, and the indentation of the line there."""
    low, high = start + PARSE_WINDOW_BYTES // 2, start + PARSE_WINDOW_BYTES
    candidates = [
        (not line["keyword"], len(line["indent"]), not line["blank"], -line.start("indent"))
        for line in _CUT_CANDIDATE.finditer(text, low, high)
        if is_code(line.end("indent"))
    ]
    if not candidates:
        # Minified code.
        return text.rfind(b";", low, high) + 1 or high, 0
    _, indent, _, negated_offset = min(candidates)
    return -negated_offset, indent


def _find_headers(text: bytes, offset: int, indent: int, is_code: Callable[[int], bool]) -> list[Span]:
    """Find the lines that open the blocks around the line at `offset`, outermost first."""
    headers: list[Span] = []
    while indent and len(headers) < _MAX_FRAME_DEPTH:
        # The greedy `.*` makes this a backward search from `offset`.
        pattern = re.compile(rb"(?ms).*^([ \t]{0,%d}+)%b" % (indent - 1, _STATEMENT))
        opener = pattern.match(text, 0, offset)
        while opener and not is_code(opener.start(1)):
            opener = pattern.match(text, 0, opener.start(1))
        if not opener:
            break
        start = opener.start(1)
        body = re.compile(rb"\n[ \t]{%d}\S" % indent).search(text, start, start + MAX_FRAME_BYTES)
        if not body:
            break
        headers.append((start, min(body.start() + 1, offset)))
        offset, indent = start, len(opener[1])
    return headers[::-1]


def _find_closing_lines(text: bytes, offset: int, indent: int, is_code: Callable[[int], bool]) -> list[Span]:
    """Find the lines that close the blocks around the line at `offset`, innermost first."""
    spans: list[Span] = []
    while indent and len(spans) < _MAX_FRAME_DEPTH:
        lines = re.compile(rb"\n([ \t]{0,%d}+)(?=[^\s#*/])" % (indent - 1)).finditer(text, offset - 1)
        line = next((line for line in lines if is_code(line.end())), None)
        if not line or not (closer := _CLOSING_LINE.match(text, line.end())):
            break
        spans.append((line.start(1), closer.end()))
        offset, indent = closer.end(), len(line[1])
    return spans
