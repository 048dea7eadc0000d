"""What a walk found. It is picklable and needs no NumPy, because worker processes produce it."""

from array import array
from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from lsp_server.files.paths import replace_subtrees
from lsp_server.files.stamps import NO_STAMP


class PathMetadata(NamedTuple):
    """Facts about a few entries. Each dict is keyed by root-relative path."""

    # The absolute real path of each symbolic link that was followed.
    links: dict[str, str]
    # The git rule that ignores an entry which `.ignore` or `.rgignore` includes again.
    reincluded: dict[str, str]
    # The absolute path of each directory that holds a `.git`.
    work_trees: dict[str, str]
    # For the root alone: the `repr` of the walk's options, by which a stored listing is recognized.
    walk_options: dict[str, str]

    @classmethod
    def create_empty(cls) -> PathMetadata:
        return cls({}, {}, {}, {})

    def patch(self, subtrees: Collection[str], new: PathMetadata) -> PathMetadata:
        return PathMetadata._make(
            replace_subtrees(old, subtrees, update) for old, update in zip(self, new, strict=True)
        )


class WalkResult:
    """`paths`, `stamps` and `sizes` are parallel and unordered."""

    def __init__(
        self, paths: Iterable[str] = (), stamps: Iterable[int] = (), sizes: Iterable[int] = ()
    ) -> None:
        self.paths, self.stamps, self.sizes = list(paths), array("q", stamps), array("q", sizes)
        # The reason for each entry that should be searched but cannot be.
        self.skipped: dict[str, str] = {}
        self.metadata = PathMetadata.create_empty()
        # What `read_stamp` gave for the entries that can change with no event in their own directory.
        self.symlink_stamps: dict[str, int] = {}
        self.hard_link_stamps: dict[str, int] = {}
        # The directories that were listed.
        self.directories: set[str] = set()
        # The number of entries that each rule ignored, by its description.
        self.ignored_counts: Counter[str] = Counter()
        # The directories that a walk with a file limit did not reach.
        self.unvisited: list[str] = []

    @classmethod
    def from_unsaved_paths(cls, paths: list[str]) -> WalkResult:
        return cls(paths, [NO_STAMP] * len(paths), [0] * len(paths))

    def extend(self, other: WalkResult) -> None:
        self.paths += other.paths
        self.stamps += other.stamps
        self.sizes += other.sizes
        self.skipped |= other.skipped
        for own, others in zip(self.metadata, other.metadata, strict=True):
            own.update(others)
        self.symlink_stamps |= other.symlink_stamps
        self.hard_link_stamps |= other.hard_link_stamps
        self.directories |= other.directories
        self.ignored_counts += other.ignored_counts
