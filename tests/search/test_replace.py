"""`codesearch/replace` and the preview of `codesearch/search`."""

import re
from random import Random

import pytest

from tests.client import LspError
from tests.trees import write_files


def apply_edits(text, edits):
    """As an editor does, with columns in UTF-16 units."""
    units = text.encode("utf-16-le")
    starts = [
        0,
        *(len(text[: ending.end()].encode("utf-16-le")) for ending in re.finditer(r"\r\n?|\n", text)),
    ]
    for edit in reversed(edits):
        start, end = (
            starts[edit["range"][side]["line"]] + 2 * edit["range"][side]["character"]
            for side in ("start", "end")
        )
        units = units[:start] + edit["newText"].encode("utf-16-le") + units[end:]
    return units.decode("utf-16-le")


def replace_in(client, path, text, **params):
    """`text`, which `path` holds, after the edit."""
    result = client.request("codesearch/replace", {"paths": [path.as_uri()], **params})
    edits = [edit for change in result["edit"]["documentChanges"] for edit in change["edits"]]
    assert result["replacementCount"] == len(edits)
    return apply_edits(text, edits)


# The text, the pattern, the replacement, and the result.
REGEXES = [
    ("getName(1); getName", r"get(\w+)(?=\()", "read$1Async", "readNameAsync(1); getName"),
    ("a=b\r\nc=d\r\n", r"(\w)=(.*)$", "$2=${1}", "b=a\r\nd=c\r\n"),
    ("ab", "(?<first>a)(x)?", "[$0$&${first}$2$$]", "[aaa$]b"),
    ("a b\r\nc\n", " |c", r"\n\t\\", "a\r\n\t\\b\r\n\n\t\\\n"),
    ("one TWO", r"(\w+) (\w+)", r"\u$1 \U$1 \l$2 \L$2 \u\L$2", "One ONE tWO two Two"),
    ("a", "a", r"$ $x \d", r"$ $x \d"),
    ("a\r\n\r\nb\r\n", r"a\n+b", "x", "x\r\n"),
    ("a\nb\n", "^", "> ", "> a\n> b\n"),
    ("axb", "x*", "-", "-a--b-"),
    ("key: old", r"key: \K\w+", "new", "key: new"),
    ("Cat cat", "cat", "dog", "Cat dog"),
    ("😀 x" * 2000, "x", "yy", "😀 yy" * 2000),
]


def test_regexes(using, root):
    client = using(write_files(root, {str(index): case[0] for index, case in enumerate(REGEXES)}))
    for index, (text, pattern, replacement, expected) in enumerate(REGEXES):
        params = {"pattern": pattern, "regex": True, "replacement": replacement}
        assert replace_in(client, root / str(index), text, **params) == expected, pattern


def test_fixed_text_case_and_filters(using, root):
    code = "old_name(old_names)  # old_name\n"
    client = using(write_files(root, {"a": "cat Cat CAT my_Cat", "b.py": code}))
    text = "cat Cat CAT my_Cat"
    assert replace_in(client, root / "a", text, pattern="cat", replacement=r"$0\n") == r"$0\n Cat CAT my_Cat"
    assert (
        replace_in(client, root / "a", text, pattern="cat", replacement="dog", preserveCase=True)
        == "dog Dog DOG my_Dog"
    )
    renamed = replace_in(client, root / "b.py", code, query="old_name word:yes in:code", replacement="new")
    assert renamed == "new(old_names)  # old_name\n"


def test_every_match_is_covered_and_documents_have_their_versions(using, root):
    client = using(write_files(root, {"a": "x\n" * 5000, "b": "x"}))
    client.open(root / "b", "y x")
    result = client.request("codesearch/replace", {"pattern": "x", "replacement": ""})
    client.close(root / "b")
    changes = result.pop("edit")["documentChanges"]
    assert result == {"fileCount": 2, "replacementCount": 5001, "skippedCount": 0}
    assert [change["textDocument"] for change in changes] == [
        {"uri": (root / "a").as_uri(), "version": None},
        {"uri": (root / "b").as_uri(), "version": 1},
    ]
    assert apply_edits("y x", changes[1]["edits"]) == "y "
    assert (root / "a").read_text() == "x\n" * 5000


@pytest.mark.parametrize(
    ("params", "code", "cause"),
    [
        ({"pattern": "x(", "regex": True}, -32803, "invalid"),
        ({"pattern": "x", "maxHits": 1}, -32803, "maxHits"),
        ({"pattern": "x", "maxPerFile": 1}, -32803, "maxPerFile"),
        ({"pattern": "latin"}, -32803, "legacy.*encoding"),
        ({"pattern": r"^(a*)*(a*)*(a*)*\1\2\3(?=b)", "regex": True, "timeoutMs": 300}, -32803, "deadline"),
        ({"pattern": "(x)", "regex": True, "replacement": "$2"}, -32602, r"\$2"),
        ({"query": "x y"}, -32602, "one positive term"),
        ({"keywords": ["x"]}, -32602, "keywords"),
        ({"pattern": "x", "replacement": None}, -32602, "replacement"),
    ],
)
def test_a_failure_names_its_cause(serve, root, params, code, cause):
    write_files(root, {"a": "x\nx\n" + "a" * 5000 + "c b", "legacy": b"\xe9 latin"})
    with pytest.raises(LspError, match=cause) as error:
        serve(root).request("codesearch/replace", {"replacement": "y", **params})
    assert error.value.code == code


def test_files_that_are_left_alone_are_counted_and_named(serve, root):
    write_files(root, {"a": "x", "blob": b"x\n" * 5000 + b"\0\xff", "large": "x" * 20_000, "../outside": "x"})
    (root / "link").symlink_to("a")
    (root / "out").symlink_to("../outside")
    client = serve(root, settings={"maxFileSize": 15_000, "followSymlinks": True})
    result = client.request("codesearch/replace", {"pattern": "x", "replacement": "y"})
    assert [change["textDocument"]["uri"] for change in result["edit"]["documentChanges"]] == [
        (root / "a").as_uri()
    ]
    assert result["skippedCount"] == 3
    assert "blob, large, out" in result["notes"][0]


def test_the_edit_and_the_preview_equal_a_plain_substitution(using, root):
    random = Random(3)
    alphabet = ["a", "ab", "b", "é", "😀", " ", "\n", "\r\n", "\r"]
    texts = ["".join(random.choices(alphabet, k=random.randint(1, 40))) for _ in range(40)]
    encodings = random.choices(["utf-8", "utf-8-sig", "utf-16"], k=len(texts))
    client = using(
        write_files(root, {str(index): text.encode(encodings[index]) for index, text in enumerate(texts)})
    )
    for index, text in enumerate(texts):
        pattern = random.choice(["(a)b?", "(é|😀)+", r"(\w) ", "(?<=a)(b)", "(b*)", "^(.)", "(.)$"])
        parts = re.split(r"(\r\n?|\n)", text)
        lines = parts[::2] if parts[-1] else parts[:-1:2]
        substituted = [re.sub(pattern, r"<\1>", line) for line in lines]
        expected = "".join(
            line + ending for line, ending in zip(substituted, [*parts[1::2], ""], strict=False)
        )
        params = {"pattern": pattern, "regex": True, "replacement": "<$1>"}
        assert replace_in(client, root / str(index), text, **params) == expected, (text, pattern)
        for hit in client.search(**params, paths=[(root / str(index)).as_uri()], exhaustive=True)["hits"]:
            edits = [
                {
                    "range": {"start": {"line": 0, "character": start}, "end": {"line": 0, "character": end}},
                    "newText": new,
                }
                for (start, end), new in zip(hit["ranges"], hit["replacements"], strict=True)
            ]
            assert apply_edits(hit["text"], edits) == substituted[hit["line"] - 1]
