"""The language server as a client sees it: params, settings, roots, documents and its life cycle."""

import signal

import pytest

from tests.client import LspError, list_locations, wait_until
from tests.trees import run_git, write_files, write_large_tree

BAD_PARAMS = [
    ("codesearch/search", None, "pattern"),
    ("codesearch/search", {"pattern": "a", "query": "a"}, "query"),
    ("codesearch/search", {"pattern": 1}, "pattern"),
    ("codesearch/search", {"pattern": "a" * 100_001}, "pattern"),
    ("codesearch/search", {"keywords": "a"}, "keywords"),
    ("codesearch/search", {"keywords": ["a"], "match": "xor"}, "match"),
    ("codesearch/search", {"pattern": "a", "regex": "false"}, "regex"),
    ("codesearch/search", {"pattern": "a", "maxHits": True}, "maxHits"),
    ("codesearch/search", {"pattern": "a", "context": -1}, "context"),
    ("codesearch/search", {"pattern": "a", "case": "\ud800"}, "case"),
    ("codesearch/search", {"pattern": "a", "paths": ["src"]}, "paths"),
    ("codesearch/search", {"pattern": "a", "include": ["{a,b}" * 30]}, "include"),
    ("codesearch/search", ["a"], "params"),
    ("codesearch/update", {"recreate": "yes"}, "recreate"),
    ("workspace/symbol", {}, "query"),
    ("workspace/executeCommand", {"command": "other"}, "command"),
]


def test_bad_params_name_the_field_and_the_server_goes_on(serve, root):
    client = serve(write_files(root, {"a": "mark"}))
    for method, params, field in BAD_PARAMS:
        with pytest.raises(LspError, match=field) as error:
            client.request(method, params)
        assert error.value.code == -32602
    with pytest.raises(LspError) as error:
        client.request("textDocument/hover", {})
    assert error.value.code == -32601
    client.send_bytes(b"{not json")
    client.notify("textDocument/didOpen", {})
    assert client.request("codesearch/update", [])["files"] == 1
    assert client.find("mark", case=None) == ["a:1"]


def test_capabilities_and_life_cycle(serve, root):
    client = serve(root)
    capabilities = client.initialized["capabilities"]
    assert capabilities["workspaceSymbolProvider"]
    assert capabilities["textDocumentSync"] == {"openClose": True, "change": 2, "save": True}
    assert capabilities["executeCommandProvider"]["commands"] == ["codesearch.update", "codesearch.recreate"]
    assert client.request("shutdown") is None
    with pytest.raises(LspError):
        client.find("mark")
    client.notify("exit", None)
    assert client.process.wait(30) == 0


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 9), ("utf-16", 5), ("utf-32", 4)])
def test_position_encodings(serve, root, encoding, column):
    write_files(root, {"a.js": "\n'😀雨';function mark() {}"})
    client = serve(root, capabilities={"general": {"positionEncodings": [encoding]}}).wait_until_ready(
        "symbols"
    )
    start = column + len(";function ")
    assert client.search(pattern="mark")["hits"][0]["ranges"] == [[start, start + 4]]
    assert client.find_symbols("mark")[0]["location"]["range"] == {
        "start": {"line": 1, "character": start},
        "end": {"line": 1, "character": start + 4},
    }
    client.open(root / "a.js", "\f\u2028\r'😀雨'old\r\n")
    client.edit(root / "a.js", "new", (1, column), (1, column + 3))
    client.edit(root / "a.js", "!", (1, 999))
    assert client.search(pattern="new")["hits"][0]["text"] == "'😀雨'new!"


def test_update_counts(serve, root):
    write_files(root, {"same": "1", "changed": "1", "deleted": "1", "ignored": "1", "binary": b"\0\0"})
    assert serve(root, settings={"index": False}).update()["files"] == 5
    client = serve(root).wait_until_ready("symbols")

    def execute(command, change_files=lambda: None):
        # The request then arrives with the changes, before a background update can take them in.
        client.process.send_signal(signal.SIGSTOP)
        change_files()
        request = client.start("workspace/executeCommand", {"command": command})
        client.process.send_signal(signal.SIGCONT)
        result = client.finish(request)
        assert result.pop("elapsedMs") >= 0
        return result

    def change_files():
        (root / "deleted").unlink()
        write_files(root, {"changed": "2", ".gitignore": "ignored\n", "new": "1", "newer": "1"})

    assert execute("codesearch.update") == {"added": 0, "changed": 0, "deleted": 0, "files": 4}
    assert execute("codesearch.update", change_files) == {"added": 3, "changed": 1, "deleted": 2, "files": 5}
    assert execute("codesearch.recreate") == {"added": 5, "changed": 0, "deleted": 0, "files": 5}


def test_the_index_is_private_and_hidden_from_git(serve, root):
    run_git(write_files(root, {"a.txt": "a very private sentence"}), "init")
    status = serve(root).wait_until_ready().get_status()
    database = root / ".janito/codesearch.db"
    assert (status["indexPath"], status["files"], status["watching"]) == (str(database), 1, True)
    assert status["indexBytes"] > 0
    assert run_git(root, "status", "--porcelain") == b"?? a.txt\n"
    for file in database.parent.glob("codesearch.db*"):
        assert not file.stat().st_mode & 0o077
        assert b"private" not in file.read_bytes()


def test_a_build_reports_progress_and_searches_are_answered_meanwhile(serve, root):
    client = serve(write_large_tree(root), capabilities={"window": {"workDoneProgress": True}})
    assert client.find("needle_399") == ["d0/f399.txt:1"]

    def list_progress_kinds():
        return [each["value"]["kind"] for each in client.list_received("$/progress")]

    wait_until(lambda: "end" in list_progress_kinds())
    assert list_progress_kinds()[0] == "begin"
    assert client.search(pattern="needle_399")["backend"] == "index"
    for _ in range(5):
        assert len(client.find("filler_149")) == 400 * 11


def test_settings(serve, root, own_home):
    write_files(
        root, {"big": "mark " * 100, "gen/a": "mark", "legacy": "mark ñ".encode("cp1252"), "a.py": "mark = 1"}
    )
    settings = {"maxFileSize": 100, "exclude": ["gen"], "encoding": "windows-1252", "indexLocation": "cache"}
    client = serve(root, settings=settings | {"symbols": False}).wait_until_ready()
    result = client.search(pattern="mark")
    assert (list_locations(result), result["skippedCount"]) == (["a.py:1", "legacy:1"], 1)
    assert client.find("ñ") == ["legacy:1"]
    assert client.find_symbols("mark") == []
    status = client.get_status()
    assert ([each["file"] for each in status["skipped"]], status["symbols"]) == (["big"], "off")
    assert status["indexPath"].startswith(str(own_home))
    assert not (root / ".janito").exists()


def test_a_bad_setting_gives_one_message_and_its_default(serve, root):
    settings = {"maxFileSize": "big", "encoding": "zlib", "index": False}
    client = serve(
        write_files(root, {"a": "mark"}),
        settings=settings,
        capabilities={"workspace": {"configuration": True}},
    )
    wait_until(lambda: client.list_received("workspace/configuration"))
    assert client.find("mark") == ["a:1"]
    assert [message.split()[5] for message in client.list_warnings()] == ["maxFileSize:", "encoding:"]
    assert client.get_status()["index"] == "off"
    assert not (root / ".janito").exists()


def test_settings_change_while_running(serve, root):
    client = serve(
        write_files(root, {"a": "mark", "b": "mark"}), capabilities={"workspace": {"configuration": True}}
    )
    client.wait_until_ready().configuration = {"exclude": ["a"]}
    client.notify("workspace/didChangeConfiguration", {"settings": None})
    wait_until(lambda: client.find("mark") == ["b:1"])
    client.notify("workspace/didChangeConfiguration", {"settings": {"codesearch": {"index": False}}})
    result = client.search(pattern="mark")
    assert (list_locations(result), result["backend"] == "index") == (["a:1", "b:1"], False)


def test_the_user_is_told_which_rule_leaves_nothing(serve, root):
    client = serve(write_files(root, {".gitignore": "*.o\n/*\n!/debian/\n", "a.c": "mark"}))
    assert "`/*` in " in wait_until(client.list_warnings)[0]
    assert "`/*` in " in client.get_status()["error"]


def test_several_roots(serve, root):
    write_files(root, {"one/a": "mark", "one/inner/b": "mark", "two/a": "mark"})

    def list_hits():
        return [(hit.get("root"), hit["file"]) for hit in client.search(pattern="mark")["hits"]]

    client = serve(root / "two", root / "one", root / "one/inner")
    assert list_hits() == [("two", "a"), ("one", "a"), ("inner", "b")]
    assert client.search(pattern="mark", maxHits=1)["truncated"]
    assert client.update()["files"] == 4
    client.change_folders(removed=[root / "two", root / "one/inner"])
    assert list_hits() == [(None, "a"), (None, "inner/b")]
    client.change_folders(removed=[root / "one"])
    assert list_hits() == client.find_symbols("") == client.request("codesearch/status")["roots"] == []


def test_a_root_given_as_a_link(serve, root):
    (root / "link").symlink_to(write_files(root / "real", {"a": "old"}))
    client = serve(params={"rootUri": (root / "link").as_uri(), "workspaceFolders": None})
    client.open(root / "link/a", "new")
    assert [hit["uri"] for hit in client.search(pattern="new")["hits"]] == [(root / "link/a").as_uri()]


def test_the_home_directory_is_scanned_but_never_indexed(serve, root):
    client = serve(write_files(root, {"a": "mark"}), env={"HOME": str(root), "USERPROFILE": str(root)})
    client.update()
    write_files(root, {"b": "mark"})
    assert client.find("mark") == ["a:1", "b:1"]
    assert (client.get_status()["index"], client.get_status()["watching"]) == ("off", False)
    assert not (root / ".janito").exists()
