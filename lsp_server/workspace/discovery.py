"""Finds the root for a command that was given none. It imports nothing that is slow to load."""

import os
lazy import tempfile

from lsp_server.files.walk import Walker
from lsp_server.index.location import DATABASE_NAME, DIRECTORY_NAME
from lsp_server.protocol.uris import make_relative


def discover_root(directory: str) -> str:
    """The nearest repository or indexed directory at or above the real path `directory`.

    It is `directory` itself if there is none, if that one ignores it, or if that one is the home or the
    temporary directory or lies above them.
    """
    root = directory
    while not _is_root(root):
        if (parent := os.path.dirname(root)) == root:
            return directory
        root = parent
    if not (path := make_relative(directory, root)):
        return directory
    for boundary in (os.path.expanduser("~"), tempfile.gettempdir()):
        if make_relative(os.path.realpath(boundary), root) is not None:
            return directory
    return directory if Walker(root).is_ignored(path, is_directory=True) else root


def _is_root(directory: str) -> bool:
    markers = (".git", os.path.join(DIRECTORY_NAME, DATABASE_NAME))
    return any(os.path.lexists(os.path.join(directory, marker)) for marker in markers)
