"""Turns the edits of a replace into a diff or into new files. It does not load the search service."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from lsp_server.files.text import detect_encoding
from lsp_server.protocol.cancellation import CancellationToken
from lsp_server.protocol.edits import FileEdits
from lsp_server.rewrite.atomic import check_replaceable, replace_content
from lsp_server.rewrite.diff import format_diff
from lsp_server.rewrite.source import SourceFile, check_unchanged, describe_error, read_source
from lsp_server.rewrite.splices import RewriteError, apply_splices, compute_splices

# New content is kept between the check and the write up to this total. The rest is computed again.
MAX_RETAINED_BYTES = 32 * 2**20

# By index in the list of files: why that file is left unchanged.
type Failures = dict[int, str]


class WriteResult(NamedTuple):
    # Indices in the list of files. A file whose edits change no byte counts as written.
    written: list[int]
    failures: Failures


def build_diffs(
    files: Sequence[FileEdits],
    encoding: str,
    name_file: Callable[[str], str | None],
    token: CancellationToken,
) -> tuple[list[bytes], Failures]:
    """A diff for each file, from edits in code points. Raises CancelledError.

    `name_file` maps a real path to its name in the diff, or to None if it has none.
    """
    diffs, failures = [], {}
    for index, file in enumerate(files):
        token.check()
        try:
            source = read_source(file)
            codec = detect_encoding(source.content, encoding).codec
            if codec.encode("\n")[0] != b"\n":
                raise RewriteError(f"a diff cannot hold {codec.name}; use --write")
            if (name := name_file(source.real_path)) is None:
                raise RewriteError("a diff cannot name a file outside its directory; use --write")
            diffs.append(format_diff(name, source.content, compute_splices(source.content, file, encoding)))
        except (RewriteError, OSError) as error:
            failures[index] = describe_error(error)
    return diffs, failures


def write_files(files: Sequence[FileEdits], encoding: str, token: CancellationToken) -> WriteResult:
    """Apply edits in code points. Nothing is written unless every file passes its checks first.

    Files are then replaced one at a time, so a kill leaves at most one temporary file.
    """
    result = WriteResult([], {})
    retained: dict[int, SourceFile | None] = {}
    retained_bytes = 0
    for index, file in enumerate(files):
        if token.is_cancelled:
            break
        try:
            rewritten = _rewrite_in_memory(file, encoding)
        except (RewriteError, OSError) as error:
            result.failures[index] = describe_error(error)
            continue
        retained_bytes += len(rewritten.content) if rewritten else 0
        if retained_bytes <= MAX_RETAINED_BYTES:
            retained[index] = rewritten
    if result.failures:
        return result
    for index, file in enumerate(files):
        try:
            if token.is_cancelled:
                raise RewriteError("the command was interrupted")
            if rewritten := retained.pop(index) if index in retained else _rewrite_in_memory(file, encoding):
                replace_content(*rewritten, partial(check_unchanged, file))
        except (RewriteError, OSError) as error:
            result.failures[index] = describe_error(error)
        else:
            result.written.append(index)
    return result


def _rewrite_in_memory(file: FileEdits, encoding: str) -> SourceFile | None:
    """The file with its new content, or None if that equals the old. Raises RewriteError and OSError."""
    source = read_source(file)
    content = apply_splices(source.content, compute_splices(source.content, file, encoding))
    if content == source.content:
        return None
    check_replaceable(source.real_path, source.status)
    return source._replace(content=content)
