"""Root-relative paths. They have forward slashes, and the root itself is "".

A subtree is such a path, taken together with everything below it.
"""

import os
from collections.abc import Collection, Iterator

IS_WINDOWS = os.name == "nt"
# Windows rejects a directory path of this length, unless it has the extended-length prefix.
_WINDOWS_PATH_LIMIT = 248


def get_parent(path: str) -> str:
    return path.rpartition("/")[0]


def iterate_ancestors(path: str) -> Iterator[str]:
    """Yield `path` and each directory above it, except the root."""
    while path:
        yield path
        path = get_parent(path)


def is_within(path: str, subtrees: Collection[str]) -> bool:
    """Whether `path` is one of `subtrees` or lies below one."""
    while path and path not in subtrees:
        path = path.rpartition("/")[0]
    return path in subtrees


def remove_nested(subtrees: Collection[str]) -> set[str]:
    """The members of `subtrees` that lie below no other member."""
    return {path for path in subtrees if not path or not is_within(get_parent(path), subtrees)}


def replace_subtrees[Value](
    old: dict[str, Value], subtrees: Collection[str], new: dict[str, Value]
) -> dict[str, Value]:
    """A copy of `old` in which `new` replaces every entry within `subtrees`."""
    return {path: value for path, value in old.items() if not is_within(path, subtrees)} | new


def convert_to_system_path(absolute_path: str) -> str:
    """The form of `absolute_path` for a system call: on Windows, a long one needs the `\\\\?\\` prefix."""
    if not IS_WINDOWS or len(absolute_path) < _WINDOWS_PATH_LIMIT:
        return absolute_path
    path = absolute_path.replace("/", "\\").rstrip("\\")
    if path.startswith("\\\\?\\"):
        return path
    return "\\\\?\\UNC" + path[1:] if path.startswith("\\\\") else "\\\\?\\" + path
