"""The prefilter and the planner never drop what the matcher alone finds.

A case is one pattern on one text. DIFFERENTIAL_CASES and DIFFERENTIAL_SEED give a longer or another run.
"""

import os
import re
from random import Random

import pytest

from lsp_server.patterns.characters import fold_case, list_case_variants
from lsp_server.patterns.exact import compile_exact
from lsp_server.patterns.fixed_text import FixedText
from lsp_server.patterns.nodes import Text
from lsp_server.patterns.non_ascii import requires_non_ascii
from lsp_server.patterns.plan import AllOf, AnyOf, Word, build_plan
from lsp_server.protocol.hits import Hit
from lsp_server.protocol.params import SearchParams
from lsp_server.query.request import resolve_request
from lsp_server.searcher import excerpts, fragment_scanner, prefilter
from lsp_server.searcher.hits import HitFormat, complete_hit
from lsp_server.searcher.job import MatchedLine, SourceFile
from lsp_server.searcher.matcher import Matcher, SlowPatternError
from lsp_server.searcher.multiline import MultilineSearch
from lsp_server.searcher.prefilter import Prefilter
from tests.searcher.generators import generate_pattern, generate_text

CASE_COUNT = int(os.environ.get("DIFFERENTIAL_CASES", "8000"))
SEED = int(os.environ.get("DIFFERENTIAL_SEED", "1"))
TEXTS_PER_PATTERN = 8

pytestmark = pytest.mark.timeout(max(600, CASE_COUNT // 50))


def generate_query(random, text, *, multiline=False):
    case = random.choice(["sensitive", "insensitive"])
    if random.random() < 0.25 and not multiline:
        words = re.findall(r"\w{1,3}", text) or ["x"]
        terms = " ".join(random.choices(words, k=random.randint(1, 3)))
        return resolve_request(SearchParams(query=terms, case=case, whole_word=random.random() < 0.2)).query
    pattern = generate_pattern(random, text, multiline=multiline)
    if random.random() < 0.3:
        pattern += "|" + generate_pattern(random, text, multiline=multiline)
    params = SearchParams(
        pattern=pattern, regex=True, case=case, multiline=multiline, whole_word=random.random() < 0.1
    )
    return resolve_request(params).query


def generate_cases(case_count, *, multiline=False):
    """Each query comes with the text that it was derived from, and with others."""
    random = Random(SEED)
    for _ in range(case_count // TEXTS_PER_PATTERN):
        texts = [generate_text(random) for _ in range(TEXTS_PER_PATTERN)]
        query = generate_query(random, texts[0], multiline=multiline)
        yield query, Matcher(query, has_timeout=True, needs_all_matches=True), texts


def limit_reports(monkeypatch):
    for module in (fragment_scanner, prefilter):
        monkeypatch.setattr(module, "MAX_REPORTS", 5)


def satisfies_plan(plan, folded_line):
    if isinstance(plan, AllOf | AnyOf):
        combine = all if isinstance(plan, AllOf) else any
        return combine(satisfies_plan(part, folded_line) for part in plan.parts)
    return fold_case(plan.text if isinstance(plan, Word) else plan) in folded_line


def test_no_matching_line_is_dropped(monkeypatch):
    limit_reports(monkeypatch)
    # The first texts of a literal are scanned without Hyperscan, and the others with it.
    monkeypatch.setattr(fragment_scanner, "MAX_UNCOMPILED_BYTES", 3000)
    matched_count = rejected_count = 0
    for query, matcher, texts in generate_cases(CASE_COUNT):
        nodes = query.list_required_nodes()
        line_filter, plan = Prefilter(nodes), build_plan(nodes)
        for text in texts:
            data = text.encode()
            spans = list(line_filter.find_lines(data, data.isascii()))
            assert spans == sorted(set(spans))
            candidates = {data.count(b"\n", 0, start): data[start:end].decode() for start, end in spans}
            for index, line in enumerate(text.removesuffix("\n").split("\n") if text else []):
                try:
                    is_match = matcher.match_line(line) is not None
                except SlowPatternError:
                    break
                assert candidates.get(index, None if is_match else line) == line, (query, line)
                assert not is_match or satisfies_plan(plan, fold_case(line)), (query, line)
                assert not (is_match and line.isascii() and any(map(requires_non_ascii, nodes))), (
                    query,
                    line,
                )
                matched_count += is_match
                rejected_count += index not in candidates
    assert matched_count > CASE_COUNT
    assert rejected_count > CASE_COUNT


def test_skipping_ahead_in_a_multiline_search_drops_no_match():
    match_count = 0
    for query, matcher, texts in generate_cases(CASE_COUNT // 4, multiline=True):
        prefilters = {}
        for text in filter(None, texts):
            try:
                matches = matcher.find_in_file(query.clauses[0][0], text, 0)
                expected = {
                    match.span() for match in matches if match.start() < len(text) or text[-1] != "\n"
                }
                search = MultilineSearch(query, matcher, prefilters, None, text.encode())
                lines = list(search.iter_lines(SourceFile("a"), needs_all_matches=True))
            except SlowPatternError:
                break
            assert {match.span() for line in lines for match in line.matches} == expected, (query, text)
            assert all(text.split("\n")[line.number - 1] == line.text for line in lines)
            match_count += len(expected)
    assert match_count > CASE_COUNT // 4


def test_an_excerpt_shows_what_the_whole_line_would():
    def build_hit(line):
        complete_hit(hit := Hit("", "", 1, line.text, []), line, HitFormat(), "utf-16")
        return hit

    random = Random(SEED)
    excerpt_count = 0
    for _ in range(CASE_COUNT // 40):
        text = generate_text(random, 600).replace("\n", " ")
        query = generate_query(random, text[-2000:])
        matcher = Matcher(query, has_timeout=True, needs_all_matches=False)
        if not matcher.is_single_condition or not excerpts.can_match_excerpt(query.clauses[0][0].node):
            continue
        whole_line, line = (MatchedLine(SourceFile("a"), 1, text) for _ in range(2))
        try:
            is_match = whole_line.set_matches(matcher.match_line(text))
            line_filter = Prefilter(query.list_required_nodes())
            arguments = text.encode(), text.isascii(), line_filter, matcher, "utf-16"
            assert excerpts.match_long_line(line, *arguments) == is_match, query
        except SlowPatternError:
            continue
        assert not is_match or build_hit(line) == build_hit(whole_line), query
        excerpt_count += is_match and line.text != text
    assert excerpt_count > CASE_COUNT // 400


def test_fixed_text_has_the_case_variants_of_the_compiled_form():
    characters = "".join(map(chr, range(0x20000))).encode(errors="ignore").decode().replace("\n", "")
    cased = "".join(letter for letter in characters if len(list_case_variants(letter)) > 1) + "İıßſ"
    assert len(cased) > 2000
    for letter in cased:
        node = Text(letter, True)
        expected = [match.span() for match in compile_exact(node, turkic=True).finditer(cased)]
        assert FixedText.from_node(node).find_spans([cased]) == [expected], letter
    uncased = characters.translate(dict.fromkeys(map(ord, cased)))
    assert fold_case(uncased) == uncased


def test_fixed_text_has_the_spans_of_the_compiled_form(monkeypatch):
    limit_reports(monkeypatch)
    monkeypatch.setattr(fragment_scanner, "MAX_UNCOMPILED_BYTES", 3000)
    random, file = Random(SEED), SourceFile("a")
    match_count = 0
    for _ in range(CASE_COUNT // 8):
        text = generate_text(random)
        if random.random() < 0.5:
            text = text.encode("ascii", "ignore").decode()
        source = random.choice(text.split("\n")) or "a"
        start = random.randrange(len(source))
        params = SearchParams(
            pattern=random.choice([str, str.swapcase])(
                source[start : start + random.choice([1, 2, 3, 5, 8, 40])]
            ),
            case=random.choice(["sensitive", "insensitive"]),
            whole_word=random.random() < 0.3,
        )
        query, data = resolve_request(params).query, text.encode()
        (node,) = query.list_required_nodes()
        matcher, pattern = (
            Matcher(query, has_timeout=True, needs_all_matches=True),
            compile_exact(node, turkic=True),
        )
        assert matcher.is_fixed_text
        bounds = Prefilter((node,), random.choice([0, 10**6])).find_lines(data, data.isascii())
        lines = matcher.match_lines([MatchedLine(file, 1, data[start:end].decode()) for start, end in bounds])
        expected = [(line, match.span()) for line in text.split("\n") for match in pattern.finditer(line)]
        assert [(line.text, span) for line in lines for span in line.spans] == expected, params
        match_count += len(expected)
    assert match_count > CASE_COUNT // 8


def test_a_batch_of_lines_has_the_spans_of_each_line_alone():
    file, hit_counts = SourceFile("a"), {True: 0, False: 0}
    for query, matcher, texts in generate_cases(CASE_COUNT // 4):
        lines = "\n".join(texts).split("\n")
        try:
            expected = [
                (number, [match.span() for match in matches])
                for number, line in enumerate(lines)
                if (matches := matcher.match_line(line)) is not None
            ]
            hits = matcher.match_lines([MatchedLine(file, *each) for each in enumerate(lines)])
        except SlowPatternError:
            continue
        assert [(hit.number, list(hit.spans)) for hit in hits] == expected, query
        hit_counts[matcher.is_fixed_text] += len(hits)
    assert min(hit_counts.values()) > CASE_COUNT // 100
