"""A lean JSON-RPC client for a server on standard input and output.

Elapsed time runs from before a request is written until the last byte of its response has been read.
It excludes decoding the response, as it excludes parsing the output of a peer.
"""

import itertools
import subprocess
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import msgspec

from benchmarks.processes import CODESEARCH, get_elapsed_ms, stop_server, wait_until_idle


@dataclass(frozen=True)
class Response:
    elapsed_ms: float
    result: Any
    error: dict[str, Any] | None


class RpcClient(ABC):
    """Subclasses supply the handshake and the framing of messages."""

    def __init__(
        self, subcommand: str, root: Path, env: dict[str, str] | None = None, executable: Path = CODESEARCH
    ) -> None:
        self.root = root
        self.started = time.perf_counter()
        self._ids = itertools.count(1)
        self._process = subprocess.Popen(
            [executable, subcommand], cwd=root, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.pid = self._process.pid

    def __enter__(self) -> Self:
        try:
            self._initialize()
        except BaseException:
            stop_server(self._process)
            raise
        return self

    def __exit__(self, *_: object) -> None:
        stop_server(self._process)

    def request(self, method: str, params: dict[str, Any]) -> Response:
        start = time.perf_counter()
        response = self.wait_for_response(self.send_request(method, params), start)
        if response.error:
            raise RuntimeError(f"{method} {params}: {response.error}")
        return response

    def send_request(self, method: str, params: dict[str, Any]) -> int:
        request_id = next(self._ids)
        self._send_message(id=request_id, method=method, params=params)
        return request_id

    def notify(self, method: str, params: dict[str, Any]) -> None:
        self._send_message(method=method, params=params)

    def wait_for_response(self, request_id: int, start: float) -> Response:
        while body := self._read_message():
            elapsed_ms = get_elapsed_ms(start)
            message = msgspec.json.decode(body)
            if "method" not in message and message["id"] == request_id:
                return Response(elapsed_ms, message.get("result"), message.get("error"))
            if "method" in message and "id" in message:
                self._send_message(id=message["id"], result=None)
        raise EOFError("the server exited without a response")

    def wait_until_idle(self) -> None:
        wait_until_idle(self.pid)

    def _send_message(self, **message: Any) -> None:
        self._process.stdin.write(self._frame_message(msgspec.json.encode({"jsonrpc": "2.0", **message})))
        self._process.stdin.flush()

    @abstractmethod
    def _initialize(self) -> None: ...

    @abstractmethod
    def _frame_message(self, body: bytes) -> bytes: ...

    @abstractmethod
    def _read_message(self) -> bytes:
        """The next message, or `b""` at the end of the server's output."""
