"""The refinement passes. When a page is full, each looks further for one class of better hits."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from lsp_server.patterns.nodes import Node, Text, build_choice, wrap_whole_word
from lsp_server.query.query import Clause, Condition
from lsp_server.ranking.score import Score, WordMatch
from lsp_server.ranking.terms import PlainTerms

# A refinement is skipped if this many hits are as good as those that it looks for.
TOP_ROW_COUNT = 20
# In a root with more files, each refinement takes about as long as the first pass, so it runs less often.
LARGE_ROOT_FILE_COUNT = 5_000
# How much one refinement may read, in a small and in a large root. The index knows neither case nor syntax,
# so a refinement could otherwise read every candidate.
MAX_COST_BYTES = 24 * 2**20
LARGE_ROOT_MAX_COST_BYTES = 3 * 2**20
MAX_REFINED_FILE_BYTES = 2**20


class Refinement(NamedTuple):
    # Added to the query.
    clauses: tuple[Clause, ...]
    # The worst `terms_apart`, `comment`, `partial_word` and `other_case` of a hit that makes it unnecessary.
    sufficient_factors: tuple[int, int, int, int]
    max_cost_bytes: int

    def is_needed(self, scores: Iterable[Score]) -> bool:
        factors = self.sufficient_factors
        sufficient = (
            score
            for score in scores
            if (score.terms_apart, score.comment, score.partial_word, score.other_case) <= factors
        )
        return next(islice(sufficient, TOP_ROW_COUNT - 1, None), None) is None


def plan_refinements(terms: PlainTerms, file_count: int) -> list[Refinement]:
    """The best class first, for a root with `file_count` files."""
    is_large = file_count > LARGE_ROOT_FILE_COUNT
    cost_bytes = LARGE_ROOT_MAX_COST_BYTES if is_large else MAX_COST_BYTES
    # A page of word starts most likely means that the user is still typing the word.
    word_factors = (WordMatch.START, 1) if is_large else (WordMatch.WHOLE, 0)
    is_apart = int(bool(terms.joined))
    refinements = []
    if terms.joined:
        joined = build_choice([Text(term.text, terms.ignore_case) for term in terms.joined])
        clauses: tuple[Clause, ...] = (_require(wrap_whole_word(joined)),)
        refinements.append(Refinement(clauses, (0, 0, WordMatch.WHOLE, 1), cost_bytes))
        refinements.append(Refinement((_require(joined),), (0, 1, WordMatch.INSIDE, 1), cost_bytes))
    if terms.clauses:
        words = (build_choice([Text(term.text, False) for term in clause]) for clause in terms.clauses)
        clauses = tuple(_require(wrap_whole_word(word)) for word in words)
        refinements.append(Refinement(clauses, (is_apart, 0, *word_factors), cost_bytes))
    # If the page is mostly comments, the query itself is run further.
    return [*refinements, Refinement((), (is_apart, 0, WordMatch.INSIDE, 1), cost_bytes)]


def _require(node: Node) -> Clause:
    return (Condition(node, is_shown=False),)
