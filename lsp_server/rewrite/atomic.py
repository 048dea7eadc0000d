"""Replaces the content of one file atomically, keeping its mode, owner and extended attributes."""

import contextlib
import errno
import os
import stat
import sys
from collections.abc import Callable

from lsp_server.rewrite.splices import RewriteError

TEMPORARY_PREFIX = ".codesearch-"

_CREATE_FLAGS = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)


def check_replaceable(path: str, status: os.stat_result) -> None:
    """Raises RewriteError if `replace_content` would fail or lose a property of the file, and OSError."""
    directory = os.path.dirname(path)
    directory_status = os.stat(directory)
    if not _is_writable(path, status):
        raise RewriteError("it is read-only")
    if not _is_writable(directory, directory_status):
        raise RewriteError("its directory is read-only")
    if status.st_nlink > 1:
        raise RewriteError(f"it has {status.st_nlink} hard links, which an atomic write would separate")
    if sys.platform != "win32" and os.geteuid() != 0:
        # A new file can inherit the group of its directory.
        inherits_group = sys.platform == "darwin" or directory_status.st_mode & stat.S_ISGID
        groups = {os.getegid(), *os.getgroups(), *([directory_status.st_gid] if inherits_group else [])}
        if status.st_uid != os.geteuid() or status.st_gid not in groups:
            raise RewriteError("an atomic write would change its owner or group")


def replace_content(
    path: str, status: os.stat_result, content: bytes, check_unchanged: Callable[[os.stat_result], None]
) -> None:
    """`check_unchanged` gets the file's status just before the rename. An exception leaves it intact."""
    temporary_path = os.path.join(os.path.dirname(path), f"{TEMPORARY_PREFIX}{os.urandom(6).hex()}.tmp")
    descriptor = os.open(temporary_path, _CREATE_FLAGS, 0o600)
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            _copy_metadata(path, status, descriptor)
        check_unchanged(os.lstat(path))
        os.replace(temporary_path, path)
    except BaseException:
        with contextlib.suppress(OSError):
            os.unlink(temporary_path)
        raise


def _is_writable(path: str, status: os.stat_result) -> bool:
    # The mode counts too, so that the superuser respects a file that was made read-only.
    return bool(status.st_mode & 0o222) and os.access(path, os.W_OK)


def _copy_metadata(path: str, status: os.stat_result, descriptor: int) -> None:
    if sys.platform == "win32":
        return
    created = os.fstat(descriptor)
    if (created.st_uid, created.st_gid) != (status.st_uid, status.st_gid):
        os.fchown(descriptor, status.st_uid, status.st_gid)
    if sys.platform == "linux":
        _copy_extended_attributes(path, descriptor)
    # Last, since a change of owner clears the set-user-ID bit.
    os.fchmod(descriptor, stat.S_IMODE(status.st_mode))


if sys.platform == "linux":

    def _copy_extended_attributes(path: str, descriptor: int) -> None:
        """They include the access control list, which a new file inherits from its directory."""
        try:
            names, inherited_names = os.listxattr(path), os.listxattr(descriptor)
        except OSError as error:
            if error.errno == errno.ENOTSUP:
                return
            raise
        if "system.posix_acl_access" in inherited_names:
            os.removexattr(descriptor, "system.posix_acl_access")
        for name in names:
            # The system labels a new file itself, and may refuse to change that.
            with contextlib.suppress(*[PermissionError] * name.startswith("security.")):
                os.setxattr(descriptor, name, os.getxattr(path, name))
