"""Filters on paths, languages and depth, and the notes about them."""

import pytest

from tests.trees import write_files
from tests.workspace.driver import MARK, create_marked_files

TREE = [
    "A.C",
    "a.c",
    "app/[id]/page.tsx",
    "app/i/page.tsx",
    "re\u0301sume\u0301/a.md",
    "src/a.py",
    "src/net/b.c",
]

CASES = [
    ({"include": ["*.c"]}, ["a.c", "src/net/b.c"]),
    ({"include": ["*.py,*.md"]}, ["re\u0301sume\u0301/a.md", "src/a.py"]),
    ({"include": ["!app", "!*.c", "!a.*"]}, ["A.C"]),
    ({"includeAnyCase": ["/*.c"], "include": ["*.py"]}, ["A.C", "a.c", "src/a.py"]),
    ({"excludeAnyCase": ["a.*", "APP"]}, ["src/net/b.c"]),
    ({"languages": ["py", "markdown"]}, ["re\u0301sume\u0301/a.md", "src/a.py"]),
    ({"excludeLanguages": ["c", "ts", "md"]}, ["src/a.py"]),
    ({"maxDepth": 1}, ["A.C", "a.c"]),
    ({"maxDepth": 1, "paths": ["src"]}, ["src/a.py"]),
    ({"maxDepth": 0, "paths": ["src", "src/net/b.c"]}, ["src/net/b.c"]),
    ({"maxDepth": 2, "paths": [".."]}, ["A.C", "a.c"]),
    ({"query": "mark path:app/[id]/*.tsx"}, ["app/[id]/page.tsx", "app/i/page.tsx"]),
    ({"query": "mark path:[id]"}, ["app/[id]/page.tsx"]),
    ({"query": "mark path:app/[id*"}, ["app/[id]/page.tsx"]),
    ({"query": "mark path:résumé"}, ["re\u0301sume\u0301/a.md"]),
    ({"query": "mark path:rés*/*.md"}, ["re\u0301sume\u0301/a.md"]),
    ({"query": "mark path:net/*.py,net/*.c"}, ["src/net/b.c"]),
    ({"query": "mark path:./*.c"}, ["A.C", "a.c"]),
    ({"query": "mark path:A.C"}, ["A.C"]),
]


@pytest.fixture
def driver(start_service, root):
    return start_service(write_files(root, create_marked_files(*TREE)))


@pytest.mark.parametrize(("params", "expected"), CASES, ids=[str(case[0]) for case in CASES])
def test_filters(driver, params, expected):
    result = driver.search(**params)
    assert (result["files"], result["notes"]) == (expected, [])


def test_an_absolute_path_value(driver, root):
    assert driver.list_files(query=f"mark path:{root}/src/") == ["src/a.py", "src/net/b.c"]
    assert driver.list_files(query=f"mark path:{root}/src/*.py") == ["src/a.py"]
    assert driver.list_files(query=f"mark path:src -path:{root}/src/net") == ["src/a.py"]


def test_filters_are_relative_to_the_base(driver, root):
    base = {"baseUri": (root / "src").as_uri(), "paths": ["src"]}
    assert driver.list_files(**base, include=["net/*"]) == ["src/net/b.c"]
    assert driver.list_files(**base, exclude=["src", "/net"]) == ["src/a.py"]
    assert driver.list_files(**base, query="mark -path:src") == ["src/a.py", "src/net/b.c"]
    assert driver.list_files(baseUri=base["baseUri"], paths=["a.c"], include=["*.c"]) == ["a.c"]


def test_a_negated_path_value_starts_a_word(start_service, root):
    dropped = ["FooTest.java", "a_test.go", "d/test", "latest/test.c", "tests/a"]
    kept = ["LATEST", "contest.c", "latest/a", "v2test"]
    driver = start_service(write_files(root, create_marked_files(*dropped, *kept)))
    assert driver.list_files(query="mark -path:test") == kept
    assert driver.list_files(query="mark -path:.c -path:_t path:t.") == ["FooTest.java"]


@pytest.mark.parametrize(
    ("params", "note"),
    [
        ({"query": "mark path:nowhere"}, "No file matches `path:nowhere`."),
        ({"query": "mark path:src path:app"}, "No file matches `path:src`, `path:app`."),
        ({"query": "mark path:/a\0b"}, "No file matches `path:/a\0b`."),
        ({"include": ["*.rs"]}, "No file matches `*.rs`."),
        ({"languages": ["rsut"]}, "No language is named `rsut`."),
    ],
)
def test_a_filter_that_matches_no_file_is_named(driver, params, note):
    result = driver.search(**params)
    assert (result["files"], result["notes"]) == ([], [note])


def test_no_note_if_only_the_text_is_missing(driver):
    assert driver.search(query="absent path:net")["notes"] == []


@pytest.mark.parametrize(
    "params",
    [
        {"query": "mark path:src/net"},
        {"query": "mark -path:src"},
        {"query": "mark path:app"},
        {"include": ["/*.c"]},
        {"include": ["src/net/*.c"]},
        {"exclude": ["src"]},
        {"maxDepth": 2},
        {"paths": ["src/net/b.c"]},
    ],
    ids=str,
)
def test_an_inner_root_changes_no_filter(driver, start_service, root, params):
    single, nested = driver.search(**params), start_service(root, root / "src").search(**params)
    assert sorted(hit.uri for hit in nested["hits"]) == sorted(hit.uri for hit in single["hits"]) != []
    assert nested["notes"] == []


@pytest.mark.parametrize("index", [True, False])
def test_a_binary_file_in_a_known_language_is_reported(start_service, root, index):
    files = {"schema.py": MARK.encode("utf-16-le"), "image.png": b"\0\0mark", "keys.ts": "mark\0\n"}
    driver = start_service(write_files(root, files), index=index)
    result = driver.search()
    assert (result["files"], result["skippedCount"]) == (["keys.ts"], 1)
    ((path, reason),) = driver.get_skipped().items()
    assert (path, "`encoding`" in reason) == ("schema.py", True)
    assert driver.search(exclude=["*.py"])["skippedCount"] == 0
    result = driver.search(binary=True)
    assert (result["files"], result["skippedCount"]) == (["image.png", "keys.ts"], 0)
    driver.open_document("schema.py", MARK)
    result = driver.search()
    assert (result["files"], result["skippedCount"]) == (["keys.ts", "schema.py"], 0)


def test_status_names_a_file_that_is_too_large_to_parse(start_service, root):
    driver = start_service(
        write_files(root, {"a.js": "x\n" * 2**23, "b.js": MARK}), index=False, symbols=True
    )
    assert [entry["file"] for entry in driver.get_status()["unparsed"]] == ["a.js"]
