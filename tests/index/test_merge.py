"""Merging keeps the live entries, their payload and their postings, and frees the space of the rest."""

import os
import random
import zlib

import numpy as np
import pytest

from lsp_server.index import merge, segment, update, writer
from lsp_server.index.store import Store
from lsp_server.index.table import Coverage
from lsp_server.index.trigrams import KEYS, KeyQuery, build_key_query
from lsp_server.protocol.cancellation import CancellationToken, CancelledError
from lsp_server.protocol.settings import Settings
from tests.index.layers import execute_sql, list_files, merge_store, update_store
from tests.trees import write_files


@pytest.fixture(autouse=True)
def defer_merges(monkeypatch):
    """Updates make many small segments, and leave them to `merge_store`."""
    monkeypatch.setattr(segment, "MAX_BLOCKS", 10)
    monkeypatch.setattr(update, "MAX_INLINE_WEIGHT", 0)


def write_numbered_files(root, numbers):
    return write_files(root, {f"{number:03}.txt": f"needle_{number}_end\n" for number in numbers})


def find_paths(store, literal, table=None):
    table, listing = table or store.load().tables["text"], list_files(store)
    block_ids = table.select_blocks(build_key_query(literal), CancellationToken())
    file_ids = Coverage(table, listing).get_file_ids(block_ids)
    return listing.paths[file_ids[file_ids >= 0]].tolist()


def get_segments(store, layer="text"):
    return list(store.load().tables[layer].segments.values())


def count_segment_ids(store):
    """In the table of segments, and in the table of chunks."""
    return execute_sql(
        store.path,
        "SELECT (SELECT count(*) FROM codesearch_segments), count(DISTINCT id >> 20) FROM codesearch_chunks",
    )[0]


@pytest.mark.parametrize("max_inline_weight", [0, 10**6], ids=["workers", "inline"])
def test_a_merge_equals_a_build_of_the_live_files(store, root, monkeypatch, max_inline_weight):
    monkeypatch.setattr(merge, "MAX_INLINE_WEIGHT", max_inline_weight)
    monkeypatch.setattr(merge, "BATCH_SIZE", 100_000)
    write_numbered_files(root, range(300))
    update_store(store)
    for number in random.Random(1).sample(range(300), 90):
        (root / f"{number:03}.txt").unlink()
    update_store(store)
    size_before = store.get_size()
    merge_store(store)
    assert store.get_size() < size_before / 5
    assert count_segment_ids(store) == (1, 1)

    query = "SELECT header, data FROM codesearch_segments, codesearch_chunks ORDER BY codesearch_chunks.id"
    merged = execute_sql(store.path, query)
    monkeypatch.setattr(segment, "MAX_BLOCKS", 1000)
    update_store(store, recreate=True)
    assert execute_sql(store.path, query) == merged


def add_line_pages(builder, _path, content):
    for line_number, line in enumerate(content.text.splitlines()):
        builder.add_page(np.array([zlib.crc32(line) % KEYS]), line, line_number)


def test_pages_survive_a_merge(store, root, monkeypatch):
    monkeypatch.setattr(merge, "BATCH_SIZE", 9000)
    pages = {
        f"{number}": [b"%d.%d " % (number, line) * 200 * (line + 1) for line in range(number % 5)]
        for number in range(40)
    }
    write_files(root, {name: b"\n".join(lines) for name, lines in pages.items()})
    update_store(store, "symbols", add_line_pages)
    for name in ("1", "2", "17", "39"):
        (root / name).unlink()
        del pages[name]
    update_store(store, "symbols", add_line_pages)
    merge_store(store, "symbols")
    table = store.load().tables["symbols"]
    expected = [page for name in sorted(pages) for page in pages[name]]
    assert len(table.segments) == 1
    assert table.read_pages(np.arange(len(table.offsets))) == expected
    for block_id, page in enumerate(expected):
        assert block_id in table.select_blocks(KeyQuery([zlib.crc32(page) % KEYS]), CancellationToken())


def test_a_table_from_before_a_merge_excludes_nothing_and_reports_no_damage(store, root):
    write_numbered_files(root, range(40))
    update_store(store)
    old_table = store.load().tables["text"]
    merge_store(store)
    assert "007.txt" in find_paths(store, "needle_7_end", old_table)
    assert find_paths(store, "needle_7_end") == ["007.txt"]
    assert store.damaged_generation is None


@pytest.mark.parametrize("method", ["append_to_stream", "publish_segment", "reclaim_space"])
def test_an_interrupted_merge_leaves_a_valid_index_and_the_next_writer_cleans_up(
    store, root, monkeypatch, method
):
    write_numbered_files(root, range(40))
    update_store(store)

    def raise_cancelled(*_arguments):
        raise CancelledError

    with monkeypatch.context() as patch, pytest.raises(CancelledError):
        patch.setattr(writer.Writer, method, raise_cancelled)
        merge_store(store)
    assert find_paths(store, "needle_7_end") == ["007.txt"]
    assert count_segment_ids(store)[0] > len(get_segments(store))
    assert update_store(store).added == 0
    merge_store(store)
    assert count_segment_ids(store) == (1, 1)
    assert find_paths(store, "needle_7_end") == ["007.txt"]


@pytest.mark.parametrize("max_inline_weight", [0, 10**6], ids=["workers", "inline"])
def test_a_merge_does_not_copy_damage(store, root, monkeypatch, max_inline_weight):
    monkeypatch.setattr(merge, "MAX_INLINE_WEIGHT", max_inline_weight)
    write_numbered_files(root, range(40))
    update_store(store)
    execute_sql(store.path, "UPDATE codesearch_chunks SET data = zeroblob(length(data))")
    with pytest.raises(update.FAILURES, match="checksum"):
        merge_store(store)
    assert update_store(store).added == 40
    assert find_paths(store, "needle_7_end") == ["007.txt"]


def test_segments_of_different_encodings_stay_apart(store, root):
    latin_store = Store(str(root), Settings(encoding="latin1"))
    write_numbered_files(root, range(30))
    update_store(store)
    write_numbered_files(root, range(30, 60))
    update_store(latin_store)
    latin_store.close()
    merge_store(store)
    assert sorted((each.encoding, len(each.entries)) for each in get_segments(store)) == [
        ("latin1", 30),
        ("utf-8", 30),
    ]


def test_a_merged_segment_is_bounded(store, root, monkeypatch):
    monkeypatch.setattr(merge, "MAX_WEIGHT", 50)
    write_numbered_files(root, range(110))
    update_store(store)
    merge_store(store)
    assert sorted(each.weight for each in get_segments(store)) == [22, 44, 44]


def test_many_small_updates_leave_few_segments_and_few_tombstones(store, root, monkeypatch):
    monkeypatch.setattr(segment, "MAX_BLOCKS", 1000)
    monkeypatch.setattr(update, "MAX_INLINE_WEIGHT", 1000)
    monkeypatch.setattr(merge, "MIN_WEIGHT", 1)
    write_numbered_files(root, range(200))
    update_store(store)
    large_ids = set()
    for number in range(60):
        os.utime(root / f"{number:03}.txt", (number, number))
        assert update_store(store).changed == 1
        segments = store.load().tables["text"].segments
        assert len(segments) <= 3
        assert sum(each.weight for each in segments.values()) < 250
        large_ids.add(max(segments, key=lambda segment_id: segments[segment_id].weight))
    assert 1 < len(large_ids) <= 4
