"""The thin client: it forwards a command line unparsed, and relays the server's output.

Its imports are most of a warm command's time, so it has next to none.
"""

import errno
import os
import sys
lazy import pickle
lazy from multiprocessing.connection import Connection

from lsp_server.daemon import wire
from lsp_server.daemon.endpoint import (
    SocketConnection,
    build_endpoint_path,
    connect_to_endpoint,
    get_runtime_directory,
    is_private_directory,
)
lazy from lsp_server.cli.terminal import Terminal, TerminalState
lazy from lsp_server.cli.writing import write_edits

type ClientConnection = Connection[bytes, bytes] | SocketConnection

_ERROR_STATUS = 2


def is_daemon_enabled() -> bool:
    return all(
        os.environ.get(name, "").lower() in ("", "0", "false") for name in ("CODESEARCH_NO_DAEMON", "CI")
    )


def forward_command(arguments: list[str]) -> int | None:
    """The exit status, or None if no server accepts the command. Then nothing has been printed."""
    # The server would decline these too. Deciding here keeps them independent of a server that hangs.
    if not arguments or arguments[0] in ("serve", "mcp", "stop") or "--no-daemon" in arguments:
        return None
    runtime_directory = get_runtime_directory()
    if not is_daemon_enabled() or not is_private_directory(runtime_directory):
        return None
    try:
        directory = os.getcwd()
    except OSError:
        return None
    request = wire.encode_request(
        "run",
        arguments=arguments,
        directory=directory,
        directory_identity=wire.identify_directory(directory),
        environment=wire.capture_environment(),
        terminal=wire.capture_terminal_state(),
    )
    for root in _list_candidate_roots(arguments, directory):
        if connection := connect_to_endpoint(build_endpoint_path(runtime_directory, root)):
            try:
                if send_request(connection, request) == wire.ACCEPTED:
                    return _relay_replies(connection)
            except Exception as error:
                # An uncaught exception would exit with 1, which means that nothing matched.
                return _report_error(f"internal error: {error!r}")
            finally:
                connection.close()
    return None


def send_request(connection: ClientConnection, request: bytes) -> bytes:
    """The first reply. A server that fails or hangs counts as having declined."""
    try:
        connection.send_bytes(request)
        return connection.recv_bytes() if connection.poll(wire.REPLY_TIMEOUT_SECONDS) else wire.DECLINED
    except OSError, EOFError:
        return wire.DECLINED


def _list_candidate_roots(arguments: list[str], directory: str) -> list[str]:
    """Every directory that could be the root. A server parses the arguments and declines unless it is."""
    named = [value for flag, value in zip(arguments, arguments[1:], strict=False) if flag == "--root"]  # noqa: RUF007
    named += [argument.removeprefix("--root=") for argument in arguments if argument.startswith("--root=")]
    if named:
        return [os.path.realpath(named[-1])]
    roots = [os.path.realpath(directory)]
    while (parent := os.path.dirname(roots[-1])) != roots[-1]:
        roots.append(parent)
    return roots


def _relay_replies(connection: ClientConnection) -> int:
    while True:
        try:
            reply = connection.recv_bytes()
        except OSError, EOFError:
            return _report_error("the connection to the background server was lost; the output is incomplete")
        reply_type, payload = reply[:1], reply[1:]
        if reply_type == wire.EXIT:
            return payload[0]
        if reply_type == wire.WRITE:
            connection.close()
            return write_edits(create_terminal(), pickle.loads(payload))
        try:
            write_standard_stream(1 if reply_type == wire.STDOUT else 2, payload)
        except BrokenPipeError:
            return 0
        except OSError as error:
            return _report_error(str(error))


def create_terminal() -> Terminal:
    """The standard streams of this process."""
    return Terminal(TerminalState(**wire.capture_terminal_state()), write_standard_stream)


def write_standard_stream(descriptor: int, data: bytes) -> None:
    """Write to standard output (1) or standard error (2). Raises BrokenPipeError once the reader has left."""
    if not (stream := sys.stdout if descriptor == 1 else sys.stderr):
        return
    try:
        stream.buffer.write(data)
        stream.buffer.flush()
    except OSError as error:
        # Windows reports a closed pipe as EINVAL.
        raise BrokenPipeError() if error.errno == errno.EINVAL else error from None


def _report_error(message: str) -> int:
    create_terminal().print_error(message)
    return _ERROR_STATUS
