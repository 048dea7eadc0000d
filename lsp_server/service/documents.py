"""The text of a document that is open in the editor, or that the command line read from a pipe."""

import functools
import re
from itertools import islice
from typing import NamedTuple

from lsp_server.files.text import decode_content, is_binary
from lsp_server.protocol.text import PositionEncoding

_LINE_ENDING = re.compile(r"\r\n?|\n")
# The codec of each position encoding, and the bytes in one code unit.
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Position(NamedTuple):
    line: int
    character: int


class Document:
    """Immutable: an edit returns a new document, so a running search keeps the text that it started with."""

    def __init__(self, text: str, version: int | None = None) -> None:
        self._text = text
        # The client's version number, if the client is an editor.
        self.version = version

    @classmethod
    def from_bytes(cls, raw: bytes, encoding: str) -> Document:
        """A document that is searched as a file holding `raw` would be. It cannot be edited."""
        document = cls("")
        document.content = decode_content(raw, encoding).text
        document.is_binary = is_binary(raw, encoding)
        return document

    @functools.cached_property
    def content(self) -> bytes:
        """The text in UTF-8, without a byte-order mark."""
        # The UTF-16 round trip joins a surrogate pair that arrived in two edits, and replaces a lone half.
        text = self._text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
        return text.removeprefix("\ufeff").encode()

    @functools.cached_property
    def is_binary(self) -> bool:
        return is_binary(self.content)

    def apply_edit(self, start: Position, end: Position, text: str, encoding: PositionEncoding) -> Document:
        start_offset, end_offset = self._find_offset(start, encoding), self._find_offset(end, encoding)
        return Document(self._text[:start_offset] + text + self._text[end_offset:], self.version)

    def copy_with_version(self, version: int) -> Document:
        return Document(self._text, version)

    def _find_offset(self, position: Position, encoding: PositionEncoding) -> int:
        """As LSP specifies, a position past the end of a line or of the text means that end."""
        start = 0
        if position.line:
            previous_ending = next(islice(_LINE_ENDING.finditer(self._text), position.line - 1, None), None)
            if not previous_ending:
                return len(self._text)
            start = previous_ending.end()
        ending = _LINE_ENDING.search(self._text, start)
        line = self._text[start : ending.start() if ending else None][: position.character]
        codec, unit_size = _CODECS[encoding]
        units = line.encode(codec, "replace")[: position.character * unit_size]
        return start + len(units.decode(codec, "ignore"))
