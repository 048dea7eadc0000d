"""The answers of each tool."""

import pytest

from tests.mcp.client import McpClient, parse_grouped_hits
from tests.trees import write_files

POOL = """\
# Keeps workers.
class Pool:
    def close(self, force=False):
        release(self)
        release(force)


def release(item):
    return item


release(None)
"""
FILES = {"src/pool.py": POOL, "notes.txt": "release notes\n", "slow": "a" * 5000}


@pytest.fixture(scope="module")
def shared_root(tmp_path_factory, own_home):
    return write_files(tmp_path_factory.mktemp("project").resolve(), FILES)


@pytest.fixture(scope="module")
def client(shared_root):
    client = McpClient(shared_root)
    yield client
    client.close()


def test_code_search_returns_flat_lines(client):
    assert client.call("CodeSearch", keywords=["def", "release"]) == "src/pool.py:8: def release(item):"
    assert client.call("CodeSearch", keywords=["releas", "no"], match="or") == "No matches."


def test_text_search_groups_lines_by_path_and_container(client):
    assert client.call("TextSearch", pattern="RELEASE").split("\n") == [
        "notes.txt",
        "1: release notes",
        "",
        "src/pool.py",
        "@ Pool.close",
        "4:         release(self)",
        "5:         release(force)",
        "@ release",
        "8: def release(item):",
        "@ (top level)",
        "12: release(None)",
    ]
    assert client.call("TextSearch", pattern=r"release\((self|force)", regex=True, context=1).split("\n") == [
        "src/pool.py",
        "3-     def close(self, force=False):",
        "@ Pool.close",
        "4:         release(self)",
        "5:         release(force)",
        "6- ",
    ]


def test_text_search_takes_a_query_and_multiline_patterns(client):
    assert parse_grouped_hits(client.call("TextSearch", query="release"))[0] == ("src/pool.py", 8)
    references = parse_grouped_hits(client.call("TextSearch", query="ref:release lang:python"))
    assert sorted(line for _, line in references) == [4, 5, 12]
    answer = client.call("TextSearch", pattern=r"self\)\s+release", regex=True, multiline=True)
    assert parse_grouped_hits(answer) == [("src/pool.py", 4), ("src/pool.py", 5)]


def test_a_query_gets_suggestions(client):
    expected = "Suggested definition: src/pool.py:3: def close(self, force=False):\nNo matches."
    assert client.call("TextSearch", query="Pool.close") == expected
    assert client.call("TextSearch", query="pool.py") == "Suggested file: src/pool.py\nNo matches."


def test_files_and_count_outputs(client):
    assert client.call("TextSearch", pattern="release", output="files") == "notes.txt\nsrc/pool.py"
    expected = "Total: 5 lines in 2 files.\nsrc/pool.py: 4\nnotes.txt: 1"
    assert client.call("TextSearch", query="release", output="count") == expected
    assert client.call("TextSearch", pattern="absent", output="count") == "No matches."


def test_notes_are_shown(client):
    assert "plain text" in client.call("TextSearch", pattern="release(", regex=True)
    assert "klingon" in client.call("TextSearch", query="release lang:klingon")
    assert "`regex`" in client.call("TextSearch", pattern="rel.*se")
    endless = r"^(a*)*(a*)*(a*)*\1\2\3(?=b)"
    for output in ("lines", "count"):
        assert "timed out" in client.call(
            "TextSearch", pattern=endless, regex=True, timeoutMs=500, output=output
        )


def test_symbol_search_returns_signatures_or_bodies(start_mcp):
    client = start_mcp(FILES | {"b.py": "def release_all():\n    pass\n"})
    answer = client.call("SymbolSearch", query="Pool.close")
    assert answer == "src/pool.py:3: method Pool.close | def close(self, force=False)"
    assert client.call("SymbolSearch", query="release", body=True).split("\n") == [
        "src/pool.py:8: function release (lines 8-9)",
        "def release(item):",
        "    return item",
        "[Truncated: 1-1 of 2 definitions. Next: offset=1]",
    ]
    assert client.call("SymbolSearch", query="release", body=True, offset=1).endswith("    pass")
    assert client.call("SymbolSearch", query="absent") == "No definitions."


def test_file_search(client):
    assert client.call("FileSearch", query="sr pool") == "src/pool.py"
    assert client.call("FileSearch", query="pool.py:8") == "src/pool.py:8"
    assert client.call("FileSearch", query="absent") == "No files."


def test_outline(client, shared_root):
    expected = "2-5: class Pool\n3-5: method Pool.close\n8-9: function release"
    assert client.call("Outline", path="src/pool.py") == expected
    assert client.call("Outline", path=str(shared_root / "src/pool.py")) == expected
    assert client.call("Outline", path="notes.txt").startswith("No definitions")
