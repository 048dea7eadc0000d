"""The input and the output of the searcher. Both can be pickled, so a worker can run any job."""

import os
from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any

import regex
from msgspec import Struct
from msgspec.structs import replace

from lsp_server.index.checkpoints import CHECKPOINT_COUNT
from lsp_server.patterns.fixed_text import Span
from lsp_server.protocol.settings import Settings
from lsp_server.protocol.text import PositionEncoding
from lsp_server.query.query import Query

# A search for at most this many hits is for a page, which usually fills before its candidates run out.
PAGE_HITS = 1_000


class WholeFile(Struct, gc=False):
    # UTF-8 with `\n` line endings, and the same text with the line endings that it has on disk.
    text: bytes
    original_text: bytes
    is_ascii: bool
    # None for the text of an editor.
    status: os.stat_result | None = None
    has_undecodable_bytes: bool = False


class SourceFile(Struct, gc=False, eq=False):
    path: str
    # None if only some blocks were read. Such a file is valid UTF-8.
    whole: WholeFile | None = None
    # No further line of it can be a hit.
    is_finished: bool = False


class MatchedLine(Struct, gc=False):
    file: SourceFile
    # From 1.
    number: int
    # Without its line break. For a very long line, it may be an excerpt around the first match.
    text: str
    # In order of their start, and relative to `text`: a match of several lines reaches outside it. A negated
    # condition contributes none.
    spans: Sequence[Span] = ()
    # One for each span, or none if the query is fixed text.
    matches: Sequence[regex.Match[str]] = ()
    # Where an excerpt starts in its line, in the task's position encoding.
    column: int = 0
    # A match runs into the next line.
    continues: bool = False

    def set_matches(self, matches: list[regex.Match[str]] | None) -> bool:
        """Takes the result of `Matcher.match_line` for `text`, and returns whether the line is a hit."""
        if matches:
            self.spans, self.matches = [match.span() for match in matches], matches
        return matches is not None

    def get_match(self, index: int) -> regex.Match[str] | str:
        """The match of a span, or else the text that it covers."""
        return self.matches[index] if self.matches else self.text[slice(*self.spans[index])]


def group_by_file(lines: list[MatchedLine]) -> dict[SourceFile, list[MatchedLine]]:
    return {file: list(group) for file, group in groupby(lines, attrgetter("file"))}


class Sink[Output](Struct, frozen=True):
    """Decides what a search outputs. It runs in the process that found the matches."""

    @property
    def needs_whole_file(self) -> bool:
        return False

    @property
    def needs_all_matches(self) -> bool:
        """If not, the search of a long line ends one window after its first match."""
        return False

    def convert(self, lines: list[MatchedLine], task: Task) -> Output:
        """A file with many lines may be split over consecutive calls."""
        raise NotImplementedError


class Task(Struct, frozen=True):
    """What the jobs of one plan have in common."""

    query: Query
    sink: Sink[Any]
    root: str
    root_uri: str
    # Set if the workspace has several roots.
    root_name: str | None
    # The URIs of documents that are not files below `root_uri`, by path.
    document_uris: Mapping[str, str]
    settings: Settings
    allow_binary: bool
    position_encoding: PositionEncoding
    max_per_file: int


class Job(Struct):
    task: Task
    # For each file. Its blocks are valid only while the file has its stamp.
    paths: list[str]
    stamps: list[int]
    flags: list[int]
    # Where each file's blocks start, and then where the last end. A file with no block is read whole.
    block_edges: list[int]
    # For each block.
    offsets: list[int]
    lengths: list[int]
    first_lines: list[int]
    # The checkpoints of all blocks, as native uint16.
    checkpoints: bytes
    # The editor's text of those files that are open.
    documents: dict[str, bytes]
    cost_bytes: int = 0
    hit_limit: int = 0
    # False only in a worker, which can be killed.
    has_regex_timeout: bool = True

    def slice_files(self, start: int, end: int) -> Job:
        paths, edges = self.paths[start:end], self.block_edges[start : end + 1]
        blocks = slice(edges[0], edges[-1])
        return replace(
            self,
            paths=paths,
            stamps=self.stamps[start:end],
            flags=self.flags[start:end],
            block_edges=[edge - edges[0] for edge in edges],
            offsets=self.offsets[blocks],
            lengths=self.lengths[blocks],
            first_lines=self.first_lines[blocks],
            checkpoints=self.checkpoints[2 * CHECKPOINT_COUNT * edges[0] : 2 * CHECKPOINT_COUNT * edges[-1]],
            documents={path: self.documents[path] for path in self.documents.keys() & paths},
        )


class JobResult(Struct):
    outputs: list[Any] = []
    hit_count: int = 0
    # `hit_limit`, or `max_per_file`, left a matching line out.
    exceeds_hit_limit: bool = False
    exceeds_max_per_file: bool = False
    # The paths that could not be read, were found to be binary, held undecodable bytes, or had a match but
    # no syntax classes.
    skipped: list[str] = []
    binary: list[str] = []
    undecodable: list[str] = []
    unclassified: list[str] = []
