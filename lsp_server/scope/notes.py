"""Explains why a named path gives no hit: it is missing, hidden, skipped or binary."""

import os
from collections.abc import Iterator

import numpy as np

from lsp_server.files.ignore import NEVER_SEARCHED_NAMES
from lsp_server.files.options import WalkOptions
from lsp_server.files.paths import is_within, iterate_ancestors
from lsp_server.files.text import is_binary_file
from lsp_server.files.walk import Walker
from lsp_server.index.flags import BINARY
from lsp_server.protocol.text import replace_surrogates
from lsp_server.scope.filters import PathBase, compile_globs
from lsp_server.scope.scope import Scope
from lsp_server.scope.snapshot import Snapshot


def describe_named_paths(scope: Scope, base: PathBase, allow_binary: bool) -> Iterator[str]:
    """One sentence for each named path of `scope` that cannot be searched. Raises CancelledError."""
    snapshot = scope.snapshot
    for path in scope.subtrees:
        snapshot.token.check()
        if not path or is_within(path, snapshot.inner_roots):
            continue
        span = snapshot.listing.find_span(path)
        if span.start == span.stop:
            problem = _explain_absence(snapshot, path)
        elif snapshot.withheld and _is_hidden_from_restricted_client(snapshot, path):
            problem = "is hidden by an ignore rule"
        elif snapshot.listing.paths[span.start] == path:
            problem = _explain_file(scope, span.start, allow_binary)
        else:
            problem = None
        if problem:
            yield replace_surrogates(f"`{base.rebase_path(path)}` {problem}.")


def _explain_absence(snapshot: Snapshot, path: str) -> str | None:
    absolute_path = os.path.join(snapshot.root, path)
    skipped = snapshot.listing.skipped
    if reason := next(filter(None, map(skipped.get, (*iterate_ancestors(path), ""))), None):
        return f"is skipped: {reason}"
    if not os.path.exists(absolute_path):
        return "does not exist"
    if names := NEVER_SEARCHED_NAMES.intersection(path.split("/")):
        return f"is hidden, since `{min(names)}` is never searched"
    if not os.path.isfile(absolute_path) and not os.path.isdir(absolute_path):
        return "is not a regular file"
    walker = Walker(
        snapshot.root, WalkOptions.from_settings(snapshot.settings), walks_named_paths=not snapshot.withheld
    )
    result = walker.walk([path], snapshot.token)
    if not result.ignored_counts:
        return None if path in result.directories else "is hidden by an ignore rule"
    if snapshot.withheld:
        return "is hidden by an ignore rule"
    rule = result.ignored_counts.most_common(1)[0][0]
    return (
        f"holds only files that are hidden by {rule}"
        if path in result.directories
        else f"is hidden by {rule}"
    )


def _is_hidden_from_restricted_client(snapshot: Snapshot, path: str) -> bool:
    is_directory = snapshot.listing.find_id(path) is None
    is_excluded = compile_globs(snapshot.settings.exclude).covers(path, is_directory)
    return is_excluded or is_within(path, snapshot.listing.metadata.reincluded)


def _explain_file(scope: Scope, file_id: int, allow_binary: bool) -> str | None:
    snapshot = scope.snapshot
    path, settings = snapshot.listing.paths[file_id], snapshot.settings
    if not len(scope.select_reachable(np.array([file_id]))):
        # A note must reveal nothing about a withheld file.
        is_too_large = not snapshot.withheld and snapshot.listing.sizes[file_id] > settings.max_file_size
        return f"is skipped: {describe_size_limit(settings.max_file_size)}" if is_too_large else None
    if allow_binary or path in snapshot.documents:
        return None
    if (entry_id := snapshot.text.entries[file_id]) >= 0:
        is_binary = bool(snapshot.text.table.flags[entry_id] & BINARY)
    else:
        is_binary = is_binary_file(os.path.join(snapshot.root, path), settings.encoding)
    return "is binary, so it was not searched" if is_binary else None


def describe_size_limit(max_file_size: int) -> str:
    return f"over maxFileSize ({max_file_size:,} bytes)"
