"""Finds the lines that may match, in time linear in the text. It may select too many, never too few.

A scanner looks for fixed-width fragments at the speed of memory. RE2 runs the loose form of the whole
pattern: on the lines that hold a fragment, or on all the text if there is no selective fragment.
"""

import functools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

lazy import re2

from lsp_server.patterns.fragments import (
    ASCII_WORD_BYTES,
    Fragment,
    FragmentSet,
    convert_to_fragment,
    extract_fragments,
    list_wide_variants,
)
from lsp_server.patterns.loose import write_loose_source
from lsp_server.patterns.nodes import (
    CharSet,
    Choice,
    Node,
    Repeat,
    Text,
    is_literal,
    iter_nodes,
    unwrap_whole_word,
)
from lsp_server.searcher.fragment_scanner import MAX_REPORTS, FragmentScanner

# Fragments that start at more of the bytes cost more in reports than RE2 costs to scan them.
MAX_FRAGMENT_PROBABILITY = 0.1
# RE2 scans this many bytes in the time that it takes to reject one line that holds a fragment.
REJECTED_LINE_COST_BYTES = 1_500
# Rejections are tolerated up to this cost before the fragments have earned any.
INITIAL_CREDIT_BYTES = 2**18
# The matcher rejects a line of up to MAX_UNCONFIRMED_BYTES sooner than RE2 does, unless the pattern
# backtracks much. RE2 then confirms only one such line in each period, to estimate how many are false.
MAX_UNCONFIRMED_BYTES = 160
CONFIRMATION_PERIOD_LINES = 32
# The automaton's memory, past which RE2 falls back to a slower simulation.
RE2_MEMORY_BYTES = 16 * 2**20

# RE2's `search(data, start, end)`, which returns a match or None.
type _Search = Callable[..., Any]
# The offsets of a line's start and of its line break.
type CandidateLine = tuple[int, int]
# From an offset on, no match begins before the first bound returned, and one that begins there ends by the
# second. None if there is no further match.
type Locator = Callable[[int], tuple[int, int] | None]


class Prefilter:
    """For text in which all of `nodes` must match. It belongs to the thread that created it."""

    def __init__(self, nodes: tuple[Node, ...], expected_bytes: int = 0) -> None:
        self._nodes, self._expected_bytes = nodes, expected_bytes
        # By whether the text is ASCII.
        self._stages: dict[bool, _Stages] = {}
        self._scanners: dict[tuple[Fragment, ...], FragmentScanner] = {}

    def find_lines(self, data: bytes, is_ascii: bool) -> Iterable[CandidateLine]:
        """Each line that may match, in order."""
        stages = self._stages.get(is_ascii) or self._compile(is_ascii)
        if stages.credit_bytes <= 0 or (not is_ascii and stages.has_wide_variant(data)):
            if stages.fragments:
                # Other files may have fewer false reports, so the fragments are tried again later.
                stages.credit_bytes += len(data) // 4
            return _find_lines_by_search(stages.search, data)
        stages.credit_bytes += len(data)
        terminated = data + b"\n" if stages.needs_terminator and data and data[-1] != 10 else data
        if not (ends := stages.scanner.find_ends(terminated)):
            return ()
        lines = (stages.list_lines if len(ends) < MAX_REPORTS else stages.iter_dense_lines)(terminated, ends)
        return lines if stages.is_literal else stages.confirm_lines(data, lines)

    def create_locator(self, data: bytes, is_ascii: bool) -> Locator:
        stages = self._stages.get(is_ascii) or self._compile(is_ascii)
        fragments = None if not is_ascii and stages.has_wide_variant(data) else stages.fragments

        def locate(start: int) -> tuple[int, int] | None:
            if fragments:
                if (offset := stages.find_first_fragment(data, start)) is None:
                    return None
                start = int(max(start, offset - fragments.reach))
            if not stages.search:
                return start, len(data)
            found = stages.search(data, start)
            return found.span() if found else None

        return locate

    def _compile(self, is_ascii: bool) -> _Stages:
        self._stages[is_ascii] = _Stages(self._nodes, is_ascii, self._get_scanner)
        return self._stages[is_ascii]

    def _get_scanner(self, fragments: tuple[Fragment, ...]) -> FragmentScanner:
        """Both kinds of text usually have the same fragments."""
        if fragments not in self._scanners:
            self._scanners[fragments] = FragmentScanner(
                fragments, 0 if self._scanners else self._expected_bytes
            )
        return self._scanners[fragments]


class _Stages:
    """The compiled forms of the most selective node, for ASCII text or for any."""

    def __init__(
        self,
        nodes: tuple[Node, ...],
        ascii_text: bool,
        get_scanner: Callable[[tuple[Fragment, ...]], FragmentScanner],
    ) -> None:
        options = [(extract_fragments(node, ascii_text=ascii_text), node) for node in nodes]
        fragments, node = min(
            options, key=lambda option: option[0].probability if option[0] else 1, default=(None, None)
        )
        self._node, self._ascii_text = node, ascii_text
        self.fragments: FragmentSet | None = None
        # What the fragments have saved, less what their false reports have cost.
        self.credit_bytes = 0
        self._wide_variants: FragmentScanner | None = None
        if node is None or not fragments or fragments.probability > MAX_FRAGMENT_PROBABILITY:
            return
        self.fragments, self.credit_bytes = fragments, INITIAL_CREDIT_BYTES
        self.scanner = get_scanner(fragments.fragments)
        self.is_literal = is_literal(node)
        self._unconfirmed_count = 0
        is_bounded = self.is_literal or _has_quadratic_bound(node)
        self._max_unconfirmed_bytes = MAX_UNCONFIRMED_BYTES if is_bounded else -1
        # A whole word starts with its fragment, which has this length. 0 for any other node.
        self._word_bytes = int(fragments.reach) if isinstance(unwrap_whole_word(node), Text) else 0
        self.needs_terminator = 10 in b"".join(map(b"".join, fragments.fragments))
        if not ascii_text and (variants := list_wide_variants(node)):
            self._wide_variants = FragmentScanner(tuple(map(convert_to_fragment, variants)))

    @functools.cached_property
    def search(self) -> _Search | None:
        """None if there is no pattern, or if it is too large for RE2."""
        if self._node is None:
            return None
        options = re2.Options()
        options.log_errors, options.never_capture, options.longest_match = False, True, True
        options.max_mem = RE2_MEMORY_BYTES
        try:
            search: _Search = re2.compile(
                write_loose_source(self._node, ascii_text=self._ascii_text).encode(), options
            ).search
        except re2.error:
            return None
        finally:
            # The package would keep 128 automata alive.
            re2.purge()
        return search

    def has_wide_variant(self, data: bytes) -> bool:
        """Fragments miss a match that is spelled with such a character."""
        return bool(self._wide_variants and self._wide_variants.find_first_end(data))

    def find_first_fragment(self, data: bytes, start: int) -> int | None:
        """Where the first fragment at or after `start` ends."""
        if end := self.scanner.find_first_end(data, start):
            return end
        # `$` matches at the end of the text too.
        return len(data) + 1 if self.needs_terminator else None

    def list_lines(self, data: bytes, ends: list[int]) -> list[CandidateLine]:
        """The lines in which fragments end at the sorted offsets `ends`. One may end with its line break."""
        if length := self._word_bytes:
            ends = [end for end in ends if end <= length or data[end - length - 1] not in ASCII_WORD_BYTES]
        # The modulus turns -1, for a last line without a line break, into the end of `data`.
        line_end, modulus = -1, len(data) + 1
        return [
            (data.rfind(10, 0, last) + 1, line_end := data.find(10, last) % modulus)
            for end in ends
            if (last := end - 1) > line_end
        ]

    def iter_dense_lines(self, data: bytes, ends: list[int]) -> Iterator[CandidateLine]:
        """As `list_lines`, for a scan that paused after `ends`."""
        while True:
            yield from (lines := self.list_lines(data, ends))
            if len(ends) < MAX_REPORTS:
                return
            # If the last fragment was skipped, the scan resumes just after its start.
            next_line = lines[-1][1] + 1 if lines else 0
            start = next_line if next_line >= ends[-1] else ends[-1] + 1 - self._word_bytes
            if start >= len(data):
                return
            ends = [start + end for end in self.scanner.find_ends(data, start)]

    def confirm_lines(self, data: bytes, lines: Iterable[CandidateLine]) -> Iterator[CandidateLine]:
        for start, end in lines:
            # How many lines a confirmation of this one stands for.
            line_count = 1
            if end - start <= self._max_unconfirmed_bytes:
                self._unconfirmed_count = (self._unconfirmed_count + 1) % CONFIRMATION_PERIOD_LINES
                line_count = 0 if self._unconfirmed_count else CONFIRMATION_PERIOD_LINES
            elif end - start > REJECTED_LINE_COST_BYTES * 32:
                # A long line is left to a locator, which skips to the fragment.
                line_count = 0
            if line_count and self.search and not self.search(data, start, end):
                self.credit_bytes -= line_count * REJECTED_LINE_COST_BYTES
            else:
                yield start, end


def _has_quadratic_bound(node: Node) -> bool:
    """Whether the matcher takes at most quadratic time at each start in a line, and so needs no guard."""
    nodes = list(iter_nodes(node))
    repeats = [each for each in nodes if isinstance(each, Repeat)]
    return (
        len(repeats) <= 2
        and all(isinstance(repeat.item, CharSet | Text) for repeat in repeats)
        and sum(isinstance(each, Choice) for each in nodes) <= 1
    )


def _find_lines_by_search(search: _Search | None, data: bytes) -> Iterator[CandidateLine]:
    start, size = 0, len(data)
    while start < size:
        offset = start
        if search:
            if not (found := search(data, start)):
                return
            offset = found.start()
            start = data.rfind(b"\n", 0, offset) + 1
            if start == size:
                return
        if (end := data.find(b"\n", offset)) < 0:
            end = size
        yield start, end
        start = end + 1
