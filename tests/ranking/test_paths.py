"""The bit-parallel path matcher and its prefilter, against plain definitions."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lsp_server.ranking.path_bitmaps import BATCH_PATH_COUNT, Gaps, PathBitmaps
from lsp_server.ranking.path_index import PathIndex
from lsp_server.ranking.paths import find_matched_offsets

ALPHABET = "abAB1_.?éÉ😀\n"
components = st.text(ALPHABET, min_size=1, max_size=30)
path_lists = st.lists(st.lists(components, min_size=1, max_size=4).map("/".join), min_size=1, max_size=8)
terms = st.text(ALPHABET + "/", min_size=1, max_size=5)


def fold_smart_case(term, text):
    return text.lower() if term == term.lower() else text


def is_subsequence(term, path):
    characters = iter(fold_smart_case(term, path))
    return all(character in characters for character in term)


def mark_matches(bitmaps, term, gaps, starts):
    return bitmaps.mark_paths(bitmaps.match_term(term, term == term.lower(), gaps, starts)[-1]).tolist()


@given(path_lists, terms)
def test_bitmaps_agree_with_plain_matching(paths, term):
    bitmaps = PathBitmaps(paths)
    assert mark_matches(bitmaps, term, Gaps.ANYWHERE, bitmaps.characters) == [
        is_subsequence(term, path) for path in paths
    ]
    assert mark_matches(bitmaps, term, Gaps.ANYWHERE, bitmaps.names) == [
        is_subsequence(term, path.rpartition("/")[2]) for path in paths
    ]
    assert mark_matches(bitmaps, term, Gaps.NONE, bitmaps.characters) == [
        term in fold_smart_case(term, path) for path in paths
    ]


def test_abbreviations_skip_only_to_the_start_of_a_word():
    paths = ["http_server", "HTTPServer", "httpServer", "http2server", "httpserver", "shttp_server", "http"]
    bitmaps = PathBitmaps(paths)
    matches = mark_matches(bitmaps, "hse", Gaps.BEFORE_WORDS, bitmaps.boundaries & bitmaps.characters)
    assert matches == [True, True, True, True, False, False, False]


@given(path_lists, terms)
def test_the_prefilter_keeps_every_match(paths, term):
    index = PathIndex(np.array(paths, object))
    is_prefixed = index.mark_name_prefixes(term, np.arange(len(paths)))
    for path, is_kept, is_prefix_kept in zip(paths, index.mark_subsequences(term), is_prefixed, strict=True):
        assert is_kept or not is_subsequence(term, path)
        assert is_prefix_kept or not fold_smart_case(term, path.rpartition("/")[2]).startswith(term)


def test_the_prefilter_rules_out_characters_in_the_wrong_order():
    paths = np.array(["cba"] * BATCH_PATH_COUNT + ["abc", "ab"], object)
    assert np.flatnonzero(PathIndex(paths).mark_subsequences("abc")).tolist() == [BATCH_PATH_COUNT]


@given(path_lists, terms)
def test_matched_offsets_spell_the_term(paths, term):
    paths = [path for path in paths if is_subsequence(term, path)]
    for path, offsets in zip(paths, find_matched_offsets((term,), paths), strict=True):
        assert fold_smart_case(term, "".join(path[offset] for offset in sorted(set(offsets)))) == term
