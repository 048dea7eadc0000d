"""Finds the occurrences of fixed-width fragments. This is the only use of Hyperscan."""

import functools
import threading
from collections.abc import Callable
from typing import Any

lazy import hyperscan

from lsp_server.patterns.fragments import Fragment, Literal, convert_to_literal, write_fragment

# A scan pauses after this many reports, so that a dense line or a full page costs no more.
MAX_REPORTS = 256
# `bytes.find` scans this much in the time that Hyperscan takes to compile a literal.
MAX_UNCOMPILED_BYTES = 160 * 1024
MAX_UNCOMPILED_LITERALS = 4

# Hyperscan's callback. It appends the end of an occurrence to a list, and returns True to end the scan.
type _Report = Callable[[int, int, int, int, list[int]], bool]


def _report_many(_id: int, _start: int, end: int, _flags: int, ends: list[int]) -> bool:
    ends.append(end)
    return len(ends) >= MAX_REPORTS


def _report_first(_id: int, _start: int, end: int, _flags: int, ends: list[int]) -> bool:
    ends.append(end)
    return True


class FragmentScanner:
    """It belongs to the thread that created it."""

    def __init__(self, fragments: tuple[Fragment, ...], expected_bytes: int = 0) -> None:
        """`expected_bytes` is how much text is likely to be scanned, if that is known."""
        self._fragments = fragments
        literals = [each for each in map(convert_to_literal, fragments) if each and 0 not in each[0]]
        self._literals = tuple(literals) if len(literals) == len(fragments) else ()
        is_small = (
            expected_bytes <= MAX_UNCOMPILED_BYTES and 0 < len(self._literals) <= MAX_UNCOMPILED_LITERALS
        )
        self._uncompiled_bytes = MAX_UNCOMPILED_BYTES if is_small else -1
        self._scan: Callable[..., None] | None = None

    def find_ends(self, data: bytes, start: int = 0, report: _Report = _report_many) -> list[int]:
        """Where the first MAX_REPORTS occurrences in `data[start:]` end, counted from `start`, in order."""
        if not self._scan:
            self._uncompiled_bytes -= len(data) - start
            if self._uncompiled_bytes >= 0:
                return _find_literal_ends(data[start:], self._literals)
            self._scan = _compile(self._fragments, self._literals, threading.get_ident()).scan
        ends: list[int] = []
        # `contextlib.suppress` would cost as much as the scan of a small block.
        try:  # noqa: SIM105
            self._scan(memoryview(data)[start:] if start else data, report, 0, ends)
        except hyperscan.ScanTerminated:
            pass
        ends.sort()
        return ends

    def find_first_end(self, data: bytes, start: int = 0) -> int | None:
        """Where the first occurrence at or after `start` ends."""
        ends = self.find_ends(data, start, _report_first)
        return start + ends[0] if ends else None


def _find_literal_ends(data: bytes, literals: tuple[Literal, ...]) -> list[int]:
    ends: list[int] = []
    lowered = b""
    for literal, ignore_case in literals:
        text = (lowered := lowered or data.lower()) if ignore_case else data
        offset, limit = text.find(literal), len(ends) + MAX_REPORTS
        while offset >= 0 and len(ends) < limit:
            ends.append(offset + len(literal))
            offset = text.find(literal, offset + 1)
    return sorted(ends)[:MAX_REPORTS] if len(literals) > 1 else ends


@functools.lru_cache(maxsize=32)
def _compile(fragments: tuple[Fragment, ...], literals: tuple[Literal, ...], _thread_id: int) -> Any:
    """`literals` are empty, or equal `fragments`. Threads cannot share a database's scratch space."""
    database = hyperscan.Database()
    if literals:
        # This skips the regex compiler, and takes a third of the time.
        flags = [hyperscan.HS_FLAG_CASELESS * ignore_case for _, ignore_case in literals]
        database.compile([literal for literal, _ in literals], flags=flags, literal=True)
    else:
        database.compile(list(map(write_fragment, fragments)))
    return database
