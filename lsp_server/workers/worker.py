"""The parent's handle on one worker process."""

import contextlib
import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from typing import Any

from lsp_server import __version__

# Has glibc keep freed memory for the next job, since a page fault costs more than scanning the page.
# Other systems ignore it.
_ALLOCATOR_ENVIRONMENT = {"MALLOC_TRIM_THRESHOLD_": str(2**27), "MALLOC_MMAP_THRESHOLD_": str(2**25)}


class WorkerDiedError(Exception):
    def __str__(self) -> str:
        return "a worker process died"


class Worker:
    """A process that has imported `module`, and inherits `descriptors`. Raises OSError."""

    def __init__(self, module: str, niceness: int = 0, descriptors: Sequence[int] = ()) -> None:
        self._process = subprocess.Popen(
            # -P keeps the current directory, which may be an untrusted repository, off the import path.
            [sys.executable, "-P", "-m", "lsp_server.workers.child", __version__, str(niceness), module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ALLOCATOR_ENVIRONMENT,
            pass_fds=descriptors,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._has_exited = False

    @property
    def is_alive(self) -> bool:
        return not self._has_exited and self._process.poll() is None

    def call(self, function: Any, job: Any) -> Any:
        """The result, or what the function raised, or WorkerDiedError."""
        assert self._process.stdin and self._process.stdout
        try:
            pickle.dump((function, job), self._process.stdin, pickle.HIGHEST_PROTOCOL)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except OSError, EOFError, pickle.UnpicklingError:
            self._has_exited = True
            return WorkerDiedError()
        except Exception as error:
            # Part of a message may be in the pipe, so this worker cannot take another call.
            self.kill()
            return error

    def kill(self) -> None:
        """Any thread may call it, even during a `call`."""
        self._has_exited = True
        self._process.kill()

    def terminate(self) -> None:
        """As `kill`, and wait until the process is gone."""
        self.kill()
        self._process.wait()

    def close(self) -> None:
        self.kill()
        # Leaving the block closes the pipes and reaps the process.
        with contextlib.suppress(OSError), self._process:
            pass
