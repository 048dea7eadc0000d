"""Starts the language server. The workspace folders are walked while the slow imports run."""

import io
import json
import os
import sys
from typing import NoReturn
lazy import logging

from lsp_server.protocol.uris import convert_uri_to_path
from lsp_server.service.settings import extract_settings_section, parse_settings
from lsp_server.service.startup import InitialWalk, start_initial_walks
from lsp_server.system.runtime import configure_gc_for_server
from lsp_server.system.stdio import claim_stdio
lazy from lsp_server.lsp.server import create_server


def serve() -> NoReturn:
    source, sink = claim_stdio()
    initial_walks = _start_initial_walks(source)
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(name)s: %(message)s")
    # pygls warns of each notification that it does not know.
    logging.getLogger("pygls").setLevel(logging.ERROR)
    # asyncio, which pygls imports, works without TLS. OpenSSL would take 4 MB.
    sys.modules["ssl"] = None  # type: ignore[assignment]
    wire = create_server(initial_walks)
    configure_gc_for_server()
    exit_status = 1
    try:
        wire.serve(source, sink)
    except SystemExit as request:
        exit_status = int(request.code or 0)
    except Exception:
        logging.exception("The server failed")
    finally:
        # Threads are not joined: the index is consistent at any point, and workers exit with their input.
        os._exit(exit_status)


def _start_initial_walks(source: io.BufferedReader) -> dict[str, InitialWalk]:
    """Walk the folders that `initialize` names, if all of it has arrived. No input is consumed."""
    try:
        body = source.peek().partition(b"\r\n\r\n")[2].decode(errors="replace")
        params = json.JSONDecoder().raw_decode(body)[0]["params"]
        uris = [folder["uri"] for folder in params.get("workspaceFolders") or ()] or [params["rootUri"]]
        roots = [path for uri in uris if (path := convert_uri_to_path(uri))]
        settings, _ = parse_settings(extract_settings_section(params.get("initializationOptions")))
    except ValueError, LookupError, TypeError, AttributeError, RecursionError:
        return {}
    return start_initial_walks(roots, live=True, settings=settings)
