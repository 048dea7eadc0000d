"""An index that was computed in another way misses lines, so it is rebuilt."""

import os
import struct
import zlib

import msgspec
import numpy as np
import pytest

from lsp_server.files.stamps import compute_stamp
from lsp_server.index import location, schema, segment, trigrams
from lsp_server.index.build import BuildJob, add_text_blocks, build_segments
from lsp_server.index.flags import ASCII, BINARY, PLAIN, TRANSCODED, UNDECODABLE
from lsp_server.index.table import Coverage
from lsp_server.index.writer import hold_lock, open_writer
from lsp_server.patterns.characters import fold_case
from lsp_server.protocol.cancellation import CancellationToken
from tests.client import wait_until
from tests.index.layers import execute_sql, get_database_path, list_files, update_store
from tests.trees import create_hook_environment, write_files

# When this test fails, raise FORMAT, then record the new pair.
FINGERPRINT = (7, 1651842242)


def test_the_format_changes_with_what_is_stored(root):
    text = "".join(map(chr, range(1, 128))) + "".join(f"\nstatic int filler_{n};" for n in range(5000))
    files = {"ascii": text * 30, "line": text.replace("\n", " "), "other": "Größe 的 Яз", "nul": "a\0b"}
    (built,) = build_segments(BuildJob(str(write_files(root, files)), list(files), "utf-8", add_text_blocks))
    stored = segment.Segment(built.header)
    columns = (
        stored.blocks,
        stored.checkpoints,
        stored.key_counts,
        stored.entries["flags"],
        stored.entries["block_count"],
    )
    parts = [*built.stream_parts, *(column.tobytes() for column in columns)]
    assert (schema.FORMAT, zlib.crc32(b"".join(parts))) == FINGERPRINT


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"a\n", ASCII | PLAIN),
        (b"a\r\n", ASCII),
        ("é".encode(), 0),
        ("a".encode("utf-16"), TRANSCODED),
        (b"caf\xe9 au lait", TRANSCODED | UNDECODABLE),
        (bytes(100), BINARY),
    ],
)
def test_entry_flags(store, root, content, expected):
    write_files(root, {"file": content})
    update_store(store)
    assert store.load().tables["text"].flags[0] == expected


@pytest.mark.parametrize("has_new_pair", [False, True])
def test_a_new_release_of_regex_causes_a_rebuild_only_if_it_folds_differently(
    store, root, monkeypatch, request, has_new_pair
):
    write_files(root, {"a": "text"})
    update_store(store)
    store.close()
    monkeypatch.setattr(schema, "FOLDING_VERSION", "a later release")
    if has_new_pair:
        monkeypatch.setattr(
            trigrams, "fold_case", lambda text: fold_case(text).replace("\U0001e960", "\U0001e961")
        )
    trigrams.compute_folding_fingerprint.cache_clear()
    request.addfinalizer(trigrams.compute_folding_fingerprint.cache_clear)
    assert len(Coverage(store.load().tables["text"], list_files(store)).uncovered) == has_new_pair
    assert update_store(store).added == has_new_pair


def write_format_3_index(root, text_name, binary_name):
    """The index that commit ef5c1f6 writes for one short ASCII file and one file that it judges binary."""
    path = str(get_database_path(root))
    location.prepare_directory(str(root), path)
    text = (root / text_name).read_bytes()
    counts = np.zeros(2**16, "<u2")
    counts[trigrams.compute_keys([text])[0]] = 1
    entries = b""
    for name, flags in ((text_name, 10), (binary_name, 1)):
        status = os.stat(root / name)
        entries += struct.pack("<qIB", compute_stamp(name, status), status.st_size, flags)
    names = zlib.compress(f"{text_name}\0{binary_name}".encode())
    # With one block, every key is stored as a bitmap of one byte.
    directory = [counts.tobytes(), np.flatnonzero(counts).astype("<u2").tobytes()]
    header = ["utf-8", 0, names, entries, struct.pack("<4I", 0, 0, len(text), 1), directory]
    chunk_id, chunk = 1 << 20, b"\x01" * int(counts.sum())
    chunk += zlib.crc32(chunk, chunk_id).to_bytes(4, "little")
    unindexed = zlib.compress(msgspec.msgpack.encode([[], [], [], {}]))
    execute_sql(
        path,
        "PRAGMA page_size = 16384",
        "PRAGMA auto_vacuum = INCREMENTAL",
        "PRAGMA journal_mode = WAL",
        "CREATE TABLE codesearch_chunks (id INTEGER PRIMARY KEY, data BLOB)",
        "CREATE TABLE codesearch_meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID",
        "CREATE TABLE codesearch_segments (id INTEGER PRIMARY KEY, layer TEXT, deaths BLOB, header BLOB)",
        f"INSERT INTO codesearch_meta VALUES ('format', 3), ('seal', {location.read_seal(path)}),"
        f" ('generation', randomblob(8)), ('updated', unixepoch()), ('leftovers', x'{unindexed.hex()}')",
        "INSERT INTO codesearch_segments VALUES"
        f" (1, 'text', x'', x'{zlib.compress(msgspec.msgpack.encode(header)).hex()}')",
        f"INSERT INTO codesearch_chunks VALUES ({chunk_id}, x'{chunk.hex()}')",
    )


def test_an_index_of_format_3_is_rebuilt_and_searches_are_right_meanwhile(serve, root):
    write_files(root, {"plain.js": "let needle;\n", "stray.js": "const nul = '\0';\nlet needle;\n"})
    write_format_3_index(root, "plain.js", "stray.js")
    path, format_query = get_database_path(root), "SELECT value FROM codesearch_meta WHERE key = 'format'"
    with hold_lock(f"{path}.lock", CancellationToken()):
        client = serve(root)
        assert client.find("needle") == ["plain.js:1", "stray.js:2"]
        assert execute_sql(path, format_query) == [(3,)]
    assert client.wait_until_ready().search(pattern="needle")["backend"] == "index"
    assert client.find("needle") == ["plain.js:1", "stray.js:2"]
    assert execute_sql(path, format_query) == [(schema.FORMAT,)]
    assert client.list_warnings() == []


def test_a_build_stops_writing_once_another_release_has_the_tables(store):
    with (
        pytest.raises(OSError, match="another release"),
        open_writer(store, "text", CancellationToken()) as writer,
    ):
        execute_sql(store.path, "UPDATE codesearch_meta SET value = value + 1 WHERE key = 'format'")
        writer.create_segment()
    assert execute_sql(store.path, "SELECT count(*) FROM codesearch_segments") == [(0,)]


def test_two_releases_side_by_side_settle_on_an_index_each(serve, root):
    first = serve(write_files(root, {"a.py": "def mark(): pass"})).wait_until_ready("symbols")
    shared_path = first.get_status()["indexPath"]
    second = serve(
        root, env=create_hook_environment(root, "from lsp_server.index import schema; schema.FORMAT += 1")
    )
    second.wait_until_ready("symbols")
    wait_until(lambda: first.get_status()["indexPath"] != shared_path)
    first.wait_until_ready("symbols")
    statuses = [client.get_status() for client in (first, second)]
    assert statuses[1]["indexPath"] == shared_path
    for client, status in zip((first, second), statuses, strict=True):
        result = client.search(pattern="mark")
        assert (len(result["hits"]), result["backend"]) == (1, "index")
        assert client.get_status()["lastUpdate"] == status["lastUpdate"]
