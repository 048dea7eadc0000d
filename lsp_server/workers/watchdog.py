"""Terminates a worker that hangs inside a library, where no Python code can run to detect it."""

import faulthandler
import functools
import os
import time

_deadline = 0.0
_is_enabled = False


def enable() -> None:
    """Only a worker calls this. In any other process, the other functions do nothing."""
    global _is_enabled
    _is_enabled = True


def set_timeout(seconds: float) -> None:
    """Exit this process after between `seconds` and twice that, unless `cancel_timeout` is called first."""
    global _deadline
    remaining_seconds = _deadline - time.monotonic()
    # Setting the timer starts a thread, which is too slow to do for each small file.
    if _is_enabled and not seconds <= remaining_seconds <= 2 * seconds:
        _deadline = time.monotonic() + 1.5 * seconds
        faulthandler.dump_traceback_later(1.5 * seconds, exit=True, file=_open_null_device())


def cancel_timeout() -> None:
    global _deadline
    _deadline = 0.0
    faulthandler.cancel_dump_traceback_later()


@functools.cache
def _open_null_device() -> int:
    """The traceback would reach the user's terminal, since a worker inherits standard error."""
    return os.open(os.devnull, os.O_WRONLY)
