"""Puts the language server together."""

import os
import threading
import time
from functools import partial
from typing import cast

from lsprotocol import types
from pygls.lsp.server import LanguageServer
lazy import psutil

from lsp_server import __version__
from lsp_server.lsp import requests
from lsp_server.lsp.navigation import NavigationFeatures
from lsp_server.lsp.session import Session
from lsp_server.lsp.wire import Wire
from lsp_server.service.startup import InitialWalk

EDITOR_CHECK_SECONDS = 1.0


def create_server(initial_walks: dict[str, InitialWalk]) -> Wire:
    server = LanguageServer("codesearch", __version__, protocol_cls=Wire)
    wire = cast(Wire, server.protocol)
    session = Session(server, initial_walks)
    service, client = session.service, session.client
    navigation = NavigationFeatures(server, wire, service.navigation, client)
    session.settings_listeners.append(navigation.update_registrations)

    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        session.initialize(params)
        navigation.declare_capabilities()
        if params.process_id:
            threading.Thread(target=_exit_with_editor, args=(params.process_id,), daemon=True).start()

    def handle_initialized(params: object) -> None:
        session.handle_initialized(params)
        navigation.start_registrations()

    wire.on_notification(types.INITIALIZED, handle_initialized)
    wire.on_notification(types.WORKSPACE_DID_CHANGE_CONFIGURATION, session.change_configuration)
    wire.on_notification(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, session.change_workspace_folders)
    wire.on_notification(types.WORKSPACE_DID_CHANGE_WATCHED_FILES, session.change_files)
    wire.on_notification(types.TEXT_DOCUMENT_DID_OPEN, session.open_document)
    wire.on_notification(types.TEXT_DOCUMENT_DID_CHANGE, session.change_document)
    wire.on_notification(types.TEXT_DOCUMENT_DID_CLOSE, session.close_document)
    wire.on_notification(types.TEXT_DOCUMENT_DID_SAVE, session.save_document)
    wire.on_request(
        "codesearch/search",
        lambda params, token: requests.search_text(service, client, wire.output, params, token),
    )
    wire.on_request("codesearch/replace", partial(requests.replace_text, service, client))
    wire.on_request("codesearch/files", partial(requests.find_files, service, client))
    wire.on_request("codesearch/update", partial(requests.update_index, service, client))
    wire.on_request("codesearch/status", partial(requests.get_status, service, client))
    wire.on_request(types.WORKSPACE_EXECUTE_COMMAND, partial(requests.execute_command, service, client))
    wire.register_capability(types.WORKSPACE_SYMBOL, list(requests.COMMANDS))
    return wire


def _exit_with_editor(editor: int) -> None:
    """A killed editor may leave our input open, if one of its other children holds the pipe."""
    try:
        process = psutil.Process(editor)
    except psutil.Error, ValueError:
        # The editor runs where we cannot see it, as outside a container.
        return
    try:
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(EDITOR_CHECK_SECONDS)
    except psutil.AccessDenied:
        return
    except psutil.NoSuchProcess:
        pass
    os._exit(1)
