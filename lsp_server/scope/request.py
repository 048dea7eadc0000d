"""Builds the scope that a request's params and query filters ask for."""

import contextlib
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain
from operator import attrgetter

import numpy as np

from lsp_server.files.git import GitError
from lsp_server.files.listing import FileAttribute
from lsp_server.protocol.cancellation import CancelledError
from lsp_server.protocol.params import ScopeParams
from lsp_server.protocol.uris import convert_uri_to_path
from lsp_server.scope import filters as attributes
from lsp_server.scope.filters import Filter, PathBase
from lsp_server.scope.named_paths import NamedPaths, resolve_named_paths
from lsp_server.scope.path_values import create_path_value_attribute
from lsp_server.scope.scope import Scope, apply_filters
from lsp_server.scope.snapshot import Snapshot
from lsp_server.symbols.languages import find_languages
from lsp_server.system.arrays import Mask
lazy from lsp_server.scope.changes import mark_changed_files
lazy from lsp_server.scope.notes import describe_named_paths

# The values of each filter of the query language, by prefix.
type QueryFilters = Mapping[str, Sequence[str]]

_get_scope_fields = attrgetter(*ScopeParams.__struct_fields__)
_DEFAULT_FIELDS = _get_scope_fields(ScopeParams())
# Paths are tested for a first match in batches of this size.
_BATCH_SIZE = 2048
_MAX_QUOTED_FILTERS = 5


def build_scope(snapshot: Snapshot, params: ScopeParams, query_filters: QueryFilters) -> Scope:
    """Raises CancelledError."""
    if not query_filters and _get_scope_fields(params) == _DEFAULT_FIELDS:
        return Scope(snapshot)
    named, base = _get_named_paths(snapshot, params), _get_base(snapshot, params)
    filters = _build_path_filters(snapshot, params, query_filters)
    filters += _build_exclusions(snapshot, params, query_filters)
    for languages, is_required in (
        (params.languages, True),
        (params.exclude_languages, False),
        (query_filters.get("lang:"), True),
        (query_filters.get("-lang:"), False),
    ):
        if languages:
            filters.append((attributes.create_language_attribute(tuple(languages)), is_required))
    if params.max_depth is not None:
        filters.append((_create_depth_attribute(params.max_depth, named, base), True))
    selection, errors = _select_files(snapshot, query_filters)
    lifted = [*named.subtrees, *(snapshot.documents if "open:" in query_filters else ())]
    return Scope(
        snapshot,
        named.subtrees,
        filters,
        selection=selection,
        exclusion=_create_exclusion(snapshot, base, lifted),
        allow_binary=params.binary,
        list_notes=partial(_list_notes, params, query_filters, errors),
    )


def _get_named_paths(snapshot: Snapshot, params: ScopeParams) -> NamedPaths:
    if params.paths == snapshot.named_paths.uris:
        return snapshot.named_paths
    return resolve_named_paths(params.paths, snapshot.root, snapshot.settings.follow_symlinks)


def _get_base(snapshot: Snapshot, params: ScopeParams) -> PathBase:
    directory = convert_uri_to_path(params.base_uri) if params.base_uri else snapshot.outer_root
    return PathBase.from_directory(directory, snapshot.root)


def _build_path_filters(snapshot: Snapshot, params: ScopeParams, query_filters: QueryFilters) -> list[Filter]:
    """The filters that name the paths to keep: the two `include` lists together, and each `path:`."""
    filters = _build_path_value_filters(snapshot, params, query_filters.get("path:", ()), is_negated=False)
    include, any_case = (
        tuple(glob for glob in globs if glob.strip()) for globs in (params.include, params.include_any_case)
    )
    if not include and not any_case:
        return filters
    base = _get_base(snapshot, params)
    if not all(glob.startswith("!") for glob in include + any_case):
        return [(attributes.create_glob_attribute(include, any_case, base), True), *filters]
    # Negations alone subtract from all files.
    include, any_case = (tuple(glob[1:] for glob in globs) for globs in (include, any_case))
    return [(attributes.create_glob_attribute(include, any_case, base), False), *filters]


def _build_exclusions(snapshot: Snapshot, params: ScopeParams, query_filters: QueryFilters) -> list[Filter]:
    filters = _build_path_value_filters(snapshot, params, query_filters.get("-path:", ()), is_negated=True)
    if params.exclude or params.exclude_any_case:
        base = _get_base(snapshot, params)
        filters.append(
            (attributes.create_glob_attribute(params.exclude, params.exclude_any_case, base), False)
        )
    return filters


def _build_path_value_filters(
    snapshot: Snapshot, params: ScopeParams, values: Sequence[str], *, is_negated: bool
) -> list[Filter]:
    root, outer_root = snapshot.root, snapshot.outer_root or snapshot.root
    return [
        (
            create_path_value_attribute(value, is_negated, _get_base(snapshot, params), root, outer_root),
            not is_negated,
        )
        for value in values
    ]


def _create_depth_attribute(max_depth: int, named: NamedPaths, base: PathBase) -> FileAttribute:
    if named.uris:
        return attributes.create_depth_attribute(max_depth, frozenset(named.subtrees), named.root_depth)
    root_depth = base.root_path.count("/") + bool(base.root_path)
    return attributes.create_depth_attribute(max_depth, frozenset([base.subdirectory]), root_depth)


def _create_exclusion(snapshot: Snapshot, base: PathBase, lifted: list[str]) -> FileAttribute | None:
    """The attribute for the `exclude` setting, which does not hide the `lifted` paths themselves."""
    if not (globs := snapshot.settings.exclude):
        return None
    covers = attributes.compile_globs(globs).covers
    covered = frozenset(
        path
        for path in lifted
        if path and (covers(base.rebase_path(path)) or covers(base.rebase_path(path), True))
    )
    if covered and not snapshot.withheld:
        return attributes.create_lifted_glob_attribute(globs, base, covered)
    return attributes.create_glob_attribute(globs, (), base)


def _select_files(snapshot: Snapshot, query_filters: QueryFilters) -> tuple[Mask | None, dict[str, str]]:
    """The files that `open:` and `changed:` select, and git's error for each invalid `changed:` value."""
    masks, errors = [], {}
    if "open:" in query_filters:
        masks.append(np.zeros(len(snapshot.listing), bool))
        masks[0][snapshot.get_document_ids()] = True
    for value in query_filters.get("changed:", ()):
        try:
            masks.append(mark_changed_files(snapshot, value))
        except GitError as error:
            masks.append(np.zeros(len(snapshot.listing), bool))
            errors[value] = str(error)
    return (np.logical_and.reduce(masks) if masks else None), errors


def _list_notes(
    params: ScopeParams, query_filters: QueryFilters, git_errors: dict[str, str], scope: Scope
) -> list[str]:
    snapshot = scope.snapshot
    names = chain(params.languages, params.exclude_languages)
    notes = [f"No language is named `{name}`." for name in names if not find_languages(name)]
    if snapshot.root:
        location = f" in {snapshot.name}" if snapshot.name else ""
        notes += [
            f"`changed:{value}` finds nothing{location}: {error}." for value, error in git_errors.items()
        ]
    with contextlib.suppress(CancelledError):
        if params.paths and snapshot.root:
            notes += describe_named_paths(scope, _get_base(snapshot, params), params.binary)
        descriptions = [f"`{glob}`" for glob in params.include + params.include_any_case if glob.strip()]
        descriptions += [f"`path:{value}`" for value in query_filters.get("path:", ())]
        if (
            descriptions
            and not scope.has_matched
            and not any(
                _has_matching_path(each, params, query_filters) for each in (snapshot, *snapshot.peers)
            )
        ):
            notes.append(f"No file matches {', '.join(descriptions[:_MAX_QUOTED_FILTERS])}.")
    return notes


def _has_matching_path(snapshot: Snapshot, params: ScopeParams, query_filters: QueryFilters) -> bool:
    filters = _build_path_filters(snapshot, params, query_filters)
    scope = Scope(snapshot, _get_named_paths(snapshot, params).subtrees)
    for start in scope.span[::_BATCH_SIZE]:
        file_ids = scope.select_reachable(np.arange(start, min(start + _BATCH_SIZE, scope.span.stop)))
        if len(apply_filters(snapshot, filters, file_ids)):
            return True
    return False
