"""A stamp is an integer that identifies one version of one file: a hash of its path and its status."""

import os
import stat
import time
import zlib

from lsp_server.files import paths

# No file has this stamp. It marks text that is not on disk, and deleted index entries.
NO_STAMP = 0


def compute_stamp(path: str, status: os.stat_result) -> int:
    return _hash_status(status) ^ zlib.crc32(path.encode("utf-8", "surrogatepass")) or 1


def has_stamp(status: os.stat_result, stamp: int) -> bool:
    """Whether the file at the path that `stamp` was computed for still has it. The path takes 32 bits."""
    return not (_hash_status(status) ^ stamp) >> 32


def _hash_status(status: os.stat_result) -> int:
    # Windows has no change time, and there `lstat` and `fstat` can disagree on `st_ctime`.
    change_time = 0 if paths.IS_WINDOWS else status.st_ctime_ns
    return hash((status.st_size, status.st_mtime_ns, change_time, status.st_ino))


def read_stamp(path: str) -> int:
    """The stamp of whatever the absolute `path` resolves to, or NO_STAMP.

    A directory's stamp changes only when another directory replaces it.
    """
    try:
        status = os.stat(paths.convert_to_system_path(path))
    except OSError:
        return NO_STAMP
    return compute_target_stamp(path, status)


def compute_target_stamp(path: str, status: os.stat_result) -> int:
    """What `read_stamp` returns for the absolute `path` while it has this `status`."""
    if stat.S_ISDIR(status.st_mode):
        return hash((status.st_dev, status.st_ino)) or 1
    return compute_stamp(path, status)


def compute_settle_delay(status: os.stat_result) -> float:
    """The seconds during which another write could keep the stamp, because timestamps advance in ticks."""
    change_time = status.st_mtime_ns if paths.IS_WINDOWS else status.st_ctime_ns
    # A timestamp with no fraction indicates a file system with a resolution of one or two seconds.
    tick = 0.02 if change_time % 10**9 else 2.0
    age = time.time() - change_time / 1e9
    return tick - age if abs(age) < tick else 0.0
