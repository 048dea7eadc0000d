"""Reads the definitions of given files, from the symbol table where it covers them."""

from bisect import bisect
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from lsp_server.definitions.parse_cache import iter_parsed_files
from lsp_server.definitions.symbol import PageReader, Symbol
from lsp_server.execution.context import SearchContext
from lsp_server.scope.snapshot import Snapshot
from lsp_server.symbols.attributes import is_parsable
from lsp_server.symbols.pages import unpack_page
from lsp_server.symbols.parsing import PackedPage


def list_file_symbols(snapshot: Snapshot, path: str, context: SearchContext) -> list[Symbol]:
    """List all definitions of the file at `path`, in order of position."""
    symbols: list[Symbol] = []
    for _, pages in iter_file_pages(snapshot, {path: None}, context):
        for page in pages:
            reader = PageReader(path, unpack_page(page.data), context.position_encoding)
            symbols += map(reader.read_symbol, range(len(reader.names)))
    return symbols


def iter_file_pages(
    snapshot: Snapshot, lines_by_path: Mapping[str, Sequence[int] | None], context: SearchContext
) -> Iterator[tuple[str, list[PackedPage]]]:
    """Yield each path that has symbols with its pages: all, or at least those that cover the given lines."""
    listing, coverage, table = snapshot.listing, snapshot.symbols, snapshot.symbols.table
    if not snapshot.settings.symbols:
        return
    file_ids = np.array([each for each in map(listing.find_id, lines_by_path) if each is not None], np.intp)
    file_ids = file_ids[listing.get_attribute(is_parsable, file_ids) != 0]
    entry_ids = coverage.entries[file_ids]
    columns = (file_ids, entry_ids, table.first_block[entry_ids], table.block_count[entry_ids])
    unparsed_ids = []
    blocks_by_file: dict[int, Sequence[int]] = {}
    for file_id, entry_id, first_block, block_count in zip(*(each.tolist() for each in columns), strict=True):
        path = listing.paths[file_id]
        if entry_id < 0 or path in snapshot.documents:
            unparsed_ids.append(file_id)
        elif block_count > 1 and (lines := lines_by_path[path]) is not None:
            first_lines = table.lines[first_block : first_block + block_count].tolist()
            blocks_by_file[file_id] = sorted(
                {first_block + find_page_index(first_lines, line) for line in lines}
            )
        else:
            blocks_by_file[file_id] = range(first_block, first_block + block_count)
    block_ids = np.array([block_id for each in blocks_by_file.values() for block_id in each], np.intp)
    stored = zip(
        table.lines[block_ids].tolist(), table.read_pages(block_ids) if len(block_ids) else (), strict=True
    )
    for file_id, file_blocks in blocks_by_file.items():
        rows = [next(stored) for _ in file_blocks]
        pages = [PackedPage(first_line, data) for first_line, data in rows if data is not None]
        if len(pages) < len(rows):
            unparsed_ids.append(file_id)
        else:
            yield listing.paths[file_id], pages
    for file_id, pages in iter_parsed_files(snapshot, unparsed_ids, context):
        yield listing.paths[file_id], pages


def find_page_index(first_lines: list[int], line: int) -> int:
    """Find the page that covers `line`. A page covers the lines up to the first line of the next one."""
    return max(bisect(first_lines, line) - 1, 0)
