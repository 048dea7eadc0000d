"""The keys of a text satisfy the query for each of its substrings, and for little else."""

import string
import sys
import tracemalloc

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from lsp_server.index.build import BLOCK_SIZE
from lsp_server.index.trigrams import MAX_LITERAL, build_key_query, compute_keys, iter_slices
from lsp_server.patterns.characters import WORD_CHARACTER, fold_case, list_case_variants
from lsp_server.patterns.plan import Word

texts = st.text(st.sampled_from("abKßЯ的😀\u212a_1 <=-\t") | st.characters(codec="utf-8"), max_size=8)


def compute_key_sets(block):
    """The slices are hashed between those of other blocks, as in a build."""
    slices = [b"ab_", *iter_slices(block, 0, len(block), BLOCK_SIZE), b"_ab"]
    return [set(keys.tolist()) for keys in compute_keys(slices)[1:-1]]


def is_selected(text, literal):
    query = build_key_query(literal)
    return not any(query) or any(
        keys.issuperset(query.keys) and (not query.last_keys or keys.intersection(query.last_keys))
        for keys in compute_key_sets(text.encode())
    )


@given(texts, texts, texts)
def test_any_substring_in_any_case(before, part, after):
    assert is_selected(before + part + after, part)
    assert is_selected(before + fold_case(part) + after, part)


@given(*[st.text("ab_ <", max_size=6)] * 3)
def test_any_substring_around_underscores(before, part, after):
    assert is_selected(before + part + after, part)
    assert is_selected(f"{before}<{part} {after}", Word(part))


def test_every_case_variant_of_the_matcher_has_the_same_keys():
    cased = [character for character in map(chr, range(0x20000)) if fold_case(character) != character]
    assert "\ua7dc" in cased
    for character in cased:
        for variant in list_case_variants(character):
            assert is_selected(character * 5, variant * 5), ascii(character)


@pytest.mark.parametrize(
    "part",
    ["quick_fox", "😀的Яß😀😁😂", "\u212a" * (MAX_LITERAL - 4) + "done"],
    ids=["ascii", "wide", "shrinking"],
)
def test_a_substring_across_the_slices_of_a_long_line(part):
    for start in range(BLOCK_SIZE - 30, BLOCK_SIZE + 2):
        line = "-" * start + part + "-" * (2 * BLOCK_SIZE - start - len(part.encode()))
        assert is_selected(line, part), start
        assert is_selected(line, Word(part)), start


def test_a_long_line_takes_little_memory():
    line = "const größe = 1;".encode() * 500_000
    tracemalloc.start()
    assert sum(len(compute_keys([part])) for part in iter_slices(line, 0, len(line), BLOCK_SIZE)) > 300
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(line)


@pytest.mark.parametrize(
    "word", ["x", "rq", "Foo", "a_b", "ab_c", "_a_", "a.b", "-1-", "яз", "\u212ab", "long" * 60]
)
def test_a_word_beside_any_ascii_punctuation(word):
    for separator in ["", *set(string.printable) - set(string.ascii_letters + string.digits + "_")]:
        assert is_selected(separator + word + separator, Word(word)), separator


def test_a_word_beside_any_other_character_that_ends_it():
    everything = "".join(map(chr, range(128, sys.maxunicode + 1)))
    others = regex.sub(WORD_CHARACTER, "", everything)
    # Folding turns none of them into a character that continues an ASCII word.
    assert min(fold_case(others)) > "\x7f"
    for character in ["—", "\xa0", "😀"]:
        assert is_selected(f"{character}rq{character}", Word("rq")), ascii(character)


@pytest.mark.parametrize(
    ("text", "literal"),
    [
        ("register", Word("regis")),
        ("unregister", Word("register")),
        ("irq", Word("rq")),
        ("reset set_bits", "reset_bits_"),
        ("last_x post_index", "last_index"),
        ("last_x first_index", Word("last_index")),
        ("abc bcd", "abcd"),
        ("abc", "abd"),
        ("тело лето", "телето"),
        ("ток кот", "откт"),
        ("a < b", "<<<<<<<"),
    ],
)
def test_a_text_without_the_literal_is_excluded(text, literal):
    assert not is_selected(text, literal)
