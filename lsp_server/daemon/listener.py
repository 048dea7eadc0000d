"""The server's side of an endpoint."""

import contextlib
import io
import os
import sys
from multiprocessing.connection import Connection, Listener

if sys.platform == "win32":
    from lsp_server.daemon.named_pipe import LocalPipeListener, authenticate_client, publish_pipe
else:
    import fcntl

type ServerConnection = Connection[bytes, bytes]

_BACKLOG = 128


class EndpointListener:
    """Owns an endpoint through a file lock, which the system releases if the process is killed."""

    def __init__(self, endpoint: str) -> None:
        """Raises OSError, also if another server owns `endpoint`."""
        self._endpoint = endpoint
        self._lock_file = _acquire_lock(f"{endpoint}.lock")
        # A killed server leaves its endpoint behind.
        with contextlib.suppress(FileNotFoundError):
            os.unlink(endpoint)
        if sys.platform == "win32":
            self._listener = LocalPipeListener()
            self._key = publish_pipe(endpoint, self._listener.address)
        else:
            self._listener = Listener(endpoint, "AF_UNIX", _BACKLOG)
        self._inode = os.lstat(endpoint).st_ino

    def accept_connection(self) -> ServerConnection:
        """Raises OSError."""
        connection: ServerConnection = self._listener.accept()
        return connection

    def authenticate_client(self, connection: ServerConnection) -> None:
        """Raises OSError or EOFError. A Unix socket is protected by its directory instead."""
        if sys.platform == "win32":
            authenticate_client(connection, self._key)

    def is_reachable(self) -> bool:
        """False once the endpoint is deleted, as happens to a runtime directory at logout."""
        try:
            return os.lstat(self._endpoint).st_ino == self._inode
        except OSError:
            return False

    def release_endpoint(self) -> None:
        """Let another server take over. Connections that are already open stay usable."""
        # Once the lock is released, the endpoint may be a successor's, even with the same inode number.
        if not self._lock_file.closed and self.is_reachable():
            with contextlib.suppress(OSError):
                os.unlink(self._endpoint)
        self._lock_file.close()


def _acquire_lock(path: str) -> io.FileIO:
    """Closing the file releases it. Importing `filelock` would double the time until a server listens."""
    if sys.platform == "win32":
        # The system deletes such a file with its last handle.
        file = io.FileIO(os.open(path, os.O_CREAT | os.O_EXCL | os.O_TEMPORARY))
    else:
        file = io.FileIO(path, "a")
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    return file
