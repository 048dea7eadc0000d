"""The size limit of an answer, and paging with `offset`."""

import random
import re
import sys

import pytest

from tests.mcp.client import parse_grouped_hits


def list_rows(pages):
    return [line for page in pages for line in page.split("\n") if not line.startswith(("[", "Total:"))]


def test_a_truncated_answer_ends_with_the_totals_and_the_next_offset(start_mcp):
    client = start_mcp({"a": "mark éé\n" * 9000, "b": "other"})
    answer = client.call("TextSearch", pattern="mark")
    assert re.fullmatch(
        r"\[Truncated: 1-20 of (9000 lines|at least .*) in 1 file. Next: offset=20]", answer.split("\n")[21]
    )
    answer = client.call("CodeSearch", keywords=["mark"])
    *rows, footer = answer.split("\n")
    assert len(answer.encode()) > 7900
    assert footer.endswith(f"Next: offset={len(rows)}]")
    assert client.call("CodeSearch", keywords=["mark"], offset=len(rows)).startswith(f"a:{len(rows) + 1}: ")
    assert client.call("CodeSearch", keywords=["other"], offset=5).startswith("Nothing at offset=5 of ")
    answer = client.call("TextSearch", pattern="mark", maxPerFile=2)
    assert answer.startswith("a\n1: mark éé\n2: mark éé\n[Truncated by a cap such as maxPerFile")
    assert "offset" not in answer


def test_paging_returns_every_hit_once(start_mcp):
    rng = random.Random(1)
    line_counts = {f"d{number % 5}/f{number}.py": rng.choice([1, 3, 19, 20, 21, 45]) for number in range(90)}
    lines = ["mark = 1\n", "# a mark\n", "bookmarks()\n", f"mark('{'é' * 150}')\n"]
    client = start_mcp({path: "".join(rng.choices(lines, k=count)) for path, count in line_counts.items()})
    expected = sorted((path, line + 1) for path, count in line_counts.items() for line in range(count))
    assert len(expected) > 1200
    for arguments in [
        {"pattern": "mark"},
        {"pattern": "mark", "exhaustive": True},
        {"pattern": "mark", "maxHits": 50, "context": 1},
        {"pattern": "mark", "order": "relevance", "maxHits": 70},
        {"query": "mark"},
    ]:
        pages = client.read_all_pages("TextSearch", **arguments)
        assert sorted(hit for page in pages for hit in parse_grouped_hits(page)) == expected, arguments
        assert all(map(parse_grouped_hits, pages)), arguments
    for arguments in ({"pattern": "mark"}, {"query": "mark"}):
        pages = client.read_all_pages("TextSearch", **arguments, maxPerFile=2)
        hits = {hit for page in pages for hit in parse_grouped_hits(page)}
        assert len(hits) == sum(min(count, 2) for count in line_counts.values())
        assert "Truncated by a cap" in pages[-1]


def test_every_other_list_is_paged(start_mcp):
    names = [f"handler_{number:03}_{'x' * 40}" for number in range(300)]
    files = {f"lib/{name}.txt": "mark\n" for name in names}
    client = start_mcp(files | {"all.py": "".join(f"def {name}(): pass\n" for name in names)})
    for tool_name, arguments, total in [
        ("TextSearch", {"pattern": "mark", "output": "files"}, "300 files"),
        ("TextSearch", {"pattern": "mark", "output": "count", "maxHits": 1000}, "300 files"),
        ("FileSearch", {"query": "handler", "maxHits": 70}, "300 files"),
        ("SymbolSearch", {"query": "handler", "maxHits": 1000}, "300 definitions"),
        ("Outline", {"path": "all.py"}, "300 definitions"),
    ]:
        pages = client.read_all_pages(tool_name, **arguments)
        assert f" of {total}. Next: " in pages[0]
        assert sorted(re.search(r"handler_\w+", row)[0] for row in list_rows(pages)) == names, tool_name


def test_a_long_body_is_cut_at_a_line(start_mcp):
    body = [f"    total += {number}  # é" for number in range(1000)]
    files = {
        "a.py": "\n".join(["", "def add_all():", *body]),
        "b.js": f"function minified(){{{'é();' * 5000}}}",
    }
    client = start_mcp(files)
    heading, first_line, *lines, note = client.call("SymbolSearch", query="add_all", body=True).split("\n")
    assert (heading, first_line) == ("a.py:2: function add_all (lines 2-1002)", "def add_all():")
    assert len(lines) > 300
    assert lines == body[: len(lines)]
    assert note == f"[Body cut: lines 2-{2 + len(lines)} of 2-1002.]"
    assert client.call("SymbolSearch", query="minified", body=True).endswith(
        "…\n[Body cut: lines 1-1 of 1-1.]"
    )


def test_a_hit_that_exceeds_the_limit_loses_context(start_mcp):
    filler = f"{'𝔸' * 200}\n" * 50
    client = start_mcp({"a": f"{filler}mark\n{filler}", "b": f"{'x' * 3000} needle {'y' * 3000}"})
    answer = client.call("TextSearch", pattern="mark", context=50)
    assert "\n50- 𝔸" in answer
    assert "\n51: mark\n52- 𝔸" in answer
    assert re.search(r"\[The context was cut to \d lines.]$", answer)
    assert re.fullmatch(r"b\n1: …x+ needle y+…", client.call("TextSearch", pattern="needle"))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows forbids line breaks in names")
def test_a_line_break_in_a_name_starts_no_row(start_mcp):
    client = start_mcp({"a\n7: b": "mark"})
    assert client.call("TextSearch", pattern="mark") == "a\\n7: b\n1: mark"
    assert client.call("FileSearch", query="a") == "a\\n7: b"
