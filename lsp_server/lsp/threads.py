"""A thread for each running request, so that a quick one never waits behind slow ones."""

import queue
import threading
from collections.abc import Callable

# With more unfinished requests than this, further ones are started one at a time.
MAX_UNPACED_REQUESTS = 4
# Such a request has this long to finish, or to begin waiting for a worker, before the next one starts.
START_INTERVAL_SECONDS = 0.01

type Task = Callable[[], None]
type _Inbox = queue.SimpleQueue[tuple[Task, threading.Event | None]]


class RequestThreads:
    """A burst of requests starts gradually, the newest first.

    Started at once, hundreds of threads would compete for the interpreter, and all would answer late.
    """

    def __init__(self) -> None:
        self._running: set[Task] = set()
        # The inbox of each idle thread. The last has the warmest caches, so it is reused first.
        self._idle_inboxes: list[_Inbox] = []
        self._backlog: queue.LifoQueue[Task] = queue.LifoQueue()
        threading.Thread(target=self._start_backlog, daemon=True).start()

    def submit(self, task: Task) -> None:
        if len(self._running) < MAX_UNPACED_REQUESTS:
            self._start_task(task, None)
        else:
            self._backlog.put(task)

    def _start_task(self, task: Task, done: threading.Event | None) -> None:
        self._running.add(task)
        try:
            inbox = self._idle_inboxes.pop()
        except IndexError:
            inbox = queue.SimpleQueue()
            threading.Thread(target=self._run_tasks, args=(inbox,), daemon=True).start()
        inbox.put((task, done))

    def _run_tasks(self, inbox: _Inbox) -> None:
        while True:
            task, done = inbox.get()
            try:
                task()
            finally:
                self._running.discard(task)
            self._idle_inboxes.append(inbox)
            if done:
                done.set()
            del task

    def _start_backlog(self) -> None:
        while True:
            self._start_task(self._backlog.get(), done := threading.Event())
            done.wait(START_INTERVAL_SECONDS)
