"""Times programs, and samples the memory and CPU of a process together with its children."""

import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

CODESEARCH = Path(sys.executable).with_name("codesearch")


def get_elapsed_ms(start: float) -> float:
    return (time.perf_counter() - start) * 1000


def time_command(
    command: Sequence[str | Path], cwd: Path, env: dict[str, str] | None = None
) -> tuple[float, bytes]:
    """Milliseconds from starting a program to the end of its output, and that output."""
    start = time.perf_counter()
    with subprocess.Popen(
        command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
    ) as process:
        output = process.stdout.read()
        elapsed_ms = get_elapsed_ms(start)
    # Searching programs exit with 1 when nothing matched.
    if process.returncode != 0 and (process.returncode != 1 or output):
        raise subprocess.CalledProcessError(process.returncode, command)
    return elapsed_ms, output


def wait_until(
    condition: Callable[[], object], description: str, *, interval_seconds: float, timeout_seconds: float
) -> float:
    """Poll `condition` until it is true, and return the elapsed milliseconds."""
    start = time.perf_counter()
    while not condition():
        if get_elapsed_ms(start) > timeout_seconds * 1000:
            raise TimeoutError(f"waited {timeout_seconds:g} s for {description}")
        time.sleep(interval_seconds)
    return get_elapsed_ms(start)


def wait_until_idle(pid: int) -> None:
    """Wait until `pid` and its descendants use under 5% of a core for half a second."""
    wait_until(
        lambda: measure_cpu_ms(pid, 0.5) < 25,
        f"process {pid} to idle",
        interval_seconds=0,
        timeout_seconds=300,
    )


def get_memory_mb(pid: int) -> float:
    """Sum the resident set sizes of `pid` and its descendants. A shared page counts once for each."""
    return sum(info.rss for info in _read_process_tree(pid, psutil.Process.memory_info)) / 1e6


def measure_cpu_ms(pid: int, seconds: float) -> float:
    """The CPU time used during the next `seconds`."""

    def get_cpu_seconds() -> float:
        times = _read_process_tree(pid, psutil.Process.cpu_times)
        return sum(t.user + t.system + t.children_user + t.children_system for t in times)

    before = get_cpu_seconds()
    time.sleep(seconds)
    return max(0.0, get_cpu_seconds() - before) * 1000


@contextmanager
def sample_memory(pid: int, interval_seconds: float) -> Iterator[list[float]]:
    """Yield a list that receives `get_memory_mb(pid)` every `interval_seconds` while the block runs."""
    samples: list[float] = []
    done = threading.Event()

    def sample() -> None:
        while not done.is_set():
            samples.append(get_memory_mb(pid))
            done.wait(interval_seconds)

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield samples
    finally:
        done.set()
        sampler.join()


def stop_server(process: subprocess.Popen[bytes]) -> None:
    """Close the standard input of `process` and wait for it to exit."""
    try:
        process.communicate(timeout=30)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
        raise


def _read_process_tree(pid: int, read: Callable[[psutil.Process], Any]) -> list[Any]:
    readings = []
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        readings.append(read(parent))
        command = parent.cmdline()
        for process in parent.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                # Between `vfork` and `exec`, a child reports its parent's memory as its own.
                if process.cmdline() != command:
                    readings.append(read(process))
    return readings
