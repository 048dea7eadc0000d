"""The order in which files are most likely relevant: by role, then by distance from the active file."""

import functools
import re
from bisect import bisect
from enum import IntEnum

import numpy as np

from lsp_server.files.listing import Listing
from lsp_server.protocol.uris import convert_uri_to_path, make_relative
from lsp_server.scope.snapshot import Snapshot
from lsp_server.system.arrays import Ints

# A larger file is assumed to be generated.
GENERATED_SIZE = 2**20
# A priority is `ROLE_WEIGHT` times the file's role, plus its distance from the active file.
ROLE_WEIGHT = 32

_ACTIVE_DISTANCE, _OPEN_DISTANCE, _MAX_DISTANCE = 0, 1, ROLE_WEIGHT - 1


class FileRole(IntEnum):
    """Most relevant first."""

    SOURCE = 0
    TEST = 1
    DOCUMENTATION = 2
    CHANGELOG = 3
    # Vendored or generated.
    EXTERNAL = 4


_TEST_DIRECTORIES = {
    "test",
    "tests",
    "testing",
    "__tests__",
    "spec",
    "specs",
    "testdata",
    "fixtures",
    "selftests",
}
_EXTERNAL_DIRECTORIES = {
    *("vendor", "vendored", "_vendor", "third_party", "third-party", "thirdparty", "3rdparty"),
    *("node_modules", "bower_components", "site-packages", "dist", "generated", "__generated__"),
}
_DOCUMENTATION_DIRECTORIES = {"doc", "docs", "documentation", "man"}
_PROSE_SUFFIXES = {"md", "markdown", "mdx", "rst", "adoc", "asciidoc", "rdoc", "org", "pod", "texi"}
# Documentation only under one of `_DOCUMENTATION_DIRECTORIES`, or with a name such as README.
_TEXT_SUFFIXES = {"", "txt", "html", "xml", "svg", "yaml", "yml", "json", *"12345678"}
_DOCUMENTATION_STEMS = {"readme", "license", "copying", "authors", "contributing", "faq", "notice"}
_CHANGELOG_STEM = re.compile(r"change(?:log|s)\b|(?:history|news|releases|release[-_]?notes)$")
_TEST_NAME = re.compile(r"(?:^tests?[_.-]|^conftest\.|[_.-](?:tests?|spec|unittest)\.\w+$|[a-z]Tests?\.\w+$)")
_GENERATED_SUFFIXES = {"map", "lock", "snap"}
_GENERATED_STEM_ENDINGS = (
    *(mark + word for mark in ".-" for word in ("min", "bundle", "pb", "g", "gen", "generated", "designer")),
    *("-lock", "_pb2", "_pb2_grpc", "_generated", "_gen"),
)


class Priority:
    """Lower is better. Creating one takes time in the number of open documents, not of files."""

    def __init__(self, snapshot: Snapshot, active_path: str | None = None) -> None:
        """`active_path` is the root-relative path of the user's document, if that is in this root."""
        self._listing = listing = snapshot.listing
        # Ranges of file ids with their distances. A later range overrides an earlier one.
        spans = []
        directories = [] if active_path is None else active_path.split("/")[:-1]
        for depth in range(0 if active_path is None else len(directories) + 1):
            span = listing.find_span("/".join(directories[:depth]))
            spans.append((span.start, span.stop, max(_MAX_DISTANCE - 1 - depth, _OPEN_DISTANCE + 1)))
        spans += [(file_id, file_id + 1, _OPEN_DISTANCE) for file_id in snapshot.get_document_ids().tolist()]
        if active_path and (file_id := listing.find_id(active_path)) is not None:
            spans.append((file_id, file_id + 1, _ACTIVE_DISTANCE))
        edges = sorted({edge for start, stop, _ in spans for edge in (start, stop)})
        # The distance of the ids from `edges[i - 1]` up to `edges[i]` is `self._distances[i]`.
        self._edges = np.array(edges, np.intp)
        self._distances = np.full(len(edges) + 1, _MAX_DISTANCE, np.uint8)
        for start, stop, distance in spans:
            self._distances[bisect(edges, start) : bisect(edges, stop)] = distance

    def get_priorities(self, file_ids: Ints) -> Ints:
        weights = self._listing.get_attribute(compute_role_weights, file_ids).astype(np.uint8)
        if not len(self._edges):
            return weights + np.uint8(_MAX_DISTANCE)
        distances = self._distances.take(self._edges.searchsorted(file_ids, "right"))
        # An open file is relevant whatever its role.
        priorities: Ints = weights * (distances > _OPEN_DISTANCE) + distances
        return priorities

    def sort_files(self, file_ids: Ints) -> Ints:
        """Best first. Files of equal priority keep their order."""
        sorted_ids: Ints = file_ids.take(self.get_priorities(file_ids).argsort(kind="stable"))
        return sorted_ids


def build_priority(snapshot: Snapshot, active_uri: str | None) -> Priority:
    active_path = convert_uri_to_path(active_uri) if active_uri else None
    return Priority(snapshot, active_path and make_relative(active_path, snapshot.root))


def classify_path(path: str) -> FileRole:
    directory, _, name = path.rpartition("/")
    directory_role, is_in_documentation = _classify_directory(directory)
    stem, dot, suffix = name.rpartition(".")
    if not dot:
        stem, suffix = name, ""
    if suffix in _GENERATED_SUFFIXES or (dot and stem.endswith(_GENERATED_STEM_ENDINGS)) or name == "go.sum":
        return FileRole.EXTERNAL
    if (is_prose := suffix in _PROSE_SUFFIXES) or suffix in _TEXT_SUFFIXES:
        if suffix in ("", "txt") or is_prose:
            if _CHANGELOG_STEM.match(stem.lower()):
                return max(directory_role, FileRole.CHANGELOG)
            is_prose |= stem.lower() in _DOCUMENTATION_STEMS
        if is_prose or is_in_documentation:
            return max(directory_role, FileRole.DOCUMENTATION)
    # The substring tests are far faster than the regex, and few names pass them.
    if ("est" in name or "spec" in name) and _TEST_NAME.search(name):
        return max(directory_role, FileRole.TEST)
    return directory_role


@functools.lru_cache(maxsize=64)
def _classify_directory(directory: str) -> tuple[FileRole, bool]:
    """The lowest role of a file in `directory`, and whether that holds documentation."""
    names = set(directory.lower().split("/"))
    role = FileRole.TEST if names & _TEST_DIRECTORIES else FileRole.SOURCE
    return FileRole.EXTERNAL if names & _EXTERNAL_DIRECTORIES else role, bool(
        names & _DOCUMENTATION_DIRECTORIES
    )


def compute_role_weights(listing: Listing, file_ids: Ints) -> Ints:
    """A file attribute. Computing it for a whole listing in the background speeds up the first search."""
    roles = np.fromiter(map(classify_path, listing.paths[file_ids]), np.int32, len(file_ids))
    roles[listing.sizes[file_ids] > GENERATED_SIZE] = FileRole.EXTERNAL
    return roles * ROLE_WEIGHT
