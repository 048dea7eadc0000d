"""The caller's standard streams. A file's text or name must never drive a terminal."""

import re
import sys
from collections.abc import Callable, Iterable
from typing import NamedTuple

# All control characters but the tab and the line feed, and those that reorder the text around them.
_CONTROLS = "\0-\b\v-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069"
_CONTROL = re.compile(f"[\n{_CONTROLS}]")
_CONTROL_WITHIN_LINE = re.compile(f"[{_CONTROLS}]")
# The bytes that start none of those characters in UTF-8.
_SAFE_BYTES = b"\t\n" + bytes(byte for byte in range(0x20, 0x100) if byte not in (0x7F, 0xC2, 0xE2))
# The non-ASCII ones. Each pattern starts with a literal, for which a search is many times faster.
_ENCODED_CONTROLS = (re.compile(rb"\xc2[\x80-\x9f]"), re.compile(rb"\xe2(?:\x80[\xaa-\xae]|\x81[\xa6-\xa9])"))

# Lines are written in chunks of about this many characters.
_CHUNK_SIZE = 2**18


class OutputClosedError(Exception):
    """The reader has left, as `head` does."""


class TerminalState(NamedTuple):
    stdin_is_pipe: bool
    stdout_is_terminal: bool
    stderr_is_terminal: bool
    allows_color: bool


def escape_control_characters(text: str) -> str:
    return text if text.isprintable() else _CONTROL.sub(_escape_match, text)


def encode_escaped_lines(text: str) -> bytes:
    """Each line of `text` escaped as by `escape_control_characters`. It is quick if that changes nothing."""
    data = encode_output(text)
    rare_bytes = data.translate(None, _SAFE_BYTES)
    if rare_bytes and (
        rare_bytes.translate(None, b"\xc2\xe2") or any(pattern.search(data) for pattern in _ENCODED_CONTROLS)
    ):
        return encode_output(_CONTROL_WITHIN_LINE.sub(_escape_match, text))
    return data


def encode_output(text: str) -> bytes:
    """UTF-8, whatever the locale says. The undecodable bytes of a file name are restored."""
    return text.encode(errors=sys.getfilesystemencodeerrors())


def decode_surrogates(text: str) -> str:
    """Valid text from an argument or a path, whose non-ASCII bytes an ASCII locale leaves undecoded."""
    return text if text.isascii() else encode_output(text).decode(errors="replace")


def _escape_match(match: re.Match[str]) -> str:
    return ascii(match[0])[1:-1]


class Terminal:
    def __init__(self, state: TerminalState, write_stream: Callable[[int, bytes], None]) -> None:
        """`write_stream` takes the descriptor, 1 or 2, and the data."""
        self.state = state
        self._write_stream = write_stream

    def write_bytes(self, data: bytes, descriptor: int = 1) -> None:
        """Raises OutputClosedError."""
        try:
            if data:
                self._write_stream(descriptor, data)
        except BrokenPipeError:
            raise OutputClosedError from None

    def write_lines(self, lines: Iterable[str], terminator: str = "\n") -> None:
        """The caller escapes the lines. Memory stays bounded however many there are."""
        chunk: list[str] = []
        size = 0
        for line in lines:
            chunk.append(line)
            size += len(line)
            if size >= _CHUNK_SIZE:
                self.write_bytes(encode_output(terminator.join([*chunk, ""])))
                chunk, size = [], 0
        self.write_bytes(encode_output(terminator.join([*chunk, ""])))

    def print_error(self, message: str) -> None:
        """A failure to write it is ignored, since there is nowhere left to report that."""
        line = f"codesearch: {escape_control_characters(decode_surrogates(message))}\n"
        try:
            self.write_bytes(encode_output(line), 2)
        except OSError, OutputClosedError:
            return


class TerminalReporter:
    """Shows progress once a build proves long, and only on a terminal."""

    def __init__(self, terminal: Terminal) -> None:
        self._terminal = terminal
        self._shown_line = ""

    def report_progress(self, title: str, share: float | None) -> None:
        if share is None:
            self._show_line("")
        elif self._shown_line or (0 < share < 1 and self._terminal.state.stderr_is_terminal):
            self._show_line(f"{escape_control_characters(title)} {share:4.0%}")

    def warn(self, message: str) -> None:
        self._show_line("")
        self._terminal.print_error(message)

    def _show_line(self, line: str) -> None:
        if line != self._shown_line:
            # A character takes at most as many columns as it has bytes.
            erasure = "" if line else " " * (len(encode_output(self._shown_line))) + "\r"
            self._terminal.write_bytes(encode_output(f"\r{line}{erasure}"), 2)
            self._shown_line = line
