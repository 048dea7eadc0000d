"""Deadlines and cancellation, for work that checks a token between its steps."""

import math
import time

# How often a waiting thread checks its `CancellationToken`.
POLL_SECONDS = 0.005


class CancelledError(Exception):
    """The work was cancelled or ran out of time."""


class CancellationToken:
    """Says when work must end. Any thread may cancel it."""

    def __init__(self, seconds: float = math.inf, parent: CancellationToken | None = None) -> None:
        self._deadline = time.monotonic() + seconds
        self._parent = parent
        self._cancelled = False

    def cancel(self) -> None:
        self._cancelled = True

    def extend_deadline(self, seconds: float) -> None:
        self._deadline += seconds

    @property
    def is_cancelled(self) -> bool:
        return (
            self._cancelled
            or time.monotonic() > self._deadline
            or (self._parent is not None and self._parent.is_cancelled)
        )

    def check(self) -> None:
        if self.is_cancelled:
            raise CancelledError
