"""One definition, as a lookup returns it, and the decoding of a page's rows."""

from itertools import accumulate
from typing import NamedTuple

from lsp_server.protocol.text import PositionEncoding
from lsp_server.symbols.matching import ContainerFit, Fit
from lsp_server.symbols.pages import Page


class Symbol(NamedTuple):
    """Sorts best first. Lines and columns count from 0."""

    fit: Fit
    rank: tuple[int, ...]
    path: str
    line: int
    column: int
    name: str
    kind: int
    container: str
    is_declaration: bool
    # The lines of the whole definition, inclusive.
    first_line: int
    last_line: int
    container_fit: ContainerFit = ContainerFit.CONTAINER

    @property
    def location(self) -> tuple[str, int]:
        """The path and the line from 1, as in a hit."""
        return self.path, self.line + 1


class PageReader:
    def __init__(self, path: str, page: Page, position_encoding: PositionEncoding) -> None:
        self._path = path
        self.names = page.names.split(b"\n")[1:-1]
        self.details = details = page.decode_details()
        self.lines = list(accumulate(details.line_deltas))
        self._columns = details.columns.get(position_encoding) or details.columns["utf-8"]

    def read_symbol(
        self,
        row: int,
        fit: Fit = Fit.EXACT,
        rank: tuple[int, ...] = (),
        container_fit: ContainerFit = ContainerFit.CONTAINER,
    ) -> Symbol:
        details, line = self.details, self.lines[row]
        return Symbol(
            fit,
            rank,
            self._path,
            line,
            self._columns[row],
            self.names[row].decode(errors="replace"),
            abs(details.kinds[row]),
            details.containers[row].decode(errors="replace"),
            details.kinds[row] < 0,
            line - details.leading_line_counts[row],
            line + details.trailing_line_counts[row],
            container_fit,
        )
