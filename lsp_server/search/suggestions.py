"""Suggestions: the definitions and files that a query most likely means, though no line match gives them."""

import dataclasses
import re
from collections.abc import Iterator
from itertools import islice
from operator import itemgetter

from msgspec.structs import replace

from lsp_server.definitions.limits import PICKER_LIMITS, RANKING_LIMITS, LookupLimits
from lsp_server.definitions.lookup import find_definitions
from lsp_server.definitions.symbol import Symbol
from lsp_server.execution.context import SearchContext
from lsp_server.execution.execution import find_hits
from lsp_server.execution.plan import SearchPlan
from lsp_server.patterns.nodes import LINE_START, Node, Text
from lsp_server.protocol.hits import Hit
from lsp_server.protocol.text import count_columns, replace_surrogates
from lsp_server.query.query import Query
from lsp_server.query.request import SearchRequest
from lsp_server.ranking.paths import PathQuery, find_named_paths
from lsp_server.ranking.score import DefinitionMatch, Score, WordMatch
from lsp_server.scope.priority import FileRole, Priority, build_priority
from lsp_server.search.files import build_file_uris
from lsp_server.symbols.kinds import Kind
from lsp_server.symbols.matching import ContainerFit, Fit, NameQuery, parse_name_queries

# Shorter text abbreviates too many names.
MIN_ABBREVIATION_LENGTH = 3

_ABBREVIATION_LIMITS = PICKER_LIMITS._replace(loosest=Fit.WORD_STARTS, target_count=20, max_loose_pages=48)
# Words, separated as in a name, a qualified name or a phrase, and perhaps the parentheses of a call.
_NAME = re.compile(r"([\w$]+(?:(?:[-. #:\\]|::|->)[\w$]+)*[?!]?)(?:\(\)?)?")


def find_suggestions(
    request: SearchRequest, plans: list[SearchPlan], best_score: Score | None, context: SearchContext
) -> list[Hit]:
    """`best_score` is that of the first hit, or None if there is no hit. Raises CancelledError."""
    if not (text := _get_plain_text(request)):
        return []
    # A suggested file was not searched, so it must not show in the result's counts and notes.
    context = dataclasses.replace(context, skipped=set(), undecodable=set())
    limit = request.params.max_suggestions
    files: list[tuple[int, Hit]] = []
    definitions: list[tuple[Symbol, Hit]] = []
    is_defined = best_score is not None and best_score.definition <= DefinitionMatch.SAME_WORDS
    # A lower-case word that has hits, such as `config`, is rarely meant as the name of a file.
    may_name_file = not text.isidentifier() or best_score is None or not (is_defined or text.islower())
    for plan in plans:
        priority = build_priority(plan.scope.snapshot, request.params.active_uri)
        if may_name_file:
            files += islice(_suggest_files(text, plan, priority, context), limit)
        if not is_defined and not files:
            symbols = _find_symbols(text, best_score, plan, priority, context)
            definitions += islice(_suggest_definitions(symbols, plan, context), limit)
    files.sort(key=itemgetter(0))
    definitions.sort(key=itemgetter(0))
    return [hit for _, hit in files or definitions][:limit]


def _get_plain_text(request: SearchRequest) -> str:
    """The terms joined by spaces. Empty if the query has a condition that a suggestion cannot honour."""
    params, parsed = request.params, request.parsed
    is_plain = all(
        len(terms) == 1 and terms[0].kind == "text" and not terms[0].negated for terms in parsed.clauses
    )
    excludes_code = "code" not in parsed.filters.get("in:", ["code"]) or "code" in parsed.filters.get(
        "-in:", ()
    )
    if params.query is None or params.invert or not is_plain or excludes_code:
        return ""
    return " ".join(terms[0].text for terms in parsed.clauses).strip()


def _suggest_files(
    text: str, plan: SearchPlan, priority: Priority, context: SearchContext
) -> Iterator[tuple[int, Hit]]:
    snapshot = plan.scope.snapshot
    query = PathQuery.parse(text, snapshot.root)
    named = find_named_paths(" ".join(query.terms), plan.scope, priority, context.token)
    for path, sort_key in zip(snapshot.listing.paths[named.file_ids], named.sort_keys.tolist(), strict=True):
        hit = _read_line(plan, path, query.line, LINE_START, context) if query.line else None
        if hit and query.column:
            column = count_columns(hit.text[: query.column - 1], context.position_encoding)
            hit.ranges = [(column, column)]
        elif hit := hit or _read_line(plan, path, 1, LINE_START, context):
            hit.ranges = []
        elif plan.query.file_conditions:
            continue
        else:
            # The file is empty or binary.
            uri = build_file_uris(snapshot, [path])[0]
            hit = Hit(replace_surrogates(path), uri, 1, "", [], snapshot.name)
        hit.kind = "file"
        yield sort_key, hit


def _find_symbols(
    text: str, best_score: Score | None, plan: SearchPlan, priority: Priority, context: SearchContext
) -> list[Symbol]:
    """The symbols that fit `text` well enough to be listed above a hit with `best_score`."""
    if not (name := _NAME.fullmatch(text)):
        return []
    query = parse_name_queries(name[1])[0]
    if best_score is None or best_score.terms_apart or best_score.partial_word == WordMatch.INSIDE:
        # No line has the text itself at the start of a word, so it may be an abbreviation.
        may_abbreviate = bool(query.container) or len(query.name) >= MIN_ABBREVIATION_LENGTH
    elif not name[1].isidentifier() or not _is_in_code(best_score):
        may_abbreviate = False
    else:
        return []

    def find_best_symbols(query: NameQuery, limits: LookupLimits) -> list[Symbol]:
        symbols = find_definitions(query, limits, plan.scope, priority, context)
        symbols = [each for each in symbols if each.kind != Kind.HEADING]
        # `Pool.close` means a method of another class in pool.py only if `Pool` has none.
        return [each for each in symbols if each.container_fit <= ContainerFit.PACKAGE] or [
            each for each in symbols if each.container_fit == ContainerFit.ANCESTOR
        ]

    symbols = find_best_symbols(query, RANKING_LIMITS)
    if not symbols and may_abbreviate:
        symbols = find_best_symbols(query, _ABBREVIATION_LIMITS)
    if not symbols and query.container and best_score is None:
        # A stack trace may qualify a name by something that is no container here, such as a Go package.
        symbols = find_best_symbols(NameQuery(query.name), RANKING_LIMITS)
        symbols = [each for each in symbols if each.name == query.name and not each.is_declaration]
        return symbols if len(symbols) == 1 else []
    return symbols


def _is_in_code(score: Score) -> bool:
    return score.role <= FileRole.TEST and not score.comment


def _suggest_definitions(
    symbols: list[Symbol], plan: SearchPlan, context: SearchContext
) -> Iterator[tuple[Symbol, Hit]]:
    for symbol in symbols:
        if hit := _read_line(plan, symbol.path, symbol.line + 1, Text(symbol.name, False), context):
            hit.ranges = [span for span in hit.ranges if span[0] == symbol.column] or hit.ranges[:1]
            hit.kind, hit.container = "definition", symbol.container or None
            yield symbol, hit


def _read_line(plan: SearchPlan, path: str, line: int, node: Node, context: SearchContext) -> Hit | None:
    """The hit of `node` on that line, if the file passes the `has:` filters of `plan`."""
    query = replace(Query.from_nodes([node]), file_conditions=plan.query.file_conditions)
    plan = replace(plan, query=query, max_hits=1, max_per_file=1)
    # A restriction to lines would test every line of the file.
    plan = plan.restrict_to_paths([path]) if line == 1 else plan.restrict_to_lines([(path, line)])
    return next((file.hits[0] for file in find_hits(plan, context)), None)
