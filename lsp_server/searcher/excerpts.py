"""Minified code has lines of megabytes. Only the part around the first match is decoded and matched."""

from itertools import pairwise

from lsp_server.patterns.nodes import Anchor, Look, Node, iter_nodes
from lsp_server.protocol.limits import MAX_LINE_WINDOW
from lsp_server.protocol.text import PositionEncoding, count_columns
from lsp_server.searcher.job import MatchedLine
from lsp_server.searcher.matcher import Matcher
from lsp_server.searcher.prefilter import Prefilter

# Bytes to keep on either side of a match: more than a window of the widest characters.
MARGIN_BYTES = 6 * MAX_LINE_WINDOW
# A shorter line is as quickly decoded whole.
LONG_LINE_BYTES = 8 * MARGIN_BYTES
# After this many false candidates, the line is decoded whole.
MAX_ATTEMPTS = 50
COUNTED_PART_BYTES = 16 * 1024


def can_match_excerpt(node: Node) -> bool:
    """Look-around could depend on text outside the excerpt, and `\\K` hides where a match began."""
    return not any(isinstance(item, Look) or item == Anchor(r"\K") for item in iter_nodes(node))


def match_long_line(
    matched: MatchedLine,
    line: bytes,
    is_ascii: bool,
    prefilter: Prefilter,
    matcher: Matcher,
    encoding: PositionEncoding,
) -> bool:
    """Whether `line` is a hit. If so, `matched` shows the same window as a match of the whole line would."""
    offset, locate = 0, prefilter.create_locator(line, is_ascii)
    for _ in range(MAX_ATTEMPTS):
        if not (bounds := locate(offset)):
            return False
        candidate = _align_to_character(line, bounds[0])
        start = _align_to_character(line, candidate - MARGIN_BYTES)
        end = _align_to_character(line, bounds[1] + MARGIN_BYTES)
        if end - start > LONG_LINE_BYTES and offset:
            break
        text = line[start:end].decode(errors="replace")
        position = len(line[start:candidate].decode(errors="replace"))
        matches = matcher.match_line(text, None, position)
        if matches and (matches[0].start() == position or end == len(line)):
            matched.text, matched.column = text, start if is_ascii else _count_columns(line, start, encoding)
            return matched.set_matches(matches)
        if end == len(line):
            return False
        offset = _align_to_character(line, candidate + 1)
    matched.text = line.decode(errors="replace")
    return bool(matcher.match_lines([matched]))


def _align_to_character(line: bytes, offset: int) -> int:
    offset = min(max(offset, 0), len(line))
    while offset < len(line) and line[offset] >> 6 == 2:
        offset += 1
    return offset


def _count_columns(line: bytes, end: int, encoding: PositionEncoding) -> int:
    """Those of `line[:end]`. Most parts of a minified line are ASCII, and need no decoding."""
    edges = [_align_to_character(line, offset) for offset in range(0, end, COUNTED_PART_BYTES)]
    parts = (line[start:stop] for start, stop in pairwise([*edges, end]))
    return sum(
        len(part) if part.isascii() else count_columns(part.decode(errors="replace"), encoding)
        for part in parts
    )
