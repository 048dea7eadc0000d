"""Locates the endpoint of a root's server, and connects to it.

An endpoint is a path in a directory that only the user can access: a Unix socket, or on Windows a file that
holds the address and the key of a named pipe.
"""

import _socket
import os
import stat
import sys
import zlib
lazy from multiprocessing.connection import Connection

from lsp_server.daemon.wire import REPLY_TIMEOUT_SECONDS

if sys.platform == "win32":
    from lsp_server.daemon.named_pipe import connect_to_pipe

_HEADER_BYTES = 4


def get_runtime_directory() -> str:
    if sys.platform == "win32":
        return os.path.expanduser(r"~\AppData\Local\codesearch-lsp\run")
    parent = os.environ.get("XDG_RUNTIME_DIR") or os.environ.get("TMPDIR") or "/tmp"
    return os.path.join(parent, f"codesearch-{os.geteuid()}")


def is_private_directory(path: str) -> bool:
    """Whether `path` is a directory, not a link, in which no other user can create or reach a file."""
    try:
        status = os.lstat(path)
    except OSError:
        return False
    if sys.platform == "win32":
        return stat.S_ISDIR(status.st_mode)
    return stat.S_ISDIR(status.st_mode) and status.st_uid == os.geteuid() and not status.st_mode & 0o077


def build_endpoint_path(runtime_directory: str, root: str) -> str:
    """A socket path has about 100 bytes, so it holds a hash. A server declines commands for another root."""
    return os.path.join(runtime_directory, f"{zlib.crc32(os.fsencode(root)):08x}")


def connect_to_endpoint(endpoint: str) -> Connection[bytes, bytes] | SocketConnection | None:
    """None if no server listens there."""
    try:
        if sys.platform == "win32":
            connection: Connection[bytes, bytes] = connect_to_pipe(endpoint)
            return connection
        return SocketConnection(endpoint)
    except OSError:
        return None


class SocketConnection:
    """The client side of `multiprocessing.connection`, whose import would double a warm command's time."""

    def __init__(self, path: str) -> None:
        self._socket = _socket.socket(getattr(_socket, "AF_UNIX"))  # noqa: B009
        try:
            self._socket.settimeout(REPLY_TIMEOUT_SECONDS)
            self._socket.connect(path)
        except OSError:
            self._socket.close()
            raise
        self._reader = open(self._socket.fileno(), "rb", closefd=False)  # noqa: SIM115

    def send_bytes(self, message: bytes) -> None:
        self._socket.sendall(len(message).to_bytes(_HEADER_BYTES) + message)

    def poll(self, timeout: float) -> bool:
        """Whether the first reply, or the end of the stream, arrives within `timeout` seconds."""
        self._socket.settimeout(timeout)
        try:
            self._socket.recv(1, _socket.MSG_PEEK)
        except TimeoutError:
            return False
        finally:
            self._socket.settimeout(None)
        return True

    def recv_bytes(self) -> bytes:
        """Call `poll` first. Raises EOFError."""
        return self._read_exactly(int.from_bytes(self._read_exactly(_HEADER_BYTES)))

    def close(self) -> None:
        self._socket.close()

    def _read_exactly(self, size: int) -> bytes:
        data = self._reader.read(size)
        if len(data) < size:
            raise EOFError
        return data
