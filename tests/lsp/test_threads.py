"""The order in which a burst of requests starts."""

import threading
from functools import partial

from lsp_server.lsp import threads
from tests.client import TIMEOUT_SECONDS, wait_until


def test_the_newest_request_of_a_burst_starts_first_and_none_is_lost(monkeypatch):
    monkeypatch.setattr(threads, "START_INTERVAL_SECONDS", TIMEOUT_SECONDS)
    request_threads, release, started = threads.RequestThreads(), threading.Event(), []

    def run_request(number):
        started.append(number)
        release.wait(TIMEOUT_SECONDS)

    # The last of these occupies the thread that starts the backlog.
    blocking_count = threads.MAX_UNPACED_REQUESTS + 1
    for number in range(blocking_count):
        request_threads.submit(partial(run_request, number))
    wait_until(lambda: len(started) == blocking_count)
    for number in range(100, 110):
        request_threads.submit(partial(run_request, number))
    assert len(started) == blocking_count
    release.set()
    wait_until(lambda: len(started) == blocking_count + 10)
    assert started[blocking_count:] == list(range(109, 99, -1))
