"""Splits the query language into terms and filters. It never fails: what is not syntax is text."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from lsp_server.symbols.languages import find_languages

SYNTAX_CLASSES = frozenset({"code", "comment", "string"})

# A quote closes only before a space or the end, and a backslash before the very last quote is text. A second
# colon, as in `path::Path`, is code.
_TOKEN = re.compile(
    r"""(?P<prefix>(?:-?(?:path|lang|has|in)|case|word|changed|open|sym|ref|(?:not:)?re|not):(?=[^\s:]))?
        (?:"(?P<quoted>(?:\\"(?!\Z)|[^"]|"(?=\S))*+)"?|(?P<bare>\S+))""",
    re.VERBOSE | re.DOTALL,
)
_SWITCHES = {"yes": True, "no": False}


class Term(NamedTuple):
    text: str
    kind: Literal["text", "regex", "symbol", "reference"] = "text"
    negated: bool = False


_TERM_PREFIXES = {
    "": Term(""),
    "re:": Term("", "regex"),
    "not:": Term("", negated=True),
    "not:re:": Term("", "regex", negated=True),
    "sym:": Term("", "symbol"),
    "ref:": Term("", "reference"),
}


@dataclass
class ParsedQuery:
    """A line must match one term from each clause."""

    clauses: list[list[Term]] = field(default_factory=list)
    # The values of each filter, by its prefix, such as "-path:".
    filters: dict[str, list[str]] = field(default_factory=dict)
    # By prefix: "case:" and "word:".
    switches: dict[str, bool] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def parse_query(query: str, *, as_regex: bool) -> ParsedQuery:
    parsed = ParsedQuery()
    tokens = []
    # The query without its filters and switches.
    text = ""
    offset = 0
    for token in _TOKEN.finditer(query):
        prefix, value = token["prefix"], _get_value(token)
        if prefix in ("case:", "word:") and value in _SWITCHES:
            parsed.switches[prefix] = _SWITCHES[value]
        elif prefix and _is_filter(prefix, value):
            if value:
                parsed.filters.setdefault(prefix, []).append(value)
        else:
            if prefix in ("lang:", "-lang:"):
                parsed.notes.append(f"No language is named `{value}`, so `{token[0]}` was searched as text.")
            text += query[offset : token.end()]
            tokens.append(token)
        offset = token.end()
    if as_regex:
        parsed.clauses = [[Term(text.strip(), "regex")]] if text.strip() else []
        return parsed
    is_joining = False
    for index, token in enumerate(tokens):
        if token[0] == "OR" and parsed.clauses and not is_joining and index + 1 < len(tokens):
            is_joining = True
        elif (term := _parse_term(token)).text:
            parsed.clauses.append([*(parsed.clauses.pop() if is_joining else []), term])
            is_joining = False
    return parsed


def _is_filter(prefix: str, value: str) -> bool:
    match prefix.removeprefix("-"):
        case "path:" | "has:" | "changed:":
            return True
        case "lang:":
            return bool(find_languages(value))
        case "in:":
            return value in SYNTAX_CLASSES
        case "open:":
            return value == "yes"
    return False


def _get_value(token: re.Match[str]) -> str:
    return token["bare"] or token["quoted"].replace('\\"', '"')


def _parse_term(token: re.Match[str]) -> Term:
    term = _TERM_PREFIXES.get(token["prefix"] or "")
    return term._replace(text=_get_value(token)) if term else Term(token[0])
