"""The symbol and navigation operations of the service. Each raises CancelledError."""

from typing import TYPE_CHECKING

from lsp_server.execution.context import SearchContext
from lsp_server.protocol.cancellation import CancellationToken
from lsp_server.protocol.errors import RequestFailedError
from lsp_server.protocol.hits import HitBatch
from lsp_server.protocol.params import SearchParams
from lsp_server.protocol.symbols import Definition, Location, SymbolParams, SymbolResult
from lsp_server.scope.snapshot import Snapshot
from lsp_server.service.context import ClientContext
from lsp_server.service.snapshots import take_snapshots
from lsp_server.symbols.languages import select_parsed_languages
lazy from lsp_server.search import navigation
lazy from lsp_server.search.symbols import find_symbols

if TYPE_CHECKING:
    from lsp_server.service.service import SearchService


class NavigationService:
    def __init__(self, service: SearchService) -> None:
        self._service = service

    def find_symbols(
        self, client: ClientContext, params: SymbolParams, token: CancellationToken
    ) -> SymbolResult:
        """The result for a smaller `max_hits` is a prefix of the result for a larger one."""
        context = self._service.create_context(client, token)
        return find_symbols(params, self._take_snapshots(client, context, params.paths), context)

    def get_outline(
        self, client: ClientContext, uri: str, token: CancellationToken
    ) -> list[Definition] | None:
        """List the definitions of a file in order. Return None if `client` may not search it."""
        context = self._service.create_context(client, token)
        file = navigation.open_source_file(uri, self._take_snapshots(client, context, (uri,)), context)
        return file and navigation.build_outline(file, context)

    def get_document_symbols(
        self, client: ClientContext, uri: str, token: CancellationToken
    ) -> list[Definition]:
        """Like `get_outline`, for the languages of the `navigation` setting only."""
        context = self._service.create_context(client, token)
        file = self._open_navigable_file(client, uri, context)
        return navigation.build_outline(file, context) if file else []

    def find_definitions(
        self, client: ClientContext, uri: str, line: int, column: int, token: CancellationToken
    ) -> list[Location]:
        """Find the likeliest definitions of the identifier at a position."""
        context = self._service.create_context(client, token)
        file = self._open_navigable_file(client, uri, context)
        if not file or not (
            identifier := navigation.find_identifier(file, line, column, client.position_encoding)
        ):
            return []
        found = navigation.find_identifier_definitions(
            identifier, file, self._take_snapshots(client, context), context
        )
        return list(map(_locate_definition, navigation.select_likely_definitions(identifier, file, found)))

    def find_references(
        self,
        client: ClientContext,
        uri: str,
        line: int,
        column: int,
        token: CancellationToken,
        *,
        include_definitions: bool,
    ) -> list[Location]:
        """Find all uses of the identifier at a position. Raises RequestFailedError rather than omit some."""
        context = self._service.create_context(client, token)
        file = self._open_navigable_file(client, uri, context)
        if not file or not (
            identifier := navigation.find_identifier(file, line, column, client.position_encoding)
        ):
            return []
        locations: list[Location] = []
        if include_definitions:
            snapshots = self._take_snapshots(client, context)
            found = navigation.find_identifier_definitions(identifier, file, snapshots, context)
            locations += map(_locate_definition, found)

        def add_hits(batch: HitBatch) -> None:
            locations.extend(
                Location(hit.uri, hit.line - 1, *span) for hit in batch.decode_hits() for span in hit.ranges
            )

        query = f"ref:{identifier.name}"
        filters = "".join(f" lang:{name}" for name in identifier.language_names)
        # The second search is for a script without a suffix, which passes no language filter.
        for text, paths in ((query + filters, ()), (query, (uri,))):
            params = SearchParams(query=text, paths=paths, order="path", exhaustive=True, full_lines=True)
            summary = self._service.search_text(client, params, token, add_hits)
            if summary.timed_out or summary.truncated:
                raise RequestFailedError(f"`{identifier.name}` has too many references to list in time")
        return list(dict.fromkeys(locations))

    def _open_navigable_file(
        self, client: ClientContext, uri: str, context: SearchContext
    ) -> navigation.SourceFile | None:
        if not (languages := select_parsed_languages(client.settings.navigation)):
            return None
        file = navigation.open_source_file(uri, self._take_snapshots(client, context, (uri,)), context)
        return file if file and file.language in languages else None

    def _take_snapshots(
        self, client: ClientContext, context: SearchContext, paths: tuple[str, ...] = ()
    ) -> list[Snapshot]:
        return list(take_snapshots(self._service.workspace, client, context, SearchParams(paths=paths)))


def _locate_definition(definition: Definition) -> Location:
    return Location(definition.uri, definition.line, definition.start, definition.end)
