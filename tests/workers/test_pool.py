"""The pool of worker processes, with real ones."""

import contextlib
import errno
import os
import pickle
import subprocess
from pathlib import Path

import psutil
import pytest

from lsp_server.protocol.cancellation import CancellationToken, CancelledError
from lsp_server.workers.pool import WORKER_COUNT, Pool
from lsp_server.workers.worker import WorkerDiedError
from tests.client import wait_until


@pytest.fixture
def start_marker(tmp_path):
    """Workers go on loading until this file exists."""
    return tmp_path / "start_marker"


@pytest.fixture
def pool(start_marker, monkeypatch):
    start_marker.with_name("gated.py").write_text(
        f"import os, time\nwhile not os.path.exists({str(start_marker)!r}): time.sleep(0.01)"
    )
    monkeypatch.setenv("PYTHONPATH", str(start_marker.parent), prepend=os.pathsep)
    pool = Pool("gated")
    yield pool
    pool.close()


def list_children():
    return set(psutil.Process().children())


def test_jobs_wait_for_workers_that_are_loading_and_start_no_more(pool, start_marker):
    before = list_children()
    pool.start_workers()

    def iter_jobs():
        yield from range(-9, -7)
        start_marker.touch()
        yield from range(-7, 0)

    assert list(pool.map(abs, iter_jobs(), CancellationToken())) == [(job, -job) for job in range(-9, 0)]
    assert len(list_children() - before) == WORKER_COUNT


def test_a_job_that_is_cancelled_before_it_has_a_worker_never_runs(pool, start_marker):
    cancelled, expected = start_marker.with_name("cancelled"), start_marker.with_name("expected")
    pool.start_workers()
    with pytest.raises(CancelledError):
        list(pool.map(Path.touch, [cancelled], CancellationToken(0)))
    start_marker.touch()
    list(pool.map(Path.touch, [expected], CancellationToken()))
    assert expected.exists() and not cancelled.exists()


def test_when_no_process_can_start_only_a_job_reports_it(pool, monkeypatch):
    error = OSError(errno.EAGAIN, "Resource temporarily unavailable")

    def fail_to_start(*_, **__):
        raise error

    monkeypatch.setattr(subprocess, "Popen", fail_to_start)
    pool.start_workers()
    assert not pool.has_idle_worker
    assert list(pool.map(abs, [-1], CancellationToken())) == [(-1, error)]


def test_a_worker_of_another_version_runs_nothing(pool, start_marker, monkeypatch):
    start_marker.touch()
    monkeypatch.setattr("lsp_server.workers.worker.__version__", "0.0.0")
    ((_, outcome),) = pool.map(abs, [-1], CancellationToken())
    assert isinstance(outcome, WorkerDiedError)


def test_a_job_that_cannot_be_pickled_fails_alone(pool, start_marker):
    start_marker.touch()
    outcomes = [outcome for _, outcome in pool.map(abs, [lambda: 0, -1], CancellationToken())]
    assert (type(outcomes[0]), outcomes[1]) == (pickle.PicklingError, 1)


def test_the_calling_thread_runs_the_first_job_if_asked(pool, start_marker):
    start_marker.touch()
    outcomes = pool.map(abs, [-1, -2, -3], CancellationToken(), run_first=str)
    assert list(outcomes) == [(-1, "-1"), (-2, 2), (-3, 3)]


def test_a_pool_shrinks_while_a_build_has_workers(pool, start_marker, monkeypatch):
    monkeypatch.setattr("lsp_server.workers.pool.WORKER_COUNT", 4)
    monkeypatch.setattr("lsp_server.workers.pool.WORKER_COUNT_BESIDE_BUILD", 1)
    start_marker.touch()
    before = list_children()
    pool.start_workers()
    search_workers = wait_until(lambda: len(started := list_children() - before) == 4 and started)
    with contextlib.closing(Pool("gated", build_worker_count=2)) as build_pool:
        build_pool.start_workers()
        wait_until(lambda: len(list_children() & search_workers) == 1)
        assert list(pool.map(abs, range(-9, 0), CancellationToken())) == [(job, -job) for job in range(-9, 0)]
        wait_until(lambda: len(list_children() - before) == 3)
    pool.start_workers()
    wait_until(lambda: len(list_children() - before) == 4)
