"""Parses, in workers, the files that the symbol table does not cover, and caches their pages."""

import threading
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from itertools import batched

from lsp_server.execution.context import SearchContext
from lsp_server.protocol.text import replace_surrogates
from lsp_server.scope.snapshot import Snapshot
from lsp_server.symbols.parsing import PackedPage, ParseJob, parse_file
from lsp_server.workers.worker import WorkerDiedError

CACHE_BYTES = 8 * 2**20
# Files are parsed on demand mostly during a build, whose own workers take most of the memory budget.
MAX_CONCURRENT_PARSES = 2

_ENTRY_OVERHEAD_BYTES = 500

type _CacheKey = tuple[str, str, int, str]
"""The root, the path, the version of the content, and the encoding."""


class _PageCache:
    """A thread-safe LRU cache of at most `CACHE_BYTES`, or else of one entry."""

    def __init__(self) -> None:
        self._entries: OrderedDict[_CacheKey, list[PackedPage]] = OrderedDict()
        self._size_bytes = 0
        self._lock = threading.Lock()

    def get(self, key: _CacheKey) -> list[PackedPage] | None:
        with self._lock:
            if (pages := self._entries.get(key)) is not None:
                self._entries.move_to_end(key)
            return pages

    def put(self, key: _CacheKey, pages: list[PackedPage]) -> None:
        with self._lock:
            if self._entries.setdefault(key, pages) is pages:
                self._size_bytes += _measure_entry(pages)
            while self._size_bytes > CACHE_BYTES and len(self._entries) > 1:
                self._size_bytes -= _measure_entry(self._entries.popitem(last=False)[1])


_cache = _PageCache()


def create_parse_job(snapshot: Snapshot, path: str) -> ParseJob:
    settings = snapshot.settings
    return ParseJob(
        snapshot.root, path, settings.encoding, settings.follow_symlinks, snapshot.documents.get(path)
    )


def is_cached(snapshot: Snapshot, file_id: int) -> bool:
    return _cache.get(_build_key(snapshot, file_id)) is not None


def iter_parsed_files(
    snapshot: Snapshot, file_ids: Iterable[int], context: SearchContext
) -> Iterator[tuple[int, list[PackedPage]]]:
    """Yield each file id with its pages, in order. A file that cannot be parsed has none."""
    for batch in batched(file_ids, MAX_CONCURRENT_PARSES, strict=False):
        keys = {file_id: _build_key(snapshot, file_id) for file_id in batch}
        cached = {file_id: _cache.get(key) for file_id, key in keys.items()}
        jobs = [create_parse_job(snapshot, keys[file_id][1]) for file_id in batch if cached[file_id] is None]
        outcomes = iter(list(context.pool.map(parse_file, jobs, context.token)) if jobs else ())
        for file_id, pages in cached.items():
            yield (
                file_id,
                _resolve_outcome(keys[file_id], *next(outcomes), context) if pages is None else pages,
            )


def _resolve_outcome(
    key: _CacheKey, job: ParseJob, outcome: list[PackedPage] | Exception, context: SearchContext
) -> list[PackedPage]:
    """Cache `outcome` only if it depends on the file's content, so never a failed read or worker start."""
    is_reproducible = not isinstance(outcome, OSError | WorkerDiedError)
    # Once a worker is known to run, a second death is the file's doing.
    if isinstance(outcome, WorkerDiedError) and _can_start_worker(context):
        [(_, outcome)] = context.pool.map(parse_file, [job], context.token)
        is_reproducible = not isinstance(outcome, OSError)
    if isinstance(outcome, Exception):
        context.notes.append(f"The definitions of {replace_surrogates(job.path)} are unknown: {outcome}.")
        outcome = []
    if is_reproducible:
        _cache.put(key, outcome)
    return outcome


def _can_start_worker(context: SearchContext) -> bool:
    [(_, outcome)] = context.pool.map(bool, [None], context.token)
    return not isinstance(outcome, Exception)


def _build_key(snapshot: Snapshot, file_id: int) -> _CacheKey:
    path = snapshot.listing.paths[file_id]
    text = snapshot.documents.get(path)
    version = int(snapshot.listing.stamps[file_id]) if text is None else hash(text)
    return snapshot.root, path, version, snapshot.settings.encoding


def _measure_entry(pages: list[PackedPage]) -> int:
    return _ENTRY_OVERHEAD_BYTES + sum(len(page.data) for page in pages)
