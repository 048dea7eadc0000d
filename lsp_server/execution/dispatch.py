"""Decides where jobs run: in the request's thread, or in workers if a search is large or slow."""

import contextlib
import queue
from collections.abc import Generator, Iterator
from functools import partial
from itertools import chain

from msgspec.structs import replace

from lsp_server.execution.context import SearchContext
from lsp_server.execution.jobs import JOB_COST_BYTES, MAX_SHARED_COST_BYTES, MIN_SHARED_COST_BYTES
from lsp_server.patterns.nodes import count_positions
from lsp_server.protocol.cancellation import CancellationToken
from lsp_server.query.query import Query
from lsp_server.searcher.job import PAGE_HITS, Job, JobResult
from lsp_server.searcher.matcher import SlowPatternError
from lsp_server.searcher.searcher import run_job
from lsp_server.workers.pool import WORKER_COUNT
from lsp_server.workers.worker import WorkerDiedError

# A job with a huge file cannot be interrupted soon enough in this process.
MAX_LOCAL_COST_BYTES = 3 * JOB_COST_BYTES
# Nor can the compilation of a larger query.
MAX_LOCAL_POSITIONS = 2_000
# Most pages fill long before their candidates run out, and work sent ahead to workers is then lost. So a
# search for a page does the first cost locally before it uses workers, and the second before it starts any.
PAGE_COSTS_BYTES = (JOB_COST_BYTES, 16 * JOB_COST_BYTES)

# Bounds the threads that compete for the interpreter, so that other requests stay responsive.
# It is a semaphore of two slots. Unlike `threading.Semaphore`, it runs no Python code.
_local_slots: queue.SimpleQueue[None] = queue.SimpleQueue()
_local_slots.put(None)
_local_slots.put(None)


def run_jobs(
    jobs: Iterator[Job], total_cost_bytes: float, context: SearchContext
) -> Generator[tuple[Job, JobResult]]:
    """Each job with its result, in order. Raises CancelledError."""
    with contextlib.closing(_iter_outcomes(jobs, total_cost_bytes, context)) as outcomes:
        for job, outcome in outcomes:
            if isinstance(outcome, JobResult):
                yield job, outcome
            elif isinstance(outcome, SlowPatternError | WorkerDiedError | MemoryError):
                yield from _retry_per_file(job, context)
            else:
                raise outcome


def _iter_outcomes(
    jobs: Iterator[Job], total_cost_bytes: float, context: SearchContext
) -> Generator[tuple[Job, JobResult | Exception]]:
    pool, token, done_bytes = context.pool, context.token, 0
    for job in jobs:
        use_after, start_after = PAGE_COSTS_BYTES if job.hit_limit <= PAGE_HITS else (0, 0)
        remaining_bytes = total_cost_bytes - done_bytes
        is_parallel = WORKER_COUNT > 1 and done_bytes >= use_after and remaining_bytes > MIN_SHARED_COST_BYTES
        if is_parallel and done_bytes >= start_after and total_cost_bytes > context.min_parallel_cost_bytes:
            pool.start_workers()
        needs_worker = job.cost_bytes > MAX_LOCAL_COST_BYTES or (
            not done_bytes and _needs_isolation(job.task.query)
        )
        if needs_worker or (is_parallel and pool.has_idle_worker):
            # With one job for each core, this thread takes one, which saves a transfer and a compilation.
            is_shared = not needs_worker and remaining_bytes <= MAX_SHARED_COST_BYTES
            run_first = partial(_run_locally, token=token) if is_shared else None
            yield from pool.map(run_job, chain([job], jobs), token, run_first)
            return
        done_bytes += job.cost_bytes
        yield job, _run_locally(job, token)
        token.check()


def _needs_isolation(query: Query) -> bool:
    """Parsers can crash or hang, so they never run in this process either."""
    positions = sum(count_positions(condition.node) for clause in query.clauses for condition in clause)
    return positions > MAX_LOCAL_POSITIONS or query.needs_syntax


def _run_locally(job: Job, token: CancellationToken) -> JobResult | SlowPatternError:
    _local_slots.get()
    try:
        token.check()
        return run_job(job, token)
    except SlowPatternError as error:
        return error
    finally:
        _local_slots.put(None)


def _retry_per_file(job: Job, context: SearchContext) -> Iterator[tuple[Job, JobResult]]:
    """Rerun `job` as one worker job per file, so that one endless file loses no other file's hits."""
    pool, token = context.slow_pool, context.token
    job = replace(job, has_regex_timeout=False)
    singles = (job.slice_files(index, index + 1) for index in range(len(job.paths)))
    with contextlib.closing(pool.map(run_job, singles, token)) as outcomes:
        for single, outcome in outcomes:
            if isinstance(outcome, WorkerDiedError):
                ((_, outcome),) = pool.map(run_job, [single], token)
            if isinstance(outcome, WorkerDiedError | MemoryError):
                yield single, JobResult(skipped=single.paths)
            elif isinstance(outcome, Exception):
                raise outcome
            else:
                yield single, outcome
