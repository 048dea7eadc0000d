"""Repairs touch only our tables, and writing creates nothing outside the index directory."""

import shutil
import subprocess
import threading

import pytest

from lsp_server.index import location
from lsp_server.index.writer import hold_lock, open_writer
from lsp_server.protocol.cancellation import CancellationToken, CancelledError
from tests.client import COMMAND
from tests.index.layers import execute_sql, get_database_path, update_store
from tests.trees import write_files

OUR_TABLES = ["codesearch_chunks", "codesearch_segments", "codesearch_meta"]
FOREIGN_TABLES = ["files", "codesearch_notes"]


def create_foreign_tables(path):
    for name in FOREIGN_TABLES:
        execute_sql(path, f"CREATE TABLE {name} (path UNIQUE)", f"INSERT INTO {name} VALUES ('theirs')")


def assert_foreign_tables_intact(path, names=FOREIGN_TABLES):
    for name in names:
        assert execute_sql(path, f"SELECT * FROM {name}") == [("theirs",)]


def overwrite_root_page(path, table):
    query = f"SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = '{table}'"
    ((page_number, page_size),) = execute_sql(path, "PRAGMA wal_checkpoint(TRUNCATE)", query)
    with open(path, "r+b") as file:
        file.seek((page_number - 1) * page_size)
        file.write(b"\xff" * page_size)


def run_command(root, *arguments):
    return subprocess.run([*COMMAND, *arguments], cwd=root, capture_output=True, text=True, check=True).stdout


@pytest.fixture
def database_path(store, root):
    write_files(root, {"a.txt": "needle\n", "b.txt": "other\n"})
    update_store(store)
    store.close()
    return get_database_path(root)


def test_a_foreign_table_with_our_prefix_is_kept_and_causes_no_rebuild(store, database_path):
    create_foreign_tables(database_path)
    assert update_store(store).added == 0
    execute_sql(database_path, "ALTER TABLE codesearch_chunks ADD COLUMN extra")
    assert update_store(store).added == 2
    assert_foreign_tables_intact(database_path)


@pytest.mark.parametrize("is_shared", [False, True], ids=["alone", "shared"])
@pytest.mark.parametrize("table", OUR_TABLES)
def test_recreate_repairs_a_damaged_root_page(root, database_path, table, is_shared):
    if is_shared:
        create_foreign_tables(database_path)
    overwrite_root_page(database_path, table)
    run_command(root, "recreate")
    assert execute_sql(database_path, "PRAGMA integrity_check") == [("ok",)]
    assert execute_sql(database_path, "SELECT count(*) FROM codesearch_chunks") == [(1,)]
    assert run_command(root, "search", "-l", "needle") == "a.txt\n"
    assert_foreign_tables_intact(database_path, FOREIGN_TABLES * is_shared)


def test_the_file_is_kept_while_one_foreign_table_is_readable(store, database_path):
    create_foreign_tables(database_path)
    for table in ("codesearch_chunks", "files"):
        overwrite_root_page(database_path, table)
    assert update_store(store, recreate=True).files == 2
    assert_foreign_tables_intact(database_path, ["codesearch_notes"])


def test_the_file_is_replaced_when_no_foreign_table_is_readable(store, database_path):
    create_foreign_tables(database_path)
    for table in ("codesearch_chunks", *FOREIGN_TABLES):
        overwrite_root_page(database_path, table)
    assert update_store(store, recreate=True).files == 2
    assert execute_sql(database_path, "PRAGMA integrity_check") == [("ok",)]


@pytest.mark.parametrize("step", ["get_database_path", "prepare_directory", "create_private_file"])
def test_writing_never_creates_a_deleted_root(store, root, monkeypatch, step):
    original = getattr(location, step)

    def delete_root_and_continue(*arguments, **options):
        result = original(*arguments, **options)
        shutil.rmtree(root, ignore_errors=True)
        return result

    with monkeypatch.context() as patch, pytest.raises(FileNotFoundError):
        patch.setattr(location, step, delete_root_and_continue)
        update_store(store)
    assert not root.exists()
    write_files(root, {"a.txt": "needle"})
    assert update_store(store).files == 1
    assert store.path == str(get_database_path(root))


def test_a_writer_leaves_nothing_in_tables_that_the_other_layer_has_recreated(store, database_path):
    with (
        pytest.raises(OSError, match="recreated"),
        open_writer(store, "symbols", CancellationToken()) as writer,
    ):
        stream = writer.create_segment()
        store.damaged_generation = writer.generation
        update_store(store)
        writer.append_to_stream(stream, [bytes(100_000)])
    assert execute_sql(database_path, "SELECT count(*) FROM codesearch_chunks") == [(1,)]


def test_a_lock_excludes_other_threads_until_it_is_released(root):
    path = str(write_files(root, {"lock": "left by another program"}) / "lock")
    acquired = threading.Event()

    def acquire_lock():
        with hold_lock(path, CancellationToken()):
            acquired.set()

    thread = threading.Thread(target=acquire_lock)
    with hold_lock(path, CancellationToken()):
        thread.start()
        with pytest.raises(CancelledError), hold_lock(path, CancellationToken(0.2)):
            pass
        assert not acquired.is_set()
    thread.join()
    assert acquired.is_set()
