"""Takes the snapshots that one request of one client reads."""

from collections.abc import Iterator, Sequence

from lsp_server.execution.context import SearchContext
from lsp_server.files.listing import Listing
from lsp_server.files.paths import is_within
from lsp_server.files.walk_result import WalkResult
from lsp_server.index.table import EMPTY, Coverage
from lsp_server.protocol.params import ScopeParams, SearchParams
from lsp_server.protocol.text import replace_surrogates
from lsp_server.protocol.uris import extract_untitled_label, is_untitled_uri, make_relative
from lsp_server.query.language import parse_query
from lsp_server.scope.named_paths import list_outside_paths, resolve_named_paths
from lsp_server.scope.snapshot import Snapshot
from lsp_server.service.context import ClientContext
from lsp_server.workspace.overlay import DocumentOverlay
from lsp_server.workspace.root import Root, SnapshotRequest
from lsp_server.workspace.workspace import Workspace

_DEFAULT_PARAMS = ScopeParams()


def take_snapshots(
    workspace: Workspace, client: ClientContext, context: SearchContext, params: ScopeParams | None = None
) -> Iterator[Snapshot]:
    """One snapshot for each root, then one for the untitled documents. Iterating raises CancelledError."""
    params = params or _DEFAULT_PARAMS
    can_lift_rules = client.secret_filter is None
    request = SnapshotRequest(
        client.settings,
        context.token,
        client.documents,
        can_lift_rules and params.no_ignore,
        params.binary,
        can_lift_rules,
        can_lift_rules and _has_open_filter(params),
        client.thorough,
        client.force_refresh,
    )
    file_uris = [uri for uri in params.paths if not is_untitled_uri(uri)]
    roots = workspace.roots if file_uris or not params.paths else ()
    snapshots = [_take_root_snapshot(root, roots, request, params.paths) for root in roots]
    if client.secret_filter:
        snapshots = [each._replace(withheld=client.secret_filter(each, context)) for each in snapshots]
    if uris := [
        uri for uri in params.paths or request.documents if is_untitled_uri(uri) and uri in request.documents
    ]:
        snapshots.append(_take_untitled_snapshot(uris, request))
    if file_uris and roots:
        snapshots[0] = snapshots[0]._replace(
            notes=_describe_outside_paths(file_uris, snapshots[: len(roots)])
        )
    if len(snapshots) == 1:
        yield snapshots[0]
        return
    for index, snapshot in enumerate(snapshots):
        yield snapshot._replace(peers=(*snapshots[:index], *snapshots[index + 1 :]))


def _has_open_filter(params: ScopeParams) -> bool:
    if not isinstance(params, SearchParams) or not params.query or "open:" not in params.query:
        return False
    return "open:" in parse_query(params.query, as_regex=params.regex).filters


def _take_root_snapshot(
    root: Root, roots: Sequence[Root], request: SnapshotRequest, uris: tuple[str, ...]
) -> Snapshot:
    path = root.folder.path
    named_paths = resolve_named_paths(uris, path, request.settings.follow_symlinks)
    if len(roots) == 1:
        return root.take_snapshot(request, named_paths)
    others = [other.folder.path for other in roots if other is not root]
    inner_roots = tuple(filter(None, (make_relative(other, path) for other in others)))
    subtrees = tuple(subtree for subtree in named_paths.subtrees if not is_within(subtree, inner_roots))
    return root.take_snapshot(request, named_paths._replace(subtrees=subtrees))._replace(
        name=root.folder.name,
        inner_roots=inner_roots,
        outer_root=min((other for other in others if make_relative(path, other)), key=len, default=None),
    )


def _take_untitled_snapshot(uris: list[str], request: SnapshotRequest) -> Snapshot:
    uris_by_label = {extract_untitled_label(uri): uri for uri in uris}
    listing = Listing.from_walk(WalkResult.from_unsaved_paths(list(uris_by_label)))
    documents = {label: request.documents[uri] for label, uri in uris_by_label.items()}
    _, texts, versions = DocumentOverlay.from_documents(listing, documents, request.allow_binary)
    coverage = Coverage(EMPTY, listing)
    return Snapshot(
        root="",
        uri="",
        name=None,
        settings=request.settings,
        listing=listing,
        text=coverage,
        symbols=coverage,
        indexed=True,
        documents=texts,
        document_versions=versions,
        token=request.token,
        document_uris=uris_by_label,
    )


def _describe_outside_paths(uris: list[str], snapshots: list[Snapshot]) -> tuple[str, ...]:
    if len(snapshots) == 1 and len(snapshots[0].named_paths.subtrees) == len(uris):
        return ()
    paths = list_outside_paths(uris, [snapshot.root for snapshot in snapshots])
    return tuple(f"`{replace_surrogates(path)}` is outside the workspace." for path in paths)
