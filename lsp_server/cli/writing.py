"""The last step of `replace --write`, which always runs in the command's own process.

After a forwarded search this is all that the thin client imports, so it avoids click and the service.
"""

import contextlib
import signal
from typing import NamedTuple

from lsp_server.cli.terminal import OutputClosedError, Terminal
from lsp_server.protocol.cancellation import CancellationToken
from lsp_server.protocol.edits import FileEdits
from lsp_server.service.rewrite import write_files


class WritePlan(NamedTuple):
    files: list[FileEdits]
    # Each file's path, as it is printed.
    labels: list[str]
    encoding: str


def write_edits(terminal: Terminal, plan: WritePlan) -> int:
    """Write the files, report on each, and return the exit status. Call it on the main thread."""
    token = CancellationToken()
    # A signal stops the work between two files, so that the report is complete.
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: token.cancel())
    result = write_files(plan.files, plan.encoding, token)
    counts = [plan.files[index].edit_count for index in result.written]
    lines = [
        f"{plan.labels[index]}: {format_count(count, 'replacement')}"
        for index, count in zip(result.written, counts, strict=True)
    ]
    # The exit status describes the files, whether or not the list of them can be printed.
    with contextlib.suppress(OutputClosedError, OSError):
        terminal.write_lines(lines)
    for index, reason in result.failures.items():
        terminal.print_error(f"{plan.labels[index]} is unchanged: {reason}")
    if not result.failures:
        return 0
    terminal.print_error(f"{len(counts)} of {format_count(len(plan.files), 'file')} written")
    return 2


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
