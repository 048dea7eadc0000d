"""Resolves the `paths` param against a root."""

import os
from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

from lsp_server.protocol.uris import make_relative, parse_file_uri, resolve_path


class NamedPaths(NamedTuple):
    # The param that was resolved.
    uris: tuple[str, ...]
    # The root-relative paths to which the request is limited. "" is the whole root.
    subtrees: tuple[str, ...]
    # If a named directory contains the root: the number of levels from it down to the root.
    root_depth: int = 0


WHOLE_ROOT = NamedPaths((), ("",))


def resolve_named_paths(uris: tuple[str, ...], root: str, follow_symlinks: bool) -> NamedPaths:
    if not uris:
        return WHOLE_ROOT
    if not root:
        # The snapshot of the untitled documents holds only those that were named.
        return NamedPaths(uris, ("",))
    subtrees, root_depths = [], []
    for path in filter(None, map(parse_file_uri, uris)):
        real_path = resolve_path(path)
        if (below := make_relative(root, real_path)) is not None:
            subtrees.append("")
            root_depths.append(len(PurePath(below).parts))
        elif (subtree := _find_subtree(path, real_path, root, follow_symlinks)) is not None:
            subtrees.append(subtree)
    return NamedPaths(uris, tuple(dict.fromkeys(subtrees)), min(root_depths, default=0))


def list_outside_paths(uris: Sequence[str], roots: Sequence[str]) -> list[str]:
    """The paths among `uris` that neither lie in one of `roots` nor contain one."""
    return [
        path
        for uri in uris
        if (path := parse_file_uri(uri))
        and not any(resolve_named_paths((uri,), root, False).subtrees for root in roots)
    ]


def _find_subtree(path: str, real_path: str, root: str, follow_symlinks: bool) -> str | None:
    """A path through a symbolic link keeps that spelling if links are followed or it leaves the root."""
    real_subtree = make_relative(real_path, root)
    if path == real_path or (real_subtree is not None and not follow_symlinks):
        return real_subtree
    parts = PurePath(path).parts
    for count in range(1, len(parts) + 1):
        if (top := make_relative(resolve_path(os.path.join(*parts[:count])), root)) is None:
            continue
        # The client may spell the root through a link. Below the root, keep the first link's own name.
        for name in parts[count:]:
            child = os.path.join(root, top, name)
            is_link = os.path.islink(child) or os.path.isjunction(child)
            top = f"{top}/{name if is_link else os.path.basename(resolve_path(child))}".removeprefix("/")
        return top
    return real_subtree
