"""Describes how a search would run."""

from collections.abc import Iterable

from lsp_server.execution.candidates import select_candidates
from lsp_server.execution.context import SearchContext
from lsp_server.patterns.plan import describe_plan
from lsp_server.protocol.explain import Explanation
from lsp_server.query.request import SearchRequest
from lsp_server.scope.snapshot import Snapshot
from lsp_server.search.plans import build_plans


def explain_search(
    request: SearchRequest, snapshots: Iterable[Snapshot], context: SearchContext
) -> list[Explanation]:
    explanations = []
    for plan, _ in build_plans(request, snapshots, context):
        snapshot = plan.scope.snapshot
        candidates = select_candidates(plan, context.token, whole_files=False)
        table = snapshot.text.table
        file_ids = plan.scope.apply_filters(candidates.file_ids)
        whole_block_count = int(table.block_count.take(snapshot.text.entries.take(file_ids)).sum())
        explanations.append(
            Explanation(
                describe_plan(candidates.literal_plan),
                len(file_ids),
                len(snapshot.listing),
                whole_block_count if candidates.blocks is None else len(candidates.blocks),
                len(table.block_entry),
            )
        )
    return explanations
