"""A result says so wherever it would otherwise mislead."""

import pytest

from tests.client import list_locations
from tests.trees import write_files

FILES = {"menu.txt": "crème brûlée\n".encode("latin-1"), "a.rs": "fn read_file() {}\n", "b.cfg": "key\n"}


@pytest.mark.parametrize(
    ("params", "expected"),
    [
        ({"pattern": "crème"}, ["menu.txt", "`encoding`"]),
        ({"pattern": r"cr\x{e8}me", "regex": True}, ["menu.txt"]),
        ({"query": "read lang:rsut"}, ["`rsut`"]),
        ({"query": r"read_\w+"}, ["`re:`"]),
        ({"pattern": "fn.*file"}, ["`re:`"]),
        ({"query": "key in:comment"}, ["b.cfg", "code"]),
    ],
)
def test_a_note_explains_an_empty_result(using, root, params, expected):
    result = using(write_files(root, FILES)).search(**params)
    (note,) = result["notes"]
    assert result["hits"] == []
    assert all(part in note for part in expected)


@pytest.mark.parametrize(
    "params",
    [
        {"pattern": "absent"},
        {"pattern": "read_file("},
        {"pattern": "x||y"},
        {"pattern": "è", "include": ["*.rs"]},
    ],
)
def test_there_is_no_note_without_a_reason(using, root, params):
    assert "notes" not in using(write_files(root, FILES)).search(**params)


def test_a_source_file_that_reads_as_binary_is_counted(using, root):
    files = {"a.py": "class Order: pass".encode("utf-16-le"), "b.bin": b"\0\0Order", "c.py": "Order = '\0'"}
    result = using(write_files(root, files)).search(pattern="Order")
    assert (list_locations(result), result["skippedCount"]) == (["c.py:1"], 1)
