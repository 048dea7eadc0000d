"""Tracks the editor's workspace folders, settings and documents. It runs in the main thread."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any, cast

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from lsp_server.lsp.reporter import LspReporter
from lsp_server.protocol.settings import Settings
from lsp_server.protocol.text import PositionEncoding, replace_surrogates
from lsp_server.protocol.uris import (
    WorkspaceFolder,
    convert_path_to_uri,
    convert_uri_to_path,
    is_untitled_uri,
)
from lsp_server.service.context import ClientContext
from lsp_server.service.documents import Document, Position
from lsp_server.service.service import SearchService
from lsp_server.service.settings import SECTION, extract_settings_section, parse_settings
from lsp_server.service.startup import InitialWalk


class Session:
    def __init__(self, server: LanguageServer, initial_walks: dict[str, InitialWalk]) -> None:
        self._server = server
        self._reporter = LspReporter(server)
        self.service = SearchService(Settings(), self._reporter, live=True, initial_walks=initial_walks)
        self.client = ClientContext(Settings())
        # Called after `client.settings` has been replaced.
        self.settings_listeners: list[Callable[[], None]] = []
        self._initial_values: dict[str, object] = {}
        self._settings_errors: list[str] = []
        self._folders: list[WorkspaceFolder] = []
        # By URI: the key in `client.documents` when it was opened, and the text. Two URIs may share a key.
        self._documents: dict[str, tuple[str, Document]] = {}

    def initialize(self, params: types.InitializeParams) -> None:
        encoding = self._server.workspace.position_encoding
        self.client.position_encoding = cast(PositionEncoding, getattr(encoding, "value", encoding))
        self._initial_values = extract_settings_section(params.initialization_options)
        self._apply_settings({})
        if self._can_pull_settings():
            self.service.workspace.defer_indexing()
        uri = params.root_uri or (params.root_path and convert_path_to_uri(params.root_path))
        self._add_folders(params.workspace_folders or ([types.WorkspaceFolder(uri, "")] if uri else []))

    def handle_initialized(self, _params: object) -> None:
        self._reporter.start()
        self._pull_settings()

    def change_configuration(self, params: types.DidChangeConfigurationParams) -> None:
        if isinstance(params.settings, dict) and isinstance(params.settings.get(SECTION), dict):
            self._apply_settings(params.settings[SECTION])
        else:
            self._pull_settings()

    def change_workspace_folders(self, params: types.DidChangeWorkspaceFoldersParams) -> None:
        removed_paths = {convert_uri_to_path(folder.uri) for folder in params.event.removed}
        self._folders = [folder for folder in self._folders if folder.path not in removed_paths]
        self._add_folders(params.event.added)

    def open_document(self, params: types.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        if key := item.uri if is_untitled_uri(item.uri) else convert_uri_to_path(item.uri):
            self._store_document(item.uri, key, Document(item.text, item.version))

    def change_document(self, params: types.DidChangeTextDocumentParams) -> None:
        identifier = params.text_document
        if not (entry := self._documents.get(identifier.uri)):
            return
        key, document = entry
        for change in params.content_changes:
            if isinstance(change, types.TextDocumentContentChangePartial):
                start, end = (
                    Position(at.line, at.character) for at in (change.range.start, change.range.end)
                )
                document = document.apply_edit(start, end, change.text, self.client.position_encoding)
            else:
                document = Document(change.text)
        self._store_document(identifier.uri, key, document.copy_with_version(identifier.version))

    def close_document(self, params: types.DidCloseTextDocumentParams) -> None:
        if entry := self._documents.pop(params.text_document.uri, None):
            key = entry[0]
            self.client.set_document(key, dict(self._documents.values()).get(key))
            self.service.workspace.invalidate_path(key)

    def save_document(self, params: types.DidSaveTextDocumentParams) -> None:
        self._invalidate_uri(params.text_document.uri)

    def change_files(self, params: types.DidChangeWatchedFilesParams) -> None:
        for change in params.changes:
            self._invalidate_uri(change.uri)

    def _invalidate_uri(self, uri: str) -> None:
        if path := convert_uri_to_path(uri):
            self.service.workspace.invalidate_path(path)

    def _store_document(self, uri: str, key: str, document: Document) -> None:
        self._documents[uri] = key, document
        self.client.set_document(key, document)

    def _add_folders(self, folders: Sequence[types.WorkspaceFolder]) -> None:
        for folder in folders:
            if path := convert_uri_to_path(folder.uri):
                name = folder.name or replace_surrogates(os.path.basename(path))
                self._folders.append(WorkspaceFolder(path, folder.uri, name))
        self.service.workspace.set_folders(self._folders)

    def _can_pull_settings(self) -> bool:
        capabilities = self._server.client_capabilities.workspace
        return bool(capabilities and capabilities.configuration)

    def _pull_settings(self) -> None:
        if self._can_pull_settings():
            params = types.ConfigurationParams([types.ConfigurationItem(section=SECTION)])
            self._server.workspace_configuration(params).add_done_callback(self._apply_pulled_settings)

    def _apply_pulled_settings(self, response: Future[Sequence[Any]]) -> None:
        if response.cancelled() or response.exception():
            # The settings stay as they are, and indexing stops waiting for them.
            self.service.workspace.configure(self.client.settings)
        else:
            self._apply_settings((sections := response.result()) and sections[0])

    def _apply_settings(self, values: object) -> None:
        given = {key: value for key, value in extract_settings_section(values).items() if value is not None}
        settings, errors = parse_settings(self._initial_values | given)
        for error in errors:
            if error not in self._settings_errors:
                self._reporter.warn(error)
        self._settings_errors = errors
        self.client.settings = settings
        self.service.workspace.configure(settings)
        for listener in self.settings_listeners:
            listener()
