"""The factors that order hits, and how each is computed. `--explain` shows them under these names."""

from enum import IntEnum

from msgspec import Struct

from lsp_server.patterns.characters import fold_case, is_word_character
from lsp_server.protocol.hits import Hit
from lsp_server.protocol.limits import MAX_LINE_WINDOW
from lsp_server.ranking.syntax import get_comment_test, list_inline_tests
from lsp_server.ranking.terms import PlainTerm, PlainTerms
from lsp_server.scope.priority import ROLE_WEIGHT, FileRole
from lsp_server.scope.snapshot import Snapshot


class DefinitionMatch(IntEnum):
    """What a line defines."""

    # The whole query, as typed.
    EXACT = 0
    # The whole query in another case or case style: `SmartCase` or `smart_case` for `smart case`.
    SAME_WORDS = 1
    # The last of several terms: `device` for `struct device`.
    LAST_TERM = 2
    # Another term or, for `sym:`, a longer name.
    PARTIAL = 3
    NONE = 4


class WordMatch(IntEnum):
    """How `lock` lies in a line."""

    # `lock`
    WHOLE = 0
    # `locked`, `spin_lock` or `spinLock`
    START = 1
    # `block`
    INSIDE = 2


# Plain integers, because these are used for every hit.
_WHOLE, _START, _INSIDE = map(int, WordMatch)


class Score(Struct, order=True, gc=False):
    """Compared field by field, and lower is better. Ties are in the order of path and line."""

    # A `DefinitionMatch`.
    definition: int
    # 1 if the line declares the name without defining it.
    declaration: int
    # 1 unless the terms are adjacent: as typed, or joined into one name.
    terms_apart: int
    # A `FileRole`. An inline test module counts as a test file.
    role: int
    # 1 in a comment or in prose.
    comment: int
    # 1 for the definition of a value or a constructor, as opposed to a type or a function.
    minor_kind: int
    # The worst `WordMatch` of the terms.
    partial_word: int
    # 1 if a term matches only in another case.
    other_case: int
    # From the active file: 0 is that file, 1 another open one, and then fewer shared directories are more.
    distance: int


# Stands for a hit of a search in path order: a whole word in code that defines nothing.
UNRANKED_SCORE = Score(DefinitionMatch.NONE, 0, 0, FileRole.SOURCE, 0, 0, WordMatch.WHOLE, 0, 0)


def score_hits(
    terms: PlainTerms, snapshot: Snapshot, path: str, priority: int, hits: list[Hit]
) -> list[Score]:
    """Score `hits`, all in the file `path`, as lines that define nothing."""
    role, distance = divmod(priority, ROLE_WEIGHT)
    is_comment = get_comment_test(path)
    no_definition = DefinitionMatch.NONE.value
    scores = []
    for hit in hits:
        text, start = hit.text, hit.ranges[0][0] - (hit.text_start or 0) if hit.ranges else 0
        if len(text) > MAX_LINE_WINDOW:
            offset = max(start - MAX_LINE_WINDOW // 2, 0)
            text, start = text[offset : offset + MAX_LINE_WINDOW], start - offset
        is_apart, partial_word, other_case = _match_terms(terms, text)
        comment = 1 if is_comment(text, start) else 0
        scores.append(Score(no_definition, 0, is_apart, role, comment, 0, partial_word, other_case, distance))
    if role < FileRole.TEST:
        for test_lines in list_inline_tests(snapshot, path):
            for hit, score in zip(hits, scores, strict=True):
                if hit.line in test_lines:
                    score.role = FileRole.TEST.value
    return scores


def score_definition(
    score: Score, match: DefinitionMatch, *, is_declaration: bool, is_minor_kind: bool
) -> None:
    """Update `score` for a line that defines a typed name, unless it has a better definition."""
    factors = match.value, int(is_declaration), int(is_minor_kind)
    if factors < (score.definition, score.declaration, score.minor_kind):
        score.definition, score.declaration, score.minor_kind = factors
        score.comment = 0
        if match <= DefinitionMatch.SAME_WORDS:
            score.terms_apart = score.partial_word = score.other_case = 0


def _match_terms(terms: PlainTerms, text: str) -> tuple[int, int, int]:
    """The factors `terms_apart`, `partial_word` and `other_case` of the line `text`."""
    searched = fold_case(text) if terms.ignore_case else text
    if terms.joined and (best := _match_alternatives(terms.joined, text, searched)):
        return 0, *best
    partial_word = other_case = 0
    for alternatives in terms.clauses:
        # A line can also match a clause through a regex or a negated term.
        word_match, case_match = _match_alternatives(alternatives, text, searched) or (_INSIDE, 1)
        if word_match > partial_word:
            partial_word = word_match
        other_case |= case_match
    return 1 if terms.joined else 0, partial_word, other_case


def _match_alternatives(alternatives: list[PlainTerm], text: str, searched: str) -> tuple[int, int] | None:
    """The best `partial_word` and `other_case` of any occurrence, or None if there is none."""
    best = None
    for typed, needle, starts_word, ends_word in alternatives:
        start = searched.find(needle)
        while start >= 0:
            end = start + len(needle)
            if not (starts_word and start and is_word_character(previous := text[start - 1])):
                word_match = _START if ends_word and is_word_character(text[end : end + 1]) else _WHOLE
            elif previous == "_" or text[start] == "_" or (text[start].isupper() and not previous.isupper()):
                word_match = _START
            else:
                word_match = _INSIDE
            match = word_match, 0 if text.startswith(typed, start) else 1
            if best is None or match < best:
                best = match
            start = searched.find(needle, end)
    return best
