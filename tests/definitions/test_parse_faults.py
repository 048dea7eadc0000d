"""Parsers that crash or hang, workers that cannot start, and files that must not be parsed."""

import subprocess

import pytest

from lsp_server.protocol.limits import MAX_SYMBOL_FILE_BYTES
from tests.client import COMMAND, list_locations
from tests.trees import create_hook_environment, write_files

FILES = {f"{name}.py": f"def on_{name}(): pass" for name in ("first", "poison", "third")}


def build_parser_hook(fault, condition='b"poison" in text'):
    return f"""
import os, re, sys
if "lsp_server.workers.child" in sys.orig_argv:
    from lsp_server.symbols import extract, parsing
    parsing.WATCHDOG_BASE_SECONDS = 2
    original = extract.extract_definitions
    parsing.extract_definitions = lambda text, grammar: {fault} if {condition} else original(text, grammar)
"""


def list_names(client, query):
    return [symbol["name"] for symbol in client.find_symbols(query)]


@pytest.mark.parametrize("stored", [True, False], ids=["stored", "on demand"])
@pytest.mark.parametrize("fault", ["os.abort()", "re.match('(a*)*b', 'a' * 99)"], ids=["crash", "hang"])
def test_a_parser_failure_affects_only_its_file(serve, root, capfd, fault, stored):
    environment = create_hook_environment(root, build_parser_hook(fault))
    client = serve(write_files(root, FILES), env=environment, settings={"index": stored})
    if stored:
        client.wait_until_ready("symbols")
    assert list_names(client, "on_") == ["on_first", "on_third"]
    assert client.find("poison") == ["poison.py:1"]
    assert "most recent call" not in capfd.readouterr().err


def test_a_failed_worker_start_is_not_cached(serve, root):
    marker = root.parent / "workers_fail"
    marker.touch()
    hook = f"""
import os, sys
if "lsp_server.workers.child" in sys.orig_argv and os.path.exists({str(marker)!r}):
    os._exit(1)
"""
    client = serve(
        write_files(root, FILES), env=create_hook_environment(root, hook), settings={"index": False}
    )
    result = client.search(query="sym:on_first")
    assert result["hits"] == []
    assert any("first.py" in note for note in result["notes"])
    marker.unlink()
    assert list_locations(client.search(query="sym:on_first")) == ["first.py:1"]


def test_nothing_is_parsed_with_symbols_off(serve, root):
    marker = root.parent / "parsed"
    environment = create_hook_environment(root, build_parser_hook(f"open({str(marker)!r}, 'w')", "True"))
    client = serve(write_files(root, FILES), env=environment, settings={"symbols": False}).wait_until_ready()
    assert list_locations(client.search(query="on_first", containers=True, maxSuggestions=5)) == [
        "first.py:1"
    ]
    assert list_locations(client.search(query="ref:on_first")) == ["first.py:1"]
    result = client.search(query="sym:on_first")
    assert (result["hits"], client.find_symbols("on_first")) == ([], [])
    assert any("`symbols`" in note for note in result["notes"])
    assert not marker.exists()


@pytest.mark.parametrize("stored", [True, False], ids=["stored", "on demand"])
def test_a_file_over_the_size_limit_is_searched_but_not_parsed(serve, root, stored):
    padding = "\n" * MAX_SYMBOL_FILE_BYTES
    write_files(root, {"big.js": "function on_script() {}" + padding, "big.h": "#define on_macro" + padding})
    client = serve(root, settings={"index": stored})
    if stored:
        client.wait_until_ready("symbols")
    assert list_names(client, "on_") == ["on_macro"]
    assert list_locations(client.search(query="on_script")) == ["big.js:1"]


def test_unclosed_comments_print_nothing_on_standard_error(root):
    write_files(root, {"a.swift": "func first() {}\n" + "/* " * 100_000})
    result = subprocess.run([*COMMAND, "symbols", "first"], cwd=root, capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("a.swift:1: function first\n", "")
