"""`workspace/symbol`, from the stored table and from files parsed on demand."""

import pytest

from tests.client import list_locations
from tests.trees import write_files

FILES = {
    "users.ts": "class Store {\n  getUserById() {}\n  user() {}\n}\nfunction user() {}\nconst abuser = 1;\n"
    "function userName() {}\nclass HTTPServer {}\n",
    "dev.h": "int alloc_chrdev_region(int);\n",
    "dev.c": "int alloc_chrdev_region(int n) { int local; return n; }\n",
    "geo.cpp": "namespace geo { int area() { return 1; } }\nint area() { return 2; }\n",
    "pkg/tools.py": "def größe(): pass\n",
    "notes.md": "# Release 1.2\n",
    "io.go": "package io\nfunc write_16_bit_word() {}\n",
}

# The query, and the definitions found, as container.name@file.
CASES = {
    "user": [
        *("Store.user@users.ts", "user@users.ts", "userName@users.ts"),
        *("Store.getUserById@users.ts", "abuser@users.ts"),
    ],
    "gubi": ["Store.getUserById@users.ts"],
    "GETUSERBYID": ["Store.getUserById@users.ts"],
    "get user": ["Store.getUserById@users.ts"],
    "hs": ["HTTPServer@users.ts"],
    "alloc_chr_reg": ["alloc_chrdev_region@dev.c", "alloc_chrdev_region@dev.h"],
    "allchrreg": ["alloc_chrdev_region@dev.c", "alloc_chrdev_region@dev.h"],
    "alloc_region": ["alloc_chrdev_region@dev.c", "alloc_chrdev_region@dev.h"],
    "Store.user": ["Store.user@users.ts", "Store.getUserById@users.ts"],
    "Store.": ["Store.getUserById@users.ts", "Store.user@users.ts"],
    "geo::area": ["geo.area@geo.cpp", "area@geo.cpp"],
    "tools.GRÖ": ["größe@tools.py"],
    "Release 1.2": ["Release 1.2@notes.md"],
    "http server": ["HTTPServer@users.ts"],
    "Store#user": ["Store.user@users.ts", "Store.getUserById@users.ts"],
    "pkg/tools.größe": ["größe@tools.py"],
    "wbw": ["write_16_bit_word@io.go"],
    "local": [],
    "(*": [],
    "x" * 5000: [],
}


def list_symbols(client, query):
    return [
        ".".join(filter(None, [each.get("containerName"), each["name"]]))
        + "@"
        + each["location"]["uri"].split("/")[-1]
        for each in client.find_symbols(query)
    ]


@pytest.mark.parametrize("stored", [True, False], ids=["stored", "on demand"])
def test_matching(serve, root, stored):
    client = serve(write_files(root, FILES), settings={"index": stored})
    if stored:
        client.wait_until_ready("symbols")
    assert {query: list_symbols(client, query) for query in CASES} == CASES
    assert len(list_symbols(client, "")) == 15


def test_a_complete_response(serve, root):
    assert serve(write_files(root, FILES)).find_symbols("gubi") == [
        {
            "name": "getUserById",
            "kind": 6,
            "containerName": "Store",
            "location": {
                "uri": (root / "users.ts").as_uri(),
                "range": {"start": {"line": 1, "character": 2}, "end": {"line": 1, "character": 13}},
            },
        }
    ]


def test_symbols_are_as_fresh_as_text(serve, root):
    client = serve(
        write_files(root, {"a.py": "def on_disk(): pass", "b.py": "def on_its_way_out(): pass"})
    ).wait_until_ready("symbols")
    client.open(root / "a.py", "def on_screen(): pass")
    write_files(root, {"c.py": "def on_arrival(): pass"})
    (root / "b.py").unlink()
    client.update()
    assert list_symbols(client, "on_") == ["on_screen@a.py", "on_arrival@c.py"]
    client.close(root / "a.py")
    assert list_symbols(client, "on_") == ["on_disk@a.py", "on_arrival@c.py"]


def test_an_exact_name_is_found_in_a_large_tree_with_no_table(serve, root):
    callers = {f"{number:03}.c": f"void f{number}(void)\n{{\n\trare_thing(1);\n}}\n" for number in range(900)}
    write_files(root, callers | {"z.c": "static int\nrare_thing(int n)\n{\n}\n"})
    client = serve(root, settings={"index": False})
    assert list_symbols(client, "rare_thing")[0] == "rare_thing@z.c"


def test_one_name_among_many_pages(serve, root):
    macros = "".join(f"#define REGISTER_{number}_MASK 1\n" for number in range(120_000))
    client = serve(write_files(root, {"regs.h": macros})).wait_until_ready("symbols")
    (symbol, *_) = client.find_symbols("register_98765_mask")
    assert (symbol["name"], symbol["location"]["range"]["start"]["line"]) == ("REGISTER_98765_MASK", 98765)
    assert len(client.find_symbols("reg")) == 100


def test_languages_can_be_excluded(serve, root):
    client = serve(write_files(root, FILES), settings={"symbolsExclude": ["c", "ts"]})
    assert list_symbols(client, "a") == ["geo.area@geo.cpp", "area@geo.cpp", "Release 1.2@notes.md"]


def test_tests_rank_below_the_code_they_test(serve, root):
    write_files(
        root, dict.fromkeys(["a_test.go", "vendor/b.go", "z.go"], "package p\nfunc SearchContext() {}\n")
    )
    assert list_symbols(serve(root), "SearchContext") == [
        "SearchContext@z.go",
        "SearchContext@a_test.go",
        "SearchContext@b.go",
    ]


@pytest.mark.parametrize("stored", [True, False], ids=["stored", "on demand"])
def test_qualified_names_as_each_language_writes_them(serve, root, stored):
    files = {
        "q.lua": "function Queue:push(item) end\nfunction Stack:push(item) end\n",
        "u.php": "<?php\nnamespace App\\Models;\nclass User { function save() {} }\n",
        "c.rb": "class Cart\n  def total; end\n  def empty?; end\nend\n",
        "net/http/server.go": "package http\nfunc (s *Server) Serve() {}\n",
        "crates/grep-regex/src/lib.rs": "pub fn build() {}\n",
        "p.js": "class Pool { #drain() {} }\n",
        "bin/deploy": "#!/usr/bin/env python3\ndef upload_release():\n    pass\n",
        **dict.fromkeys(["json/tool.py", "json/__init__.py", "json/x/y.py", "a.py"], "def loads(): pass\n"),
    }
    expected = {
        "Queue:push": ["Queue.push@q.lua"],
        "\\App\\Models\\User": ["App.Models.User@u.php"],
        "User->save": ["App.Models.User.save@u.php"],
        "Cart#total": ["Cart.total@c.rb"],
        "Cart#empty?": ["Cart.empty?@c.rb"],
        "http.(*Server).Serve": ["Server.Serve@server.go"],
        "grep_regex::build": ["build@lib.rs"],
        "crate::build": ["build@lib.rs"],
        "Pool.#drain": ["Pool.#drain@p.js"],
        "upload_release": ["upload_release@deploy"],
        "json.loads": ["loads@__init__.py", "loads@tool.py", "loads@y.py"],
    }
    client = serve(write_files(root, files), settings={"index": stored})
    if stored:
        client.wait_until_ready("symbols")
    assert {query: list_symbols(client, query) for query in expected} == expected


def test_sym_gives_substrings_and_what_workspace_symbol_gives(serve, root):
    client = serve(write_files(root, FILES))
    expected = {
        "sym:gubi": ["users.ts:2"],
        "sym:Store.getUserById": ["users.ts:2"],
        "sym:Server": ["users.ts:8"],
        "sym:server case:yes": [],
        "sym:Store.user word:yes": ["users.ts:3"],
        "sym:acr": ["dev.c:1", "dev.h:1"],
    }
    assert {query: list_locations(client.search(query=query)) for query in expected} == expected
    assert client.search(query="sym:gubi")["hits"][0]["ranges"] == [[2, 13]]
