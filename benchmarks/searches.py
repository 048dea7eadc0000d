"""A search as LSP params and as ripgrep arguments, and its timed result."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

# The protocol's default caps, which make a "first page".
PAGE_HITS = 100
PAGE_HITS_PER_FILE = 20

type Hit = tuple[str, int]
"""A root-relative file and a line number."""


@dataclass(frozen=True)
class SearchResult:
    elapsed_ms: float
    hits: list[Hit]


@dataclass(frozen=True)
class Search:
    text: str
    params: dict[str, Any]
    ripgrep: list[str] = field(default_factory=list)

    def add_options(self, params: dict[str, Any], *ripgrep: str) -> Search:
        return replace(self, params=self.params | params, ripgrep=[*self.ripgrep, *ripgrep])


type SearchFunction = Callable[[Search], SearchResult]


def make_literal_search(text: str) -> Search:
    # Lower case is the only way to make fff ignore case, as the `pattern` form does.
    text = text.lower()
    return Search(text, {"pattern": text}, ["--ignore-case", "--fixed-strings", "-e", text])


def make_regex_search(pattern: str, case: str = "insensitive") -> Search:
    flag = "--ignore-case" if case == "insensitive" else "--case-sensitive"
    return Search(pattern, {"pattern": pattern, "regex": True, "case": case}, [flag, "-e", pattern])


def make_query_search(word: str) -> Search:
    """A word typed in a search box: smart case, ranked."""
    return Search(word, {"query": word}, ["--smart-case", "--fixed-strings", "-e", word])


def make_any_keyword_search(*words: str) -> Search:
    flags = ["--word-regexp", "--fixed-strings", *(f"--regexp={word}" for word in words)]
    return Search(" or ".join(words), {"keywords": words, "match": "or"}, flags)


def make_both_keywords_search(one: str, other: str) -> Search:
    either_order = rf"\b{one}\b.*\b{other}\b|\b{other}\b.*\b{one}\b"
    return Search(f"{one} and {other}", {"keywords": [one, other]}, ["-e", either_order])
