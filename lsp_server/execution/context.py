"""What the plans of one request share."""

from dataclasses import dataclass, field

from lsp_server.protocol.cancellation import CancellationToken
from lsp_server.protocol.text import PositionEncoding
from lsp_server.workers.pool import Pool


@dataclass
class SearchContext:
    """It belongs to the request's thread."""

    pool: Pool
    # For jobs whose pattern may never finish, so that they cannot occupy `pool`.
    slow_pool: Pool
    token: CancellationToken
    position_encoding: PositionEncoding
    # Workers are started for a plan that costs more than this.
    min_parallel_cost_bytes: int
    backend: str = "index"
    # Sets of (root, path).
    skipped: set[tuple[str, str]] = field(default_factory=set)
    undecodable: set[tuple[str, str]] = field(default_factory=set)
    unclassified: set[tuple[str, str]] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
