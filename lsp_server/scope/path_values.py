"""The values of the query filters `path:` and `-path:`: a part of the path, a glob, or an absolute path."""

import contextlib
import functools
import os
import re
import unicodedata
from collections.abc import Callable

import numpy as np

from lsp_server.files import paths
from lsp_server.files.listing import FileAttribute, Listing
from lsp_server.protocol.uris import make_relative, resolve_path
from lsp_server.scope.filters import PathBase, compile_globs
from lsp_server.system.arrays import Ints

# Tells for each of some paths whether it matches.
type _Matcher = Callable[[list[str]], list[bool]]


@functools.lru_cache(maxsize=8)
def create_path_value_attribute(
    value: str, is_negated: bool, base: PathBase, root: str, outer_root: str
) -> FileAttribute:
    """Whether a file matches the `value` of `path:`, or with `is_negated` that of `-path:`. Case is smart."""
    value = _normalize_path(value.replace("\\", "/") if paths.IS_WINDOWS else value)
    ignore_case = value == value.lower()
    text = value.removeprefix("." * value.startswith("./"))
    matchers = [(base, _compile_substring(text, ignore_case, is_negated and text[0].isalnum()))]
    globs = [(base, value)]
    if root and (inside := _convert_absolute_value(value, outer_root)) is not None:
        outer_base = PathBase.from_directory(outer_root, root)
        prefix = _normalize_path(inside) + "/" * bool(inside and value.endswith("/"))
        matchers.append(
            (outer_base, lambda batch: [_normalize_path(path).startswith(prefix) for path in batch])
        )
        globs.append((outer_base, "/" + prefix))
    if "*" in value or "?" in value:
        matchers += [(glob_base, _compile_glob(glob, ignore_case)) for glob_base, glob in globs]

    def mark_matches(listing: Listing, file_ids: Ints) -> Ints:
        file_paths = listing.paths[file_ids].tolist()
        flags = np.zeros(len(file_paths), np.int32)
        for path_base, match_paths in matchers:
            if any(matches := match_paths(path_base.rebase_paths(file_paths))):
                flags |= matches
        return flags

    return mark_matches


def _convert_absolute_value(value: str, root: str) -> str | None:
    """`value` relative to `root`, if it is an absolute path inside it."""
    try:
        return make_relative(resolve_path(value), root) if os.path.isabs(value) else None
    except ValueError:
        # No path holds a NUL, or a character that the locale cannot encode.
        return None


def _compile_substring(text: str, ignore_case: bool, needs_word_start: bool) -> _Matcher:
    occurrences = re.compile(f"(?={re.escape(text)})", re.IGNORECASE if ignore_case else 0)

    def has_word_start(path: str) -> bool:
        subject = "/" + _normalize_path(path)
        return any(_is_word_start(subject, match.start()) for match in occurrences.finditer(subject))

    def match_paths(file_paths: list[str]) -> list[bool]:
        joined = _normalize_path("/" + "\0/".join(file_paths))
        if text not in (joined := joined.lower() if ignore_case else joined):
            return [False] * len(file_paths)
        return [
            text in subject and (not needs_word_start or has_word_start(path))
            for subject, path in zip(joined.split("\0"), file_paths, strict=True)
        ]

    return match_paths


def _compile_glob(value: str, ignore_case: bool) -> _Matcher:
    """Brackets are tried both as character classes and literally. A malformed variant matches nothing."""
    globs: list[str] = []
    for glob in dict.fromkeys((value, value.replace("[", "[[]"))):
        # Like a substring, a glob may start in any directory, unless it starts with a slash.
        variants = [glob] if glob.startswith(("/", "./")) else [f"**/{glob}"]
        variants += [f"**/{{{glob}}}"] if "," in glob else []
        with contextlib.suppress(ValueError):
            compile_globs((*globs, *variants), ignore_case)
            globs += variants
    return compile_globs(tuple(globs), ignore_case).mark_covered


def _is_word_start(text: str, index: int) -> bool:
    previous = text[index - 1]
    return not previous.isalnum() or (text[index].isupper() and not previous.isupper())


def _normalize_path(path: str) -> str:
    return unicodedata.normalize("NFC", path)
