"""Adds to a listing what one request sees besides the walked files: named ignored paths, and documents."""

import os
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple, Protocol

from lsp_server.files.listing import Listing
from lsp_server.files.paths import iterate_ancestors
from lsp_server.files.walk import Walker
from lsp_server.files.walk_result import WalkResult
from lsp_server.protocol.cancellation import CancellationToken
from lsp_server.protocol.uris import make_relative


class OpenDocument(Protocol):
    @property
    def content(self) -> bytes: ...
    @property
    def is_binary(self) -> bool: ...
    @property
    def version(self) -> int | None: ...


# By real path. Keys that are not absolute paths are disregarded.
type Documents = Mapping[str, OpenDocument]


class DocumentOverlay(NamedTuple):
    # It includes the documents that have never been saved.
    listing: Listing
    texts: dict[str, bytes]
    versions: dict[str, int]

    @classmethod
    def from_documents(cls, listing: Listing, documents: Documents, allow_binary: bool) -> DocumentOverlay:
        """`documents` are keyed by their paths in `listing`."""
        return cls(
            listing,
            {
                path: each.content if allow_binary or not each.is_binary else b""
                for path, each in documents.items()
            },
            {path: each.version for path, each in documents.items() if each.version is not None},
        )


def add_named_paths(
    listing: Listing, paths: Collection[str], walker: Walker, token: CancellationToken
) -> Listing:
    """Add the files at or below `paths`, which `listing` lacks. `walker` walks named paths."""
    result = WalkResult()
    listed: set[str] = set()
    # A walk may ignore a named path below another one, so each is walked unless it has been reached.
    for path in sorted(paths):
        if path not in listed:
            part = walker.walk([path], token)
            listed.update(part.paths, part.directories)
            result.extend(part)
    return listing.patch((), result) if result.paths or result.skipped else listing


def locate_documents(root: str, listing: Listing, documents: Documents) -> dict[str, OpenDocument]:
    """Key `documents` by each root-relative path that leads to them, through followed links too."""
    located = {path: each for key, each in documents.items() if (path := make_relative(key, root))}
    if not listing.metadata.links:
        return located
    links_by_target = listing.get_derived(_group_links_by_target, lambda: _group_links_by_target(listing))
    for key, document in documents.items():
        real_path = key.replace(os.sep, "/")
        for target in iterate_ancestors(real_path):
            for link in links_by_target.get(target, ()):
                located[link + real_path[len(target) :]] = document
    return located


def overlay_documents(
    root: str, listing: Listing, documents: Documents, is_ignored: Callable[[str], bool], allow_binary: bool
) -> DocumentOverlay:
    """Overlay the `documents` that are in `listing`, or would be once saved."""
    searched, unsaved_paths = {}, []
    for path, document in locate_documents(root, listing, documents).items():
        if listing.find_id(path) is not None:
            searched[path] = document
        elif not os.path.lexists(os.path.join(root, path)) and not is_ignored(path):
            searched[path] = document
            unsaved_paths.append(path)
    if unsaved_paths:
        # Cached, so that a keystroke keeps the listing's attributes and its coverage.
        saved = listing
        listing = saved.get_derived(
            (overlay_documents, *sorted(unsaved_paths)),
            lambda: saved.patch((), WalkResult.from_unsaved_paths(unsaved_paths)),
        )
    return DocumentOverlay.from_documents(listing, searched, allow_binary)


def _group_links_by_target(listing: Listing) -> dict[str, list[str]]:
    links_by_target: dict[str, list[str]] = {}
    for link, target in listing.metadata.links.items():
        links_by_target.setdefault(target, []).append(link)
    return links_by_target
