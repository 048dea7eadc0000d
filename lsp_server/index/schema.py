"""Our tables in the SQLite file, which other programs share.

    codesearch_meta      format, folding_version, folding_fingerprint, seal, generation (a random value for
                         each creation of the tables), updated, unindexed_files
    codesearch_segments  one row for each segment: see `index.segment`. While its chunks are being written or
                         deleted, its header is NULL and readers ignore it
    codesearch_chunks    the stream of each segment: see `index.chunks`

Tables of another format are dropped and rebuilt from the files. Raise FORMAT with any change to what is
stored or how it is computed, the symbol queries included.
"""

import contextlib
import os
import sqlite3
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from lsp_server.index import location
from lsp_server.index.trigrams import compute_folding_fingerprint
from lsp_server.patterns.characters import FOLDING_VERSION

FORMAT = 7
PAGE_SIZE = 16384

_COLUMNS_BY_TABLE = {
    "codesearch_meta": "(key TEXT PRIMARY KEY, value) WITHOUT ROWID",
    "codesearch_segments": "(id INTEGER PRIMARY KEY, layer TEXT, tombstones BLOB, header BLOB)",
    "codesearch_chunks": "(id INTEGER PRIMARY KEY, checksum BLOB, data BLOB)",
}
_CREATE_STATEMENTS = {f"CREATE TABLE {name} {columns}" for name, columns in _COLUMNS_BY_TABLE.items()}
# A condition on sqlite_master: one of our tables, or an index or trigger on one.
_IS_OURS = f"lower(tbl_name) IN {tuple(_COLUMNS_BY_TABLE)}"
_FOREIGN_TABLES_QUERY = (
    f"SELECT name FROM sqlite_master WHERE type = 'table' AND NOT {_IS_OURS} AND name NOT GLOB 'sqlite_*'"
)
_CORRUPTION_CODES = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}
# SQLite's message about a damaged schema can quote bytes that are not UTF-8.
DATABASE_ERRORS = (sqlite3.Error, UnicodeDecodeError)


def open_database(path: str, timeout_seconds: float = 30) -> sqlite3.Connection:
    """Open an existing file. Transactions are explicit."""
    # `Path.as_uri` would import `urllib.request`, and OpenSSL with it.
    quoted_path = quote(os.fsencode(path.replace(os.sep, "/")), safe="/:")
    uri = f"file:///{quoted_path.removeprefix('/')}?mode=rw"
    connection = sqlite3.connect(
        uri, uri=True, timeout=timeout_seconds, isolation_level=None, check_same_thread=False
    )
    connection.execute("PRAGMA trusted_schema = OFF")
    return connection


def read_meta(connection: sqlite3.Connection, path: str) -> dict[str, Any]:
    """Empty unless the tables are exactly ours, compatible with this process, and created at `path`."""
    rows = connection.execute(f"SELECT sql FROM sqlite_master WHERE {_IS_OURS}")
    if {statement for (statement,) in rows} != _CREATE_STATEMENTS:
        return {}
    meta = dict(connection.execute("SELECT key, value FROM codesearch_meta"))
    return meta if _is_compatible(meta) and meta.get("seal") == location.read_seal(path) else {}


def read_generation(connection: sqlite3.Connection) -> bytes | None:
    row = connection.execute("SELECT value FROM codesearch_meta WHERE key = 'generation'").fetchone()
    return row[0] if row else None


def has_other_format(connection: sqlite3.Connection) -> bool:
    """Whether the tables were created by another release, or under another case-folding table."""
    keys = ("format", "folding_version", "folding_fingerprint")
    try:
        meta = dict(connection.execute("SELECT key, value FROM codesearch_meta WHERE key IN (?, ?, ?)", keys))
    except sqlite3.OperationalError:
        return False
    return "format" in meta and not _is_compatible(meta)


def write_meta(connection: sqlite3.Connection, **values: object) -> None:
    """Also records this process's `folding_version`, which the caller has found compatible."""
    values["folding_version"] = FOLDING_VERSION
    connection.executemany("REPLACE INTO codesearch_meta VALUES (?, ?)", values.items())


def open_for_writing(path: str, damaged_generation: object) -> sqlite3.Connection:
    """A connection to valid tables, which are recreated if necessary. The caller holds the schema lock."""
    try:
        return _prepare_tables(path, damaged_generation)
    except DATABASE_ERRORS as error:
        if not is_damage(error):
            raise
    if not _unlink_our_tables(path):
        with contextlib.suppress(FileNotFoundError):
            os.remove(path)
    return _prepare_tables(path, damaged_generation)


def is_damage(error: Exception) -> bool:
    """Whether the content of the file caused `error`, and not a lock, a full disk or a permission."""
    return _get_error_code(error) in {*_CORRUPTION_CODES, sqlite3.SQLITE_ERROR}


@contextlib.contextmanager
def begin_transaction(connection: sqlite3.Connection, kind: str = "IMMEDIATE") -> Iterator[None]:
    connection.execute(f"BEGIN {kind}")
    with connection:
        yield


def _is_compatible(meta: dict[str, Any]) -> bool:
    """An equal `folding_version` saves the milliseconds that the fingerprint takes."""
    return meta.get("format") == FORMAT and (
        meta.get("folding_version") == FOLDING_VERSION
        or meta.get("folding_fingerprint") == compute_folding_fingerprint()
    )


def _get_error_code(error: Exception) -> int:
    """SQLite's primary result code. An error that our own checks raise counts as corruption."""
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF


def _prepare_tables(path: str, damaged_generation: object) -> sqlite3.Connection:
    if not os.path.exists(path):
        # Other processes may still have the side files of a deleted database open.
        for suffix in location.SIDE_FILE_SUFFIXES:
            with contextlib.suppress(FileNotFoundError):
                os.remove(path + suffix)
    location.create_private_file(path)
    connection = open_database(path)
    try:
        meta = read_meta(connection, path)
        # Our checksums detect what a power failure does, but another program's tables rely on fsync.
        synchronous = "NORMAL" if connection.execute(_FOREIGN_TABLES_QUERY).fetchall() else "OFF"
        connection.executescript(f"PRAGMA secure_delete = OFF; PRAGMA synchronous = {synchronous}")
        if not meta or meta.get("generation") == damaged_generation:
            _create_tables(connection, path)
    except BaseException:
        connection.close()
        raise
    return connection


def _create_tables(connection: sqlite3.Connection, path: str) -> None:
    # The first two take effect only in a new file.
    connection.executescript(
        f"PRAGMA page_size = {PAGE_SIZE}; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL"
    )
    with begin_transaction(connection):
        query = (
            f"SELECT type, lower(tbl_name) FROM sqlite_master WHERE {_IS_OURS} AND type IN ('table', 'view')"
        )
        for kind, name in connection.execute(query).fetchall():
            connection.execute(f"DROP {kind} {name}")
        for statement in sorted(_CREATE_STATEMENTS):
            connection.execute(statement)
        write_meta(
            connection,
            format=FORMAT,
            folding_fingerprint=compute_folding_fingerprint(),
            seal=location.read_seal(path),
            generation=os.urandom(8),
        )


def _unlink_our_tables(path: str) -> bool:
    """Remove our tables without reading their pages, as DROP would have to.

    Returns False, and changes nothing, if the file has no readable table of another program.
    """
    try:
        connection = open_database(path)
        with contextlib.closing(connection):
            names = [name for (name,) in connection.execute(_FOREIGN_TABLES_QUERY).fetchall()]
            has_foreign_data = any(_is_table_readable(connection, name) for name in names)
    except DATABASE_ERRORS as error:
        if is_damage(error):
            return False
        raise
    if has_foreign_data:
        with contextlib.closing(open_database(path)) as connection:
            connection.execute("PRAGMA writable_schema = ON")
            with begin_transaction(connection):
                (version,) = connection.execute("PRAGMA schema_version").fetchone()
                connection.execute(f"DELETE FROM sqlite_master WHERE {_IS_OURS}")
                connection.execute(f"PRAGMA schema_version = {version + 1}")
            connection.execute("PRAGMA writable_schema = RESET")
            # This frees the unlinked pages. If it fails, they only waste space.
            with contextlib.suppress(*DATABASE_ERRORS):
                connection.execute("VACUUM")
    return has_foreign_data


def _is_table_readable(connection: sqlite3.Connection, name: str) -> bool:
    """Whether a first row can be read. Only corruption counts, not a missing module or collation."""
    quoted_name = name.replace('"', '""')
    try:
        connection.execute(f'SELECT 1 FROM "{quoted_name}" NOT INDEXED LIMIT 1').fetchall()
    except DATABASE_ERRORS as error:
        return _get_error_code(error) not in _CORRUPTION_CODES
    return True
