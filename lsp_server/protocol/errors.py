"""The errors that front ends report to their users."""

from lsp_server.protocol.limits import MAX_CONTEXT_BYTES


class InvalidParamsError(ValueError):
    """A param is malformed. The message names it."""


class RequestFailedError(Exception):
    """A valid request could not be completed. The message gives the reason."""


class IndexWriteError(RequestFailedError):
    """The index could not be written. Searches continue without it."""


class ResultTooLargeError(RequestFailedError):
    def __str__(self) -> str:
        return f"the context exceeds {MAX_CONTEXT_BYTES >> 20} MiB: lower `context`, or set `mergeContext`"
