"""The one facade behind every front end, with a method for each operation."""

import math
import time
from collections.abc import Callable

from lsp_server.execution.context import SearchContext
from lsp_server.execution.jobs import JOB_COST_BYTES
from lsp_server.execution.scanners import choose_scanner
from lsp_server.protocol.cancellation import CancellationToken
from lsp_server.protocol.edits import EditSet
from lsp_server.protocol.explain import Explanation
from lsp_server.protocol.files import FileSearchParams, FileSearchResult
from lsp_server.protocol.hits import FileCount, HitBatch, SearchSummary
from lsp_server.protocol.limits import DEFAULT_TIMEOUT_MS
from lsp_server.protocol.params import SearchParams
from lsp_server.protocol.settings import Settings
from lsp_server.protocol.status import Reporter, Status, UpdateResult
from lsp_server.query.request import UNLIMITED, resolve_request
from lsp_server.search.text import count_matches, search_text
from lsp_server.service.context import ClientContext
from lsp_server.service.navigation import NavigationService
from lsp_server.service.snapshots import take_snapshots
from lsp_server.workers.pool import Pool
from lsp_server.workspace.initial_walk import InitialWalk
from lsp_server.workspace.workspace import Workspace
lazy from lsp_server.search.explain import explain_search
lazy from lsp_server.search.files import find_files, list_files
lazy from lsp_server.search.replace import compute_edits, resolve_replace_request

# The minimum search cost that amortizes worker start-up, in a long-running server and in a single command.
SERVER_MIN_PARALLEL_COST_BYTES = 4 * JOB_COST_BYTES
COMMAND_MIN_PARALLEL_COST_BYTES = 30 * JOB_COST_BYTES

_WORKER_MODULE = "lsp_server.searcher.searcher"


class SearchService:
    """Any thread may call an operation. One thread changes the folders and settings of `workspace`."""

    def __init__(
        self,
        settings: Settings,
        reporter: Reporter,
        *,
        live: bool,
        initial_walks: dict[str, InitialWalk] | None = None,
    ) -> None:
        """A `live` service watches its roots and indexes them in the background."""
        self.workspace = Workspace(settings, reporter, live=live, initial_walks=initial_walks or {})
        self._pool, self._slow_pool = Pool(_WORKER_MODULE), Pool(_WORKER_MODULE)
        self.navigation = NavigationService(self)
        self._min_parallel_cost_bytes = (
            SERVER_MIN_PARALLEL_COST_BYTES if live else COMMAND_MIN_PARALLEL_COST_BYTES
        )

    def search_text(
        self,
        client: ClientContext,
        params: SearchParams,
        token: CancellationToken,
        emit: Callable[[HitBatch], None],
    ) -> SearchSummary:
        request = resolve_request(params)
        context = self.create_context(client, token, request.timeout_seconds)

        def emit_untimed(batch: HitBatch) -> None:
            # Time spent blocked on a slow reader, such as a pager, does not count against the deadline.
            started = time.monotonic()
            emit(batch)
            context.token.extend_deadline(time.monotonic() - started)

        return search_text(
            request, take_snapshots(self.workspace, client, context, params), context, emit_untimed
        )

    def count_matches(
        self, client: ClientContext, params: SearchParams, token: CancellationToken
    ) -> tuple[list[FileCount], SearchSummary]:
        """The files with a hit, in path order. With `exhaustive`, only the given caps apply."""
        request = resolve_request(params)
        if params.exhaustive and params.max_hits <= 0:
            request = request._replace(max_hits=UNLIMITED)
        context = self.create_context(client, token, request.timeout_seconds)
        return count_matches(request, take_snapshots(self.workspace, client, context, params), context)

    def compute_edits(
        self,
        client: ClientContext,
        params: SearchParams,
        token: CancellationToken,
        *,
        identifies_versions: bool = True,
    ) -> EditSet:
        """With `identifies_versions`, each file has its stamp and checksum. Raises RequestFailedError."""
        request = resolve_replace_request(params)
        context = self.create_context(client, token, request.timeout_seconds)
        snapshots = take_snapshots(self.workspace, client, context, params)
        roots = [root.folder.path for root in self.workspace.roots]
        return compute_edits(request, snapshots, context, roots, identifies_versions=identifies_versions)

    def explain_search(self, client: ClientContext, params: SearchParams) -> list[Explanation]:
        context = self.create_context(client, CancellationToken(), math.inf)
        return explain_search(
            resolve_request(params), take_snapshots(self.workspace, client, context, params), context
        )

    def find_files(
        self, client: ClientContext, params: FileSearchParams, token: CancellationToken
    ) -> FileSearchResult:
        """Raises CancelledError."""
        context = self.create_context(client, token)
        return find_files(params, take_snapshots(self.workspace, client, context, params), context)

    def list_files(self, client: ClientContext, params: SearchParams, token: CancellationToken) -> list[str]:
        """Every file that a search with `params` would read. Raises CancelledError."""
        return list_files(
            params,
            take_snapshots(self.workspace, client, self.create_context(client, token, math.inf), params),
        )

    def update_index(self, token: CancellationToken, *, recreate: bool = False) -> UpdateResult:
        """Raises IndexWriteError."""
        return self.workspace.update(token, recreate=recreate)

    def get_status(self, token: CancellationToken) -> Status:
        return Status(choose_scanner()[0], [root.get_status(token) for root in self.workspace.roots])

    def close(self) -> None:
        self.workspace.set_folders(())
        self._pool.close()
        self._slow_pool.close()

    def create_context(
        self,
        client: ClientContext,
        token: CancellationToken,
        timeout_seconds: float = DEFAULT_TIMEOUT_MS / 1000,
    ) -> SearchContext:
        token = CancellationToken(timeout_seconds, token)
        return SearchContext(
            self._pool, self._slow_pool, token, client.position_encoding, self._min_parallel_cost_bytes
        )
