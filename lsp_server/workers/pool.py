"""Runs jobs in worker processes, which start on demand and exit when idle. This is the only fan-out."""

import os
import threading
import weakref
from collections import deque
from collections.abc import Callable, Generator, Iterable
from itertools import islice
from typing import Any, ClassVar

from lsp_server.protocol.cancellation import POLL_SECONDS, CancellationToken
from lsp_server.workers.worker import Worker, WorkerDiedError

# A worker takes over 100 MB while it builds, so more of them would break the memory budget.
WORKER_COUNT = min(os.process_cpu_count() or 1, 4)
# While a build has several workers, any other pool keeps at most this many, for the same reason.
WORKER_COUNT_BESIDE_BUILD = min(WORKER_COUNT, 2)
IDLE_SECONDS = 120
# An abandoned job gets this long to finish before its worker is killed, since a new worker costs far more.
GRACE_SECONDS = 0.018
# Hundreds of requests may wait in the queue, so those poll their tokens less often.
QUEUED_POLL_SECONDS = 0.1


class _Call:
    def __init__(self, function: Any, job: Any) -> None:
        self.function, self.job = function, job
        self.outcome: Any = None
        self.done = threading.Event()
        # Set while the call runs. The pool's lock guards it.
        self.worker: Worker | None = None


class Pool:
    """At most WORKER_COUNT workers that have imported `module`, fed from one queue. Any thread may use it.

    Each worker has a thread that waits for its replies. The lock guards all state.
    """

    # All pools of this process share the lock.
    _lock = threading.RLock()
    _open_pools: ClassVar[weakref.WeakSet[Pool]] = weakref.WeakSet()

    def __init__(self, module: str, *, niceness: int = 0, build_worker_count: int = 0) -> None:
        """A pool for a build has `build_worker_count`, which is its size."""
        self._module, self._niceness, self._build_worker_count = module, niceness, build_worker_count
        self._wakeup = threading.Condition(self._lock)
        self._queue: deque[_Call] = deque()
        self._workers: set[Worker] = set()
        # Threads in all, those whose worker is still starting, and those that wait for a call.
        self._thread_count = self._starting_count = self._idle_count = 0
        self._is_closed = False
        with self._lock:
            self._open_pools.add(self)

    @property
    def has_idle_worker(self) -> bool:
        """Whether a job would start at once."""
        return self._idle_count > len(self._queue)

    def map[Job, Result](
        self,
        function: Callable[[Job], Result],
        jobs: Iterable[Job],
        token: CancellationToken,
        run_first: Callable[[Job], Result | Exception] | None = None,
    ) -> Generator[tuple[Job, Result | Exception]]:
        """Each job with its result or its exception, in order. Closing the iterator ends the work.

        With `run_first`, the calling thread runs the first job while workers start on the next ones.
        """
        remaining = iter(jobs)
        pending: deque[_Call] = deque()
        local_jobs = list(islice(remaining, 1 if run_first else 0))
        try:
            while True:
                for job in islice(remaining, 2 * WORKER_COUNT - len(pending)):
                    pending.append(self._submit_call(_Call(function, job)))
                if run_first and local_jobs:
                    job = local_jobs.pop()
                    yield job, run_first(job)
                    token.check()
                if not pending:
                    return
                call = pending[0]
                while not call.done.wait(
                    POLL_SECONDS if call.worker or len(self._queue) <= len(pending) else QUEUED_POLL_SECONDS
                ):
                    token.check()
                pending.popleft()
                yield call.job, call.outcome
                token.check()
        finally:
            self._abandon_calls(pending)

    def start_workers(self) -> None:
        """Start a full set of workers, without waiting for them. If that fails, a job will report why."""
        with self._lock:
            while self._thread_count < self._get_size() and not self._is_closed:
                self._start_thread()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._open_pools.discard(self)
            self._fail_queued(WorkerDiedError())
            workers = list(self._workers)
            self._wakeup.notify_all()
        for worker in workers:
            worker.terminate()

    def _submit_call(self, call: _Call) -> _Call:
        with self._lock:
            self._queue.append(call)
            if self._is_closed:
                self._fail_queued(WorkerDiedError())
            self._start_thread_if_needed()
            self._wakeup.notify()
        return call

    def _start_thread_if_needed(self) -> None:
        if (
            len(self._queue) > self._idle_count + self._starting_count
            and self._thread_count < self._get_size()
        ):
            self._start_thread()

    def _get_size(self) -> int:
        is_building = any(pool._build_worker_count and pool._thread_count > 1 for pool in self._open_pools)
        return self._build_worker_count or (WORKER_COUNT_BESIDE_BUILD if is_building else WORKER_COUNT)

    def _has_excess_worker(self) -> bool:
        return len(self._workers) > self._get_size()

    def _start_thread(self) -> None:
        self._thread_count += 1
        self._starting_count += 1
        for pool in self._open_pools if self._build_worker_count else ():
            pool._wakeup.notify_all()
        threading.Thread(target=self._run_thread, daemon=True).start()

    def _abandon_calls(self, calls: deque[_Call]) -> None:
        if not calls:
            return
        with self._lock:
            self._queue = deque(call for call in self._queue if call not in calls)
            running = [call for call in calls if call.worker]
        if running:
            timer = threading.Timer(GRACE_SECONDS, self._kill_workers, [running])
            timer.daemon = True
            timer.start()

    def _kill_workers(self, calls: list[_Call]) -> None:
        with self._lock:
            for call in calls:
                if call.worker:
                    call.worker.kill()

    def _run_thread(self) -> None:
        worker = None
        try:
            worker = Worker(self._module, self._niceness)
            with self._lock:
                self._workers.add(worker)
            # The reply shows that the imports are done.
            failure = WorkerDiedError() if self._is_closed else worker.call(bool, None)
        except OSError as error:
            failure = error
        with self._lock:
            self._starting_count -= 1
            if failure and self._queue:
                # Each failed start fails one call, so that workers that cannot start end the retries.
                self._finish_call(self._queue.popleft(), failure)
        while worker and (call := self._take_call(worker)):
            outcome = worker.call(call.function, call.job)
            with self._lock:
                self._finish_call(call, outcome)
            del call, outcome
        if worker:
            worker.close()

        with self._lock:
            self._workers.discard(worker)
            self._thread_count -= 1
            self._start_thread_if_needed()

    def _take_call(self, worker: Worker) -> _Call | None:
        """None once `worker` has died, is in excess, or has been idle for IDLE_SECONDS."""
        with self._lock:
            if not worker.is_alive:
                return None
            self._idle_count += 1
            self._wakeup.wait_for(
                lambda: self._queue or self._is_closed or self._has_excess_worker(), IDLE_SECONDS
            )
            self._idle_count -= 1
            if not self._queue or not worker.is_alive or self._has_excess_worker():
                self._workers.discard(worker)
                self._wakeup.notify()
                return None
            call = self._queue.popleft()
            call.worker = worker
            return call

    def _fail_queued(self, error: Exception) -> None:
        while self._queue:
            self._finish_call(self._queue.popleft(), error)

    def _finish_call(self, call: _Call, outcome: Any) -> None:
        call.worker, call.outcome = None, outcome
        call.done.set()
