"""Resolves the params of a search: one query for all three forms, and every default filled in."""

import re
from typing import NamedTuple

from lsp_server.patterns.atoms import PatternError
from lsp_server.patterns.nodes import (
    LINE_END,
    LINE_START,
    Node,
    Sequence,
    Text,
    build_choice,
    wrap_whole_word,
)
from lsp_server.patterns.parse import parse_regex
from lsp_server.patterns.template import Template, parse_template
from lsp_server.protocol.errors import InvalidParamsError
from lsp_server.protocol.limits import DEFAULT_HITS, DEFAULT_PER_FILE, DEFAULT_TIMEOUT_MS, MAX_HITS
from lsp_server.protocol.params import SearchParams
from lsp_server.query.language import SYNTAX_CLASSES, ParsedQuery, Term, parse_query
from lsp_server.query.query import Clause, Condition, Query

UNLIMITED = 2**62

_LINE_BREAK = re.compile(r"\r\n?")


class SymbolTerm(NamedTuple):
    """A `sym:` or `ref:` term. Its condition is completed for each root, from that root's definitions."""

    term: Term
    clause_index: int
    condition_index: int


class SearchRequest(NamedTuple):
    params: SearchParams
    parsed: ParsedQuery
    query: Query
    symbol_terms: list[SymbolTerm]
    template: Template | None
    ignore_case: bool
    whole_word: bool
    max_hits: int
    max_per_file: int
    timeout_seconds: float
    is_ranked: bool
    regex_error: str | None


def resolve_request(params: SearchParams) -> SearchRequest:
    """Raises InvalidParamsError."""
    parsed, case = _parse_terms(params)
    if params.replacement is not None:
        case = "insensitive" if params.preserve_case else "sensitive"
    case = params.case or case
    if "case:" in parsed.switches:
        case = "sensitive" if parsed.switches["case:"] else "insensitive"
    builder = _QueryBuilder(parsed, params, case != "sensitive", params.multiline)
    # Only a parse tells whether a regex holds a capital or a line break.
    ignore_case = builder.ignore_case and not (case == "smart" and builder.has_capital)
    multiline = params.multiline or builder.has_line_break
    if (ignore_case, multiline) != (builder.ignore_case, params.multiline):
        builder = _QueryBuilder(parsed, params, ignore_case, multiline)
    is_uncapped = params.exhaustive or params.keywords is not None
    return SearchRequest(
        params,
        parsed,
        builder.query,
        builder.symbol_terms,
        None if params.replacement is None else builder.build_template(params.replacement),
        ignore_case,
        builder.whole_word,
        min(_apply_default(params.max_hits, MAX_HITS if is_uncapped else DEFAULT_HITS), MAX_HITS),
        min(_apply_default(params.max_per_file, UNLIMITED if is_uncapped else DEFAULT_PER_FILE), UNLIMITED),
        _apply_default(params.timeout_ms, DEFAULT_TIMEOUT_MS) / 1000,
        params.order == "relevance" if params.order else params.query is not None,
        builder.regex_error,
    )


def _parse_terms(params: SearchParams) -> tuple[ParsedQuery, str]:
    """The terms of any form, and the form's default for `case`."""
    if params.query is not None:
        return parse_query(params.query, as_regex=params.regex), "smart"
    if params.pattern is not None:
        texts = filter(None, (params.pattern, *params.or_patterns))
        terms = [Term(text, "regex" if params.regex else "text") for text in texts]
        return ParsedQuery([terms] if terms else []), "insensitive"
    terms = [Term(keyword) for keyword in dict.fromkeys(params.keywords or ()) if keyword.strip()]
    return ParsedQuery([terms] if params.match == "or" and terms else [[term] for term in terms]), "sensitive"


def _apply_default(value: int, default: int) -> int:
    return value if value > 0 else default


class _QueryBuilder:
    """Builds `query`, and records what the terms hold."""

    def __init__(self, parsed: ParsedQuery, params: SearchParams, ignore_case: bool, multiline: bool) -> None:
        self._parsed, self._params, self._multiline = parsed, params, multiline
        self.ignore_case = ignore_case
        self.whole_word = params.keywords is not None or parsed.switches.get("word:", params.whole_word)
        self.has_capital = self.has_line_break = False
        self.regex_error: str | None = None
        self.symbol_terms: list[SymbolTerm] = []
        self._group_tables: list[dict[str, str]] = []
        filters = parsed.filters
        self._syntax_classes = None
        if "in:" in filters or "-in:" in filters:
            self._syntax_classes = frozenset(filters.get("in:", SYNTAX_CLASSES)).difference(
                filters.get("-in:", ())
            )
        clauses = tuple(self._build_clause(index, terms) for index, terms in enumerate(parsed.clauses))
        file_conditions = tuple(
            # These decide their own case, so that a capital in one does not change which lines match.
            Condition(
                Text(_LINE_BREAK.sub("\n", text), ignore_case and text == text.lower()), prefix == "-has:"
            )
            for prefix in ("has:", "-has:")
            for text in filters.get(prefix, ())
        )
        self.query = Query(clauses, file_conditions, multiline, params.invert)

    def build_template(self, source: str) -> Template:
        positive_count = sum(any(not term.negated for term in terms) for terms in self._parsed.clauses)
        is_mixed = any(len({term.negated for term in terms}) > 1 for terms in self._parsed.clauses)
        if self._params.invert or is_mixed or (self._parsed.clauses and positive_count != 1):
            raise InvalidParamsError("`replacement` needs a pattern, or a query with one positive term")
        groups: dict[str, tuple[str, ...]] = {}
        for table in self._group_tables:
            for key, name in table.items():
                groups[key] = (*groups.get(key, ()), name)
        try:
            return parse_template(
                source, groups if self._group_tables else None, preserve_case=self._params.preserve_case
            )
        except PatternError as error:
            raise InvalidParamsError(f"`replacement`: {error}") from None

    def _build_clause(self, clause_index: int, terms: list[Term]) -> Clause:
        conditions = []
        positive = [term for term in terms if not term.negated and term.kind in ("text", "regex")]
        if positive:
            # The longest first, so that it is the one that matches where two start alike.
            positive.sort(key=lambda term: -len(term.text))
            conditions.append(Condition(self._build_node(positive), syntax_classes=self._syntax_classes))
        for term in terms:
            if term.negated:
                conditions.append(Condition(self._build_node([term]), negated=True))
            elif term.kind in ("symbol", "reference"):
                self.symbol_terms.append(SymbolTerm(term, clause_index, len(conditions)))
                conditions.append(
                    Condition(self._build_node([term]))
                    if term.kind == "symbol"
                    else Condition(
                        wrap_whole_word(Text(term.text, False)), syntax_classes=frozenset({"code"})
                    )
                )
        return tuple(conditions)

    def _build_node(self, terms: list[Term]) -> Node:
        node = build_choice([self._parse_term(term) for term in terms])
        if self._params.whole_line:
            return Sequence((LINE_START, node, LINE_END))
        return wrap_whole_word(node) if self.whole_word else node

    def _parse_term(self, term: Term) -> Node:
        if term.kind == "regex":
            try:
                parsed = parse_regex(
                    term.text,
                    ignore_case=self.ignore_case,
                    multiline=self._multiline,
                    namespace=len(self._group_tables),
                )
            except PatternError as error:
                self.regex_error = self.regex_error or str(error).encode(errors="replace").decode()
            else:
                self.has_capital |= parsed.has_capital
                self.has_line_break |= parsed.has_line_break
                if not term.negated:
                    self._group_tables.append(parsed.groups)
                return parsed.node
        text = _LINE_BREAK.sub("\n", term.text) if "\r" in term.text else term.text
        self.has_capital |= any(map(str.isupper, text))
        self.has_line_break |= "\n" in text
        return Text(text, self.ignore_case)
