"""Reads the version of a file that a replace has searched."""

import os
import time
from typing import NamedTuple

from lsp_server.files.stamps import compute_settle_delay, compute_stamp
from lsp_server.files.text import open_file
from lsp_server.protocol.edits import FileEdits
from lsp_server.rewrite.splices import CHANGED_REASON, RewriteError


class SourceFile(NamedTuple):
    # With every symbolic link resolved.
    real_path: str
    status: os.stat_result
    content: bytes


def read_source(file: FileEdits) -> SourceFile:
    """Any later write changes the file's stamp. Raises RewriteError and OSError."""
    real_path = file.link_target or os.path.normpath(os.path.join(file.root, file.path))
    if not (opened := open_file(real_path)):
        raise RewriteError(CHANGED_REASON)
    descriptor, status = opened
    with open(descriptor, "rb", buffering=0) as stream:
        check_unchanged(file, status)
        if delay := compute_settle_delay(status):
            time.sleep(delay)
        return SourceFile(real_path, status, stream.readall())


def check_unchanged(file: FileEdits, status: os.stat_result) -> None:
    """Raises RewriteError."""
    if compute_stamp(file.path, status) != file.stamp:
        raise RewriteError(CHANGED_REASON)


def describe_error(error: RewriteError | OSError) -> str:
    return error.strerror if isinstance(error, OSError) and error.strerror else str(error)
