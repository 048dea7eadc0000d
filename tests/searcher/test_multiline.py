"""Matches that span lines, under every backend and against ripgrep."""

import re
import subprocess
from random import Random

import pytest

from tests.client import list_locations
from tests.searcher.generators import generate_text
from tests.trees import write_files

# The text of one file, a search, and the numbers of the lines found.
CASES = {
    "pasted lines": ("a();\nb();\nc();\nb();", {"pattern": "a();\nb();"}, [1, 2]),
    "pasted CRLF": ("a();\nb();\n", {"pattern": "a();\r\nb();"}, [1, 2]),
    "pasted in a query": ("x\na();\n  b();\n", {"query": '"a();\n  b();"'}, [2, 3]),
    "an escape is two characters in fixed text": ("a\\nb\na\nb", {"pattern": r"a\nb"}, [1]),
    "an escape in a regex": ("a\nb\nab", {"pattern": r"a\nb", "regex": True}, [1, 2]),
    "CRLF in a regex": ("a\nb\nab", {"pattern": r"a\r\nb|a\r?\nc", "regex": True}, [1, 2]),
    "a final line break covers no further line": (
        "bar\nbarn\n",
        {"pattern": r"bar(\n|$)", "regex": True},
        [1],
    ),
    "no line break is invented at the end": ("x\nbar", {"pattern": r"bar\n", "regex": True}, []),
    "a negated set does not turn it on": ("a\nb", {"pattern": r"a[^\n]*\s*b", "regex": True}, []),
    "whitespace": ("a:\n\n  b\n", {"pattern": r"a:\s+b", "regex": True, "multiline": True}, [1, 2, 3]),
    "a negated set": ("(a\nb)\n", {"pattern": r"\([^)]*\)", "regex": True, "multiline": True}, [1, 2]),
    "a dot": ("a\nb", {"pattern": "a.b", "regex": True, "multiline": True}, []),
    "a dot with the s flag": ("a\nb", {"pattern": "(?s)a.b", "regex": True, "multiline": True}, [1, 2]),
    "text anchors": ("a\na\na", {"pattern": r"\Aa|a\z", "regex": True, "multiline": True}, [1, 3]),
    "inverted": ("a\nb\nc\na\n", {"pattern": "a\nb", "invert": True}, [3, 4]),
    "another term holds in any covered line": (
        "a\nb x\na\nb\n",
        {"query": '"a\nb" x', "order": "path"},
        [1, 2],
    ),
    "an excluded term": ("a\nb x\na\nb\n", {"query": '"a\nb" not:x', "order": "path"}, [3, 4]),
}


@pytest.mark.parametrize("line_ending", ["\n", "\r\n", "\r"])
def test_lines(using, root, line_ending):
    files = {
        f"f{index}": text.replace("\n", line_ending) for index, (text, _, _) in enumerate(CASES.values())
    }
    client = using(write_files(root, files))
    for file, (name, (_, params, lines)) in zip(files, CASES.items(), strict=True):
        result = client.search(**params, paths=[(root / file).as_uri()])
        assert list_locations(result) == [f"{file}:{line}" for line in lines], name
        assert "regexError" not in result


def test_ranges_context_and_open_documents(using, root):
    client = using(write_files(root, {"a": "old"}))
    client.open(root / "a", "top\r\n😀 one\r\n\r\ntwo one\r\nend")
    hits = client.search(pattern="one\n\ntwo", context=1)["hits"]
    client.close(root / "a")
    assert [(hit["line"], hit["ranges"], hit.get("continues")) for hit in hits] == [
        (2, [[3, 6]], True),
        (3, [[0, 0]], True),
        (4, [[0, 3]], None),
    ]
    assert (hits[0]["before"], hits[2]["after"]) == (["top"], ["end"])


@pytest.mark.parametrize("cap", ["maxHits", "maxPerFile"])
def test_a_cap_never_splits_a_match(using, root, cap):
    result = using(write_files(root, {"a": "x\ny\nz\n" * 3})).search(pattern="x\ny\nz", **{cap: 4})
    assert ([hit["line"] for hit in result["hits"]], result["truncated"]) == ([1, 2, 3, 4, 5, 6], True)


def test_a_match_across_blocks_and_megabytes(using, root):
    text = "opening_word\n" + "filler line\n" * 200_000 + "closing_word\n"
    client = using(write_files(root, {"a": text, "b": "opening_word\n"}))
    token = str(root)
    pattern = r"(?s)opening_word\n.*closing_word"
    result = client.search(
        pattern=pattern, regex=True, exhaustive=True, timeoutMs=60_000, partialResultToken=token
    )
    parts = [each["value"]["hits"] for each in client.list_received("$/progress") if each["token"] == token]
    assert [hit["line"] for part in parts for hit in part] == list(range(1, 200_003))
    assert not result["truncated"]


def test_the_lines_are_those_of_ripgrep(using, root):
    random = Random(5)
    files = {f"f{index:02}": generate_text(random, 120) for index in range(12)}
    client = using(write_files(root, files))
    gaps = [r"\s+", r"\n\s*", r"[^;:]{0,60}", r"(?s:.{1,80}?)", r".*\n.*", r"\W*\n\W*", r"\s*\n+"]
    hit_count = 0
    for _ in range(40):
        words = re.findall(r"[A-Za-z]+", random.choice(list(files.values())))
        index = random.randrange(len(words) - 3)
        pattern = (
            words[index] + random.choice(gaps) + random.choice([r"\w+", words[index + random.randint(1, 3)]])
        )
        command = ["rg", "--no-config", "-U", "-n", "--sort=path", "-e", pattern, *files]
        output = subprocess.run(command, cwd=root, capture_output=True).stdout.decode()
        expected = re.findall(r"^f\d\d:\d+", output, re.MULTILINE)
        assert client.find(pattern, regex=True, multiline=True, case="sensitive") == expected, pattern
        hit_count += len(expected)
    assert hit_count > 40
