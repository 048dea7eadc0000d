"""The `query` form: its language, under every backend."""

import pytest

from tests.client import list_locations
from tests.trees import write_files

FILES = {
    "src/net/io.py": "open(file)\nfile.reopen()\nopen file\n"
    "close(file)\nopen or close\ndef open_file(): Open\n",
    "src/io.c": "int open_file(void) {\n  return open_file();\n}\n",
    "tests/io.py": "open\n",
}


def list_lines(*numbers):
    return [f"src/net/io.py:{number}" for number in numbers]


QUERIES = {
    "file open path:.py": list_lines(1, 2, 3, 6),
    '"open file"': list_lines(3),
    '"open fi': list_lines(3),
    r"re:open_\w+\(\):": list_lines(6),
    're:"n +f"': list_lines(3),
    "reopen OR close file": list_lines(2, 4),
    "open not:file lang:python": [*list_lines(5), "tests/io.py:1"],
    "close OR not:open path:net": list_lines(4, 5),
    "open path:tests": ["tests/io.py:1"],
    "open_ path:*.c": ["src/io.c:1", "src/io.c:2"],
    "open_ path:net/*.py": list_lines(6),
    "open -path:src": ["tests/io.py:1"],
    "open_ -lang:c": list_lines(6),
    "open_ lang:py lang:c": ["src/io.c:1", "src/io.c:2", *list_lines(6)],
    "sym:open_file": ["src/io.c:1", *list_lines(6)],
    "sym:open_file OR close path:net": list_lines(4, 5, 6),
    "sym:open_file OR void": ["src/io.c:1", *list_lines(6)],
    "sym:open_file OR return lang:c": ["src/io.c:1", "src/io.c:2"],
    "sym:open_file OR not:open": ["src/io.c:1", "src/io.c:3", *list_lines(4, 6)],
    "sym:open sym:file": ["src/io.c:1", *list_lines(6)],
    "sym:open_file sym:void": [],
    "sym:n_fi void": ["src/io.c:1"],
    "Open": list_lines(6),
    "OPEN( case:no": list_lines(1, 2),
    "open case:yes word:yes path:net": list_lines(1, 3, 5),
    "return has:void": ["src/io.c:2"],
    "open_ -has:void": list_lines(6),
    "open_ has:VOID": [],
    "ref:open_file": ["src/io.c:2"],
    "ref:open path:net": list_lines(1, 3, 5),
    "ref:open_file OR reopen": ["src/io.c:2", *list_lines(2)],
    "lang:py": [],
    "": [],
}


@pytest.mark.parametrize(("query", "expected"), QUERIES.items())
def test_queries(using, root, query, expected):
    assert list_locations(using(write_files(root, FILES)).search(query=query, order="path")) == expected


def test_the_regex_option_makes_one_regex_of_all_but_the_filters(using, root):
    assert list_locations(
        using(write_files(root, FILES)).search(query="^open (or|x) path:net", regex=True)
    ) == list_lines(5)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("retry in:code", [(3, [[0, 5]]), (4, [[7, 12]])]),
        ("retry in:comment", [(1, [[2, 7]]), (3, [[11, 16]])]),
        ("retry in:string", [(2, [[5, 10]]), (5, [[4, 9]])]),
        ("retry -in:code -in:string", [(1, [[2, 7]]), (3, [[11, 16]])]),
        ("log retry in:code", []),
        ('"retry()  #\x20retry\nx" in:code', [(3, [[0, 16]]), (4, [[0, 1]])]),
    ],
)
def test_syntax_classes(using, root, query, expected):
    text = "# retry é\nlog('retry')\nretry()  # retry\nx=f'éé{retry}'\n'''éretry'''\n"
    hits = using(write_files(root, {"a.py": text})).search(query=query, order="path")["hits"]
    assert [(hit["line"], hit["ranges"]) for hit in hits] == expected


def test_pasted_code_finds_itself(using, root):
    pasted = ["return -EINVAL", "IS NOT NULL", "std::vector", "/api/v1/", 'print("hi")', "path: str", "a OR"]
    pasted += [
        "OR b",
        "case:3:",
        "lang:klingon",
        "not: x",
        'f("a", "b");',
        '"key": "value",',
        'x = ""',
        "re:(",
        "path::Path",
        "ref::x",
        "in:x",
        "open:true",
        "has: y",
    ]
    client = using(write_files(root, {"a": "\n".join(pasted)}))
    for number, line in enumerate(pasted, 1):
        assert f"a:{number}" in list_locations(client.search(query=line)), line
