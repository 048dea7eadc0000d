"""All our use of pygls's internals.

pygls runs the life cycle and the standard notifications. Our own requests bypass its converters: they get
their params as plain values, run in threads that can be cancelled, and answer with ready JSON.
"""

import contextlib
import logging
import queue
import threading
from collections.abc import Callable
from functools import partial
from typing import Any, BinaryIO

import msgspec
from lsprotocol import types
from pygls import io_
from pygls.exceptions import JsonRpcException
from pygls.protocol import JsonRPCNotification, JsonRPCRequestMessage, LanguageServerProtocol

from lsp_server.lsp.threads import RequestThreads
from lsp_server.protocol.cancellation import CancellationToken, CancelledError
from lsp_server.protocol.errors import InvalidParamsError, RequestFailedError
from lsp_server.protocol.limits import MAX_PENDING_REQUESTS
from lsp_server.system.runtime import trim_heap_later

# Takes a request's params and gives the pieces of its result's JSON.
type Handler = Callable[[Any, CancellationToken], list[bytes]]

# A smaller message is written with one system call.
MAX_JOINED_BYTES = 2**18
# The allocator would keep the memory of a larger message.
MIN_TRIMMED_BYTES = 2**21
FLUSH_SECONDS = 1.0

_log = logging.getLogger(__name__)


class Output:
    """The stream to the client.

    A client that stops reading must never block the thread that reads its input.
    """

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self._lock = threading.Lock()
        self._queue: queue.SimpleQueue[list[bytes] | threading.Event] = queue.SimpleQueue()
        threading.Thread(target=self._write_queued, daemon=True).start()

    def write(self, data: bytes) -> None:
        """For pygls, which frames its own messages. It never blocks."""
        self._queue.put([data])

    def enqueue(self, pieces: list[bytes]) -> None:
        """Send one message without blocking."""
        self._queue.put(_frame_message(pieces))

    def send(self, pieces: list[bytes]) -> None:
        """Send one message from a request's thread. Blocking gives a streamed search back pressure."""
        self._write(_frame_message(pieces))

    def flush(self) -> None:
        """Give the client a moment to read what is queued."""
        self._queue.put(flushed := threading.Event())
        flushed.wait(FLUSH_SECONDS)

    def close(self) -> None:
        """The stream closes with the process."""

    def _write_queued(self) -> None:
        while True:
            item = self._queue.get()
            if isinstance(item, threading.Event):
                item.set()
            else:
                self._write(item)

    def _write(self, pieces: list[bytes]) -> None:
        size = sum(map(len, pieces))
        # A client that has gone also ends our input, which ends the process.
        with self._lock, contextlib.suppress(OSError):
            self._stream.writelines([b"".join(pieces)] if size < MAX_JOINED_BYTES else pieces)
            self._stream.flush()
        if size >= MIN_TRIMMED_BYTES:
            trim_heap_later()


def _frame_message(pieces: list[bytes]) -> list[bytes]:
    return [b"Content-Length: %d\r\n\r\n" % sum(map(len, pieces)), *pieces]


class Wire(LanguageServerProtocol):
    output: Output

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._handlers: dict[str, Handler] = {}
        self._running: dict[int | str, CancellationToken] = {}
        self._threads = RequestThreads()

    def on_request(self, method: str, handler: Handler) -> None:
        self._handlers[method] = handler

    def on_notification(self, method: str, handler: Callable[[Any], None], options: Any = None) -> None:
        """Replaces pygls's own handling, which splits lines unlike LSP and leaks a future a call."""
        self.fm.feature(method, options)(lambda params: None)
        self.fm.add_builtin_feature(method, handler)

    def register_capability(self, method: str, commands: list[str]) -> None:
        """Put requests that `on_request` serves among the capabilities."""
        self.fm.feature(method, types.WorkspaceSymbolOptions(resolve_provider=False))(lambda params: None)
        for command in commands:
            self.fm.command(command)(lambda: None)

    def serve(self, source: BinaryIO, sink: BinaryIO) -> None:
        """Until the input ends. Raises SystemExit on `exit`."""
        self.output = Output(sink)
        self.set_writer(self.output)
        try:
            io_.run(threading.Event(), source, self, _log, self._reject_unparsable)
        finally:
            self.output.flush()

    def structure_message(self, data: dict[str, Any]) -> Any:
        """Called for each JSON object of a message, the innermost first."""
        if data.get("jsonrpc") != "2.0":
            return data
        if "id" in data and "method" in data:
            if data["method"] not in (types.INITIALIZE, types.SHUTDOWN):
                return JsonRPCRequestMessage(data["id"], str(data["method"]), "2.0", data.get("params"))
            try:
                return super().structure_message(data)
            except JsonRpcException as error:
                self._fail(data["id"], types.ErrorCodes.InvalidParams, f"bad params: {error.__cause__!r}")
                return JsonRPCNotification("$/answered", "2.0", None)
        return super().structure_message(data)

    def handle_message(self, message: Any) -> None:
        method = getattr(message, "method", None)
        if isinstance(message, JsonRPCRequestMessage):
            self._start(message)
        elif method == types.CANCEL_REQUEST:
            self._cancel(message.params.id)
        elif method == types.SHUTDOWN:
            for request in list(self._running):
                self._cancel(request)
            super().handle_message(message)
        else:
            super().handle_message(message)

    def _start(self, request: JsonRPCRequestMessage) -> None:
        if self._shutdown or not isinstance(request.id, int | str):
            self._fail(request.id, types.ErrorCodes.InvalidRequest, "the server takes no such request now")
        elif self._workspace is None:
            self._fail(request.id, types.ErrorCodes.ServerNotInitialized, "`initialize` must come first")
        elif len(self._running) >= MAX_PENDING_REQUESTS:
            self._fail(
                request.id, types.LSPErrorCodes.RequestFailed, f"{MAX_PENDING_REQUESTS} requests are pending"
            )
        elif handler := self._handlers.get(request.method):
            token = self._running[request.id] = CancellationToken()
            self._threads.submit(partial(self._run, request, handler, token))
        else:
            self._fail(request.id, types.ErrorCodes.MethodNotFound, f"no such method: {request.method!a}")

    def _run(self, request: JsonRPCRequestMessage, handler: Handler, token: CancellationToken) -> None:
        failure: tuple[int, str] | None = None
        try:
            token.check()
            result = handler(request.params, token)
        except InvalidParamsError as error:
            failure = types.ErrorCodes.InvalidParams, str(error)
        except RequestFailedError as error:
            failure = types.LSPErrorCodes.RequestFailed, str(error)
        except CancelledError:
            failure = types.LSPErrorCodes.RequestFailed, "the request ran out of time"
        except Exception as error:
            _log.exception("%s failed", request.method)
            failure = types.ErrorCodes.InternalError, repr(error)
        # Whoever takes the request out of `_running` answers it.
        if not self._running.pop(request.id, None):
            return
        if failure:
            self._fail(request.id, *failure)
        else:
            self.output.send(
                [b'{"jsonrpc":"2.0","id":%b,"result":' % msgspec.json.encode(request.id), *result, b"}"]
            )

    def _cancel(self, request: int | str) -> None:
        if token := self._running.pop(request, None):
            token.cancel()
            self._fail(request, types.LSPErrorCodes.RequestCancelled, "cancelled")

    def _reject_unparsable(self, error: Exception, _kind: object) -> None:
        if isinstance(error, ValueError):
            self._fail(None, types.ErrorCodes.ParseError, "the message is not JSON")

    def _fail(self, request: object, code: int, message: str) -> None:
        error = {"code": code, "message": message.encode(errors="replace").decode()}
        self.output.enqueue([msgspec.json.encode({"jsonrpc": "2.0", "id": request, "error": error})])
