"""Runs a plan into a sink."""

import contextlib
from collections.abc import Iterator

from lsp_server.execution.candidates import select_candidates
from lsp_server.execution.context import SearchContext
from lsp_server.execution.dispatch import run_jobs
from lsp_server.execution.jobs import iter_jobs
from lsp_server.execution.plan import SearchPlan
from lsp_server.scope.binary import is_reported_binary
from lsp_server.searcher.hits import FileHits, HitListSink
from lsp_server.searcher.job import Job, JobResult, Sink, Task
from lsp_server.searcher.searcher import needs_whole_files


class Execution[Output]:
    """Iterating over it runs the plan, and yields the sink's outputs in order. That raises CancelledError."""

    def __init__(self, plan: SearchPlan, sink: Sink[Output], context: SearchContext) -> None:
        self._plan, self._sink, self._context = plan, sink, context
        # Both are current whenever an output is yielded.
        self.hit_count = 0
        # A cap left a matching line out.
        self.truncated = False

    def __iter__(self) -> Iterator[Output]:
        plan, context = self._plan, self._context
        whole_files = self._sink.needs_whole_file or needs_whole_files(plan.query)
        candidates = select_candidates(plan, context.token, whole_files=whole_files)
        if not len(candidates.file_ids):
            return
        jobs = self._apply_limits(iter_jobs(plan, self._build_task(), candidates, context))
        cost_bytes = min(candidates.cost_bytes, plan.max_cost_bytes)
        with contextlib.closing(run_jobs(jobs, cost_bytes, context)) as results:
            for job, result in results:
                for exact in self._fit_to_limit(job, result):
                    self._record(exact)
                    yield from exact.outputs
                    if exact.exceeds_hit_limit:
                        return

    @property
    def _remaining_hits(self) -> int:
        return max(self._plan.max_hits - self.hit_count, 0)

    def _build_task(self) -> Task:
        plan, snapshot = self._plan, self._plan.scope.snapshot
        return Task(
            plan.query,
            self._sink,
            snapshot.root,
            snapshot.uri,
            snapshot.name,
            snapshot.document_uris,
            snapshot.settings,
            plan.allow_binary,
            self._context.position_encoding,
            plan.max_per_file,
        )

    def _apply_limits(self, jobs: Iterator[Job]) -> Iterator[Job]:
        cost_bytes = 0
        for job in jobs:
            job.hit_limit = self._remaining_hits
            yield job
            cost_bytes += job.cost_bytes
            if cost_bytes > self._plan.max_cost_bytes:
                return

    def _fit_to_limit(self, job: Job, result: JobResult) -> Iterator[JobResult]:
        """A job that was sent ahead had too high a limit.

        Rerunning it spares every sink a way to truncate.
        """
        remaining_hits = self._remaining_hits
        if result.hit_count <= remaining_hits or job.hit_limit == remaining_hits:
            yield result
            return
        job.hit_limit, job.has_regex_timeout = remaining_hits, True
        for part, rerun in run_jobs(iter([job]), 0, self._context):
            yield from self._fit_to_limit(part, rerun)

    def _record(self, result: JobResult) -> None:
        context, scope = self._context, self._plan.scope
        self.hit_count += result.hit_count
        self.truncated |= result.exceeds_hit_limit or result.exceeds_max_per_file
        if result.skipped or result.binary or result.undecodable or result.unclassified:
            root = scope.snapshot.root
            context.skipped.update(
                (root, path) for path in (*result.skipped, *filter(is_reported_binary, result.binary))
            )
            context.undecodable.update((root, path) for path in result.undecodable)
            context.unclassified.update((root, path) for path in result.unclassified)


def find_hits(plan: SearchPlan, context: SearchContext) -> Iterator[FileHits]:
    """The hits of `plan` as objects. Raises CancelledError."""
    for files in Execution(plan, HitListSink(), context):
        yield from files
