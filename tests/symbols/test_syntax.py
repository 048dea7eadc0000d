"""Each word of a case names its expected class: `c1` is code, `n1` a comment and `s1` a string."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lsp_server.protocol.limits import MAX_SYNTAX_TREE_FILE_BYTES
from lsp_server.symbols.languages import LANGUAGES, detect_language
from lsp_server.symbols.syntax import classify_syntax

CLASSES = {b"c": "code", b"n": "comment", b"s": "string"}
CASES = [
    ("a.c", 'c1 /* n1 " */ c2 "s1 \\" /* s2" c3 // n2 \\\n n3\nc4 \'"\' c5 \'s3\' c6'),
    ("a.c", '#include <s1/s2.h>\n#include "s3.h"\n#error don\'t c1\nc2 < c3 "s4\nc4 /* n1'),
    ("a.h", 'c1 R"x(s1 )" \n s2)x" c2 1\'000\'000 c3 u8R"(s3")" c4 FOOR"s4(" c5'),
    ("a.cpp", "c1 /* /* n1 */ c2 '\\'' c3 \"\\\\\" c4"),
    ("a.cs", 'c1 @"s1 "" \n s2\\" c2 $"s3 {{s4}} {c3("s5"):s6} s7" c4 // n1\n\'"\' c5 "{s8}"'),
    ("a.cs", '$$"""s1 {s2} "" {{c1}} s3""" c2 """" s4 """ s5 """" c3 $@"{c4::c5} s6" "" c6'),
    ("a.go", 'c1 `s1 \\` c2 "s2 `" c3 \'"\' c4 /* n1 */ c5 // n2\nc6'),
    ("A.java", 'c1 """\n s1 " \\""" s2""" c2 "" c3 \'\\u0022\' c4 /** n1 */ c5'),
    ("a.kt", 'c1 "s1 $c2 ${c3 { "s2" }} \\$s3" /* /* n1 */ n2 */ c4 """s4 \\${c5}"""" c6'),
    ("a.kt", 'fun `c1 " c2`() = $$"$s1 ${s2} $$c3 $${c4} s3" + c5'),
    ("a.lua", "c1 --[==[ n1 ]] \n n2 ]==] c2 [[s1\n-- s2]] c3 's3 \\z\n s4' c4 -- n3\nc5[c6]"),
    ("a.md", 'c1 <!-- n1\nn2 --> c2 `<!--` c3\n```\n<!-- c4 -->\n```\n"c5" <!-- n3 -->'),
    ("a.py", 'def c1():\n    """s1 " \n s2"""\n    c2(r"\\" s3", \'# s4\')  # n1\n    c3 if"{s5}" else c4'),
    ("a.py", 'f"s1 {{s2}} {c1["s3"]!r:s4 {c2}} \\N{s5} {c3[c4:c5]}" + c6 + rt\'\\{c7} s6\' + c8'),
    ("a.rs", 'fn c1<\'c2>(c3: &\'c4 u8) { \'"\'; c5(r#"s1 " s2"#, br"\\", c6, "s3\ns4") } /* /* */ n1 */ c7'),
    ("a.swift", 'c1 "s1 \\(c2("s2")) s3" #"s4 " \\(s5) \\#(c3)"# c4 """\ns6 " \n""" /* /* */ n1 */ c5'),
    ("a.swift", 'let c1 = /s1"/ + c2 / c3 / c4 + #/s2"/# + c5 // n1'),
    ("a.js", "c1(`s1 ${c2('s2')} s3`, /s4\"/, c3 / c4 / c5); // n1\n<c6 a=\"s5\">s6's {c7}</c6>; /* n2 */"),
    ("a.ts", "type c1 = `s1 ${c2} s2`; let c3: c4 = <c5>'s3'; // n1"),
    ("a.tsx", "const c1 = (c2: c3) => <p>s1 {c4 /* n1 */}</p>;"),
    ("a.rb", "c1 \"s1 #{c2 's2'}\", %w[s3], /s4/ # n1\nc3 <<~A\n  s5 #{c4}\nA\n=begin\nn2\n=end\nc5"),
    ("a.php", "s1 <?php c1(\"s2 $c2 {$c3->c4('s3')} s4\"); # n1\n$c5 = <<<A\ns5 $c6\nA;\n/* n2 */ c7();"),
    ("a.sh", "c1 \"s1 $c2 $(c3 's2') s3\" c4#c5 # n1\nc6 <<A\ns4 ${c7}\nA\nc8"),
    ("bin/run", "#!/usr/bin/env python3\nc1('s1')  # n1"),
]


@pytest.mark.parametrize(("path", "source"), CASES)
def test_classes(path, source):
    text = source.encode()
    words = list(re.finditer(rb"\b([cns])\d\b", text))
    expected = {word[0]: CLASSES[word[1]] for word in words}
    for ordered_words in (words, words[::-1]):
        ranges = classify_syntax(path, text)
        assert {word[0]: ranges.get_class(word.start()) for word in ordered_words} == expected


def test_every_grammar_has_a_case():
    tested = {language.grammar for path, _ in CASES if (language := detect_language(path))}
    assert tested == {language.grammar for language in LANGUAGES} - {None}


@pytest.mark.parametrize(
    ("path", "text"), [("a.py", b'x = rb"a"'), ("a.c", b'x = L"a"'), ("a.rs", b"x = b'a'")]
)
def test_a_prefix_belongs_to_its_string(path, text):
    ranges = classify_syntax(path, text)
    assert [ranges.get_class(3), ranges.get_class(4)] == ["code", "string"]


def test_a_file_without_a_grammar_is_not_classified():
    assert classify_syntax("a.yaml", b"# comment") is None
    assert classify_syntax("README", b"# heading") is None


def test_only_parsed_languages_have_a_size_limit():
    text = b"//" + b" " * MAX_SYNTAX_TREE_FILE_BYTES
    assert classify_syntax("a.js", text) is None
    assert classify_syntax("a.c", text).get_class(len(text) - 1) == "comment"


@pytest.mark.parametrize("path", sorted({path for path, _ in CASES} - {"bin/run"}))
@settings(max_examples=40, deadline=None, derandomize=True)
@given(tokens=st.lists(st.sampled_from([*"\"'`\\{}()$#@:/*\n rf<[]=-é", '"""', "/*", "${"]), max_size=30))
def test_the_order_of_requests_does_not_change_a_class(path, tokens):
    text = "".join(tokens).encode()
    forward, backward = classify_syntax(path, text), classify_syntax(path, text)
    offsets = range(len(text) + 1)
    assert list(map(forward.get_class, offsets)) == list(map(backward.get_class, offsets[::-1]))[::-1]
