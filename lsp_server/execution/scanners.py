"""External programs that rule files out while there is no index.

They get the walker's files and the plan's literals, so their ignore rules and regex dialects never matter.
"""

import contextlib
import functools
import os
import re
import subprocess
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait

import numpy as np

from lsp_server.execution.context import SearchContext
from lsp_server.files.listing import FileAttribute, create_path_attribute
from lsp_server.files.text import needs_decoding
from lsp_server.patterns.characters import fold_case
from lsp_server.patterns.fragments import list_wide_variants
from lsp_server.patterns.nodes import Text
from lsp_server.patterns.plan import Plan, find_required_literals, narrow_plan
from lsp_server.protocol.cancellation import POLL_SECONDS
from lsp_server.scope.snapshot import Snapshot
from lsp_server.system.arrays import Ints, Mask
from lsp_server.system.programs import find_program
from lsp_server.workers.pool import WORKER_COUNT

MAX_LITERALS = 100
MAX_LITERAL_LENGTH = 60
# A selected file is read twice. So once a scanner has selected this fraction of the bytes, and of at least
# MIN_SAMPLE_BYTES, the remaining files are searched without it.
MAX_SELECTED_FRACTION = 0.4
MIN_SAMPLE_BYTES = 32 * 2**20
# Windows allows a command line 32,767 characters; the others allow far more.
MAX_ARGUMENT_LENGTH = 20_000 if os.name == "nt" else 120_000

# The patterns come on standard input, which leaves the command line to the paths.
_OPTIONS = {
    "rg": ["--no-config", "--no-messages", "-j1", "--text", "--null", "-l", "-F", "-i", "-f", "-", "--"],
    "grep": ["--null", "-D", "skip", "-a", "-s", "-l", "-F", "-i", "-f", "-", "--"],
}


class ScannerError(Exception):
    pass


@functools.cache
def choose_scanner() -> tuple[str, str | None]:
    """The scanner's name and program. On Windows, grep cannot be given raw bytes."""
    for name in ("rg",) if os.name == "nt" else ("rg", "grep"):
        if program := find_program(name):
            return name, program
    return "native", None


def scan_groups(
    groups: Iterator[Ints], literal_plan: Plan, snapshot: Snapshot, context: SearchContext
) -> Iterator[Ints]:
    """The file ids of `groups`, in order, less those that the scanner rules out. Raises CancelledError."""
    name, program = choose_scanner()
    literals = find_required_literals(narrow_plan(literal_plan, lambda text: _split_literal(text, name)))
    if not program or snapshot.settings.encoding != "utf-8" or not 0 < len(literals) <= MAX_LITERALS:
        yield from groups
        return
    scanner = _Scanner([program, *_OPTIONS[name]], "\n".join(literals).encode(), snapshot)
    decoding_attribute = _create_decoding_attribute(snapshot.root)
    batches = (batch for group in groups for batch in _split_group(group, snapshot))
    pending: deque[tuple[Ints, Future[Mask]]] = deque()
    scanned_bytes = selected_bytes = 0
    is_selective = True
    with ThreadPoolExecutor(WORKER_COUNT) as threads, contextlib.closing(scanner):
        while True:
            # Each core has a scanner running while the files of an earlier batch are searched.
            while (
                is_selective and len(pending) <= WORKER_COUNT and (batch := next(batches, None)) is not None
            ):
                pending.append((batch, threads.submit(scanner.scan, batch)))
            if not pending:
                yield from batches
                return
            file_ids, future = pending.popleft()
            # A scanner misreads these files. They are found here, since a NUL pattern would halve its speed.
            is_selected = snapshot.listing.get_attribute(decoding_attribute, file_ids, context.token) != 0
            while not wait([future], POLL_SECONDS).done:
                context.token.check()
            try:
                is_selected |= future.result()
            except ScannerError:
                context.backend, is_selected[:] = "native", True
            sizes = snapshot.listing.sizes.take(file_ids)
            scanned_bytes += int(sizes.sum())
            selected_bytes += int(sizes[is_selected].sum())
            is_selective = selected_bytes <= MAX_SELECTED_FRACTION * max(scanned_bytes, MIN_SAMPLE_BYTES)
            yield file_ids[is_selected]


class _Scanner:
    """Any thread may call `scan`. Closing ends the running processes."""

    def __init__(self, command: list[str], patterns: bytes, snapshot: Snapshot) -> None:
        self._command, self._patterns, self._snapshot = command, patterns, snapshot
        self._processes: list[subprocess.Popen[bytes]] = []
        self._is_closed = False

    def scan(self, file_ids: Ints) -> Mask:
        """Marks the files that may match. Raises ScannerError."""
        snapshot = self._snapshot
        paths = snapshot.listing.paths.take(file_ids).tolist()
        on_disk = [path for path in paths if path not in snapshot.documents]
        found = self._run(on_disk) if on_disk else set()
        if not found.issubset(on_disk):
            raise ScannerError
        found.update(snapshot.documents)
        return np.array([path in found for path in paths], bool)

    def close(self) -> None:
        self._is_closed = True
        for process in self._processes:
            process.kill()

    def _run(self, paths: list[str]) -> set[str]:
        try:
            if self._is_closed:
                raise ScannerError
            process = subprocess.Popen(
                # Without the dot, a file named "-" would be standard input.
                self._command + ["./" + path for path in paths],
                cwd=self._snapshot.root,
                env=os.environ | {"LC_ALL": "C", "GREP_OPTIONS": ""},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise ScannerError from error
        self._processes.append(process)
        if self._is_closed:
            process.kill()
        output = process.communicate(self._patterns)[0]
        if process.returncode != (0 if output else 1) or output[-1:] not in (b"", b"\0"):
            self._is_closed = True
            raise ScannerError
        return {name[2:].replace(os.sep, "/") for name in os.fsdecode(output).split("\0")[:-1]}


@functools.lru_cache(maxsize=8)
def _create_decoding_attribute(root: str) -> FileAttribute:
    return create_path_attribute(lambda path: needs_decoding(f"{root}/{path}"))


def _split_group(file_ids: Ints, snapshot: Snapshot) -> Iterator[Ints]:
    """Batches that each fit one command line."""
    start = length = 0
    for index, path in enumerate(snapshot.listing.paths.take(file_ids).tolist()):
        length += len(path) + 8
        if length > MAX_ARGUMENT_LENGTH:
            yield file_ids[start : index + 1]
            start, length = index + 1, 0
    if start < len(file_ids):
        yield file_ids[start:]


def _split_literal(literal: str, scanner_name: str) -> list[str]:
    """The parts that the scanner finds in every case. grep compares bytes, so it misses the Kelvin sign.

    Adding such variants as further patterns would halve its speed.
    """
    variants = list_wide_variants(Text(literal, True)) if scanner_name == "grep" else []
    letters = fold_case("".join(variants))
    runs = re.split("|".join(["[^ -~]", *letters, *letters.upper()]), literal)
    return [run[:MAX_LITERAL_LENGTH] for run in runs]
