"""The `codesearch/replace` operation: the edits for every match of a request."""

import os
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from lsp_server.execution.context import SearchContext
from lsp_server.protocol.edits import EditSet, FileEdits
from lsp_server.protocol.errors import InvalidParamsError, RequestFailedError
from lsp_server.protocol.params import SearchParams
from lsp_server.protocol.text import replace_surrogates
from lsp_server.protocol.uris import convert_uri_to_path, make_relative
from lsp_server.query.request import UNLIMITED, SearchRequest, resolve_request
from lsp_server.scope.snapshot import Snapshot
from lsp_server.search.run import RequestRun
from lsp_server.searcher.edits import EditSink

# A note names at most this many of the files that are left alone.
MAX_NAMED_FILES = 10


def resolve_replace_request(params: SearchParams) -> SearchRequest:
    """Raises InvalidParamsError and RequestFailedError."""
    if params.replacement is None:
        raise InvalidParamsError("`replacement` is required")
    if params.keywords is not None:
        raise InvalidParamsError("`keywords` cannot be replaced: give `pattern` or `query`")
    request = resolve_request(replace(params, exhaustive=True))
    if request.regex_error:
        raise RequestFailedError(f"the regular expression is invalid: {request.regex_error}")
    return request._replace(max_hits=params.max_hits if params.max_hits > 0 else UNLIMITED)


def compute_edits(
    request: SearchRequest,
    snapshots: Iterable[Snapshot],
    context: SearchContext,
    roots: Sequence[str],
    *,
    identifies_versions: bool,
) -> EditSet:
    """Raises RequestFailedError unless the edits cover every match."""
    assert request.template
    files: list[FileEdits] = []
    with RequestRun(request, snapshots, context) as run:
        for snapshot, converted in run.execute_in_path_order(EditSink(request.template, identifies_versions)):
            for file in converted:
                if files and files[-1].uri == file.uri:
                    files[-1].packed_edits += file.packed_edits
                    files[-1].edit_count += file.edit_count
                    continue
                file.is_open, file.version = (
                    file.path in snapshot.documents,
                    snapshot.document_versions.get(file.path),
                )
                file.link_target = snapshot.listing.find_real_path(file.path)
                files.append(file)
    if run.summary.timed_out:
        raise RequestFailedError("the deadline came before every match was found: raise `timeoutMs`")
    if run.summary.truncated:
        raise RequestFailedError("`maxHits` or `maxPerFile` left a match out, so nothing is replaced")
    left_alone = {path for _, path in context.skipped}
    editable = _select_editable(files, request.params, roots, left_alone)
    notes = [*(run.summary.notes or ()), *_list_notes(request, left_alone)]
    return EditSet(
        editable, len(context.skipped) + len(left_alone - {path for _, path in context.skipped}), notes
    )


def _select_editable(
    files: list[FileEdits], params: SearchParams, roots: Sequence[str], left_alone: set[str]
) -> list[FileEdits]:
    """Each real file once, under its own path if that is among them.

    Adds the paths of others to `left_alone`.
    """
    allowed = [*roots, *filter(None, map(convert_uri_to_path, params.paths))]
    by_real_path: dict[str, FileEdits] = {}
    for file in files:
        path = os.path.normpath(os.path.join(file.root, file.path))
        real_path = file.link_target or path
        is_outside = real_path != path and all(make_relative(real_path, each) is None for each in allowed)
        if is_outside or file.has_nul:
            left_alone.add(file.path)
        elif real_path not in by_real_path or (real_path == path and not by_real_path[real_path].is_open):
            by_real_path[real_path] = file
    return list(by_real_path.values())


def _list_notes(request: SearchRequest, left_alone: set[str]) -> Iterator[str]:
    if left_alone:
        names = ", ".join(map(replace_surrogates, sorted(left_alone)[:MAX_NAMED_FILES]))
        more = f" and {len(left_alone) - MAX_NAMED_FILES:,} more" if len(left_alone) > MAX_NAMED_FILES else ""
        yield f"Left alone, as skipped, not text, or linked from outside the workspace: {names}{more}."
    for symbol_term in request.symbol_terms:
        if symbol_term.term.kind == "reference":
            yield f"The definitions of `{symbol_term.term.text}` were left as they are."
