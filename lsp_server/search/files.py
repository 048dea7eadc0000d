"""The `codesearch/files` operation."""

import heapq
import sys
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable
from itertools import islice, repeat
from operator import itemgetter

import numpy as np

from lsp_server.execution.context import SearchContext
from lsp_server.protocol.files import FileMatch, FileSearchParams, FileSearchResult
from lsp_server.protocol.limits import DEFAULT_HITS
from lsp_server.protocol.params import SearchParams
from lsp_server.protocol.text import PositionEncoding, count_columns, replace_surrogates
from lsp_server.protocol.uris import build_uris
from lsp_server.query.language import parse_query
from lsp_server.ranking.paths import PathQuery, find_best_paths, find_matched_offsets
from lsp_server.scope.priority import Priority, build_priority
from lsp_server.scope.request import build_scope
from lsp_server.scope.scope import Scope
from lsp_server.scope.snapshot import Snapshot
from lsp_server.system.arrays import Ints


def find_files(
    params: FileSearchParams, snapshots: Iterable[Snapshot], context: SearchContext
) -> FileSearchResult:
    """The files that match `params.query`, best first. Raises CancelledError."""
    limit = params.max_hits if params.max_hits > 0 else sys.maxsize if params.exhaustive else DEFAULT_HITS
    match_count = 0
    notes: list[str] = []
    matches_by_root = []
    for snapshot in snapshots:
        scope = build_scope(snapshot, params, {})
        priority = build_priority(snapshot, params.active_uri)
        query = PathQuery.parse(params.query, snapshot.root)
        if query.terms:
            # One more than `limit` shows whether the result is truncated.
            file_ids, sort_keys, _ = find_best_paths(query.terms, scope, priority, limit + 1, context.token)
        else:
            file_ids, sort_keys = _order_all(scope, priority if params.active_uri else None)
        match_count += len(file_ids)
        notes += scope.notes
        matches = _build_matches(snapshot, file_ids[:limit], query, context.position_encoding)
        matches_by_root.append(zip(sort_keys[:limit].tolist(), matches, strict=True))
    merged = islice(heapq.merge(*matches_by_root, key=itemgetter(0)), min(limit, match_count))
    files = [match for _, match in merged]
    return FileSearchResult(files, match_count > len(files), list(dict.fromkeys(notes)))


def list_files(params: SearchParams, snapshots: Iterable[Snapshot]) -> list[str]:
    """The root-relative path of every file that a search with `params` would read, in path order."""
    filters = parse_query(params.query or "", as_regex=params.regex).filters
    paths: list[str] = []
    for snapshot in snapshots:
        paths += snapshot.listing.paths[_select_all(build_scope(snapshot, params, filters))].tolist()
    return paths


def build_file_uris(snapshot: Snapshot, paths: list[str]) -> list[str]:
    """An open document keeps the URI that its client gave it."""
    return list(map(snapshot.document_uris.get, paths, build_uris(snapshot.uri, paths), strict=True))


def _select_all(scope: Scope) -> Ints:
    return scope.apply_filters(scope.select_reachable(np.arange(scope.span.start, scope.span.stop)))


def _order_all(scope: Scope, priority: Priority | None) -> tuple[Ints, Ints]:
    """The ids and sort keys of all files in `scope`: by `priority` if given, then by path."""
    file_ids = _select_all(scope)
    if priority is None:
        return file_ids, np.zeros(len(file_ids), np.uint8)
    file_ids = priority.sort_files(file_ids)
    return file_ids, priority.get_priorities(file_ids)


def _build_matches(
    snapshot: Snapshot, file_ids: Ints, query: PathQuery, encoding: PositionEncoding
) -> list[FileMatch]:
    paths = snapshot.listing.paths[file_ids].tolist()
    files = list(map(replace_surrogates, paths))
    offsets = find_matched_offsets(query.terms, paths) if query.terms else repeat([])
    return [
        FileMatch(file, uri, _build_ranges(file, matched, encoding), snapshot.name, query.line, query.column)
        for file, uri, matched in zip(files, build_file_uris(snapshot, paths), offsets, strict=False)
    ]


def _build_ranges(file: str, offsets: list[int], encoding: PositionEncoding) -> list[list[int]]:
    """Joins sorted `offsets` in the NFC form of `file` into ranges of `file` itself, in `encoding`."""
    ranges: list[list[int]] = []
    end = -1
    for offset in offsets:
        if offset > end:
            ranges.append([offset, 0])
        end = ranges[-1][1] = offset + 1
    if not ranges or file.isascii():
        return ranges
    lengths = [len(unicodedata.normalize("NFC", file[:end])) for end in range(len(file) + 1)]
    return [
        [count_columns(file[: bisect_right(lengths, offset) - 1], encoding) for offset in pair]
        for pair in ranges
    ]
