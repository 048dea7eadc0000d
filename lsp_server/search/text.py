"""The `codesearch/search` operation, and the counting of its hits."""

import contextlib
from collections.abc import Callable, Iterable
from itertools import batched

from lsp_server.definitions.containers import find_containers
from lsp_server.execution.context import SearchContext
from lsp_server.protocol.cancellation import CancelledError
from lsp_server.protocol.errors import ResultTooLargeError
from lsp_server.protocol.hits import FileCount, Hit, HitBatch, SearchSummary
from lsp_server.protocol.limits import MAX_CONTEXT_BYTES
from lsp_server.query.request import SearchRequest
from lsp_server.ranking.ranking import LocatedHit, RankedSearch
from lsp_server.ranking.score import UNRANKED_SCORE
from lsp_server.scope.snapshot import Snapshot
from lsp_server.search.run import RequestRun
from lsp_server.search.suggestions import find_suggestions
from lsp_server.searcher.collector import BATCH_LINES
from lsp_server.searcher.counts import CountSink
from lsp_server.searcher.hits import FileHits, HitFormat, HitListSink, JsonSink


def search_text(
    request: SearchRequest,
    snapshots: Iterable[Snapshot],
    context: SearchContext,
    emit: Callable[[HitBatch], None],
) -> SearchSummary:
    """Pass the hits to `emit` in order. At the deadline, those found so far are the result."""
    params = request.params
    hit_format = HitFormat(
        params.context if params.before_context is None else params.before_context,
        params.context if params.after_context is None else params.after_context,
        params.merge_context and not request.is_ranked,
        params.full_lines,
        request.template,
    )
    with_matches = params.keywords is not None and params.partial_result_token is None
    if hit_format.has_context and not hit_format.merge_context and params.partial_result_token is None:
        emit = _limit_result_size(emit)
    with RequestRun(request, snapshots, context) as run:
        if not request.is_ranked:
            if params.containers:
                for snapshot, files in run.execute_in_path_order(HitListSink(hit_format)):
                    _add_containers(snapshot, files, context)
                    emit(HitBatch.encode([hit for file in files for hit in file.hits], with_matches))
            else:
                for _, batch in run.execute_in_path_order(JsonSink(hit_format, with_matches)):
                    emit(batch)
            best_score = UNRANKED_SCORE if run.hit_count else None
        else:
            search = RankedSearch(request, hit_format, context)
            try:
                for root_plan in run.iter_plans():
                    search.add_root(root_plan)
            finally:
                located, run.summary.truncated = search.get_best_hits()
                run.hit_count = len(located)
                if params.containers:
                    _add_ranked_containers(located, context)
                for hits in batched((each.hit for each in located), BATCH_LINES, strict=False):
                    emit(HitBatch.encode(list(hits), with_matches))
            best_score = located[0].score if located else None
        if params.max_suggestions:
            run.summary.suggestions = find_suggestions(request, run.plans, best_score, context)
    return run.summary


def count_matches(
    request: SearchRequest, snapshots: Iterable[Snapshot], context: SearchContext
) -> tuple[list[FileCount], SearchSummary]:
    counts: list[FileCount] = []
    with RequestRun(request, snapshots, context) as run:
        for _, files in run.execute_in_path_order(CountSink(request.params.full_lines)):
            # A file with many lines is split over consecutive outputs.
            if counts and counts[-1].uri == files[0].uri:
                earlier = counts.pop()
                files[0].line_count += earlier.line_count
                files[0].match_count += earlier.match_count
            counts += files
    return counts, run.summary


def _add_ranked_containers(located: list[LocatedHit], context: SearchContext) -> None:
    by_root: dict[str, tuple[Snapshot, dict[str, FileHits]]] = {}
    for each in located:
        _, files = by_root.setdefault(each.snapshot.root, (each.snapshot, {}))
        files.setdefault(each.path, FileHits(each.path, [])).hits.append(each.hit)
    for snapshot, files in by_root.values():
        _add_containers(snapshot, list(files.values()), context)


def _add_containers(snapshot: Snapshot, files: list[FileHits], context: SearchContext) -> None:
    """At the deadline, the hits go without."""
    hits_by_path: dict[str, list[Hit]] = {}
    for file in files:
        hits_by_path.setdefault(file.path, []).extend(file.hits)
    with contextlib.suppress(CancelledError):
        numbers = {path: [hit.line for hit in hits] for path, hits in hits_by_path.items()}
        for path, containers in find_containers(snapshot, numbers, context).items():
            for hit, container in zip(hits_by_path[path], containers, strict=True):
                hit.container = container


def _limit_result_size(emit: Callable[[HitBatch], None]) -> Callable[[HitBatch], None]:
    """For a result with context that is held in memory whole."""
    total_bytes = 0

    def emit_within_limit(batch: HitBatch) -> None:
        nonlocal total_bytes
        total_bytes += len(batch.hits_json)
        if total_bytes > MAX_CONTEXT_BYTES:
            raise ResultTooLargeError
        emit(batch)

    return emit_within_limit
