"""Interpreter settings for a process that loads the service. Apply them before that import."""

import os
import sys

from lsp_server.system.runtime import configure_heap


def configure_interpreter() -> None:
    # We do no linear algebra, and the threads that NumPy starts for it take tens of milliseconds.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # A thread releases the GIL at each read, and must soon get it back from imports or background work.
    sys.setswitchinterval(0.0002)
    configure_heap()
