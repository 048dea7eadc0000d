"""Reads a file as text. Inside the server, text is UTF-8 bytes."""

import codecs
import errno
import functools
import os
import stat
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeVar

from msgspec import Struct
lazy import webencodings

from lsp_server.files.paths import convert_to_system_path
from lsp_server.files.stamps import has_stamp

Buffer = bytes | bytearray
AnyBuffer = TypeVar("AnyBuffer", bytes, bytearray, Buffer)

# The binary rule examines this prefix of the decoded text.
BINARY_WINDOW_BYTES = 8192
# Text has at most one NUL in this many bytes, or a single NUL.
_MIN_BYTES_PER_NUL = 50
# Holds the window in any encoding, so that a large binary file is not read to its end.
_HEAD_BYTES = 8 * BINARY_WINDOW_BYTES
# A file up to this size is read at once, binary or not.
_MAX_SINGLE_READ_BYTES = 2**20
# Bounds the temporary `str` of a UTF-8 validation.
_VALIDATION_CHUNK_BYTES = 2**20

# A listed file may since have become a pipe or a symbolic link: do not block on it, or follow it unasked.
_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
_OPEN_FLAGS_NO_FOLLOW = _OPEN_FLAGS | getattr(os, "O_NOFOLLOW", 0)
_MISSING_ERRNOS = {errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.ELOOP, errno.ENXIO}

_UTF8 = codecs.lookup("utf-8")
# UTF-32 comes first, because its little-endian mark starts with that of UTF-16.
_CODEC_NAME_BY_BOM = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_BOMS = tuple(_CODEC_NAME_BY_BOM)
# These Python codecs would write a byte-order mark of their own.
_CODEC_NAME_WITHOUT_BOM = {"utf-8-sig": "utf-8", "utf-32": "utf-32-le"}


class Content(Struct, frozen=True, gc=False):
    text: bytes
    # The offset at which the file holds `text` byte for byte, or None if decoding changed it.
    offset: int | None
    # Some bytes did not decode, and `text` has U+FFFD for them.
    has_decode_errors: bool = False
    # The file is known to be ASCII, with no byte-order mark.
    is_ascii: bool = False


class FileEncoding(NamedTuple):
    """A file is `bom`, followed by its text in `codec`. The codec itself reads and writes no mark."""

    codec: codecs.CodecInfo
    bom: bytes


def open_file(path: str, follow_links: bool = False) -> tuple[int, os.stat_result] | None:
    """A descriptor for the caller to close, and the file's status. None if `path` is no regular file."""
    try:
        descriptor = os.open(
            convert_to_system_path(path), _OPEN_FLAGS if follow_links else _OPEN_FLAGS_NO_FOLLOW
        )
    except OSError as error:
        if error.errno in _MISSING_ERRNOS:
            return None
        raise
    status = os.fstat(descriptor)
    if stat.S_ISREG(status.st_mode):
        return descriptor, status
    os.close(descriptor)
    return None


def open_version(path: str, stamp: int, follow_links: bool) -> int:
    """A descriptor for the caller to close, or -1 unless the file can be opened and still has `stamp`."""
    try:
        descriptor = os.open(
            convert_to_system_path(path), _OPEN_FLAGS if follow_links else _OPEN_FLAGS_NO_FOLLOW
        )
    except OSError:
        return -1
    if has_stamp(os.fstat(descriptor), stamp):
        return descriptor
    os.close(descriptor)
    return -1


def read_content(descriptor: int, size: int, encoding: str, allow_binary: bool = False) -> Content | None:
    """The text of a newly opened file of `size` bytes. None if it is binary, unless `allow_binary`."""
    raw = os.read(descriptor, size if size <= _MAX_SINGLE_READ_BYTES else _HEAD_BYTES)
    # Most files need no other test.
    if len(raw) == size and encoding == "utf-8" and raw.isascii() and raw.find(0, 0, BINARY_WINDOW_BYTES) < 0:
        return Content(raw, 0, False, True)
    if not allow_binary and is_binary(raw, encoding):
        return None
    if len(raw) < size:
        with open(descriptor, "rb", closefd=False) as file:
            file.seek(0)
            raw = file.read(size)
    return decode_content(raw, encoding)


def read_text(path: str, encoding: str = "utf-8", follow_links: bool = False) -> bytes:
    """A file's text with `\\n` line endings. Empty if it is missing or binary. Raises OSError."""
    if not (opened := open_file(path, follow_links)):
        return b""
    descriptor, status = opened
    try:
        content = read_content(descriptor, status.st_size, encoding)
    finally:
        os.close(descriptor)
    return normalize_line_endings(content.text) if content else b""


def is_binary_file(path: str, encoding: str) -> bool:
    """False also if the file is missing or unreadable."""
    return is_binary(_read_head(path, _HEAD_BYTES) or b"", encoding)


def needs_decoding(path: str) -> bool:
    """Whether the file may be binary, has the byte-order mark of UTF-16 or UTF-32, or cannot be read."""
    head = _read_head(path, len(codecs.BOM_UTF8) + BINARY_WINDOW_BYTES)
    return head is None or 0 in head or head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def _read_head(path: str, size: int) -> bytes | None:
    try:
        if not (opened := open_file(path, follow_links=True)):
            return None
        try:
            return os.read(opened[0], size)
        finally:
            os.close(opened[0])
    except OSError:
        return None


def is_binary(raw: bytes, encoding: str = "utf-8") -> bool:
    """Whether a file that starts with `raw` is binary.

    It is if the first 8 KiB of its text hold a NUL and do not decode, or hold over one NUL in 50 bytes.
    """
    codec, bom = detect_encoding(raw, encoding)
    if codec is _UTF8 and raw.find(0, len(bom), len(bom) + BINARY_WINDOW_BYTES) < 0:
        return False
    head = raw[len(bom) : _HEAD_BYTES]
    window = codec.decode(head, "replace")[0].encode(errors="replace")[:BINARY_WINDOW_BYTES]
    nul_count = window.count(0)
    if not nul_count:
        return False
    if nul_count > 1 and nul_count * _MIN_BYTES_PER_NUL > len(window):
        return True
    # The two error handlers agree exactly as far as the bytes decode.
    return not codec.decode(head, "ignore")[0].encode(errors="ignore").startswith(window)


def decode_content(raw: bytes, encoding: str) -> Content:
    """The text of a file that holds `raw`."""
    codec, bom = detect_encoding(raw, encoding)
    body = raw[len(bom) :]
    if codec is _UTF8 and _is_valid_utf8(body):
        return Content(body, len(bom))
    try:
        text = codec.decode(body)[0].encode()
    except UnicodeError:
        return Content(codec.decode(body, "replace")[0].encode(errors="replace"), None, True)
    return Content(text, len(bom) if text == body else None)


def detect_encoding(raw: bytes, encoding: str) -> FileEncoding:
    """The encoding of a file that starts with `raw`: its byte-order mark decides, else `encoding`."""
    if raw.startswith(_BOMS):
        bom = next(filter(raw.startswith, _BOMS))
        return FileEncoding(codecs.lookup(_CODEC_NAME_BY_BOM[bom]), bom)
    return FileEncoding(_UTF8 if encoding == "utf-8" else find_codec(encoding).codec_info, b"")


def normalize_line_endings[AnyBuffer: (bytes, bytearray, Buffer)](text: AnyBuffer) -> AnyBuffer:
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def split_at_lines(text: bytes, size: int) -> Iterator[tuple[int, int]]:
    """Cover `text` with spans of whole lines, of about equal length and near `size` where lines allow."""
    step = len(text) // -(-len(text) // size) if text else 0
    start = 0
    while start < len(text):
        end = text.find(b"\n", start + step) + 1 or len(text)
        yield start, end
        start = end


@functools.cache
def find_codec(label: str) -> Any:
    """The `webencodings.Encoding` with this web label or Python codec name. Raises LookupError."""
    if found := webencodings.lookup(label):
        return found
    b"a".decode(label, "replace")  # Rejects codecs such as "zlib", which do not produce text.
    name = codecs.lookup(label).name
    info = codecs.lookup(_CODEC_NAME_WITHOUT_BOM.get(name, name))
    return webencodings.lookup(info.name) or webencodings.Encoding(info.name, info)


def is_ascii_compatible(encoding: str) -> bool:
    """Whether every ASCII file reads the same in `encoding`. The probe holds the stateful codecs' shifts."""
    probe = bytes(range(128)) + b"\x1b$B\x1b$)C+AGE-~{\\u0041"
    return decode_content(probe, encoding).text == probe


def _is_valid_utf8(raw: bytes) -> bool:
    if raw.isascii():
        return True
    view, offset = memoryview(raw), 0
    try:
        while offset < len(raw):
            end = offset + _VALIDATION_CHUNK_BYTES
            offset += codecs.utf_8_decode(view[offset:end], "strict", end >= len(raw))[1]
    except UnicodeDecodeError:
        return False
    return True
