"""Hostile requests stay within their memory and their deadline, or are refused."""

import contextlib
import json
import subprocess

import psutil
import pytest

from lsp_server.workers.pool import WORKER_COUNT
from tests.client import COMMAND, LspError, list_locations, wait_until
from tests.trees import create_hook_environment, write_files

MAX_MEMORY_BYTES = 600 * 10**6
ENDLESS = {"pattern": r"^(a*)*(a*)*(a*)*\1\2\3(?=b)", "regex": True}


def measure_memory(client):
    server = psutil.Process(client.process.pid)
    total = 0
    for process in [server, *server.children()]:
        with contextlib.suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total


@pytest.mark.parametrize(
    ("closing", "is_refused"), [(")+", False), ("){1,9}", True), (" ?)+", True), (")*", False)]
)
def test_nested_repeats(serve, root, closing, is_refused):
    client = serve(write_files(root, {"a": "abcdef"}), settings={"symbols": False})
    result = client.search(pattern="(?:" * 22 + "abc|def" + closing * 22, regex=True)
    assert ("regexError" in result, list_locations(result)) == (is_refused, [] if is_refused else ["a:1"])
    assert measure_memory(client) < MAX_MEMORY_BYTES


def test_slow_searches_share_few_workers_and_block_no_other_request(serve, root):
    client = serve(
        write_files(root, {"a": "a" * 5000 + "c b\n", "b": "mark"}), settings={"symbols": False}
    ).wait_until_ready()
    slow = [client.start("codesearch/search", ENDLESS | {"timeoutMs": 10**6}) for _ in range(200)]
    assert client.get_status()["files"] == 2
    assert client.find("mark", timeoutMs=50_000) == ["b:1"]
    assert not any(map(client.has_response, slow))
    assert len(wait_until(psutil.Process(client.process.pid).children)) <= WORKER_COUNT
    assert measure_memory(client) < MAX_MEMORY_BYTES


def test_overlapping_context_is_refused_or_merged(serve, root):
    client = serve(write_files(root, {"a": "mark\n" * 30_000}), settings={"symbols": False})
    with pytest.raises(LspError, match="mergeContext"):
        client.search(pattern="mark", context=1000, exhaustive=True)
    assert measure_memory(client) < MAX_MEMORY_BYTES
    assert len(client.search(pattern="mark", context=1000)["hits"][0]["after"]) == 1000
    assert len(client.find("mark", context=1000, mergeContext=True, timeoutMs=50_000)) == 30_000


def test_merged_context_holds_each_line_once(using, root):
    client = using(write_files(root, {"a": "".join(f"{number}\n" for number in range(1, 10))}))
    hits = client.search(pattern="3|5|9", regex=True, context=2, mergeContext=True)["hits"]
    assert [(hit["before"], hit["after"]) for hit in hits] == [
        (["1", "2"], ["4"]),
        ([], ["6", "7"]),
        (["8"], []),
    ]


def test_a_read_that_times_out_is_a_skipped_file(serve, root):
    hook = """
import errno, os
real_open = os.open
def open_with_timeout(path, *arguments, **options):
    if str(path).endswith("remote"):
        raise OSError(errno.ETIMEDOUT, "Connection timed out")
    return real_open(path, *arguments, **options)
os.open = open_with_timeout
"""
    write_files(root, {"local": "mark", "remote": "mark"})
    result = serve(root, env=create_hook_environment(root, hook)).search(pattern="mark")
    assert (list_locations(result), result["skippedCount"], result["timedOut"]) == (["local:1"], 1, False)


def test_the_server_exits_although_its_client_has_stopped_reading(root):
    write_files(root, {"a": "mark\n" * 100_000})
    with subprocess.Popen([*COMMAND, "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def send(**message):
            body = json.dumps({"jsonrpc": "2.0", **message}).encode()
            server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
            server.stdin.flush()

        try:
            send(id=1, method="initialize", params={"rootUri": root.as_uri(), "capabilities": {}})
            search = {"pattern": "mark", "exhaustive": True, "partialResultToken": 1}
            send(id=2, method="codesearch/search", params=search)
            while b"$/progress" not in server.stdout.read1(4096):
                pass
            # The stream now fills the pipe, and its thread holds the output.
            for number in range(3, 20_000):
                send(id=number, method="unknown")
            send(method="$/cancelRequest", params={"id": 2})
            server.stdin.close()
            server.wait(60)
        finally:
            server.kill()
