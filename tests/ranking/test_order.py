"""The order of the hits of a `query`, under every backend."""

import pytest

from tests.client import list_locations
from tests.trees import write_files


def list_ranked_files(client, query, **params):
    return [hit["file"] for hit in client.search(query=query, **params)["hits"]]


def test_each_factor_orders_hits(using, root):
    best_first = {
        "z/defines.py": "def parse(): pass",
        "z/other_case.py": "class Parse: pass",
        "y/word.txt": "we parse it",
        "x/other_case.txt": "we Parse it",
        "w/start.txt": "we re_parse it",
        "v/part.txt": "we reparse it",
        "u/comment.py": "# parse",
        "a/tests/word.txt": "we parse it",
        "a/README.md": "# parse",
        "a/CHANGELOG.md": "we parse it",
        "a/node_modules/word.txt": "we parse it",
    }
    assert list_ranked_files(using(write_files(root, best_first)), "parse") == list(best_first)


@pytest.mark.parametrize(
    ("name", "comment", "code"),
    [
        ("a.c", "x = 1; // retry", 'get("http://host", retry);'),
        ("a.c", " * retry", "*retry = 1;"),
        ("a.c", "x = 1; /* retry */", "f(/* count */ retry);"),
        ("a.py", "x = 1  # retry", "x = a // retry"),
        (
            "a.py",
            "    If the connection is lost then we retry once.",
            "    return retry if a else b(c, d, e)",
        ),
        ("a.lua", "-- retry", "x = #retry"),
    ],
)
def test_code_ranks_above_comments(using, root, name, comment, code):
    client = using(write_files(root, {name: f"{comment}\n{code}\n"}))
    assert list_locations(client.search(query="retry")) == [f"{name}:2", f"{name}:1"]


def test_code_ranks_above_an_inline_test_module(using, root):
    tests = "#[cfg(test)]\nmod tests {\n    fn flush() {}\n    fn a() { flush() }\n}\n"
    files = {"a.rs": f"#[cfg(test)]\nuse b;\n{tests}fn c() {{ flush() }}\n", "z.rs": "fn flush() {}\n"}
    client = using(write_files(root, files))
    assert list_locations(client.search(query="flush")) == ["z.rs:1", "a.rs:5", "a.rs:8", "a.rs:6"]
    client.open(root / "a.rs", f"{tests}fn c() {{ flush() }}\n".replace("\n", "\r\n"))
    assert list_locations(client.search(query="flush")) == ["z.rs:1", "a.rs:3", "a.rs:6", "a.rs:4"]
    client.close(root / "a.rs")


@pytest.mark.parametrize("name", ["smart_case", "smartCase", "SmartCase", "SMART_CASE", "_smart_case"])
def test_spaced_words_lead_to_the_definition_that_joins_them(using, root, name):
    files = {f"{number:03}.py": "x = 'smart case'\n" * 3 for number in range(60)}
    files |= {
        "CHANGELOG.md": "# smart case\n",
        "y.py": "def case(smart): pass",
        "z.py": f"def {name}(): pass",
    }
    assert list_ranked_files(using(write_files(root, files)), "smart case")[:2] == ["z.py", "y.py"]


@pytest.mark.parametrize("adjacent", ["an open file", "openFile()", "x.open_file"])
def test_adjacent_terms_rank_first(using, root, adjacent):
    files = {f"{number:03}": "the file is open" for number in range(300)} | {"z": adjacent}
    assert list_ranked_files(using(write_files(root, files)), "open file")[:2] == ["z", "000"]


def test_open_and_nearby_files_rank_first(using, root):
    client = using(write_files(root, dict.fromkeys(["a/x", "tests/x", "c/d/e/x", "c/d/x", "c/x"], "mark")))
    client.open(root / "tests/x", "mark")
    ranked = list_ranked_files(client, "mark", activeUri=(root / "c/d/e/y").as_uri())
    assert ranked == ["tests/x", "c/d/e/x", "c/d/x", "c/x", "a/x"]
    assert list_ranked_files(client, "mark", activeUri=(root / "c/x").as_uri())[:2] == ["c/x", "tests/x"]
    client.close(root / "tests/x")


def test_a_definition_comes_first_among_100_000_lines(using, root):
    uses = {f"{number:03}.py": "widget(1)\n" * 500 for number in range(200)}
    client = using(write_files(root, uses | {"zz.py": "widget(0)\n" * 30 + "def widget(size): pass\n"}))
    params = {"query": "widget", "timeoutMs": 60_000}
    result = client.search(**params)
    assert (list_locations(result)[0], len(result["hits"]), result["truncated"]) == ("zz.py:31", 100, True)
    assert client.search(**params) == result


def test_a_whole_word_comes_first_among_many_parts(using, root):
    files = {f"{number:03}": "unlocked\n" * 30 for number in range(300)} | {"z": "unlocked\n" * 30 + "lock\n"}
    assert list_locations(using(write_files(root, files)).search(query="lock"))[0] == "z:31"


@pytest.mark.parametrize("query", ["license", "licen", "re:licen.e"])
def test_code_comes_first_among_many_comments(using, root, query):
    files = {f"{number:03}.c": "// license\n" for number in range(150)} | {"z.c": "check(license);\n"}
    assert list_ranked_files(using(write_files(root, files)), query)[:2] == ["z.c", "000.c"]


def test_a_short_page_is_a_prefix_of_the_default_page(using, root):
    files = {
        f"{number:03}.c": "// a lock\nunlock();\n" + "lock();\n" * (number % 9 == 8) for number in range(90)
    }
    client = using(write_files(root, files))
    page = client.search(query="lock")["hits"]
    for cap in (1, 7, 50):
        result = client.search(query="lock", maxHits=cap)
        assert (result["hits"], result["truncated"]) == (page[:cap], True)


def test_the_lines_of_one_match_stay_together(using, root):
    client = using(write_files(root, {"a.c": "// begin\nend();\nbegin\n// end\n"}))
    params = {"query": r"re:begin\n.*end"}
    assert list_locations(client.search(**params)) == ["a.c:3", "a.c:4", "a.c:1", "a.c:2"]
    result = client.search(**params, maxHits=1)
    assert (list_locations(result), result["truncated"]) == (["a.c:3", "a.c:4"], True)


def test_explain_gives_the_factors_that_the_order_follows(using, root):
    files = {"a.py": "# the Parser\ndef parse(): pass\n", "tests/b.py": "parse()\n"}
    client = using(write_files(root, files))
    factors = [hit["factors"] for hit in client.search(query="parse", explain=True)["hits"]]
    assert [{name: value for name, value in each.items() if value} for each in factors] == [
        {"distance": 31},
        {"definition": 4, "comment": 1, "partial_word": 1, "other_case": 1, "distance": 31},
        {"definition": 4, "role": 1, "distance": 31},
    ]
    assert "factors" not in client.search(query="parse")["hits"][0]


@pytest.mark.parametrize("query", ["close", "close pool", "sym:close"])
def test_the_order_is_the_same_with_and_without_the_symbol_table(serve, root, query):
    files = {f"{number:03}.py": "pool.close()\nclose_pool()\n" for number in range(120)}
    files |= {f"m{number}.py": "class Pool:\n    def close(self): pass\n" for number in range(12)}
    files |= {
        "v.py": "CLOSE = 1\n",
        "w.js": "class A {\n  close() {}\n}\n",
        "z.go": "package z\nfunc ClosePool() {}\n",
    }
    write_files(root, files)
    expected = list_locations(serve(root).wait_until_ready("symbols").search(query=query))
    assert list_locations(serve(root, settings={"index": False}).search(query=query)) == expected
