"""Each case is a file and its definitions, as `kind container.name`, with `?` after a declaration."""

from textwrap import dedent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lsprotocol.types import SymbolKind

from lsp_server.protocol.limits import MAX_CONTAINER_BYTES, MAX_NAME_BYTES
from lsp_server.symbols import extract
from lsp_server.symbols.languages import LANGUAGES, detect_language
from lsp_server.symbols.trees import parser, tags, windows
from tests.symbols.c_cases import C_CASES, CPP_CASES
from tests.symbols.declarator_cases import DECLARATOR_CASES
from tests.symbols.language_cases import LANGUAGE_CASES


def extract_definitions(path, text):
    return extract.extract_definitions(text, detect_language(path).grammar)


def describe_definitions(path, text):
    """Describe the definitions in `text`, after checking the invariants of `Definitions`."""
    definitions = extract_definitions(path, text)
    assert definitions.name_offsets.tolist() == sorted(set(definitions.name_offsets))
    descriptions = []
    for name, container, kind, offset, start, end in zip(*definitions, strict=True):
        assert 0 < len(name) <= MAX_NAME_BYTES
        assert text[offset : offset + len(name)] == name
        assert 0 <= start <= offset < offset + len(name) <= end <= len(text)
        assert len(container) <= MAX_CONTAINER_BYTES
        assert not set(name + container) & set(b"\r\n\0")
        qualified = (container + b"." + name if container else name).decode(errors="replace")
        descriptions.append(f"{SymbolKind(abs(kind)).name.lower()} {qualified}{'?' if kind < 0 else ''}")
    return descriptions


def describe_line_ranges(path, text):
    names, *_, starts, ends = extract_definitions(path, text)
    return [
        f"{name.decode()} {text.count(b'\n', 0, start) + 1}-{text.count(b'\n', 0, end - 1) + 1}"
        for name, start, end in zip(names, starts, ends, strict=True)
    ]


def check(path, source, expected):
    text = dedent(source).lstrip("\n").encode(errors="surrogateescape")
    descriptions = [entry.strip() for entry in expected.split(";") if entry.strip()]
    assert describe_definitions(path, text) == descriptions
    assert describe_definitions(path, text.replace(b"\n", b"\r\n")) == descriptions


BROKEN_CASES = [
    ("a.py", "def a():\n    x = = 1\n\ndef b(): pass\n", "function a; function b"),
    (
        "a.py",
        'x = (\nDOC = """\ndef example(): pass\n"""\ndef b(): pass\n',
        "variable x; constant DOC; function b",
    ),
    ("a.rs", "impl A {\n    fn a() {\n        call(1,\n    }\n    fn b() {}\n}\n", "method A.a; method A.b"),
    ("a.rb", "class A\n  def a\n    x = [\n  end\n  def b\n  end\nend\n", "class A; method A.a; method A.b"),
    (
        "a.kt",
        "class A {\n  fun a() {\n    call(1,\n  }\n  fun b() {}\n}\n",
        "class A; method A.a; method A.b",
    ),
    ("a.php", "<?php\nfunction a() {\n  call(1,\n}\nfunction b() {}\n", "function a; function b"),
    ("a.sh", "a() {\n  call(1,\n}\nb() {\n  :\n}\n", "function a; function b"),
    ("a.py", "# \udcff\ndef größe(): pass\n", "function größe"),
    ("a.c", "/* \udcff */ int größe(void) {}\n", "function größe"),
]


@pytest.mark.parametrize(("path", "source", "expected"), LANGUAGE_CASES, ids=[c[0] for c in LANGUAGE_CASES])
def test_languages(path, source, expected):
    check(path, source, expected)


@pytest.mark.parametrize(("path", "source", "expected"), DECLARATOR_CASES)
def test_declarators_and_conditionals(path, source, expected):
    check(path, source, expected)


@pytest.mark.parametrize("path", ["a.c", "a.h"])
@pytest.mark.parametrize(("source", "expected"), C_CASES)
def test_c(path, source, expected):
    check(path, source, expected)


@pytest.mark.parametrize("path", ["a.cpp", "a.h"])
@pytest.mark.parametrize(("source", "expected"), CPP_CASES)
def test_cpp(path, source, expected):
    check(path, source, expected)


@pytest.mark.parametrize(("path", "source", "expected"), BROKEN_CASES)
def test_broken_code(path, source, expected):
    check(path, source, expected)


@pytest.mark.parametrize(
    ("path", "template"), [("a.py", "def {}(): pass\n"), ("a.c", "#define {}\n"), ("a.md", "# {}\n")]
)
def test_overlong_names_are_omitted(path, template):
    text = template.format("a" * MAX_NAME_BYTES) + template.format("b" * (MAX_NAME_BYTES + 1))
    assert extract_definitions(path, text.encode()).names == [b"a" * MAX_NAME_BYTES]


@pytest.mark.parametrize(
    ("path", "opener", "closer", "last"),
    [
        ("a.js", "function a_long_name_for_a_function(){", "}", "function last(){}"),
        ("a.cpp", "namespace a_long_name_for_a_namespace{", "}", "void last(){}"),
        ("a.rs", "wrap!{", "}", "fn last(){}"),
    ],
)
def test_deep_nesting_hides_nothing_after_it(path, opener, closer, last):
    assert describe_definitions(path, (opener * 5000 + closer * 5000 + last).encode())[-1] == "function last"


@pytest.mark.parametrize(
    ("path", "source", "expected"),
    [
        ("a.c", "static int\nf(void)\n{\n  g();\n}\n\nint h(\n  int a);", ["f 1-5", "h 7-8"]),
        (
            "a.c",
            "#define A \\\n  1\nint t[] = {\n  1,\n};\nstruct s {\n  int a;\n};",
            ["A 1-2", "t 3-5", "s 6-8"],
        ),
        ("a.c", "int f() {\n  if (a) {\n  g();\nint h() {\n  g();\n}", ["f 1-3", "h 4-6"]),
        ("a.cpp", "namespace n {\nvoid f() {\n  struct L {};\n}\n// end\n}\n", ["n 1-6", "f 2-4", "L 3-3"]),
        ("a.py", "@cache\ndef f():\n    pass\n\nclass A:\n    x = [\n    ]\n", ["f 1-3", "A 5-7", "x 6-7"]),
        ("a.kt", "class A { fun f() = 1 }\nfun g() {\n}\n", ["A 1-1", "f 1-1", "g 2-3"]),
        ("a.md", "# A\ntext\n## B\ntext\n# C\ntext\n", ["A 1-4", "B 3-4", "C 5-6"]),
    ],
)
def test_line_ranges(path, source, expected):
    assert describe_line_ranges(path, source.encode()) == expected


@pytest.mark.parametrize(
    ("path", "header", "member", "footer"),
    [
        (
            "a.py",
            "class A:\n",
            '    def f%d(self):\n        local = """\ndef quoted(): pass\n"""\n\n',
            "x = 1\n",
        ),
        ("a.js", "(function () {\n  class A {\n", "    f%d() {\n      var local;\n    }\n", "  }\n})();\n"),
        ("a.js", "class A {\n", "  f%d() {\n    g(/`/, `\nfunction quoted() {}\n${x}`);\n  }\n", "}\n"),
        ("a.h", "", "/* comment */typedef enum e%d {\nA = 1,\nB = 2,\n} t;\n", ""),
        ("a.js", "", "function f%d(){return 1};", ""),
        ("a.cs", "namespace N\n{\n  class A\n  {\n", "    void F%d()\n    {\n    }\n", "  }\n}\n"),
        ("a.rb", "module M\n  class A\n", "    def f%d\n      1\n    end\n", "  end\nend\n"),
        ("a.php", "<?php\nclass A {\n", "  function f%d() {\n    $local = 1;\n  }\n", "}\n"),
        ("a.h", "enum e {\n", "\tVALUE_%d = 1,\n", "};\n"),
        ("a.md", "# A\n", "\n## B%d\n\ntext\n", ""),
    ],
)
def test_parsing_in_windows_gives_the_same_definitions(monkeypatch, path, header, member, footer):
    text = (header + "".join(member % number for number in range(300)) + footer).encode()
    expected = describe_definitions(path, text), describe_line_ranges(path, text)
    monkeypatch.setattr(windows, "PARSE_WINDOW_BYTES", 700)
    assert len(list(windows.iter_windows(text, lambda offset: True))) > 3
    assert (describe_definitions(path, text), describe_line_ranges(path, text)) == expected


def test_extraction_stops_at_the_definition_limit(monkeypatch):
    monkeypatch.setattr(windows, "PARSE_WINDOW_BYTES", 700)
    for module in (extract, tags):
        monkeypatch.setattr(module, "MAX_FILE_DEFINITIONS", 3)
    text = b"".join(b"v%d = 1\n" % number for number in range(1000))
    assert extract_definitions("a.py", text).names == [b"v0", b"v1", b"v2"]


def test_a_parse_that_exceeds_its_time_limit_is_abandoned(monkeypatch):
    monkeypatch.setattr(parser, "PARSE_BASE_SECONDS", -10)
    assert extract_definitions("a.py", b"value = 1\n" * 1000).names == []


@pytest.mark.parametrize(
    ("path", "first"), [("a.swift", "func"), ("a.kt", "fun"), ("a.rs", "fn"), ("a.go", "func")]
)
def test_unclosed_comments_keep_the_definitions_before_them(path, first):
    assert describe_definitions(path, f"{first} first() {{}}\n{'/* ' * 100_000}".encode()) == [
        "function first"
    ]


SOURCES = [case[1] for case in LANGUAGE_CASES + DECLARATOR_CASES] + [case[0] for case in C_CASES + CPP_CASES]
FRAGMENTS = st.builds(
    lambda source, start, size: dedent(source).encode()[start : start + size],
    st.sampled_from(SOURCES),
    st.integers(0, 100),
    st.integers(1, 200),
)


@pytest.mark.parametrize("language", [row for row in LANGUAGES if row.grammar], ids=lambda row: row.name)
@settings(max_examples=50, deadline=None)
@given(fragments=st.lists(FRAGMENTS | st.binary(max_size=4), max_size=8))
def test_any_text_keeps_the_invariants(language, fragments):
    describe_definitions("a" + language.suffixes[0], b"".join(fragments))
