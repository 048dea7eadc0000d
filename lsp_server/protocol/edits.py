"""The edits of a replace."""

from collections.abc import Iterator
from itertools import chain

import msgspec

# The start line and column, the end line and column, and the new text. Lines count from 0, and columns in the
# client's position encoding.
type Edit = tuple[int, int, int, int, str]

_EDITS_DECODER = msgspec.msgpack.Decoder(list[Edit])


class FileEdits(msgspec.Struct, gc=False):
    root: str
    path: str
    uri: str
    # Lists of edits as MessagePack, which takes a tenth of the memory that tuples do.
    packed_edits: list[bytes] = []
    edit_count: int = 0
    has_undecodable_bytes: bool = False
    # Recorded only for a file that has undecodable bytes.
    has_nul: bool = False
    # Of the version that was read. The checksum is the CRC-32 of its UTF-8 text, with every line ending in
    # `\n`.
    stamp: int = 0
    checksum: int = 0
    # The real path, if `path` is or leads through a symbolic link.
    link_target: str | None = None
    is_open: bool = False
    # The client's version of an open document.
    version: int | None = None

    def add_edits(self, edits: list[Edit]) -> None:
        self.packed_edits.append(msgspec.msgpack.encode(edits))
        self.edit_count += len(edits)

    def iter_edits(self) -> Iterator[Edit]:
        """In order, and without overlap. A line break in the new text is the file's own line ending."""
        return chain.from_iterable(map(_EDITS_DECODER.decode, self.packed_edits))


class EditSet(msgspec.Struct):
    files: list[FileEdits]
    skipped_count: int
    notes: list[str]
