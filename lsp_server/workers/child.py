"""A worker process: it runs pickled calls from its standard input until that closes.

It is started as a plain subprocess, not by `multiprocessing`, which would import the parent's main
module again and add a tracker process.
"""

import contextlib
import importlib
import os
import pickle
import queue
import signal
import sys
import threading
from typing import Any, BinaryIO

lazy import psutil

from lsp_server import __version__
from lsp_server.system.runtime import TRIM_DELAY_SECONDS, configure_gc_for_server, trim_heap
from lsp_server.system.stdio import claim_stdio
from lsp_server.workers import watchdog


def main(parent_version: str, niceness: str, module: str) -> None:
    if parent_version != __version__:
        # After an upgrade under a running server, this code would write segments that the parent misreads.
        sys.exit(f"codesearch was upgraded to {__version__}: restart the server")
    requests, replies = claim_stdio()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if int(niceness):
        _set_low_priority(int(niceness))
    watchdog.enable()
    importlib.import_module(module)
    configure_gc_for_server()
    calls: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_read_calls, args=(requests, calls), daemon=True).start()
    while True:
        _run_call(replies, *_wait_for_call(calls))


def _wait_for_call(calls: queue.SimpleQueue[Any]) -> Any:
    try:
        return calls.get(timeout=TRIM_DELAY_SECONDS)
    except queue.Empty:
        trim_heap()
        return calls.get()


def _run_call(replies: BinaryIO, function: Any, job: Any) -> None:
    try:
        outcome = function(job)
    except Exception as error:
        outcome = error
    watchdog.cancel_timeout()
    try:
        pickle.dump(outcome, replies, pickle.HIGHEST_PROTOCOL)
        replies.flush()
    except OSError:
        os._exit(0)


def _read_calls(requests: BinaryIO, calls: queue.SimpleQueue[Any]) -> None:
    """Runs beside the job, so that the worker ends with its parent even in the middle of one."""
    try:
        while True:
            calls.put(pickle.load(requests))
    finally:
        os._exit(0)


def _set_low_priority(niceness: int) -> None:
    # It is refused where our priority is lower already.
    with contextlib.suppress(psutil.AccessDenied):
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", niceness))


if __name__ == "__main__":
    main(*sys.argv[1:])
