"""Standard input and output as a private channel."""

import contextlib
import io
import os
import sys
from typing import BinaryIO, cast

# Holds any editor's `initialize`, which `lsp.start` peeks at.
_BUFFER_SIZE = 2**16


def claim_stdio() -> tuple[io.BufferedReader, BinaryIO]:
    """Take both streams, so that no stray `print` and no child process can touch the protocol."""
    reader, writer = (
        cast(io.BufferedReader, os.fdopen(os.dup(0), "rb", _BUFFER_SIZE)),
        os.fdopen(os.dup(1), "wb"),
    )
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    if sys.platform == "linux":
        import fcntl

        # Large answers then cross a pipe in fewer turns. It may be no pipe, or the system may refuse.
        with contextlib.suppress(OSError):
            fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 2**20)
    return reader, writer
