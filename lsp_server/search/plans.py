"""Turns a request into one plan for each root."""

from collections.abc import Iterable, Iterator

from lsp_server.execution.context import SearchContext
from lsp_server.execution.plan import SearchPlan
from lsp_server.execution.scanners import choose_scanner
from lsp_server.query.request import SearchRequest
from lsp_server.ranking.ranking import RootPlan
from lsp_server.scope.request import build_scope
from lsp_server.scope.snapshot import Snapshot
from lsp_server.search.symbol_terms import resolve_symbol_terms


def build_plans(
    request: SearchRequest, snapshots: Iterable[Snapshot], context: SearchContext
) -> Iterator[RootPlan]:
    """Records each scope's backend and skipped files in `context`. Raises CancelledError."""
    for snapshot in snapshots:
        if not snapshot.indexed and context.backend == "index":
            context.backend = choose_scanner()[0]
        if not request.query.clauses:
            continue
        scope = build_scope(snapshot, request.params, request.parsed.filters)
        context.skipped.update((snapshot.root, path) for path in scope.list_skipped())
        plan = SearchPlan(scope, request.query, request.max_hits, request.max_per_file, request.params.binary)
        yield resolve_symbol_terms(request, plan, context) if request.symbol_terms else RootPlan(plan, None)
