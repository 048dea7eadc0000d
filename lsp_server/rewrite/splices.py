"""Converts edits, which count lines and code points of decoded text, to byte ranges of the file."""

import codecs
import re
import zlib
from collections.abc import Iterable, Iterator

from lsp_server.files.text import detect_encoding, normalize_line_endings
from lsp_server.protocol.edits import Edit, FileEdits

# The start and end offsets, and what replaces that range.
type Splice[Text: (str, bytes)] = tuple[int, int, Text]

CHANGED_REASON = "it changed after it was searched"

# An undecodable sequence of N bytes decodes to the lone surrogate U+D800 + N. That is one column, as the
# matcher's U+FFFD is, and it keeps the length.
_PLACEHOLDER_HANDLER = "codesearch.placeholder"
_PLACEHOLDER_BASE = 0xD800
_PLACEHOLDER = re.compile("[\ud800-\udbff]")
# A guess that is too high costs a second count of the same text.
_GUESSED_LINE_LENGTH = 16


class RewriteError(Exception):
    """A file cannot be rewritten exactly. The message is the reason, without the file's name."""


def _substitute_placeholder(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return chr(_PLACEHOLDER_BASE + error.end - error.start), error.end


codecs.register_error(_PLACEHOLDER_HANDLER, _substitute_placeholder)


def compute_splices(raw: bytes, file: FileEdits, encoding: str) -> list[Splice[bytes]]:
    """The splices that make the edits of `file` in its content `raw`. Raises RewriteError."""
    codec, bom = detect_encoding(raw, encoding)
    body = raw[len(bom) :]
    text = codec.decode(body, _PLACEHOLDER_HANDLER)[0]
    has_placeholders = file.has_undecodable_bytes
    if has_placeholders or codec.name != "utf-8":
        utf8_text = _PLACEHOLDER.sub("\ufffd", text).encode(errors="replace")
    else:
        utf8_text = body
    if _compute_checksum(utf8_text) != file.checksum:
        raise RewriteError(CHANGED_REASON)
    text_splices = list(_locate_edits(text, file.iter_edits()))
    if has_placeholders:
        _check_ascii_only(text, text_splices)
    try:
        splices = list(_encode_splices(text, text_splices, codec, len(bom), has_placeholders))
    except UnicodeEncodeError as error:
        raise RewriteError(f"{codec.name} cannot encode {error.object[error.start]!r}") from None
    if utf8_text is not body:
        # In a stateful encoding, or next to an undecodable byte, an edit can change how other bytes decode.
        new_body = apply_splices(raw, splices)[len(bom) :]
        if codec.decode(new_body, _PLACEHOLDER_HANDLER)[0] != apply_splices(text, text_splices):
            raise RewriteError(f"the edit would change how the text around it decodes as {codec.name}")
    return splices


def apply_splices[Text: (str, bytes)](content: Text, splices: Iterable[Splice[Text]]) -> Text:
    pieces: list[Text] = []
    offset = 0
    for start, end, replacement in splices:
        pieces += content[offset:start], replacement
        offset = end
    pieces.append(content[offset:])
    return content[:0].join(pieces)


def _compute_checksum(utf8_text: bytes) -> int:
    normalized = normalize_line_endings(utf8_text)
    return zlib.crc32(b"" if normalized.endswith(b"\n") else b"\n", zlib.crc32(normalized))


def _locate_edits(text: str, edits: Iterable[Edit]) -> Iterator[Splice[str]]:
    # The same offsets as `text`, with every line ending in a line feed.
    lines = text.replace("\r\n", " \n").replace("\r", "\n") if "\r" in text else text
    line = line_start = 0
    for start_line, start_column, end_line, end_column, new_text in edits:
        line_start = _skip_lines(lines, line_start, start_line - line)
        start = line_start + start_column
        line_start = _skip_lines(lines, line_start, end_line - start_line)
        line = end_line
        yield start, line_start + end_column, new_text


def _skip_lines(text: str, offset: int, line_count: int) -> int:
    """The offset after `line_count` more line feeds, or the end of `text`. It counts them in bulk."""
    step = line_count * _GUESSED_LINE_LENGTH
    while line_count > 2 and offset < len(text):
        found = text.count("\n", offset, offset + step)
        if found < line_count:
            offset += step
            line_count -= found
            step = line_count * _GUESSED_LINE_LENGTH if found else 2 * step
        else:
            step //= 2
    for _ in range(line_count if offset < len(text) else 0):
        offset = text.find("\n", offset) + 1 or len(text)
    return min(offset, len(text))


def _check_ascii_only(text: str, splices: list[Splice[str]]) -> None:
    """The file's real encoding is unknown, and in some an ASCII byte is the second half of a character."""
    for start, end, new_text in splices:
        if not (text[start:end].isascii() and new_text.isascii()):
            problem = "the match and the replacement must be ASCII"
        elif start and _PLACEHOLDER.match(text, start - 1):
            problem = "a match directly follows one"
        else:
            continue
        raise RewriteError(f"it has undecodable bytes, and {problem}; name its encoding with --encoding")


def _encode_splices(
    text: str, splices: list[Splice[str]], codec: codecs.CodecInfo, byte_offset: int, has_placeholders: bool
) -> Iterator[Splice[bytes]]:
    def count_bytes(part: str) -> int:
        placeholders = _PLACEHOLDER.findall(part) if has_placeholders else ()
        undecodable_count = sum(ord(placeholder) - _PLACEHOLDER_BASE for placeholder in placeholders)
        return len(codec.encode(part, "ignore")[0]) + undecodable_count

    is_one_byte_each = codec.name == "utf-8" and text.isascii()
    measure = len if is_one_byte_each else count_bytes
    offset = 0
    for start, end, new_text in splices:
        byte_start = byte_offset + measure(text[offset:start])
        byte_offset, offset = byte_start + measure(text[start:end]), end
        yield byte_start, byte_offset, codec.encode(new_text)[0]
