"""What matches, under every backend. Each case is some files, a search, and the hits."""

import pytest

from tests.client import list_locations
from tests.trees import write_files


def make_regex(pattern, **options):
    return {"pattern": pattern, "regex": True, **options}


# The lines of one file, a search, and the numbers of the lines found.
LINES = {
    "keywords must share a line": ("red\ngreen\ngreen red", {"keywords": ["red", "green"]}, [3]),
    "keywords are whole words": ("cats\ncat_x\ncatñ\nCat\ncat.x\n9cat\n雨cat", {"keywords": ["cat"]}, [5]),
    "a keyword may end in punctuation": ("c++ x\nc++x\n(c++)", {"keywords": ["c++"]}, [1, 3]),
    "a short keyword narrows": ("lazy dog\nlazy ox", {"keywords": ["lazy", "ox"]}, [2]),
    "a short keyword widens": ("lazy\n雪\nnone", {"keywords": ["lazy", "雪"], "match": "or"}, [1, 2]),
    "one keyword inside another": ("get_all\nget", {"keywords": ["get", "get_all"], "match": "or"}, [1, 2]),
    "empty keywords are dropped": ("one\ntwo", {"keywords": ["", "two"]}, [2]),
    "no keywords": ("one", {"keywords": []}, []),
    "a whitespace pattern": ("one two\nthree", {"pattern": " "}, [1]),
    "an empty pattern": ("one two", {"pattern": ""}, []),
    "fixed text like an option": ("x --Help.*\nx --help", {"pattern": "--help.*"}, [1]),
    "fixed text may span lines": ("one\ntwo", {"pattern": "one\ntwo"}, [1, 2]),
    "fixed text with a NUL": ("one", {"pattern": "o\0ne"}, []),
    "a lone surrogate": ("one", {"pattern": "one\ud800"}, []),
    "a branch with no trigram": ("x-y", make_regex("(?i:x.y|xy)", case="sensitive"), [1]),
    "no joining across a repeat": ("Size    long", make_regex("Size +long"), [1]),
    "an optional middle": ("color\ncolour\ncolouur", make_regex("colou?r"), [1, 2]),
    "a repeated group": ("abcabcabcabcd\nabcd", make_regex("(abc){2,}d"), [1]),
    "no least count": ("ac\nabbc\nabbbbc", make_regex("ab{,3}c"), [1, 2]),
    "a brace that counts nothing": ("if (x) {y}", make_regex(r"\) {y}"), [1]),
    "escaped brackets": ("[Fact]\nFact", make_regex(r"\[Fact\]"), [1]),
    "a POSIX class": ("tcp4400\ntcpd400", make_regex("tcp[[:digit:]]400"), [1]),
    "a negated POSIX class": ("tcp4400\ntcpd400", make_regex("tcp[[:^digit:]]400"), [2]),
    "a bracket first in a set": ("a]b\nacb", make_regex("a[]x]b"), [1]),
    "code points": ("niño\nseñor\nnino\n😀", make_regex(r"ni\x{f1}o|se\u00f1or|\ud83d\ude00"), [1, 2, 4]),
    "quoted text": ("a.*b\naxb", make_regex(r"\Qa.*\Eb"), [1]),
    "free spacing": ("abcd\nab cd", make_regex("(?x) ab cd # both"), [1]),
    "a flag holds to the end of its group": (
        "ABcd\nABCD\nabcd",
        make_regex("(a(?i)b)cd|AB(?-i)cd", case="sensitive"),
        [1, 3],
    ),
    "look-ahead": ("read_mock()\nread_file()", make_regex("read_(?!mock)"), [2]),
    "look-behind": ("x.value\ny.value", make_regex(r"(?<=y\.)value"), [2]),
    "look-around stops at the line": ("one\ntwo", make_regex(r"one(?=\s)|(?<=\s)two"), []),
    "back-references": ("the the\nthe cat", make_regex(r"\b(\w+) \1\b"), [1]),
    "named back-references": ("'a'\n'a\"", make_regex(r"""(?<q>['"])a\k<q>"""), [1]),
    "Unicode words": ("naïve\nna ve", make_regex(r"^na\wve\b"), [1]),
    "Unicode boundaries": ("éa b\né b", make_regex(r"\ba|é\b"), [2]),
    "properties": ("αβγ\nabc", make_regex(r"\p{Greek}{3}"), [1]),
    "properties fold too": ("5 \u00b5s\n5 us", make_regex(r"\p{Greek}s"), [1]),
    "a dot is one character": ("a😀b\na😀😀b", make_regex("a.b"), [1]),
    "a negated set stays in its line": ("ab\ncd", make_regex("b[^x]c|b\\sc|b\\Wc|b[\\s\\S]c"), []),
    "text anchors are line anchors": ("one\ntwo\nthree", make_regex(r"\Atwo\z"), [2]),
    "empty lines": ("a\n\nb\n", make_regex("^$"), [2]),
    "an empty match": ("a\n\nb\n", make_regex("x*"), [1, 2, 3]),
    "an optional carriage return": ("end\r\nend.", make_regex(r"end\r?$"), [1]),
    "case beyond ASCII": ("ОтВеТ\nΟΔΟΣ", make_regex("ответ|οδος"), [1, 2]),
    "the Kelvin sign": ("4 \u212aib\nmaſs", make_regex("kib|mass"), [1, 2]),
    "the Kelvin sign in fixed text": ("MAR\u212aED\nmarked\nmar ed", {"pattern": "marKed"}, [1, 2]),
    "only letters with a wide variant": ("ſ\u212a\nsk\nks", {"pattern": "sk"}, [1, 2]),
    "the Kelvin sign typed": ("4 kib", {"pattern": "\u212aib"}, [1]),
    "partners of another length": ("ᲀол\nВОЛ\n5 \u2126м\nⱥȺ\nвал", make_regex("вол|ωм|Ⱥⱥ"), [1, 2, 3, 4]),
    "such a partner typed": ("вол\nᲀᲂл\nвал", {"pattern": "ᲀол"}, [1, 2]),
    "folding is simple": ("straße\nSTRASSE\nSTRAẞE", {"pattern": "straße"}, [1, 3]),
    "Turkic letters have no partner": ("İzmir\nızmir\nIzmir", make_regex("izmir|^[h-j]z"), [3]),
    "nor have they in a set": ("xI\nxı\nyi\nyİ", make_regex("x[ıİ]|y[^ıİ]"), [2, 3]),
    "an escape is no capital": ("RESULT", make_regex(r"resul\S", case="smart"), [1]),
    "a capital makes smart case sensitive": ("Result\nresult", {"pattern": "Result", "case": "smart"}, [1]),
    "whole word binds each branch": ("upper\nsdown\ngo up", make_regex("up|down", wholeWord=True), [3]),
    "whole word tries again": ("foobar foo", {"pattern": "foo", "wholeWord": True}, [1]),
    "CRLF is no trailing space": ("tidy\r\nloose \r\n", make_regex(r"\s+$"), [2]),
    "a lone CR ends a line": ("a\rb\r\nc\nmark", {"pattern": "mark"}, [4]),
    "nothing else ends a line": ("a\fb\vc\x1cd\x85e\u2028f\nmark", {"pattern": "mark"}, [2]),
    "a late NUL is text": ("x" * 9000 + "\0\nmark", {"pattern": "mark"}, [2]),
    "a long pattern": ("ab" * 9000 + "\nab", {"pattern": "ab" * 9000}, [1]),
    "many branches": ("w77x\nw7777x", make_regex("|".join(f"w{n}x" for n in range(3000))), [1]),
    "two short terms in a file that is not ASCII": (
        "// © José\n    if (ready && count > 0) do_work(item, &state, flags);",
        {"query": "if do"},
        [2],
    ),
    "the same as a regex": (
        "// © José\n    if (ready && count > 0) do_work(item, &state, flags);",
        make_regex("if.*do|do.*if"),
        [2],
    ),
    "word starts and ends": (
        "relocate\nuse cat here\ncats\n-",
        make_regex(r"\<cat\>|\b{start}-|\b{start}re\b{end}"),
        [2],
    ),
    "set intersection": ("bat\nbrt\nb1t", make_regex("b[a-z&&[^aeiou]]t"), [2]),
    "set difference": ("a1\nb1\né1", make_regex(r"[\w--[a\d]]1"), [2, 3]),
    "symmetric set difference": ("a\nb\nc\nd", make_regex("[ab~~bc]"), [1, 3]),
    "a negated set operation": ("a\nb\nc", make_regex("[^a-c--b]"), [2]),
    "a bracket in a set with no operator": ("[x--\nax--\nbx--", make_regex("[[a]x--"), [1, 2]),
    "a dash that is a member": ("-\na\nb", make_regex("[-a--b]$"), [1, 2]),
    "a combining mark is part of its word": ("किताब\nताब", {"keywords": ["ताब"]}, [2]),
    "a case pair that only the matcher's Unicode has": (
        "x\ua7ddx\nx\u0277x",
        {"pattern": "x\u0277x"},
        [1, 2],
    ),
    "whole lines": ("a b\na\nb", {"pattern": "a", "orPatterns": ["b"], "wholeLine": True}, [2, 3]),
    "inverted": ("a\n\nb a\nc", {"pattern": "a", "invert": True}, [2, 4]),
    "large counts": ("x" * 400 + "\n" + "x" * 401, make_regex("^.{401,}$"), [2]),
    "counts that are slow to compile": (
        "ab cde" * 16,
        make_regex(r"(\w{1,1900}\s{1,500}.{3,1500}?){16}"),
        [1],
    ),
    "a deep repeat on a long line": ("ab" * 40_000 + "c", make_regex("(?:a|b)*c"), [1]),
}


@pytest.mark.parametrize(("text", "params", "lines"), LINES.values(), ids=LINES)
def test_lines(using, root, text, params, lines):
    client = using(write_files(root, {"a.txt": text}))
    result = client.search(**params)
    assert list_locations(result) == [f"a.txt:{line}" for line in lines]
    assert "regexError" not in result
    assert (result["backend"], result["truncated"], result["timedOut"]) == (client.name, False, False)


@pytest.mark.parametrize(
    "pattern",
    [
        *("run(x", "x)", "[z-a]", "*x", "a**", r"\q", r"\p{Nope}", r"\2", "(?R)", "x\\"),
        *(r"a[\r\n]", "(a{999}){999}", "(" * 60 + ")" * 60),
    ],
)
def test_a_regex_that_cannot_be_used_is_fixed_text(using, root, pattern):
    result = using(write_files(root, {"a": f"one\ntwo\nsee {pattern}\n"})).search(**make_regex(pattern))
    assert list_locations(result) == ["a:3"]
    assert result["regexError"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_files_as_people_save_them(using, root, encoding, line_end):
    text = "\ufeff" * (encoding == "utf-16-be") + "import Thé;\n" + "filler line\n" * 4000 + "import Thé;\n"
    client = using(write_files(root, {"a": text.replace("\n", line_end).encode(encoding)}))
    hits = client.search(**make_regex("^import thé;$"))["hits"]
    assert [(hit["line"], hit["text"], hit["ranges"]) for hit in hits] == [
        (line, "import Thé;", [[0, 11]]) for line in (1, 4002)
    ]


def test_an_undecodable_byte_hides_nothing(using, root):
    (hit,) = using(write_files(root, {"a.c": b"/* ni\xf1o */ int \xe2mark;\n"})).search(keywords=["mark"])[
        "hits"
    ]
    assert (hit["text"], hit["ranges"]) == ("/* ni\ufffdo */ int \ufffdmark;", [[16, 20]])


def test_a_whole_result(using, root):
    client = using(write_files(root, {"hi.py": "# hi\n# there\n\n    say('hi there, hi')\n"}))
    assert client.search(keywords=["there", "hi"]) == {
        "hits": [
            {
                "file": "hi.py",
                "uri": (root / "hi.py").as_uri(),
                "line": 4,
                "text": "    say('hi there, hi')",
                "ranges": [[9, 11], [12, 17], [19, 21]],
            }
        ],
        "matches": ["hi.py:4:     say('hi there, hi')"],
        "backend": client.name,
        "truncated": False,
        "timedOut": False,
        "skippedCount": 0,
    }


@pytest.mark.parametrize(
    ("params", "count", "truncated"),
    [
        ({}, 100, True),
        ({"maxHits": 0, "maxPerFile": -1}, 100, True),
        ({"maxHits": 500}, 120, True),
        ({"maxPerFile": 2}, 12, True),
        ({"maxPerFile": 25, "maxHits": 150}, 150, False),
        ({"maxPerFile": 25, "maxHits": 149}, 149, True),
        ({"exhaustive": True}, 150, False),
        ({"exhaustive": True, "maxHits": 25}, 25, True),
        ({"exhaustive": True, "order": "relevance"}, 150, False),
        ({"order": "relevance"}, 100, True),
    ],
)
def test_caps_are_reported(using, root, params, count, truncated):
    result = using(write_files(root, dict.fromkeys("abcdef", "mark\n" * 25))).search(pattern="mark", **params)
    assert (len(result["hits"]), result["truncated"]) == (count, truncated)


def test_keywords_have_no_caps(using, root):
    result = using(write_files(root, dict.fromkeys("abcdef", "mark\n" * 25))).search(keywords=["mark"])
    assert (len(result["hits"]), len(result["matches"]), result["truncated"]) == (150, 150, False)


def test_path_order_compares_code_points(using, root):
    names = ["B", "a-b", "a.b", "a/b", "a0", "é", "\uff5e", "😀"]
    assert using(write_files(root, dict.fromkeys(names, "mark"))).find("mark") == [
        f"{name}:1" for name in names
    ]


def test_context(using, root):
    lines = [f"line {number}" for number in range(1, 30_001)]
    client = using(write_files(root, {"a": "\r\n".join(lines)}))
    for hit in client.search(**make_regex(r"line (1|\d+000)$", context=2, exhaustive=True))["hits"]:
        line = hit["line"]
        assert (hit["before"], hit["after"]) == (lines[max(line - 3, 0) : line - 1], lines[line : line + 2])
    assert line == 30_000


@pytest.mark.parametrize("before", [0, 3000, 30_000])
@pytest.mark.parametrize("decoy", ["😀😀😀😀😀", "émark"])
def test_a_long_line_is_cut_to_a_window(using, root, before, decoy):
    start = decoy + "😀" * before + " "
    line = start + "mark" + "-" * 100 + "mark" + "-" * 90_000 + "mark"
    client = using(write_files(root, {"a": line}))
    (hit,) = client.search(keywords=["mark"])["hits"]
    column = len(start.encode("utf-16-le")) // 2
    assert hit["ranges"] == [[column, column + 4], [column + 104, column + 108]]
    assert len(hit["text"]) == 1000
    assert line.encode("utf-16-le")[2 * hit["textStart"] :].startswith(hit["text"].encode("utf-16-le"))
    assert client.search(**make_regex(r"\bmar[k]\b"))["hits"] == [hit]


@pytest.mark.parametrize(
    ("params", "expected"),
    [
        ({"include": ["*.{c,h}"]}, ["a.c", "lib/b.h", "lib/gen/c.c"]),
        ({"include": ["lib"]}, ["lib/b.h", "lib/gen/c.c"]),
        ({"include": ["/*.c"]}, ["a.c"]),
        ({"include": ["lib/**", "!lib/gen/**"]}, ["lib/b.h"]),
        ({"exclude": ["gen/", "*.md"]}, ["a.c", "lib/b.h"]),
        ({"include": ["*.c"], "exclude": ["**/gen/**"]}, ["a.c"]),
        ({"paths": ["lib/gen", "a.c", "lib/gen/c.c"]}, ["a.c", "lib/gen/c.c"]),
        ({"paths": ["[x].md"]}, ["[x].md"]),
        ({"paths": ["li"]}, []),
        ({"paths": [".."]}, ["[x].md", "a.c", "lib/b.h", "lib/gen/c.c"]),
    ],
)
def test_filters(using, root, params, expected):
    client = using(write_files(root, dict.fromkeys(["[x].md", "a.c", "lib/b.h", "lib/gen/c.c"], "mark")))
    params = params | {"paths": [(root / path).as_uri() for path in params.get("paths", [])]}
    assert client.find("mark", **params) == [f"{file}:1" for file in expected]


def test_streaming(using, root):
    client = using(write_files(root, {f"{number:03}": "mark\n" * 100 for number in range(100)}))
    result = client.search(keywords=["mark"], partialResultToken=str(root))
    parts = [each["value"] for each in client.list_received("$/progress") if each["token"] == str(root)]
    assert len(parts) > 1
    assert [location for part in parts for location in list_locations(part)] == client.find("mark")
    assert result["hits"] == []
    assert "matches" not in result


@pytest.mark.parametrize("order", ["path", "relevance"])
def test_containers(using, root, order):
    code = "class Pool:\n    def close(self):\n        mark()\n    mark = 1\nmark()\n"
    hits = using(write_files(root, {"a.py": code})).search(pattern="mark(", containers=True, order=order)[
        "hits"
    ]
    assert {hit["line"]: hit.get("container") for hit in hits} == {3: "Pool.close", 5: None}


def test_a_file_that_is_saved_again_in_another_encoding(using, root):
    """Its first 8 KiB hold no NUL in UTF-16, and an earlier search has found it to be UTF-8."""
    text = "的" * 5000 + "\nmark\n"
    client = using(write_files(root, {"a": text}))
    for encoding in ("utf-8", "utf-16", "utf-8-sig", "utf-32", "utf-8"):
        write_files(root, {"a": text.encode(encoding)})
        client.save(root / "a")
        assert client.find("mark") == ["a:2"], encoding


def test_a_non_ascii_pattern_rules_out_only_ascii_files(using, root):
    client = using(write_files(root, {"a": "ok\n", "b": "É\n", "c": "é".encode("utf-16")}))
    assert client.find("é") == ["b:1", "c:1"]
    assert client.find("é|k", regex=True) == ["a:1", "b:1", "c:1"]
    assert client.find("\u212a") == ["a:1"]
    assert client.find(r"[à-ü]+", regex=True) == ["b:1", "c:1"]
    assert client.find(r"[à-ü]*k", regex=True) == client.find("[\u212aя]", regex=True) == ["a:1"]
