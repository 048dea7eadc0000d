"""Splits the candidates of a plan into jobs, in the order of the results."""

from collections.abc import Iterator
from itertools import chain, pairwise, repeat

import numpy as np

from lsp_server.execution.candidates import FILE_COST_BYTES, Candidates
from lsp_server.execution.context import SearchContext
from lsp_server.execution.plan import SearchPlan
from lsp_server.execution.scanners import scan_groups
from lsp_server.index.flags import TRANSCODED
from lsp_server.searcher.job import PAGE_HITS, Job, Task
from lsp_server.system.arrays import Ints, compute_offsets, concatenate_ranges
from lsp_server.workers.pool import WORKER_COUNT

# Some milliseconds of work: it amortizes the transfer to a worker, and is little to discard.
JOB_COST_BYTES = 16 * 2**20
# A smaller search gets smaller jobs, so that the workers finish together.
MIN_JOB_COST_BYTES = 2 * 2**20
JOBS_PER_WORKER = 3
# Below the first cost, the transfer to running workers takes longer than they save. Up to the second, a
# search for all hits has one job for each core.
MIN_SHARED_COST_BYTES, MAX_SHARED_COST_BYTES = 3 * 2**20, WORKER_COUNT * JOB_COST_BYTES
# Files are prepared in groups that grow from the first size to the last, since a page often fills early.
PAGE_GROUP_SIZES = (128, 512, 2048)
SCANNER_GROUP_SIZES = (512, 2048, 4096, 8192)


def iter_jobs(plan: SearchPlan, task: Task, candidates: Candidates, context: SearchContext) -> Iterator[Job]:
    snapshot, cost_bytes = plan.scope.snapshot, candidates.cost_bytes
    job_cost = min(max(cost_bytes // (JOBS_PER_WORKER * WORKER_COUNT), MIN_JOB_COST_BYTES), JOB_COST_BYTES)
    group_sizes: tuple[int, ...] = SCANNER_GROUP_SIZES
    job_count = None
    if snapshot.indexed and plan.max_hits <= PAGE_HITS:
        # A page is searched in one thread, unless it costs more than a whole job.
        group_sizes, job_cost = PAGE_GROUP_SIZES, JOB_COST_BYTES
    elif snapshot.indexed:
        group_sizes = PAGE_GROUP_SIZES[-1:]
        if cost_bytes <= min(MAX_SHARED_COST_BYTES, plan.max_cost_bytes):
            job_count = WORKER_COUNT if cost_bytes > MIN_SHARED_COST_BYTES else 1
    groups = _iter_groups(plan, candidates.file_ids, group_sizes, context)
    if not snapshot.indexed:
        groups = scan_groups(groups, candidates.literal_plan, snapshot, context)
    for file_ids in groups:
        if len(file_ids):
            yield from _build_jobs(
                plan, task, file_ids, candidates.blocks, min(job_cost, plan.max_cost_bytes), job_count
            )


def _iter_groups(
    plan: SearchPlan, file_ids: Ints, sizes: tuple[int, ...], context: SearchContext
) -> Iterator[Ints]:
    start = 0
    for size in chain(sizes, repeat(sizes[-1])):
        if start >= len(file_ids):
            return
        context.token.check()
        yield plan.scope.apply_filters(file_ids[start : start + size])
        start += size


def _build_jobs(
    plan: SearchPlan, task: Task, file_ids: Ints, blocks: Ints | None, job_cost: float, job_count: int | None
) -> Iterator[Job]:
    """There are `job_count` jobs, or if that is None as many as make each cost about `job_cost`."""
    snapshot = plan.scope.snapshot
    listing, table = snapshot.listing, snapshot.text.table
    entries = snapshot.text.entries.take(file_ids)
    flags, read_bytes = table.flags.take(entries), listing.sizes.take(file_ids)
    edges: Ints
    if blocks is None:
        blocks, edges = file_ids[:0], np.zeros(len(file_ids) + 1, np.intp)
    else:
        first_blocks = table.first_block.take(entries).astype(blocks.dtype)
        starts = blocks.searchsorted(first_blocks)
        counts = blocks.searchsorted(first_blocks + table.block_count.take(entries)) - starts
        counts[flags & TRANSCODED != 0] = 0
        blocks, edges = blocks.take(concatenate_ranges(starts, counts)), compute_offsets(counts)
        read_bytes[counts != 0] = 0
    lengths = table.lengths.take(blocks)
    costs = compute_offsets(read_bytes + FILE_COST_BYTES) + compute_offsets(lengths).take(edges)
    paths = listing.paths.take(file_ids).tolist()
    documents = snapshot.documents
    job = Job(
        task,
        paths,
        listing.stamps.take(file_ids).tolist(),
        flags.tolist(),
        edges.tolist(),
        table.offsets.take(blocks).tolist(),
        lengths.tolist(),
        table.lines.take(blocks).tolist(),
        table.get_checkpoints(blocks).tobytes(),
        documents and {path: documents[path] for path in documents.keys() & paths},
    )
    total = int(costs[-1])
    job_count = job_count or round(total / job_cost)
    cuts = [0, len(paths)]
    if job_count > 1:
        cuts = costs.searchsorted([total * index // job_count for index in range(job_count + 1)]).tolist()
    for start, end in pairwise(dict.fromkeys(cuts)):
        part = job.slice_files(start, end) if job_count > 1 else job
        part.cost_bytes = int(costs[end] - costs[start]) + sum(map(len, part.documents.values()))
        yield part
