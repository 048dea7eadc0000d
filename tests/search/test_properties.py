"""Generated trees, regexes, ignore rules and queries, against independent oracles."""

import contextlib
import gc
import re
import tempfile
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lsp_server.execution import candidates
from lsp_server.files.walk import Walker
from lsp_server.index import build, segment, selection
from lsp_server.protocol.cancellation import CancellationToken
from lsp_server.protocol.settings import Settings
from lsp_server.searcher import collector, fragment_scanner, prefilter, reader, searcher
from lsp_server.service.context import ClientContext
from lsp_server.service.params import parse_search_params
from tests.in_process import create_service
from tests.naive import find_matching_lines, list_git_files
from tests.trees import write_files

pytestmark = pytest.mark.usefixtures("own_home")

MORE = settings(max_examples=max(settings().max_examples, 300))

WORDS = [
    "ab",
    "abc",
    "bca",
    "cab",
    "AB",
    "k",
    "\u212a",
    "s",
    "\u017f",
    "é",
    "É",
    "яз",
    "ЯЗ",
    "в",
    "\u1c80",
    "😀",
    "_",
    "1",
    " ",
    "-",
]
texts = st.lists(st.sampled_from([*WORDS, "\n", "\n", "\r\n", "\r"]), max_size=60).map("".join)
trees = st.dictionaries(st.sampled_from(["a", "b", "d/a", "d/e/f"]), texts, min_size=1)

literals = st.lists(st.sampled_from(WORDS), min_size=1, max_size=3).map("".join).map(re.escape)
sets = st.sampled_from(
    [".", r"\w", r"\W", r"\s", r"\S", r"\d", "[ab]", "[a-c]", "[^a]", "[kя]", r"[^\w ]", r"[\s1]"]
)
anchors = st.sampled_from(["^", "$", r"\b", r"\B", "(?<=a)", "(?<!ab)"])
regexes = st.recursive(
    literals | literals | sets | anchors,
    lambda inner: st.one_of(
        st.lists(inner, min_size=2, max_size=4).map("".join),
        st.lists(inner, min_size=2, max_size=4).map(lambda branches: f"(?:{'|'.join(branches)})"),
        st.builds("(?:{}){}".format, inner, st.sampled_from(["?", "*", "+", "+?", "{2}", "{1,3}", "{4,}"])),
        st.builds("({}{})".format, st.sampled_from(["?=", "?!", "?i:", "?-i:", ""]), inner),
    ),
    max_leaves=7,
)


@contextlib.contextmanager
def open_index(files, batch_lines=3):
    """A search function over an index whose blocks are so small that most matches touch an edge."""
    with (
        tempfile.TemporaryDirectory() as directory,
        mock.patch.object(build, "BLOCK_SIZE", 8),
        mock.patch.object(collector, "BATCH_LINES", batch_lines),
        mock.patch.object(reader, "BATCH_BYTES", 40),
        mock.patch.object(reader, "PAGE_BATCH_BYTES", 16),
        mock.patch.object(fragment_scanner, "MAX_REPORTS", 2),
        mock.patch.object(prefilter, "MAX_REPORTS", 2),
        mock.patch.object(searcher, "FIXED_TEXT_BATCH_LINES", 4),
        mock.patch.object(segment, "MAX_BLOCKS", 6),
        mock.patch.object(selection, "FEW_BLOCKS", 1),
        mock.patch.object(candidates, "MAX_UNSELECTED_BYTES", 0),
        create_service(Settings(symbols=False), write_files(Path(directory).resolve(), files)) as service,
    ):
        service.update_index(CancellationToken())

        def search(**params):
            batches = []
            outcome = service.search_text(
                ClientContext(Settings()),
                parse_search_params({"exhaustive": True, **params}),
                CancellationToken(),
                batches.append,
            )
            assert (outcome.backend, outcome.timed_out) == ("index", False)
            assert not outcome.truncated or "maxHits" in params
            return [hit for batch in batches for hit in batch.decode_hits()], outcome

        yield search


@MORE
@given(trees, st.lists(st.tuples(regexes, st.booleans(), st.booleans()), min_size=1, max_size=8))
def test_the_index_gives_what_a_plain_scan_gives(files, searches):
    with open_index(files) as search:
        for pattern, ignore_case, whole in searches:
            case = "insensitive" if ignore_case else "sensitive"
            hits, outcome = search(pattern=f"(?:{pattern})", regex=True, case=case, wholeWord=whole)
            assert not outcome.regex_error
            oracle = re.compile(
                rf"(?<!\w)(?:{pattern})(?!\w)" if whole else pattern, re.IGNORECASE * ignore_case
            )
            expected = find_matching_lines(files, oracle)
            assert [(hit.file, hit.line) for hit in hits] == [each[:2] for each in expected]
            # Engines differ on where a repeat of something empty ends.
            if not re.search(r"\)[*+{]", pattern):
                assert [[list(span) for span in hit.ranges if span[0] < span[1]] for hit in hits] == [
                    each[2] for each in expected
                ]


@MORE
@given(
    trees,
    st.sampled_from(["a", "(?<!c)a", "b(?!c)"]),
    st.integers(1, 9),
    st.integers(1, 3),
    st.sampled_from([3, 99]),
)
def test_caps_keep_the_first_hits_and_admit_the_rest(files, pattern, max_hits, max_per_file, batch_lines):
    everything = [found[:2] for found in find_matching_lines(files, re.compile(pattern))]
    expected = [
        location
        for name in sorted(files)
        for location in [each for each in everything if each[0] == name][:max_per_file]
    ]
    with open_index(files, batch_lines) as search:
        hits, outcome = search(
            pattern=pattern, regex=True, case="sensitive", maxHits=max_hits, maxPerFile=max_per_file
        )
    assert [(hit.file, hit.line) for hit in hits] == expected[:max_hits]
    assert outcome.truncated == (len(hits) < len(everything))


@pytest.mark.parametrize("params", [{"pattern": "ab"}, {"query": "ab abc", "maxHits": 1}])
def test_a_search_leaves_nothing_for_the_cycle_collector(params):
    """It seldom runs in a server, and a search holds arrays as long as the listing."""
    with open_index({"a": "abc ab\n" * 9, "b": "ab abc"}) as search:
        search(**params)
        gc.collect()
        assert search(**params)[0]
        assert gc.collect() == 0


@given(trees, st.lists(st.sampled_from(["ab", "abc", "k", "é", "1", "-", "abab"]), min_size=1, max_size=3))
def test_keywords_give_what_a_plain_scan_gives(files, keywords):
    patterns = [re.compile(rf"(?<!\w){re.escape(keyword)}(?!\w)") for keyword in keywords]
    each = [{found[:2] for found in find_matching_lines(files, pattern)} for pattern in patterns]
    with open_index(files) as search:
        for match, expected in (("and", set.intersection(*each)), ("or", set.union(*each))):
            assert [(hit.file, hit.line) for hit in search(keywords=keywords, match=match)[0]] == sorted(
                expected
            )


@MORE
@given(
    trees,
    st.lists(st.sampled_from(["ab", "abc", "bca", "cab", "ba", "k", "é", "_1"]), min_size=2, max_size=3),
)
def test_terms_may_overlap_and_come_in_any_order(files, terms):
    each = [
        {found[:2] for found in find_matching_lines(files, re.compile(term, re.IGNORECASE))} for term in terms
    ]
    with open_index(files) as search:
        hits, _ = search(query=" ".join(terms))
        assert {(hit.file, hit.line) for hit in hits} == set.intersection(*each)


names = st.sampled_from(["a", "b", "ab", "a.o", "B", "é", "a b", "!a", "#a", "[a]", "a ", "1", "-", "]"])
paths = st.lists(names, min_size=1, max_size=4).map("/".join)
pieces = [
    "a",
    "b",
    ".o",
    "é",
    "B",
    "*",
    "*",
    "**",
    "?",
    "/",
    "/",
    "/**/",
    " ",
    r"\ ",
    r"\!",
    r"\#",
    "\\",
    "[",
]
pieces += [
    "[ab]",
    "[!a]",
    "[^b]",
    "[a-c]",
    "[c-a]",
    "[]a]",
    r"[\]]",
    r"\[a]",
    "[[:digit:]]",
    "[a-]",
    "#",
    "***",
]
rules = st.builds(
    "{}{}".format,
    st.sampled_from(["", "", "!"]),
    st.lists(st.sampled_from(pieces), min_size=1, max_size=4).map("".join),
)
ignore_files = st.dictionaries(
    st.sampled_from(["", "", "a/", "a/b/"]), st.lists(rules, max_size=5).map("\n".join)
)


@MORE
@given(st.lists(paths, min_size=5, max_size=25), ignore_files)
def test_the_walker_lists_what_git_lists(files, ignores):
    with tempfile.TemporaryDirectory() as directory:
        root = write_files(
            Path(directory).resolve(), {f"{location}.gitignore": text for location, text in ignores.items()}
        )
        for path in files:
            with contextlib.suppress(OSError):
                write_files(root, {path: ""})
        expected = list_git_files(root)
        assert sorted(Walker(str(root)).walk([""], CancellationToken()).paths) == expected
        # One path alone, as after a save, gets the same verdict.
        for path in files:
            if (root / path).is_file():
                assert Walker(str(root)).walk([path], CancellationToken()).paths == [path] * (
                    path in expected
                )


syntax = [
    '"',
    '\\"',
    "\\",
    " ",
    " ",
    "OR",
    "re:",
    "not:",
    "path:",
    "-lang:",
    "lang:c",
    "case:yes",
    "word:no",
    "sym:",
]
syntax += [*"()[]{}*+?|^$.-", "{2}", "(?", "(?<", r"\p{", r"\x", r"\1", r"\K", r"\Q", "[:", "a", "B"]
typing = st.lists(st.sampled_from(syntax) | st.characters(), max_size=12).map("".join)


@MORE
@given(st.lists(typing, max_size=10), st.booleans())
def test_no_query_fails(queries, regex):
    with open_index({"a.txt": "a (B) OR a.b\n"}) as search:
        for query in queries:
            assert len(search(query=query, regex=regex)[0]) <= 1


@MORE
@given(
    st.lists(
        typing.filter(lambda line: line.strip() and not re.search("[\0\r\n\ufeff\ud800-\udfff]", line)),
        max_size=8,
    )
)
def test_any_line_quoted_finds_itself(lines):
    with open_index({"a.txt": "\n".join(lines)}) as search:
        for number, line in enumerate(lines, 1):
            quoted = line.replace('"', '\\"')
            assert number in [hit.line for hit in search(query=f'"{quoted}"')[0]]
