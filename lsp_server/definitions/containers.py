"""Names the innermost definition around a line."""

from bisect import bisect
from collections.abc import Mapping, Sequence

from lsp_server.definitions.file_pages import find_page_index, iter_file_pages
from lsp_server.definitions.symbol import PageReader
from lsp_server.execution.context import SearchContext
from lsp_server.scope.snapshot import Snapshot
from lsp_server.symbols.kinds import Kind
from lsp_server.symbols.pages import unpack_page

# On a single line, these are part of the definition around them, as are declarations.
_VALUE_KINDS = frozenset({Kind.VARIABLE, Kind.CONSTANT, Kind.PROPERTY, Kind.ENUMERATOR, Kind.EVENT})


def find_containers(
    snapshot: Snapshot, line_numbers_by_path: Mapping[str, Sequence[int]], context: SearchContext
) -> dict[str, list[str | None]]:
    """Find the qualified name of the innermost definition around each line. Line numbers count from 1."""
    lines_by_path = {
        path: [number - 1 for number in numbers] for path, numbers in line_numbers_by_path.items()
    }
    containers: dict[str, list[str | None]] = {
        path: [None] * len(lines) for path, lines in lines_by_path.items()
    }
    for path, pages in iter_file_pages(snapshot, lines_by_path, context):
        first_lines = [page.first_line for page in pages]
        readers: dict[int, PageReader] = {}
        for index, line in enumerate(lines_by_path[path] if pages else ()):
            page_index = find_page_index(first_lines, line)
            if page_index not in readers:
                readers[page_index] = PageReader(path, unpack_page(pages[page_index].data), "utf-8")
            name = _find_container(readers[page_index], line)
            containers[path][index] = name.decode(errors="replace") if name else None
    return containers


def _find_container(reader: PageReader, line: int) -> bytes | None:
    details, lines = reader.details, reader.lines
    # The next name's definition may start above it, with a decorator or a return type.
    for row in range(min(bisect(lines, line), len(lines) - 1), -1, -1):
        trailing_count = details.trailing_line_counts[row]
        if lines[row] + trailing_count < line or lines[row] - details.leading_line_counts[row] > line:
            continue
        kind = details.kinds[row]
        if trailing_count or (kind > 0 and kind not in _VALUE_KINDS):
            return b".".join(filter(None, (details.containers[row], reader.names[row])))
    return next((name for name, last_line in reversed(details.enclosing) if last_line >= line), None)
