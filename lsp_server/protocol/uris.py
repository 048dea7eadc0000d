"""File URIs. Clients spell one file in several ways, so the server compares paths and never URIs."""

import os
import re
import sys
import unicodedata
from typing import NamedTuple
lazy from pathlib import Path
lazy from urllib.parse import quote, unquote, unquote_to_bytes

from lsp_server.protocol.text import replace_surrogates

# Whether the usual file system finds an entry under another case or Unicode normalization of its name.
NAMES_ARE_FOLDED = sys.platform in ("darwin", "win32")

_FILE_URI = re.compile(r"file:(?://([^/]*))?(/.*)", re.IGNORECASE | re.DOTALL)
_UNTITLED_SCHEME = "untitled:"
_NEEDS_NO_QUOTING = re.compile("[A-Za-z0-9_./~-]*")


def convert_uri_to_path(uri: str) -> str | None:
    """The real path that a `file:` URI names, or None for any other URI."""
    return (path := parse_file_uri(uri)) and resolve_path(path)


def parse_file_uri(uri: str) -> str | None:
    """The path in a `file:` URI, with its symbolic links unresolved. None for any other URI."""
    if not (parts := _FILE_URI.fullmatch(uri)):
        return None
    path = os.fsdecode(unquote_to_bytes(parts[2].encode("utf-8", "surrogatepass")))
    if parts[1] and parts[1] != "localhost":
        path = f"//{parts[1]}{path}"
    elif os.name == "nt":
        path = path.removeprefix("/")
    return None if "\0" in path else os.path.abspath(path)


def resolve_path(path: str) -> str:
    """The real path, with each existing name spelled as its directory lists it."""
    path = os.path.realpath(path)
    if not NAMES_ARE_FOLDED:
        return path
    drive, separator, rest = os.path.splitroot(path)
    resolved = drive + separator
    for name in rest.split(os.sep) if rest else ():
        resolved = os.path.join(resolved, _find_listed_name(resolved, name))
    return resolved


def has_exact_name(directory: str, name: str) -> bool:
    """False if `name` only reaches an entry of `directory` that is listed under another spelling."""
    return not NAMES_ARE_FOLDED or _find_listed_name(directory, name) == name


def _find_listed_name(directory: str, name: str) -> str:
    try:
        os.lstat(os.path.join(directory, name))
        names = os.listdir(directory)
    except OSError:
        return name
    if name in names:
        return name
    return next((listed for listed in names if _fold_name(listed) == _fold_name(name)), name)


def _fold_name(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def is_untitled_uri(uri: str) -> bool:
    return uri.startswith(_UNTITLED_SCHEME)


def build_untitled_uri(label: str) -> str:
    return _UNTITLED_SCHEME + quote(label, errors="replace")


def extract_untitled_label(uri: str) -> str:
    """The name under which the untitled document with this URI appears in results."""
    return unquote(uri.removeprefix(_UNTITLED_SCHEME)) or uri


def build_uris(folder_uri: str, paths: list[str]) -> list[str]:
    """The URIs of root-relative paths, with the root spelled as the client spells it."""
    prefix = folder_uri.removesuffix("/") + "/"
    distinct_paths = set(paths)
    if _NEEDS_NO_QUOTING.fullmatch("".join(distinct_paths)):
        return [prefix + path for path in paths]
    uris = {
        path: prefix + (path if _NEEDS_NO_QUOTING.fullmatch(path) else quote(os.fsencode(path)))
        for path in distinct_paths
    }
    return [uris[path] for path in paths]


def extract_relative_path(folder_uri: str, uri: str) -> str:
    """The reverse of `build_uris`."""
    return os.fsdecode(unquote_to_bytes(uri.removeprefix(folder_uri).removeprefix("/")))


def make_relative(path: str, root: str) -> str | None:
    """`path` as the walker of `root` names it, or None if it lies outside."""
    prefix = os.path.join(root, "")
    if not os.path.normcase(os.path.join(path, "")).startswith(os.path.normcase(prefix)):
        return None
    return path[len(prefix) :].replace(os.sep, "/")


def convert_path_to_uri(path: str) -> str:
    return Path(os.path.abspath(path)).as_uri()


class WorkspaceFolder(NamedTuple):
    # The real path.
    path: str
    uri: str
    name: str

    @classmethod
    def from_path(cls, path: str) -> WorkspaceFolder:
        return cls(path, convert_path_to_uri(path), replace_surrogates(os.path.basename(path)))
