"""The terms of a query that ranking compares lines and names with."""

import re
from typing import NamedTuple, Self

from lsp_server.patterns.characters import fold_case, is_word_character
from lsp_server.query.request import SearchRequest

# What may stand between adjacent terms: `smart case`, `smart_case`, `smartCase` and `smart-case`.
_SEPARATORS = (" ", "_", "", "-")
_SEPARATED_WORDS = re.compile(r"[\w$]+(?:[- ][\w$]+)+[?!]?")


class PlainTerm(NamedTuple):
    text: str
    # Case-folded if the search ignores case.
    needle: str
    # Whether the first and the last character are word characters.
    starts_word: bool
    ends_word: bool


class PlainTerms(NamedTuple):
    """The terms that are neither negated nor regexes."""

    # The alternatives of each clause that has such terms.
    clauses: list[list[PlainTerm]]
    # The ways to join the terms, if there are several, all plain and with no `OR`.
    joined: list[PlainTerm]
    # The query, if it is words that one name may join: `smart case` or `max-columns`. Otherwise empty.
    joined_name: str
    ignore_case: bool

    @classmethod
    def from_request(cls, request: SearchRequest) -> Self:
        def build_alternatives(texts: list[str]) -> list[PlainTerm]:
            return [
                PlainTerm(
                    text,
                    fold_case(text) if request.ignore_case else text,
                    is_word_character(text[0]),
                    is_word_character(text[-1]),
                )
                for text in texts
            ]

        if request.query.invert or request.query.multiline:
            return cls([], [], "", request.ignore_case)
        positive = [clause for clause in request.parsed.clauses if not all(term.negated for term in clause)]
        clauses = [
            texts
            for clause in positive
            if (texts := [term.text for term in clause if not term.negated and term.kind != "regex"])
        ]
        is_phrase = len(clauses) == len(positive) == sum(map(len, positive))
        words = [texts[0] for texts in clauses] if is_phrase else []
        joined_name = phrase if _SEPARATED_WORDS.fullmatch(phrase := " ".join(words)) else ""
        separators = _SEPARATORS if joined_name else _SEPARATORS[:1]
        joined = build_alternatives([separator.join(words) for separator in separators] if words[1:] else [])
        return cls(list(map(build_alternatives, clauses)), joined, joined_name, request.ignore_case)
