"""The Windows transport: a named pipe with a random address, on which both ends prove that they know a key.

The address and the key are in the endpoint file, which only the user can read.
"""

import os
import sys
from multiprocessing import AuthenticationError, connection
from typing import Any

_KEY_BYTES = 32
_PIPE_REJECT_REMOTE_CLIENTS = 0x8
_PIPE_BUFFER_BYTES = 2**16

if sys.platform == "win32":
    import _winapi

    class LocalPipeListener(connection.PipeListener):  # type: ignore[name-defined, misc]
        """The standard library's listener also accepts clients on other machines."""

        def __init__(self) -> None:
            self.address = rf"\\.\pipe\codesearch-{os.urandom(16).hex()}"
            super().__init__(self.address)

        def _new_handle(self, first: bool = False) -> int:
            open_mode = _winapi.PIPE_ACCESS_DUPLEX | _winapi.FILE_FLAG_OVERLAPPED
            return _winapi.CreateNamedPipe(
                self.address,
                open_mode | (_winapi.FILE_FLAG_FIRST_PIPE_INSTANCE if first else 0),
                _winapi.PIPE_TYPE_MESSAGE | _winapi.PIPE_READMODE_MESSAGE | _PIPE_REJECT_REMOTE_CLIENTS,
                _winapi.PIPE_UNLIMITED_INSTANCES,
                _PIPE_BUFFER_BYTES,
                _PIPE_BUFFER_BYTES,
                _winapi.NMPWAIT_WAIT_FOREVER,
                _winapi.NULL,
            )


def publish_pipe(endpoint: str, address: str) -> bytes:
    """Write the endpoint file, and return the new key."""
    key = os.urandom(_KEY_BYTES)
    with open(endpoint, "wb") as file:
        file.write(key + address.encode())
    return key


def authenticate_client(client: Any, key: bytes) -> None:
    """Raises OSError or EOFError."""
    try:
        connection.deliver_challenge(client, key)
        connection.answer_challenge(client, key)
    except AuthenticationError as error:
        raise ConnectionRefusedError(str(error)) from None


def connect_to_pipe(endpoint: str) -> Any:
    """Raises OSError."""
    with open(endpoint, "rb") as file:
        key, address = file.read(_KEY_BYTES), file.read().decode(errors="replace")
    try:
        return connection.Client(address, authkey=key)
    except (AuthenticationError, EOFError) as error:
        raise ConnectionRefusedError(str(error)) from None
