"""The entry point of a background server: `python -m lsp_server.daemon.start ROOT SETTINGS_JSON`.

It listens before its slow imports, so that a command that follows at once waits for it.
"""

import gc
import os
import queue
import sys
import threading
lazy import logging

from lsp_server.daemon import wire
from lsp_server.daemon.endpoint import build_endpoint_path, get_runtime_directory
from lsp_server.daemon.interpreter import configure_interpreter
from lsp_server.daemon.listener import EndpointListener, ServerConnection
lazy from lsp_server.daemon.server import Server


def main(root: str, settings_json: str) -> None:
    gc.disable()
    configure_interpreter()
    # Read before the imports, so that an upgrade in between shows as a mismatch.
    installation = wire.identify_installation()
    endpoint = build_endpoint_path(get_runtime_directory(), root)
    try:
        listener = EndpointListener(endpoint)
    except OSError:
        os._exit(1)
    try:
        _redirect_output(f"{endpoint}.log")
        connections: queue.SimpleQueue[ServerConnection] = queue.SimpleQueue()
        may_load = threading.Event()
        threading.Thread(
            target=_accept_connections, args=(listener, connections, may_load), daemon=True
        ).start()
        threading.Thread(target=_wait_for_parent, args=(may_load,), daemon=True).start()
        may_load.wait()
        Server(root, settings_json, installation, listener).serve(connections)
    except BaseException:
        logging.exception("The background server failed")
    finally:
        listener.release_endpoint()
        if not os.fstat(2).st_size:
            _remove_log(f"{endpoint}.log")
        # No waiting for threads: the index is consistent at any point, and workers exit with their input.
        os._exit(0)


def _redirect_output(log_path: str) -> None:
    """Closing the inherited standard output tells the parent that the server listens."""
    with open(log_path, "wb") as log, open(os.devnull, "wb") as null_device:
        os.dup2(log.fileno(), 2)
        os.dup2(null_device.fileno(), 1)


def _remove_log(log_path: str) -> None:
    try:
        if os.path.samestat(os.fstat(2), os.stat(log_path)):
            os.unlink(log_path)
    except OSError:
        pass


def _accept_connections(
    listener: EndpointListener, connections: queue.SimpleQueue[ServerConnection], may_load: threading.Event
) -> None:
    try:
        while True:
            connections.put(listener.accept_connection())
            may_load.set()
    finally:
        # The server then finds itself unreachable, and exits.
        listener.release_endpoint()


def _wait_for_parent(may_load: threading.Event) -> None:
    os.read(0, 1)
    may_load.set()


if __name__ == "__main__":
    main(*sys.argv[1:])
