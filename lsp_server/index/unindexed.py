"""The files that an update listed but did not index. With the entries, they restore its listing.

They are stored as zlib-compressed MessagePack: paths, stamps, sizes, the reason for each skipped path, and
the listing's metadata as JSON, which can escape the surrogates in a path.
"""

import json
import os
import zlib
from itertools import compress

import msgspec
import numpy as np

from lsp_server.files.listing import Listing
from lsp_server.files.stamps import NO_STAMP
from lsp_server.files.walk_result import PathMetadata, WalkResult
from lsp_server.index.store import Stored
from lsp_server.system.arrays import Ints

_UnindexedFiles = tuple[list[bytes], list[int], list[int], dict[bytes, str], str]


def pack_unindexed_files(listing: Listing, file_ids: Ints) -> bytes:
    files: _UnindexedFiles = (
        [os.fsencode(path) for path in listing.paths[file_ids]],
        listing.stamps[file_ids].tolist(),
        listing.sizes[file_ids].tolist(),
        {os.fsencode(path): reason for path, reason in listing.skipped.items()},
        json.dumps(listing.metadata),
    )
    return zlib.compress(msgspec.msgpack.encode(files), 1)


def load_stored_listing(stored: Stored) -> Listing | None:
    """The listing of the last update, or None if the index does not have it."""
    try:
        encoded_paths, stamps, sizes, skipped, metadata = msgspec.msgpack.decode(
            zlib.decompress(stored.unindexed_files), type=_UnindexedFiles
        )
    except zlib.error, msgspec.DecodeError, TypeError:
        return None
    table = stored.tables["text"]
    paths = [os.fsdecode(path) for path in encoded_paths]
    paths += [path for segment in table.segments.values() for path in segment.list_paths()]
    stamps += table.stamps.tolist()
    sizes += table.sizes.tolist()
    is_live = [stamp != NO_STAMP for stamp in stamps]
    listing = Listing.from_walk(
        WalkResult(compress(paths, is_live), compress(stamps, is_live), compress(sizes, is_live))
    )
    # An interrupted update leaves two versions of a file.
    is_latest = listing.paths != np.append(listing.paths[1:], "")
    reasons = {os.fsdecode(path): reason for path, reason in skipped.items()}
    return Listing(
        listing.paths[is_latest],
        listing.stamps[is_latest],
        listing.sizes[is_latest],
        reasons,
        PathMetadata(*json.loads(metadata)),
    )
