"""Which binary files count as skipped: those whose name says that they should be text."""

import functools
import time

import numpy as np

from lsp_server.files.listing import FileAttribute, Listing, create_path_attribute
from lsp_server.files.text import is_binary_file
from lsp_server.index.flags import BINARY
from lsp_server.index.table import Coverage
from lsp_server.symbols.languages import detect_language
from lsp_server.system.arrays import Ints

BINARY_REASON = "binary; if it is text, such as UTF-16 with no byte-order mark, set `encoding`"
PROBE_SECONDS = 0.3

_PROBE_BATCH_SIZE = 256


def is_reported_binary(path: str) -> bool:
    """Whether the file at `path` counts as skipped if it is binary."""
    return detect_language(path) is not None


def find_indexed_binary_ids(coverage: Coverage) -> Ints:
    """The ids of the files that the index found to be binary, and that count as skipped."""
    file_ids = np.flatnonzero(coverage.table.flags.take(coverage.entries) & BINARY)
    return file_ids[
        np.fromiter(map(is_reported_binary, coverage.listing.paths[file_ids]), bool, len(file_ids))
    ]


def probe_binary_ids(root: str, listing: Listing, encoding: str) -> Ints:
    """As `find_indexed_binary_ids`, for a root with no index. It reads the start of each file.

    It stops after `PROBE_SECONDS`. The verdicts are cached, so the next call gets further.
    """
    attribute, deadline = _create_binary_attribute(root, encoding), time.monotonic() + PROBE_SECONDS
    binary_ids: list[int] = []
    for start in range(0, len(listing), _PROBE_BATCH_SIZE):
        file_ids = np.arange(start, min(start + _PROBE_BATCH_SIZE, len(listing)))
        binary_ids += file_ids[listing.get_attribute(attribute, file_ids) != 0].tolist()
        if time.monotonic() > deadline:
            break
    return np.array(binary_ids, np.intp)


@functools.lru_cache(maxsize=4)
def _create_binary_attribute(root: str, encoding: str) -> FileAttribute:
    return create_path_attribute(
        lambda path: is_reported_binary(path) and is_binary_file(f"{root}/{path}", encoding)
    )
