"""Blanks the parts of C and C++ declarations that name nothing and mislead the parser.

Real code is full of words that only the preprocessor understands: `static int __init probe(void)
__releases(lock)`, `class API Widget`. No list of them can be complete, so they are known by their
position: a declaration needs one type and one name. Parameters, initial values and data members go too, since
they hold more such words and none of our definitions. Every byte that stays keeps its offset.
"""

import re
from typing import NamedTuple

from lsp_server.symbols.c_family.outline import DROPPED_BODY, KEPT_BODY, SCOPE
from lsp_server.symbols.c_family.patterns import (
    LETTER,
    MACRO,
    PARENTHESES,
    WORD,
    build_brackets,
    build_repeat,
    compile_pattern,
)


def strip_annotations(code: bytes) -> bytes:
    """Replace with spaces the parts of an outline's `code` that the parser does not need."""
    code = _STRUCTURED_BINDING.sub(rb"\1 \2 ", code)
    for pattern, replacement in _REPLACEMENTS:
        code = _replace_padded(pattern, replacement, code)
    statements = []
    scopes = [_FILE]
    closed = _FILE  # The scope that the last statement ended, if it ended one.
    for head, end in _STATEMENT.findall(code):
        scope, opened = scopes[-1], _BODY
        head = head.replace(DROPPED_BODY, b"=x")
        spans: list[_Span] = []
        if scope.keyword == b"enum":
            spans = [span for entry in _ENUMERATOR.finditer(head) for span in (entry.span(1), entry.span(2))]
        elif end == SCOPE and (opener := _OPENER.search(head)):
            opened, spans = _parse_scope_head(head, opener)
        elif closed.keyword in _TYPE_KEYWORDS:
            if closed.is_typedef or scope is not _BODY:
                spans = _select_declarators(head, 0, is_typedef=closed.is_typedef)
        elif end not in (b"}", b""):
            spans = _select_declaration(head, scope, has_body=end != b";")
            if not spans and end in (b";", DROPPED_BODY):
                end = b" " * len(end)
        statements.append(_keep_spans(head, spans) + end)
        if end in (SCOPE, KEPT_BODY):
            scopes.append(opened)
        closed = scopes.pop() if end == b"}" and len(scopes) > 1 else _FILE
    return b"".join(statements).rstrip()


class _Scope(NamedTuple):
    keyword: bytes | None
    name: bytes = b""
    is_typedef: bool = False


_Span = tuple[int, int]
_Unit = re.Match[bytes]
"""A name, perhaps qualified, as group 1. Group 2 has its parentheses, if it is called."""

_FILE = _Scope(None)
_BODY = _Scope(b"body")
_TYPE_KEYWORDS = frozenset({b"struct", b"union", b"class", b"enum"})
_BUILT_IN = frozenset(b"bool char double float int long short signed unsigned void".split())
_CONSTANT = frozenset({b"const", b"constexpr"})
_QUALIFIERS = _CONSTANT | frozenset(
    b"consteval constinit explicit extern friend inline mutable noreturn register restrict static"
    b" thread_local typedef typename virtual volatile _Atomic _Noreturn _Thread_local __extension__"
    b" __forceinline __inline __inline__ __restrict __restrict__ __thread".split()
)

_ATTRIBUTE = rb"_(?<!\w_)_(?:attribute(?:__)?|declspec|aligned|section|asm(?:__)?)\s*+" + PARENTHESES
# A macro called with numbers, as in `__printf(1, 2)`, cannot be the function that is declared.
_NUMBERED_ATTRIBUTE = rb"_(?<!\w_)_\w++\(\d[\d, ]*+\)"
# Parentheses with more brackets after them are part of a declarator: `int (*handler)(void)`.
_PARAMETERS = PARENTHESES + rb"(?!\s*+(?:\(|\[(?!\[)))"
_OLD_STYLE_PARAMETERS = rb"\)" + build_repeat(rb"\s*+\w[^;{}()]{1,200}+;", times=b"{1,20}") + rb"\s*+(?=\{)"
_NOT_OPERATOR = rb"(?<!operator.)(?<!operator .)"
_SQUARE_BRACKETS = build_brackets(
    rb"\[", rb"\]", rb"[^\[\];]++", unless=_NOT_OPERATOR + rb"(?<!new.)(?<!delete.)"
)
_ANGLE_BRACKETS = build_brackets(
    b"<", b">", rb"[^<>;{}]++", rb"\{\}", unless=_NOT_OPERATOR + rb"(?<!<<)(?![<=])"
)
_VALUE = (
    b"=" + _NOT_OPERATOR + rb"(?<![-+*/%^&|!=<>]=)(?=[^,;{}=]|\{\})" + build_repeat(rb"[^,;{}]++", rb"\{\}")
)
# In order, each with its replacement. Every pattern starts with a fixed byte, which `re` finds quickly.
_REPLACEMENTS = (
    (compile_pattern(_ATTRIBUTE), b""),
    (compile_pattern(_NUMBERED_ATTRIBUTE), b""),
    (compile_pattern(_PARAMETERS), b"()"),
    (compile_pattern(_OLD_STYLE_PARAMETERS), b")"),
    (compile_pattern(_SQUARE_BRACKETS), b""),
    (compile_pattern(_ANGLE_BRACKETS), b""),
    (compile_pattern(rb"template(?<!\wtemplate)\b"), b""),
    (compile_pattern(_VALUE), b"=x"),  # A name is both an expression and a type, as `using T = x` needs.
)

_STRUCTURED_BINDING = compile_pattern(rb"(auto[\s&]*+)\[([\w\s,]++)\]")
_BRACE_INITIALIZER = rb"[^;{}(]*+\{\}(?=\s*+[,;])"
_STATEMENT = compile_pattern(b"(", build_repeat(_BRACE_INITIALIZER), rb"[^;{}]*+)(\{.|[;}]|\Z)")
_LABELS = compile_pattern(
    build_repeat(rb"[^:]*?\b(?:public|protected|private|signals|slots|Q_SIGNALS|Q_SLOTS)\s*+:(?!:)")
)
_OPENER = compile_pattern(
    rb'\b(?:extern\s*+""|(?P<keyword>struct|union|class|enum|namespace)\b)',
    rb"(?:(?<=enum)\s++(?:class|struct)\b)?",
    b"(?P<words>" + build_repeat(rb"\s*+(?:" + WORD + rb"|::|\(\))", times=b"{0,24}") + rb")\s*+(?::|\Z)",
)
_UNIT = compile_pattern(b"(~?", WORD, build_repeat(rb"\s*+::\s*+~?" + WORD), rb")(\s*+\(\))?")
_OPERATOR = rb"operator\b(?:\s*+\(\)|[^()]{1,200}+)"
_AFTER_PARAMETERS = b"(?:" + MACRO + rb"|(?:const|volatile|noexcept|throw|override|final|asm|try)\b)"
_FUNCTION = compile_pattern(
    b"(?<!" + LETTER + rb")(?!(?:decltype|_*typeof_*|requires)\b)",
    b"(?P<name>"
    + build_repeat(WORD + rb"\s*+::\s*+", times=b"{0,12}")
    + b"(?:"
    + _OPERATOR
    + b"|~?"
    + WORD
    + b"))",
    rb"\s*+(?P<parameters>\(\))",
    build_repeat(rb"\s*+" + _AFTER_PARAMETERS + rb"(?:\s*+\(\))?", rb"\s*+&", times=b"{0,12}"),
    rb"\s*+(?:[:=,]|->|requires\b|\Z)",
)
_TAKES_NO_TYPE = compile_pattern(rb"~\w|\boperator\s++(?!new\b|delete\b|co_await\b)\w")
_IN_PARENTHESES = compile_pattern(
    rb"\((?:[\s\w:]{0,200}+(?P<pointer>[*&^]))?[\s*]*+",
    build_repeat(rb"\w++[\s*]++(?=\w)", times=b"{0,8}"),
    b"(?P<name>" + WORD + rb")\s*+(?P<inner>\(\))?\s*+\)\s*+(?P<outer>\(\))?",
)
_ALIAS = compile_pattern(rb"\b(?:using|concept|namespace)\s++", WORD, rb"\s*+=x")
_ENUMERATOR = compile_pattern(b"(", WORD, rb")[^,]*+(,?)")
_DECLARATOR = compile_pattern(rb"([^,=]++)[^,]*+(,?)")
_FIRST_DECLARATOR = compile_pattern(rb"[^,=]*+")
_LISTED_MEMBER = compile_pattern(rb"[^\s)]\s*+\(\)|operator|typedef|using|static")
# A comma continues a constructor's initializers. The other signs are Objective-C, which shares `.h`.
_NO_DECLARATION = compile_pattern(rb"\s*+[-+,]|[^@]*+@(?!end\b)")
_LISTED_LOCAL = compile_pattern(rb"\b(?:typedef|using)\b")
# Line breaks and indentation stay, since a large outline is split into windows by them.
_TO_WHITESPACE = bytes(byte if byte in b"\t\n" else 32 for byte in range(256))
_is_macro = compile_pattern(MACRO).fullmatch


def _replace_padded(pattern: re.Pattern[bytes], replacement: bytes, code: bytes) -> bytes:
    return pattern.sub(lambda match: replacement.ljust(len(match[0])), code)


def _keep_spans(head: bytes, spans: list[_Span]) -> bytes:
    """Blank everything in `head` outside `spans`."""
    kept = bytearray(head.translate(_TO_WHITESPACE))
    for start, end in spans:
        kept[start:end] = head[start:end]
    return bytes(kept)


def _find_word_spans(word: bytes, units: list[_Unit]) -> list[_Span]:
    return [unit.span() for unit in units if unit[0] == word]


def _parse_scope_head(head: bytes, opener: re.Match[bytes]) -> tuple[_Scope, list[_Span]]:
    """`class API Widget final : Base` is `class Widget`."""
    typedef = _find_word_spans(b"typedef", list(_UNIT.finditer(head, 0, opener.start())))
    name = _choose_name([unit for unit in _UNIT.finditer(head, *opener.span("words")) if unit[0] != b"final"])
    spans = [*typedef, (opener.start(), opener.start("words")), *([name.span()] if name else [])]
    return _Scope(
        opener["keyword"], name[0].rpartition(b":")[2].strip() if name else b"", bool(typedef)
    ), spans


def _choose_name(units: list[_Unit]) -> _Unit | None:
    words = [unit for unit in units if not unit[2] and unit[0] not in _QUALIFIERS]
    words = [word for word in words if not _is_macro(word[0])] or words
    return words[-1] if words else None


def _select_declarators(head: bytes, start: int, *, is_typedef: bool) -> list[_Span]:
    """Select the names, and the commas between them, in `*a __packed, b = x`, which follows a type."""
    spans = []
    for declarator in _DECLARATOR.finditer(head, start):
        units = list(_UNIT.finditer(head, *declarator.span(1)))
        functions = [unit for unit in units if unit[2] and not _is_macro(unit[1])]
        # A reserved word after a closing brace is more often `__packed` than a variable.
        names = [unit for unit in units if is_typedef or not unit[0].startswith(b"__")]
        if name := functions[0] if functions else _choose_name(names):
            spans += [name.span(), declarator.span(2)]
    return spans[:-1]


def _select_declaration(head: bytes, scope: _Scope, *, has_body: bool) -> list[_Span]:
    """Select what to keep of a statement that opens no scope: nothing, unless it declares a symbol."""
    is_member = scope.keyword in _TYPE_KEYWORDS
    if (is_member and not _LISTED_MEMBER.search(head)) or (scope is _BODY and not _LISTED_LOCAL.search(head)):
        return []
    if _NO_DECLARATION.match(head) or (not has_body and b"friend " in head):
        return []
    if b"=" in head and (alias := _ALIAS.search(head)):
        return [alias.span()]
    start = labels.end() if is_member and b":" in head and (labels := _LABELS.match(head)) else 0
    comma = -1 if has_body or b"operator" in head else head.find(b",", start)
    first = head if comma < 0 else head[:comma]
    function = _FUNCTION.search(first, start) if b"()" in first else None
    if function and not _is_attribute(function, first, is_member=is_member):
        spans = _select_function(function, list(_UNIT.finditer(first, start, function.start())), scope)
    else:
        spans = _select_variable(first, start)
    if (
        spans
        and comma >= 0
        and (others := _select_declarators(head, comma + 1, is_typedef=b"typedef" in first))
    ):
        spans += [(comma, comma + 1), *others]
    return spans


def _is_attribute(call: re.Match[bytes], head: bytes, *, is_member: bool) -> bool:
    """Whether it only annotates a variable, as in `int a SEC() = x` and `int (*log)() PRINTF()`."""
    if not _is_macro(call["name"]):
        return False
    return (call[0].endswith(b"=") and not is_member) or bool(_IN_PARENTHESES.search(head, 0, call.start()))


def _select_function(function: re.Match[bytes], before: list[_Unit], scope: _Scope) -> list[_Span]:
    name = function["name"]
    spans = [function.span("name"), function.span("parameters")]
    if name == scope.name or _TAKES_NO_TYPE.search(name):
        return spans
    types = [unit for unit in before if unit[1] not in _QUALIFIERS]
    if types and _is_return_type(types[-1], name):
        return [*_find_word_spans(b"typedef", before), types[-1].span(1), *spans]
    # With no type it is a constructor, or else a call of a macro.
    return spans if b"::" in name else []


def _is_return_type(unit: _Unit, name: bytes) -> bool:
    """`API(int) open()` declares a function. `module_init() module_exit()` only calls two macros."""
    if not unit[2]:
        return True
    return not name.isupper() and (not unit[1].islower() or b"type" in unit[1])


def _select_variable(head: bytes, start: int) -> list[_Span]:
    """Select the first declarator of a variable, a type definition or a forward declaration."""
    end = first.end() if (first := _FIRST_DECLARATOR.match(head, start)) else start
    wrapped = _IN_PARENTHESES.search(head, start, end)
    units = list(_UNIT.finditer(head, start, wrapped.start() if wrapped else end))
    words = [unit for unit in units if unit[1] not in _QUALIFIERS]
    if wrapped:
        # `(*f())()` and `(f)()` are functions, and `(*f)()` is a pointer to one.
        parameters = "inner" if wrapped["pointer"] else "outer"
        name = [wrapped.span("name"), *([wrapped.span(parameters)] if wrapped[parameters] else [])]
    else:
        words, name = _split_name(words)
    if not words or _find_word_spans(b"using", words):
        return []
    # In C, `struct class c` is a variable.
    if words[-1][0] in _TYPE_KEYWORDS and not _find_word_spans(b"struct", words[:-1]):
        return [words[-1].span(), *name]
    typedef = _find_word_spans(b"typedef", units)
    return [*(typedef or _select_storage_words(head, units, end)), words[-1].span(1), *name]


def _select_storage_words(head: bytes, units: list[_Unit], end: int) -> list[_Span]:
    """Select the words that mark a declaration or a constant. A pointer to a constant is a variable."""
    pointer = head.rfind(b"*", 0, end)
    constant = [unit.span() for unit in units if unit[0] in _CONSTANT and unit.start() > pointer]
    return [*_find_word_spans(b"extern", units), *_find_word_spans(b"static", units), *constant]


def _split_name(words: list[_Unit]) -> tuple[list[_Unit], list[_Span]]:
    """The name is the last word, unless only reserved ones follow a likely one: `int n __read_mostly`."""
    last = len(words) - 1
    while last >= 0 and words[last][2]:
        last -= 1
    if last < 1:
        return [], []
    index = last
    while index > 0 and words[index][0].startswith(b"__"):
        index -= 1
    if index == 0 or words[index][0] in _BUILT_IN or _TYPE_KEYWORDS & {words[index - 1][0], words[index][0]}:
        index = last
    return words[:index], [words[index].span()]
