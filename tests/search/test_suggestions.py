"""`maxSuggestions`, with the symbol table and without it."""

import pytest

from tests.client import Client, list_locations
from tests.trees import write_files

FILES = {
    "app.py": "import json\njson.loads(text)\npool.close()\nconfigure()\n",
    "json/__init__.py": "def loads(text):\n    pass\n",
    "pickle.py": "def loads(data):\n    pass\n",
    "pool.py": "class Pool:\n    def close(self): pass\nclass Queue:\n    def close(self): pass\n",
    "users.js": "/* é😀 */ function getUserById() {}\nfunction createOldNewFile() {}\n",
    "src/args.rs": 'fn max_columns() {}\nconst FLAG: &str = "--max-columns";\n',
    "src/walk.rs": "one\ntwo\nthree\n",
    "tests/walk.rs": "import\n",
    "src/sidewalk.rs": "",
    "src/empty.toml": "",
    "trace.go": "package main\nfunc analyzeSpans() {}\n",
    "Makefile": "all:\n",
    "configure": "",
    ".editorconfig": "",
    "notes.md": "# Walk Rs\nsee walk.rs\n",
}

SUGGESTIONS = {
    "json.loads": ["json/__init__.py:1"],
    "json.loads()": ["json/__init__.py:1"],
    "Pool.close": ["pool.py:2"],
    "Queue::close": ["pool.py:4"],
    "Queue.clo": ["pool.py:4"],
    "main.analyzeSpans": ["trace.go:2"],
    "gubi": ["users.js:1"],
    "get_use_by_id": ["users.js:1"],
    "max-columns": ["src/args.rs:1"],
    "maxColumns": ["src/args.rs:1"],
    "Max Columns": ["src/args.rs:1"],
    "walk.rs": ["src/walk.rs:1", "tests/walk.rs:1"],
    "src/walk": ["src/walk.rs:1"],
    "src/walk.rs:3": ["src/walk.rs:3"],
    "src/walk.rs:99": ["src/walk.rs:1"],
    "empty.toml": ["src/empty.toml:1"],
    "Makefile": ["Makefile:1"],
    ".editorconfig": [".editorconfig:1"],
    # The filters apply.
    "walk.rs -path:src": ["tests/walk.rs:1"],
    "walk.rs has:three": ["src/walk.rs:1"],
    "empty.toml has:three": [],
    "json.loads lang:rust": [],
    "json.loads has:data": [],
    "gubi in:comment": [],
    # The first hit is the better answer.
    "loads": [],
    "max columns": [],
    "conf": [],
    # Nothing fits well enough.
    "Stack.close": [],
    "walk": [],
    "alk.rs": [],
    "gu": [],
    "configure": [],
    '" "': [],
    "re:gubi": [],
    "gubi OR other": [],
}


@pytest.fixture(scope="module", params=["symbol table", "no index"])
def client(request, tmp_path_factory, own_home):
    root = write_files(tmp_path_factory.mktemp("project").resolve(), FILES)
    has_table = request.param == "symbol table"
    client = Client(root, settings={"index": has_table})
    yield client.wait_until_ready("symbols") if has_table else client
    client.kill()


def get_suggestions(client, query, **params):
    return client.search(query=query, **{"maxSuggestions": 5, **params})["suggestions"]


@pytest.mark.parametrize(("query", "expected"), SUGGESTIONS.items())
def test_suggestions(client, query, expected):
    assert [f"{hit['file']}:{hit['line']}" for hit in get_suggestions(client, query)] == expected


def test_hits_are_the_same_with_and_without_suggestions(client):
    result = client.search(query="json.loads", maxSuggestions=5)
    del result["suggestions"]
    assert result == client.search(query="json.loads")
    assert list_locations(result) == ["app.py:2"]


def test_a_definition_has_its_line_range_and_container(client):
    (hit,) = get_suggestions(client, "Queue.close")
    assert hit == {
        "file": "pool.py",
        "uri": (client.roots[0] / "pool.py").as_uri(),
        "line": 4,
        "text": "    def close(self): pass",
        "ranges": [[8, 13]],
        "container": "Queue",
        "kind": "definition",
    }
    assert get_suggestions(client, "gubi")[0]["ranges"] == [[19, 30]]


def test_a_file_has_the_typed_position(client):
    (hit,) = get_suggestions(client, f"{client.roots[0]}/src/walk.rs:3:4")
    assert (hit["kind"], hit["line"], hit["text"], hit["ranges"]) == ("file", 3, "three", [[3, 3]])


def test_the_params_apply(client):
    assert [hit["file"] for hit in get_suggestions(client, "walk.rs", maxSuggestions=1)] == ["src/walk.rs"]
    tests_uri = (client.roots[0] / "tests").as_uri()
    assert [hit["file"] for hit in get_suggestions(client, "walk.rs", paths=[tests_uri])] == ["tests/walk.rs"]
    assert get_suggestions(client, "gubi", exclude=["*.js"]) == []
    assert [hit["line"] for hit in get_suggestions(client, "Pool.close", order="path")] == [2]


def test_only_files_are_suggested_with_symbols_off(serve, root):
    client = serve(write_files(root, FILES), settings={"symbols": False})
    assert (len(get_suggestions(client, "walk.rs")), get_suggestions(client, "json.loads")) == (2, [])
