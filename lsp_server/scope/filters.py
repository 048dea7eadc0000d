"""File attributes for the filters on paths: globs, languages and depth.

The factories are cached, because a listing keeps an attribute's values only while the attribute lives.
"""

import functools
import posixpath
from typing import NamedTuple

import numpy as np

from lsp_server.files import paths
from lsp_server.files.globs import Globs
from lsp_server.files.listing import FileAttribute, Listing, create_path_attribute
from lsp_server.protocol.settings import Settings
from lsp_server.protocol.uris import make_relative
from lsp_server.symbols.languages import detect_language, find_languages
from lsp_server.system.arrays import Ints

# An attribute, and whether a file must have it or must lack it.
type Filter = tuple[FileAttribute, bool]


class PathBase(NamedTuple):
    """The directory to which filters are relative. At most one field is not empty."""

    # The root's path below that directory.
    root_path: str = ""
    # That directory's path below the root.
    subdirectory: str = ""

    @classmethod
    def from_directory(cls, directory: str | None, root: str) -> PathBase:
        if not directory or not root:
            return ROOT_BASE
        return cls(make_relative(root, directory) or "", make_relative(directory, root) or "")

    def rebase_path(self, path: str) -> str:
        """Convert a root-relative path to one relative to the directory."""
        if self.root_path:
            return f"{self.root_path}/{path}"
        if not self.subdirectory:
            return path
        if path.startswith(self.subdirectory + "/"):
            return path[len(self.subdirectory) + 1 :]
        return posixpath.relpath("/" + path, "/" + self.subdirectory)

    def rebase_paths(self, file_paths: list[str]) -> list[str]:
        return list(map(self.rebase_path, file_paths)) if any(self) else file_paths


ROOT_BASE = PathBase()


@functools.lru_cache(maxsize=16)
def compile_globs(globs: tuple[str, ...], ignore_case: bool = False) -> Globs:
    """Raises ValueError."""
    return Globs(globs, ignore_case=ignore_case)


@functools.lru_cache(maxsize=16)
def create_glob_attribute(
    globs: tuple[str, ...], any_case_globs: tuple[str, ...] = (), base: PathBase = ROOT_BASE
) -> FileAttribute:
    """Whether either list covers a file."""
    lists = [
        compile_globs(each, ignore_case)
        for each, ignore_case in ((globs, False), (any_case_globs, True))
        if each
    ]

    def mark_covered(listing: Listing, file_ids: Ints) -> Ints:
        file_paths = base.rebase_paths(listing.paths[file_ids].tolist())
        return np.array([each.mark_covered(file_paths) for each in lists], np.int32).max(axis=0)

    return mark_covered


@functools.lru_cache(maxsize=4)
def create_lifted_glob_attribute(
    globs: tuple[str, ...], base: PathBase, named: frozenset[str]
) -> FileAttribute:
    """As `create_glob_attribute`, but within a `named` path only the names below it are tested."""
    compiled = compile_globs(globs)

    def is_covered(path: str) -> bool:
        depth = _find_depth(path, named)
        rebased = base.rebase_path(path)
        return compiled.covers(rebased) if depth is None else compiled.covers_last_segments(rebased, depth)

    return create_path_attribute(is_covered)


@functools.lru_cache(maxsize=4)
def create_depth_attribute(max_depth: int, named: frozenset[str], root_depth: int) -> FileAttribute:
    """Whether a file is at most `max_depth` levels below a `named` path. The root is at `root_depth`."""

    def is_shallow(path: str) -> bool:
        depth = _find_depth(path, named)
        return (root_depth + path.count("/") + 1 if depth is None else depth) <= max_depth

    return create_path_attribute(is_shallow)


@functools.lru_cache(maxsize=4)
def create_language_attribute(names: tuple[str, ...]) -> FileAttribute:
    selected = {language.name for name in names for language in find_languages(name)}
    return create_path_attribute(
        lambda path: (language := detect_language(path)) is not None and language.name in selected
    )


def filter_by_settings(listing: Listing, file_ids: Ints, settings: Settings) -> Ints:
    """Those of `file_ids` that `settings` neither exclude nor skip."""
    file_ids = file_ids[listing.sizes[file_ids] <= settings.max_file_size]
    if not settings.exclude:
        return file_ids
    is_excluded = listing.get_attribute(create_glob_attribute(settings.exclude, (), ROOT_BASE), file_ids)
    return file_ids[is_excluded == 0]


def _find_depth(path: str, named: frozenset[str]) -> int | None:
    """The number of levels from the nearest of the `named` paths down to `path`."""
    return next((depth for depth, each in enumerate(paths.iterate_ancestors(path)) if each in named), None)
