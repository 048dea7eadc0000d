"""Walks a root for the first time in worker processes, while this process imports NumPy and pygls.

So this module must import nothing that is slow to load.
"""

import contextlib
import math
import os
import threading
import time
from collections.abc import Iterable

from lsp_server.files.options import WalkOptions
from lsp_server.protocol.cancellation import POLL_SECONDS, CancellationToken
from lsp_server.workers.pool import WORKER_COUNT
from lsp_server.workers.worker import Worker
from lsp_server.workspace.watchers import start_watcher
lazy from lsp_server.protocol.settings import Settings
lazy from lsp_server.workspace.walk_job import WalkJob, WalkReport, run_walk_job

# A root with more files is divided among all cores.
MAX_SEQUENTIAL_FILES = 5_000
# Directories differ greatly in size, so the rest of the root is divided into this many jobs.
JOB_COUNT = 8 * WORKER_COUNT

_WORKER_MODULE = "lsp_server.workspace.walk_job"


class InitialWalk:
    def __init__(self, root: str, options: WalkOptions, *, live: bool) -> None:
        """Raises OSError."""
        self._root, self.options = root, options
        self.watcher = start_watcher(root, live=live)
        self.start_time, self.end_time = time.monotonic(), math.inf
        self._workers = [self._start_worker()]
        self._report: WalkReport | None = None
        self._finished = threading.Event()
        threading.Thread(target=self._run_thread, daemon=True).start()

    def wait_for_report(self, token: CancellationToken) -> WalkReport | None:
        """None if the walk failed. The caller's own walk then shows why."""
        while not self._finished.wait(POLL_SECONDS):
            token.check()
        report, self._report = self._report, None
        return report

    def close(self) -> None:
        for worker in self._workers:
            worker.kill()
        self.watcher.close()

    def _run_thread(self) -> None:
        try:
            with contextlib.suppress(OSError, ValueError):
                self._report = self._walk_root()
        finally:
            self.end_time = time.monotonic()
            self._finished.set()
        for worker in self._workers:
            worker.close()

    def _walk_root(self) -> WalkReport | None:
        report = self._run_job(self._workers[0], [""], MAX_SEQUENTIAL_FILES)
        if not report or not (unvisited := sorted(report.result.unvisited)):
            return report
        self._workers += [self._start_worker() for _ in range(WORKER_COUNT - 1)]
        jobs = iter([unvisited[index::JOB_COUNT] for index in range(min(JOB_COUNT, len(unvisited)))])
        partial_reports: list[WalkReport | None] = []

        def run_jobs(worker: Worker) -> None:
            for subtrees in jobs:
                partial_reports.append(self._run_job(worker, subtrees))

        # Plain threads, since importing an executor would wait for the main thread's imports.
        threads = [threading.Thread(target=run_jobs, args=[worker], daemon=True) for worker in self._workers]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        for partial_report in partial_reports:
            if not partial_report:
                return None
            report.extend(partial_report)
        return report

    def _start_worker(self) -> Worker:
        return Worker(_WORKER_MODULE, descriptors=self.watcher.descriptors)

    def _run_job(
        self, worker: Worker, subtrees: list[str], file_limit: float = math.inf
    ) -> WalkReport | None:
        job = WalkJob(self._root, self.options, tuple(self.watcher.descriptors), subtrees, file_limit)
        result = worker.call(run_walk_job, job)
        return result if isinstance(result, WalkReport) else None


def start_initial_walks(
    roots: Iterable[str], *, live: bool, settings: Settings | None = None
) -> dict[str, InitialWalk]:
    """By real path: an initial walk for as many of `roots` as there are spare cores."""
    options = WalkOptions.from_settings(settings) if settings else WalkOptions()
    initial_walks = {}
    for root in [root for root in dict.fromkeys(roots) if not is_unindexable_root(root)][: WORKER_COUNT - 1]:
        with contextlib.suppress(OSError):
            initial_walks[root] = InitialWalk(root, options, live=live)
    return initial_walks


def is_unindexable_root(root: str) -> bool:
    """Whether `root` is the home directory or the top of a file system, which are too large to track."""
    return root in (os.path.realpath(os.path.expanduser("~")), os.path.dirname(root))
