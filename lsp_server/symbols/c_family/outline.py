"""Reduces C and C++ to the text that can hold definitions, before it is parsed.

The grammars fail on conditional compilation and macros, and most of a file defines nothing. So one scan
collects the names of the macros, and drops comments, directives, the contents of strings, and the bodies
of functions and initializers. All branches of an `#if` are kept, other than `#if 0`.
"""

import re
from array import array
from bisect import bisect
from typing import NamedTuple

from lsp_server.protocol.limits import MAX_FILE_MACROS, MAX_NAME_BYTES, MAX_SYMBOL_FILE_BYTES
from lsp_server.symbols.c_family.patterns import (
    MACRO,
    PARENTHESES,
    WORD,
    build_brackets,
    build_repeat,
    compile_pattern,
)

SCOPE = b"{ "
"""Opens a type, a namespace or `extern "C"`."""
DROPPED_BODY = b"{}"
KEPT_BODY = b"{;"
"""Opens a body that is kept, because it seems to define a type."""


class Outline(NamedTuple):
    code: bytes
    code_offsets: array[int]
    """The start of each copied span in `code`."""
    source_offsets: array[int]
    """The start of each in the source text."""
    macro_names: list[bytes]
    macro_offsets: array[int]
    macro_ends: array[int]

    def map_to_source(self, code_offset: int) -> int:
        index = bisect(self.code_offsets, code_offset) - 1
        return self.source_offsets[index] + code_offset - self.code_offsets[index]


def build_outline(text: bytes) -> Outline:
    scanner = _Scanner(text, uses_indentation=False)
    if not scanner.run():
        scanner = _Scanner(text, uses_indentation=True)
        scanner.run()
    return Outline(
        bytes(scanner.code),
        scanner.code_offsets,
        scanner.source_offsets,
        scanner.macro_names,
        scanner.macro_offsets,
        scanner.macro_ends,
    )


_BLOCK_COMMENT = rb"/\*" + build_repeat(rb"[^*]++", rb"\*(?!/)") + rb"(?:\*/)?"
_LINE_COMMENT = rb"//[^\n]*+" + build_repeat(rb"(?:(?<=\\)|(?<=\\\r))\n[^\n]*+")
_COMMENT = _BLOCK_COMMENT + b"|" + _LINE_COMMENT
_GAP = build_repeat(rb"\s++", _COMMENT)
_STRING = b'"' + build_repeat(rb'[^"\\\n]++', rb"\\\r?.") + b'"?'
_RAW_STRING_START = rb'"(?<=R")(?<![^\WuUL8]R")(?=[^\s"()\\]{0,16}\()'
_RAW_STRING = _RAW_STRING_START + rb'(?P<fence>[^(]*+).*?(?:\)(?P=fence)"|\Z)'
# A lone quote is a digit separator, or text in a branch that is never compiled.
_CHARACTER = rb"'(?:\\.[^'\n]{0,8}'|[^'\\\n]{1,4}'(?!\d))?"
_REST_OF_DIRECTIVE = build_repeat(rb"[^\n\\/\"']++", rb"\\\r?.", _COMMENT, b"/", _STRING, _CHARACTER)
_PLAIN = rb"[^{}#/\"']++"
_INERT = (_COMMENT, b"/", b"(?!" + _RAW_STRING_START + b")" + _STRING, _CHARACTER)

# Each of these three reads up to the next token that the scan must look at.
_CODE = compile_pattern(build_repeat(_PLAIN, rb"/(?![/*])"))
_BODY = compile_pattern(
    build_repeat(_PLAIN, *_INERT, build_brackets(rb"\{", rb"\}", _PLAIN, *_INERT, depth=5))
)
_LINE_OF_BODY = compile_pattern(build_repeat(rb"[^{}#/\"'\n]++", *_INERT))
_TOKEN = compile_pattern(
    rb"(?P<open>\{)|(?P<close>\})|(?P<line>\n[ \t]*+)",
    b"|(?P<comment>(?:" + _COMMENT + b")" + _GAP + b")",
    rb"|(?P<directive>#[ \t]*+(?P<keyword>\w*+)(?P<condition>" + _REST_OF_DIRECTIVE + b"))",
    b"|(?P<literal>" + _RAW_STRING + b"|" + _STRING + b"|" + _CHARACTER + b")",
)
_DEFINE = compile_pattern(
    _GAP, rb"#[ \t]*+define\b[ \t]*+(?:\\\r?\n[ \t]*+)?(", WORD, b")", _REST_OF_DIRECTIVE
)
_FALSE_CONDITION = compile_pattern(rb"\s*+0\s*+(?:/|\Z)")

_CALL = b"(?:" + MACRO + rb"|alignas)\s*+" + PARENTHESES
# A call that ends a type's head is a function that returns the type, unless it can only be an attribute.
_ATTRIBUTE = b"(?=__attribute|__aligned|__declspec|alignas)" + _CALL + b"|" + _CALL + rb"(?=\s*+\w)"
_HEAD_WORD = rb"\s++|\[\[[^\]]*+\]\]|::|" + WORD
_SCOPE_HEAD = compile_pattern(
    rb"\b(?:(?:struct|union|enum|class)\b" + build_repeat(_ATTRIBUTE, _HEAD_WORD, times=b"{0,24}"),
    rb"(?:<.*>[\s\w]*+)?(?::.*)?",
    rb"|namespace\b" + build_repeat(_CALL, _HEAD_WORD, times=b"{0,24}"),
    rb'|extern\s*+""\s*+)\Z',
)
# The longest head of a type, its bases included. It bounds the work of telling one from a function's.
_MAX_HEAD_BYTES = 2000
_LOCAL_TYPE = compile_pattern(
    rb"(?:struct|union|enum|class)\s[^;{}()=]{0,200}+\{|typedef\s|using\s++\w++\s*+="
)
_STATEMENT_START = compile_pattern(rb"\w++(?!\s*+:(?!:))")


class _Conditional(NamedTuple):
    """The scan's depths at an `#if`. Every branch starts from them, as each may open the same brace."""

    kept: int
    dropped: int
    is_disabled: bool


class _Scanner:
    """One pass over a text. With `uses_indentation`, for unbalanced braces, indentation can end a body."""

    def __init__(self, text: bytes, *, uses_indentation: bool) -> None:
        self.code = bytearray()
        self.code_offsets, self.source_offsets = array("i", [0]), array("i", [0])
        self.macro_names: list[bytes] = []
        self.macro_offsets, self.macro_ends = array("i"), array("i")
        self._text = text
        self._uses_indentation = uses_indentation
        self._kept_depth = 0  # Open braces whose contents are kept.
        self._dropped_depth = 0  # Open braces whose contents are dropped.
        self._head = 0  # Where in the code the last brace ended.
        self._body_indent: int | None = None  # The indentation of the dropped body's first statement.
        self._conditionals: list[_Conditional] = []
        self._disabled_depth = 0  # Open `#if 0` branches.

    def run(self) -> bool:
        """Scan the text, and return whether every brace was closed."""
        position = 0
        while True:
            position = (
                self._skip(position) if self._dropped_depth or self._disabled_depth else self._copy(position)
            )
            if self._text.startswith(b"#", position) and (end := self._read_macros(position)) > position:
                position = end
            elif len(self.code) < MAX_SYMBOL_FILE_BYTES and (token := _TOKEN.match(self._text, position)):
                self._handle_token(token)
                position = token.end()
            else:
                self.code += b"};" * self._kept_depth
                return not (self._kept_depth or self._dropped_depth)

    def _copy(self, position: int) -> int:
        end = min(_find_match_end(_CODE, self._text, position), position + MAX_SYMBOL_FILE_BYTES)
        if end > position:
            self._map_offset(len(self.code), position)
            self.code += self._text[position:end]
        return end

    def _map_offset(self, code_offset: int, source_offset: int) -> None:
        self.code_offsets.append(code_offset)
        self.source_offsets.append(source_offset)

    def _end_dropped_body(self, source_offset: int) -> None:
        """Map the brace that closes `DROPPED_BODY` to `source_offset`, where the real body ends."""
        self._dropped_depth = 0
        if self.code.endswith(DROPPED_BODY):
            self._map_offset(len(self.code) - 1, source_offset)

    def _skip(self, position: int) -> int:
        if self._uses_indentation:
            return _find_match_end(_LINE_OF_BODY, self._text, position)
        end = _find_match_end(_BODY, self._text, position)
        can_keep = self._dropped_depth == 1 and not self._disabled_depth and self.code.endswith(DROPPED_BODY)
        if can_keep and _LOCAL_TYPE.search(self._text, position, end + 1):
            self.code[-2:] = KEPT_BODY
            self._kept_depth, self._dropped_depth = self._kept_depth + 1, 0
            return self._copy(position)
        return end

    def _read_macros(self, position: int) -> int:
        """Read a run of `#define` lines. Generated headers hold little else, so this loop is kept tight."""
        text, match, names = self._text, _DEFINE.match, self.macro_names
        while define := match(text, position):
            position = define.end()
            if len(name := define[1]) <= MAX_NAME_BYTES and len(names) < MAX_FILE_MACROS:
                names.append(name)
                self.macro_offsets.append(define.start(1))
                self.macro_ends.append(position)
        return position

    def _handle_token(self, token: re.Match[bytes]) -> None:
        kind = token.lastgroup
        if kind == "directive":
            self._handle_directive(token)
        elif self._disabled_depth:
            return
        elif kind == "open":
            self._open()
        elif kind == "close":
            self._close(token.start())
        elif kind == "line":
            self._handle_indentation(token)
        elif not self._dropped_depth:
            self.code += b" " if kind == "comment" else b'""'

    def _open(self) -> None:
        if self._dropped_depth:
            self._dropped_depth += 1
            return
        start = max(self._head, len(self.code) - _MAX_HEAD_BYTES)
        if _SCOPE_HEAD.search(self.code, max(start, self.code.rfind(b";", start))):
            self._kept_depth += 1
            self.code += SCOPE
        else:
            self._dropped_depth, self._body_indent = 1, None
            self.code += DROPPED_BODY
        self._head = len(self.code)

    def _close(self, offset: int) -> None:
        if self._dropped_depth == 1:
            self._end_dropped_body(offset)
        elif self._dropped_depth:
            self._dropped_depth -= 1
        elif self._kept_depth:
            self._kept_depth -= 1
            self._map_offset(len(self.code), offset)
            self.code += b"}"
            self._head = len(self.code)

    def _handle_indentation(self, line: re.Match[bytes]) -> None:
        """A closing brace or a statement to the left of a body's first statement is where the body ends.

        A first statement that is level with the line above is not in the body, which is still to be typed.
        """
        indent = len(line[0]) - 1
        is_statement = _STATEMENT_START.match(self._text, line.end()) is not None
        if self._body_indent is None:
            if is_statement and indent in (0, self._get_opener_indent(line.start())):
                self._end_dropped_body(line.start())
            self._body_indent = indent if is_statement else None
        elif indent < self._body_indent:
            if self._text.startswith(b"}", line.end()):
                self._dropped_depth = 1
            elif is_statement:
                self._end_dropped_body(line.start())

    def _get_opener_indent(self, line_end: int) -> int | None:
        """Return the indentation of the line that ends at `line_end`, if it ends with `{`."""
        line = self._text[self._text.rfind(b"\n", 0, line_end) + 1 : line_end].rstrip()
        return len(line) - len(line.lstrip()) if line.endswith(b"{") else None

    def _handle_directive(self, directive: re.Match[bytes]) -> None:
        keyword = directive["keyword"]
        if keyword.startswith(b"if"):
            is_disabled = keyword == b"if" and _FALSE_CONDITION.match(directive["condition"]) is not None
            self._conditionals.append(_Conditional(self._kept_depth, self._dropped_depth, is_disabled))
            self._disabled_depth += is_disabled
        elif keyword.startswith((b"el", b"endif")) and self._conditionals:
            conditional = self._conditionals.pop()
            self._disabled_depth -= conditional.is_disabled
            if keyword != b"endif":
                self._conditionals.append(conditional._replace(is_disabled=False))
                self.code += b"};" * (self._kept_depth - conditional.kept)
                self._kept_depth = min(self._kept_depth, conditional.kept)
                self._dropped_depth = conditional.dropped


def _find_match_end(pattern: re.Pattern[bytes], text: bytes, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position
