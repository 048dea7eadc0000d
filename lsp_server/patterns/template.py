"""Replacement templates: their syntax, and their expansion for one match."""

import re
from collections.abc import Mapping

import regex
from msgspec import Struct

from lsp_server.patterns.atoms import PatternError

_TOKEN = re.compile(
    r"\$(?:(?P<number>[0-9]+)|\{(?P<name>\w+)\}|(?P<sign>[$&]))|\\(?P<escape>[nt\\ulUL])", re.DOTALL
)
_ESCAPES = {"n": "\n", "t": "\t", "\\": "\\"}
_LINE_BREAK = re.compile(r"\r\n?")
_WORD_SEPARATOR = re.compile(r"([-_ ])")


class GroupReference(Struct, frozen=True):
    # The engine's names for the group, one for each alternative pattern. Empty for the whole match.
    names: tuple[str, ...]
    # VS Code's modifiers, in order: `u` and `l` change one character, `U` and `L` all that remain.
    case_modifiers: str = ""


class Template(Struct, frozen=True):
    parts: tuple[str | GroupReference, ...]
    preserve_case: bool

    def expand(self, match: regex.Match[str] | str) -> str:
        """The replacement for `match`, which may be the matched text if the pattern has no group.

        Its line breaks are `\\n`.
        """
        text = "".join([part if isinstance(part, str) else _expand_group(part, match) for part in self.parts])
        return _transfer_case(get_matched_text(match), text) if self.preserve_case else text


def parse_template(
    source: str, groups: Mapping[str, tuple[str, ...]] | None, *, preserve_case: bool
) -> Template:
    """`groups` is None for fixed text, whose replacement is literal. Raises PatternError."""
    source = _LINE_BREAK.sub("\n", source)
    if groups is None:
        return Template((source,), preserve_case)
    parts: list[str | GroupReference] = []
    modifiers = ""
    offset = 0

    def add_text(text: str) -> None:
        nonlocal modifiers
        if text:
            parts.append(_apply_case_modifiers(text, modifiers))
            modifiers = ""

    for token in _TOKEN.finditer(source):
        add_text(source[offset : token.start()])
        offset = token.end()
        if token["escape"] in _ESCAPES or token["sign"] == "$":
            add_text(_ESCAPES.get(token["escape"], "$"))
        elif token["escape"]:
            modifiers += token["escape"]
        else:
            key = token["number"] or token["name"] or "0"
            key = (key.lstrip("0") or "0") if key.isdigit() else key
            if key != "0" and key not in groups:
                raise PatternError(f"{token[0]} names no group of the pattern")
            parts.append(GroupReference(groups.get(key, ()), modifiers))
            modifiers = ""
    add_text(source[offset:])
    return Template(tuple(parts), preserve_case)


def get_matched_text(match: regex.Match[str] | str) -> str:
    return match if isinstance(match, str) else match[0]


def _expand_group(reference: GroupReference, match: regex.Match[str] | str) -> str:
    if isinstance(match, str) or not reference.names:
        text = get_matched_text(match)
    else:
        text = "".join([match[name] or "" for name in reference.names])
    return _apply_case_modifiers(text, reference.case_modifiers)


def _apply_case_modifiers(text: str, modifiers: str) -> str:
    done = ""
    for modifier in modifiers:
        convert = str.upper if modifier in "uU" else str.lower
        if modifier in "UL":
            return done + convert(text)
        done, text = done + convert(text[:1]), text[1:]
    return done + text


def _transfer_case(original: str, text: str) -> str:
    """Give `text` the case of `original`, word by word if both have the same separators."""
    old_words, new_words = _WORD_SEPARATOR.split(original), _WORD_SEPARATOR.split(text)
    if len(old_words) > 1 and old_words[1::2] == new_words[1::2]:
        return "".join(map(_transfer_word_case, old_words, new_words, strict=True))
    return _transfer_word_case(original, text)


def _transfer_word_case(original: str, text: str) -> str:
    if original.isupper():
        return text.upper()
    if original.islower():
        return text.lower()
    if original[:1].isupper():
        return _apply_case_modifiers(text, "u")
    return _apply_case_modifiers(text, "l") if original[:1].islower() else text
