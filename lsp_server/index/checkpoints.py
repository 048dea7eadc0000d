"""Checkpoints give a line's number without counting the line breaks from the start of its block.

A text block has CHECKPOINT_COUNT of them, each a uint16. Checkpoint N is the number of line breaks in the
first N * CHECKPOINT_BYTES bytes of the block, after its line endings are normalized.
"""

lazy import numpy as np

lazy from lsp_server.system.arrays import Ints, Mask

CHECKPOINT_COUNT = 24
CHECKPOINT_BYTES = 1024
_COVERED_BYTES = CHECKPOINT_COUNT * CHECKPOINT_BYTES
# The bitmaps of this many blocks are counted at once, since a NumPy call costs more than one block's bytes.
_GROUP_SIZE = 128


class CheckpointBuilder:
    def __init__(self) -> None:
        self._bitmaps: list[bytes] = []
        self._groups: list[Ints] = [np.zeros((0, CHECKPOINT_COUNT), "<u2")]

    def add_block(self, breaks: Mask) -> None:
        """`breaks` marks the line breaks of the block."""
        self._bitmaps.append(np.packbits(breaks[:_COVERED_BYTES]).tobytes().ljust(_COVERED_BYTES // 8, b"\0"))
        if len(self._bitmaps) == _GROUP_SIZE:
            self._complete_group()

    def build_checkpoints(self) -> Ints:
        """One row for each block."""
        self._complete_group()
        return np.concatenate(self._groups)

    def _complete_group(self) -> None:
        words = np.frombuffer(b"".join(self._bitmaps), np.uint64)
        counts = np.bitwise_count(words).reshape(-1, CHECKPOINT_COUNT, CHECKPOINT_BYTES // 64).sum(2, "<u2")
        self._groups.append(counts.cumsum(1, "<u2") - counts)
        self._bitmaps.clear()
