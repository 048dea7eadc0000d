"""`codesearch/files`, through a real server."""

import unicodedata

import pytest

from lsp_server.ranking.path_bitmaps import BATCH_PATH_COUNT
from tests.client import LspError
from tests.trees import write_files


@pytest.fixture
def serve_paths(serve, root):
    return lambda *paths: serve(write_files(root, dict.fromkeys(paths, "text\n")), settings={"index": False})


def search_files(client, query, **params):
    return client.request("codesearch/files", {"query": query, **params})


def list_matches(client, query, **params):
    return [match["file"] for match in search_files(client, query, **params)["files"]]


def test_the_file_name_counts_most(serve_paths):
    expected = [
        "z/walk",
        "z/walk.rs",
        "tests/walk.rs",
        "z/walker.rs",
        "walk/z.rs",
        "z/fast_walk.rs",
        "z/wait_lk.rs",
        "z/sidewalk.rs",
        "wa/lk.rs",
        "z/wealk.rs",
        "z/swealk.rs",
        "swe/balk.rs",
    ]
    assert list_matches(serve_paths(*expected, "z/klaw.rs"), "walk") == expected


def test_terms_match_in_any_order_with_smart_case(serve_paths):
    client = serve_paths("kernel/sched/core.c", "kernel/sched/Core.h", "kernel/fork.c", "net/core.c")
    assert list_matches(client, "core sched") == ["kernel/sched/Core.h", "kernel/sched/core.c"]
    assert list_matches(client, "Core sched") == ["kernel/sched/Core.h"]
    assert list_matches(client, "core\0") == []


def test_a_position_and_the_matched_ranges_are_returned(serve_paths, root):
    client = serve_paths("src/tcp_output.c")
    path = root / "src/tcp_output.c"
    expected = {"file": "src/tcp_output.c", "uri": path.as_uri(), "ranges": [[4, 7], [8, 11]]}
    assert search_files(client, "tcpout") == {"files": [expected], "truncated": False}
    assert search_files(client, "tcpout:")["files"] == [expected]
    assert search_files(client, "tcpout:70")["files"] == [expected | {"line": 70}]
    assert search_files(client, "tcpout:70:5:")["files"] == [expected | {"line": 70, "column": 5}]
    for typed in (f"{path}:7", "./src/tcp_output.c:7"):
        assert search_files(client, typed)["files"] == [expected | {"line": 7, "ranges": [[0, 16]]}]


@pytest.mark.parametrize(("form", "expected_end"), [("NFC", 7), ("NFD", 8)])
def test_names_match_in_either_normalization_form(serve_paths, form, expected_end):
    client = serve_paths(unicodedata.normalize(form, "😀/CAFÉ.md"))
    for typed_form in ("NFC", "NFD"):
        (match,) = search_files(client, unicodedata.normalize(typed_form, "café"))["files"]
        assert match["ranges"] == [[3, expected_end]]


def test_an_empty_query_lists_the_files_in_scope(serve_paths, root):
    names = [f"src/{number:03}.py" for number in range(150)]
    client = serve_paths(*names, "a.md", "z.md", "ignored.md")
    write_files(root, {".gitignore": "ignored.md\n"})
    client.update()
    assert list_matches(client, "", exhaustive=True) == [".gitignore", "a.md", *names, "z.md"]
    assert list_matches(client, "", include=["*.md"], exclude=["a.*"]) == ["z.md"]
    result = search_files(client, " ", paths=[(root / "src").as_uri()])
    assert ([match["file"] for match in result["files"]], result["truncated"]) == (names[:100], True)
    assert list_matches(client, "", activeUri=(root / "src/077.py").as_uri(), maxHits=2) == [
        names[77],
        names[0],
    ]


def test_nearby_files_rank_first(serve_paths, root):
    client = serve_paths("a/mod.rs", "b/deep/mod.rs", "b/deep/other.rs")
    assert list_matches(client, "mod") == ["a/mod.rs", "b/deep/mod.rs"]
    active_uri = (root / "b/deep/other.rs").as_uri()
    assert list_matches(client, "mod", activeUri=active_uri) == ["b/deep/mod.rs", "a/mod.rs"]


def test_a_capped_result_is_a_prefix_of_the_whole_result(serve_paths):
    directories = ["a", "tests", "vendor", "x"]
    names = [f"{directories[n % 4]}/{'xa'[n % 7 == 0]}{n}a" for n in range(BATCH_PATH_COUNT + 500)]
    client = serve_paths(*names)
    whole = search_files(client, "a", exhaustive=True)
    assert (len(whole["files"]), whole["truncated"]) == (len(names), False)
    for cap in (1, 100, 500, len(names) - 1):
        assert search_files(client, "a", maxHits=cap) == {"files": whole["files"][:cap], "truncated": True}
    assert search_files(client, "a", maxHits=len(names)) == whole


def test_added_and_removed_files_are_seen(serve_paths, root):
    client = serve_paths("old_name.py")
    assert list_matches(client, "name") == ["old_name.py"]
    (root / "old_name.py").rename(root / "new_name.py")
    client.update()
    assert (list_matches(client, "old"), list_matches(client, "new")) == ([], ["new_name.py"])


def test_roots_are_merged_by_rank(serve, root):
    write_files(root, {"one/sidewalk.rs": "", "two/walk.rs": ""})
    result = search_files(serve(root / "one", root / "two"), "walk")
    assert [(match["root"], match["file"]) for match in result["files"]] == [
        ("two", "walk.rs"),
        ("one", "sidewalk.rs"),
    ]


def test_a_query_that_is_no_string_is_rejected(serve_paths):
    with pytest.raises(LspError, match="`query`"):
        search_files(serve_paths("a"), 5)


def test_an_untitled_document_has_its_own_uri(serve_paths):
    client = serve_paths("a")
    document = {"uri": "untitled:Untitled-1", "languageId": "plaintext", "version": 1, "text": "text"}
    client.notify("textDocument/didOpen", {"textDocument": document})
    (match,) = search_files(client, "untit")["files"]
    assert (match["file"], match["uri"]) == ("Untitled-1", "untitled:Untitled-1")
