"""Garbage collection and heap settings for a long-running process."""

import gc
import sys
import threading
lazy import ctypes

# A process keeps freed memory for its next job, and returns it after this long.
TRIM_DELAY_SECONDS = 1.0

# By their numbers in `malloc.h`. Threads that share one interpreter gain nothing from an arena each
# (M_ARENA_MAX). A line of megabytes must reuse freed memory, since its page faults would cost more than its
# scan (M_MMAP_THRESHOLD and M_TRIM_THRESHOLD).
_MALLOC_PARAMETERS = frozendict({-8: 1, -3: 2**25, -1: 2**26})


def configure_gc_for_server() -> None:
    """Call it once the imports are done."""
    # Loaded modules are never freed, and hits are numerous but hold no cycles.
    gc.freeze()
    gc.set_threshold(100_000)
    gc.enable()


def configure_heap() -> None:
    """Call it before any thread starts. Only glibc needs it."""
    if sys.platform == "linux":
        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
            for parameter, value in _MALLOC_PARAMETERS.items():
                mallopt(parameter, value)


def trim_heap() -> None:
    """Return free memory to the system. glibc otherwise keeps what each thread has freed."""
    if sys.platform == "linux":
        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            trim(0)


def trim_heap_later() -> None:
    """After a large result. A series of them would otherwise fault the same pages in again for each."""
    timer = threading.Timer(TRIM_DELAY_SECONDS, trim_heap)
    timer.daemon = True
    timer.start()
