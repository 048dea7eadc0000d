"""Selects, with the index, the files and blocks that a plan must read."""

import functools
from typing import NamedTuple

import numpy as np

from lsp_server.execution.plan import SearchPlan
from lsp_server.index.flags import ASCII, BINARY
from lsp_server.index.table import Coverage
from lsp_server.index.trigrams import build_key_query
from lsp_server.patterns.non_ascii import requires_non_ascii
from lsp_server.patterns.plan import AllOf, AnyOf, Plan, build_plan, narrow_plan
from lsp_server.protocol.cancellation import CancellationToken
from lsp_server.system.arrays import Ints, mark_run_starts

# Opening a file costs as much as reading and scanning this many bytes.
FILE_COST_BYTES = 32 * 1024
# The cost of an average block.
BLOCK_COST_BYTES = 16 * 1024
# Reading this much costs less than asking the index which part of it to read.
MAX_UNSELECTED_BYTES = 256 * 1024
# Further parts of a conjunction rule out few more files.
MAX_FILE_PLAN_PARTS = 6


class Candidates(NamedTuple):
    # In reading order. The scope's path filters are still to be applied.
    file_ids: Ints
    # The sorted ids of the selected blocks, or None if whole files must be read.
    blocks: Ints | None
    # The literals that a matching line, or in a multi-line search its file, must hold.
    literal_plan: Plan
    cost_bytes: float


def select_candidates(plan: SearchPlan, token: CancellationToken, *, whole_files: bool) -> Candidates:
    snapshot, query = plan.scope.snapshot, plan.query
    coverage, sizes = snapshot.text, snapshot.listing.sizes
    nodes = query.list_required_nodes()
    literal_plan = build_plan(nodes)
    if query.multiline:
        literal_plan = _split_at_line_breaks(literal_plan)
    blocks = None
    if plan.file_ids is not None and sizes.take(plan.file_ids).sum() <= MAX_UNSELECTED_BYTES:
        file_ids = plan.file_ids
    else:
        if query.multiline:
            file_ids = _select_files(coverage, literal_plan, token)
        else:
            blocks = coverage.table.select_blocks(build_key_query(literal_plan), token)
            if any(map(requires_non_ascii, nodes)):
                table = coverage.table
                blocks = blocks[table.flags.take(table.block_entry.take(blocks)) & ASCII == 0]
            file_ids = _deduplicate(coverage.get_file_ids(blocks))
        for condition in query.file_conditions:
            if not condition.negated:
                file_plan = _split_at_line_breaks(build_plan([condition.node]))
                file_ids = _intersect(file_ids, _select_files(coverage, file_plan, token))
        file_ids = _add_unindexed(file_ids, plan)
        if plan.file_ids is not None:
            file_ids = _intersect(file_ids, plan.file_ids)
    selected_count = len(file_ids)
    file_ids = plan.scope.select_reachable(file_ids)
    if whole_files or blocks is None or not snapshot.indexed:
        blocks, read_bytes = None, float(sizes.take(file_ids).sum())
    else:
        read_bytes = len(blocks) * BLOCK_COST_BYTES * len(file_ids) / max(selected_count, 1)
    cost_bytes = len(file_ids) * FILE_COST_BYTES + read_bytes
    return Candidates(plan.order(file_ids) if plan.order else file_ids, blocks, literal_plan, cost_bytes)


def _add_unindexed(file_ids: Ints, plan: SearchPlan) -> Ints:
    """Add the files whose current text the index cannot rule out."""
    snapshot = plan.scope.snapshot
    coverage = snapshot.text
    parts = [coverage.uncovered] if len(coverage.uncovered) else []
    if snapshot.documents:
        parts.append(snapshot.get_document_ids())
    if plan.allow_binary:
        parts.append(np.flatnonzero(coverage.table.flags.take(coverage.entries) & BINARY))
    return _deduplicate(np.concatenate([file_ids, *parts])) if parts else file_ids


def _split_at_line_breaks(literal_plan: Plan) -> Plan:
    """No key spans a line break: the line ending varies, and a block may end there."""
    return narrow_plan(literal_plan, lambda literal: literal.split("\n"))


def _select_files(coverage: Coverage, literal_plan: Plan, token: CancellationToken) -> Ints:
    """The indexed files that may satisfy `literal_plan`, each of whose literals may lie in another block."""
    if isinstance(literal_plan, AllOf | AnyOf) and literal_plan.parts:
        if isinstance(literal_plan, AnyOf):
            return _deduplicate(
                np.concatenate([_select_files(coverage, part, token) for part in literal_plan.parts])
            )
        parts = sorted(literal_plan.parts, key=lambda part: -len(part) if isinstance(part, str) else -8)
        return functools.reduce(
            _intersect, (_select_files(coverage, part, token) for part in parts[:MAX_FILE_PLAN_PARTS])
        )
    return _deduplicate(
        coverage.get_file_ids(coverage.table.select_blocks(build_key_query(literal_plan), token))
    )


def _deduplicate(file_ids: Ints) -> Ints:
    """Sorted, and without the -1 of entries that are out of date."""
    file_ids = file_ids.copy()
    # This kind takes linear time for the few sorted runs that segments give.
    file_ids.sort(kind="stable")
    file_ids = file_ids[mark_run_starts(file_ids)]
    return file_ids[1:] if len(file_ids) and file_ids[0] < 0 else file_ids


def _intersect(first: Ints, second: Ints) -> Ints:
    """Of two sorted arrays."""
    short, long = sorted((first, second), key=len)
    return short[long.take(long.searchsorted(short), mode="clip") == short] if len(short) else short
