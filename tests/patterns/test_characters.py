"""The index and the matcher share one case-folding table and one word character."""

import sys

import regex

from lsp_server.patterns.characters import TURKIC, fold_case, is_word_character, list_case_variants
from lsp_server.patterns.exact import compile_exact
from lsp_server.patterns.nodes import Text

EVERYTHING = "".join(map(chr, range(sys.maxunicode + 1)))


def test_the_table_pairs_exactly_what_the_matcher_pairs():
    cased = "".join(regex.findall(r"[\p{Cased}\p{Changes_When_Casemapped}]", EVERYTHING))
    assert len(fold_case(EVERYTHING)) == len(EVERYTHING)
    for letter in cased:
        matched = compile_exact(Text(letter, True), turkic=True).findall(cased)
        assert matched == list_case_variants(letter), ascii(letter)
        assert set(fold_case("".join(matched))) == {fold_case(letter)}, ascii(letter)
    assert [list_case_variants(letter) for letter in TURKIC] == [["İ"], ["ı"]]


def test_word_characters():
    assert all(map(is_word_character, "a_9éя的\u0301\u093f"))
    assert not any(map(is_word_character, ["", " ", "-", "😀", "\ufffd"]))
