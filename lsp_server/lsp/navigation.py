"""`workspace/symbol`, and the standard navigation requests for the languages of the `navigation` setting."""

from collections.abc import Iterator
from typing import Annotated, Any

import msgspec
from lsprotocol import types
from pygls.lsp.server import LanguageServer

from lsp_server.lsp.wire import Wire
from lsp_server.protocol.cancellation import CancellationToken
from lsp_server.protocol.params import convert_params
from lsp_server.protocol.symbols import Definition, Location, SymbolParams
from lsp_server.service.context import ClientContext
from lsp_server.service.languages import build_document_selector
from lsp_server.service.navigation import NavigationService

# Each method, with the attribute of its client capability.
_CAPABILITIES = {
    types.TEXT_DOCUMENT_DEFINITION: "definition",
    types.TEXT_DOCUMENT_REFERENCES: "references",
    types.TEXT_DOCUMENT_DOCUMENT_SYMBOL: "document_symbol",
}


class _WorkspaceSymbolParams(msgspec.Struct):
    query: str


class _TextDocument(msgspec.Struct):
    uri: str


class _Position(msgspec.Struct):
    line: Annotated[int, msgspec.Meta(ge=0)]
    character: Annotated[int, msgspec.Meta(ge=0)]


class _ReferenceContext(msgspec.Struct, frozen=True, rename="camel"):
    include_declaration: bool = False


class _DocumentParams(msgspec.Struct, rename="camel"):
    text_document: _TextDocument


class _PositionParams(_DocumentParams):
    position: _Position
    context: _ReferenceContext = _ReferenceContext()


class NavigationFeatures:
    """Request handlers run in request threads, and the other methods in the main thread."""

    def __init__(
        self, server: LanguageServer, wire: Wire, service: NavigationService, client: ClientContext
    ) -> None:
        self._server, self._service, self._client = server, service, client
        self._is_initialized = False
        # The document selector of the current dynamic registrations.
        self._selector: list[dict[str, str]] = []
        wire.on_request(types.WORKSPACE_SYMBOL, self._find_symbols)
        wire.on_request(types.TEXT_DOCUMENT_DEFINITION, self._find_definitions)
        wire.on_request(types.TEXT_DOCUMENT_REFERENCES, self._find_references)
        wire.on_request(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, self._list_document_symbols)

    def declare_capabilities(self) -> None:
        """For a client without dynamic registration. Call it in `initialize`, after reading the settings."""
        if build_document_selector(self._client.settings.navigation):
            for method in _CAPABILITIES.keys() - self._iter_dynamic_methods():
                self._server.feature(method)(lambda params: None)

    def start_registrations(self) -> None:
        """Call it on `initialized`, before which no request may be sent."""
        self._is_initialized = True
        self.update_registrations()

    def update_registrations(self) -> None:
        selector = build_document_selector(self._client.settings.navigation)
        if not self._is_initialized or selector == self._selector:
            return
        methods = list(self._iter_dynamic_methods())
        if methods and self._selector:
            unregistrations = [types.Unregistration(method, method) for method in methods]
            self._server.client_unregister_capability(types.UnregistrationParams(unregistrations))
        if methods and selector:
            registrations = [
                types.Registration(each, each, {"documentSelector": selector}) for each in methods
            ]
            self._server.client_register_capability(types.RegistrationParams(registrations))
        self._selector = selector

    def _iter_dynamic_methods(self) -> Iterator[str]:
        for method in _CAPABILITIES:
            if getattr(self._get_client_capability(method), "dynamic_registration", False):
                yield method

    def _get_client_capability(self, method: str) -> object:
        return getattr(self._server.client_capabilities.text_document, _CAPABILITIES[method], None)

    def _find_symbols(self, values: object, token: CancellationToken) -> list[bytes]:
        params = SymbolParams(convert_params(values, _WorkspaceSymbolParams).query)
        definitions = self._service.find_symbols(self._client, params, token).definitions
        return [msgspec.json.encode(list(map(_format_symbol_information, definitions)))]

    def _find_definitions(self, values: object, token: CancellationToken) -> list[bytes]:
        params = convert_params(values, _PositionParams)
        uri, position = params.text_document.uri, params.position
        locations = self._service.find_definitions(
            self._client, uri, position.line, position.character, token
        )
        return [msgspec.json.encode(list(map(_format_location, locations)))]

    def _find_references(self, values: object, token: CancellationToken) -> list[bytes]:
        params = convert_params(values, _PositionParams)
        locations = self._service.find_references(
            self._client,
            params.text_document.uri,
            params.position.line,
            params.position.character,
            token,
            include_definitions=params.context.include_declaration,
        )
        return [msgspec.json.encode(list(map(_format_location, locations)))]

    def _list_document_symbols(self, values: object, token: CancellationToken) -> list[bytes]:
        uri = convert_params(values, _DocumentParams).text_document.uri
        definitions = self._service.get_document_symbols(self._client, uri, token)
        capability = self._get_client_capability(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
        if getattr(capability, "hierarchical_document_symbol_support", False):
            return [msgspec.json.encode(_build_symbol_tree(definitions))]
        return [msgspec.json.encode(list(map(_format_symbol_information, definitions)))]


def _build_symbol_tree(definitions: list[Definition]) -> list[dict[str, Any]]:
    roots: list[dict[str, Any]] = []
    ancestors: list[tuple[Definition, list[dict[str, Any]]]] = []
    for definition in definitions:
        while ancestors and not _is_nested(definition, ancestors[-1][0]):
            ancestors.pop()
        children: list[dict[str, Any]] = []
        end_column = max(
            definition.last_line_length, definition.end * (definition.line == definition.last_line)
        )
        (ancestors[-1][1] if ancestors else roots).append(
            {
                "name": definition.name,
                "kind": definition.kind,
                "detail": definition.signature,
                "range": _format_range(definition.first_line, 0, definition.last_line, end_column),
                "selectionRange": _format_range(
                    definition.line, definition.start, definition.line, definition.end
                ),
                "children": children,
            }
        )
        ancestors.append((definition, children))
    return roots


def _is_nested(inner: Definition, outer: Definition) -> bool:
    return inner.last_line <= outer.last_line and f"{inner.container}.".startswith(f"{outer.qualified_name}.")


def _format_symbol_information(definition: Definition) -> dict[str, Any]:
    container = {"containerName": definition.container} if definition.container else {}
    return {
        "name": definition.name,
        "kind": definition.kind,
        **container,
        "location": _format_location(definition),
    }


def _format_location(location: Location | Definition) -> dict[str, Any]:
    return {
        "uri": location.uri,
        "range": _format_range(location.line, location.start, location.line, location.end),
    }


def _format_range(start_line: int, start_column: int, end_line: int, end_column: int) -> dict[str, Any]:
    return {
        "start": {"line": start_line, "character": start_column},
        "end": {"line": end_line, "character": end_column},
    }
