"""Runs one job: reader, prefilter, matcher, collector, sink.

A search of indexed blocks does not import NumPy, which would double a worker's start-up time.
"""

import math
import threading
import time

from lsp_server.index.checkpoints import CHECKPOINT_BYTES, CHECKPOINT_COUNT
from lsp_server.patterns.nodes import Node
from lsp_server.protocol.cancellation import CancellationToken
from lsp_server.query.query import Condition, Query
from lsp_server.searcher.collector import Collector
from lsp_server.searcher.excerpts import LONG_LINE_BYTES, can_match_excerpt, match_long_line
from lsp_server.searcher.job import Job, JobResult, MatchedLine, SourceFile
from lsp_server.searcher.matcher import Matcher, SlowPatternError
from lsp_server.searcher.multiline import MultilineSearch
from lsp_server.searcher.prefilter import Prefilter
from lsp_server.searcher.reader import NO_BLOCK, Piece, iter_batches
from lsp_server.searcher.restrictions import FileRestrictions
lazy from lsp_server.system.arrays import count_line_breaks

# This many candidate lines are matched between two checks of the token: of fixed text, and of a pattern that
# may reach its timeout in each line.
FIXED_TEXT_BATCH_LINES, PATTERN_BATCH_LINES = 256, 32
# Many lines that each stay within the matcher's timeout must not occupy a shared thread or worker either.
JOB_TIMEOUT_SECONDS = 2.0
# The nearest checkpoint is at most this far from a line.
_MAX_COUNTED_BYTES = CHECKPOINT_BYTES // 2
_LAST_CHECKPOINT_OFFSET = (CHECKPOINT_COUNT - 1) * CHECKPOINT_BYTES

# Each thread keeps the prefilter of its last job, for the next job of the same search.
_thread_state = threading.local()


def run_job(job: Job, token: CancellationToken | None = None) -> JobResult:
    """Raises SlowPatternError. Once `token` is cancelled, it returns what it has found."""
    return _Searcher(job, token or CancellationToken()).run()


def needs_whole_files(query: Query) -> bool:
    return query.multiline or bool(query.file_conditions) or query.needs_syntax


class _Searcher:
    """Each step runs over many pieces or lines before the next begins.

    Alternating with system calls and scans, the same steps would run from cold caches and take longer.
    """

    def __init__(self, job: Job, token: CancellationToken) -> None:
        self._job, self._token = job, token
        self._query = query = job.task.query
        self._result = JobResult()
        self._collector = Collector(job, self._result)
        self._needs_all_matches = job.task.sink.needs_all_matches
        self._matcher = Matcher(
            query, has_timeout=job.has_regex_timeout, needs_all_matches=self._needs_all_matches
        )
        nodes = query.list_required_nodes()
        if getattr(_thread_state, "nodes", None) != nodes:
            _thread_state.nodes, _thread_state.prefilters = nodes, (Prefilter(nodes, sum(job.lengths)), {})
        self._prefilter: Prefilter = _thread_state.prefilters[0]
        self._node_prefilters: dict[Node, Prefilter] = _thread_state.prefilters[1]
        self._deadline = time.monotonic() + (JOB_TIMEOUT_SECONDS if job.has_regex_timeout else math.inf)
        # The candidates that await the matcher. They have no spans yet.
        self._candidates: list[MatchedLine] = []
        self._rejected_count = 0
        self._batch_size = self._compute_batch_size()
        self._checkpoints = memoryview(job.checkpoints).cast("H")
        self._is_restricted = query.is_restricted
        # A longer line is matched alone.
        self._max_batched_bytes = -1 if self._is_restricted or query.file_conditions else LONG_LINE_BYTES
        self._restrictions: FileRestrictions | None = None
        # The file against which the file conditions were last tested.
        self._tested_file: SourceFile | None = None

    def run(self) -> JobResult:
        search_pieces = self._search_whole_texts if self._query.multiline else self._search_lines
        for pieces in iter_batches(self._job, self._result):
            search_pieces(pieces)
            if self._should_stop():
                break
        self._match_candidates()
        self._collector.flush()
        return self._result

    def _search_lines(self, pieces: list[Piece]) -> None:
        """The inner loop runs for each candidate line, so it calls as little as it can."""
        find_lines, candidates, checkpoints = self._prefilter.find_lines, self._candidates, self._checkpoints
        max_batched_bytes, batch_size = self._max_batched_bytes, self._batch_size
        for piece, lines in [(piece, lines) for piece in pieces if (lines := find_lines(piece[1], piece[2]))]:
            file, data, _, block = piece
            if file.is_finished:
                continue
            first_line = 1 if block == NO_BLOCK else self._job.first_lines[block]
            # `number` is that of the line which holds the offset `counted`.
            counted, number = 0, first_line
            for start, end in lines:
                if start - counted > _MAX_COUNTED_BYTES:
                    if block == NO_BLOCK:
                        counted, number = start, number + count_line_breaks(data, counted, start)
                    elif counted < _LAST_CHECKPOINT_OFFSET:
                        checkpoint = (start + _MAX_COUNTED_BYTES) // CHECKPOINT_BYTES
                        if checkpoint >= CHECKPOINT_COUNT:
                            checkpoint = CHECKPOINT_COUNT - 1
                        counted = checkpoint * CHECKPOINT_BYTES
                        number = first_line + checkpoints[block * CHECKPOINT_COUNT + checkpoint]
                number += (
                    data.count(10, counted, start) if counted < start else -data.count(10, start, counted)
                )
                counted = start
                if end - start <= max_batched_bytes:
                    candidates.append(MatchedLine(file, number, data[start:end].decode("utf-8", "replace")))
                    if len(candidates) < batch_size:
                        continue
                self._match_candidates()
                if end - start > max_batched_bytes:
                    self._match_single_line(MatchedLine(file, number, ""), piece, start, end)
                if self._should_stop():
                    return
                batch_size = self._batch_size
                if file.is_finished:
                    break

    def _compute_batch_size(self) -> int:
        """One line more than the caps allow shows that they apply. False candidates make a batch larger."""
        max_size = FIXED_TEXT_BATCH_LINES if self._matcher.is_fixed_text else PATTERN_BATCH_LINES
        return min(self._collector.capacity + 1 + self._rejected_count // 8, max_size)

    def _match_candidates(self) -> None:
        if candidates := self._candidates:
            lines = self._matcher.match_lines(candidates)
            self._rejected_count += len(candidates) - len(lines)
            self._collector.add_lines(lines)
            candidates.clear()
            self._batch_size = self._compute_batch_size()

    def _match_single_line(self, line: MatchedLine, piece: Piece, start: int, end: int) -> None:
        """Match a line that is very long, or that depends on the rest of its file."""
        file, data, is_ascii, _ = piece
        matcher, restrictions = self._matcher, self._get_restrictions(file, data)
        if self._result.exceeds_hit_limit or file.is_finished:
            return
        allowed_lines = self._query.get_allowed_lines(file.path) if restrictions else None
        if allowed_lines is not None and line.number not in allowed_lines:
            file.is_finished = line.number > max(allowed_lines, default=0)
            return
        if end - start > LONG_LINE_BYTES and self._can_match_excerpt():
            encoding = self._job.task.position_encoding
            is_match = match_long_line(line, data[start:end], is_ascii, self._prefilter, matcher, encoding)
        else:
            line.text = data[start:end].decode(errors="replace")
            if restrictions:
                restrictions.enter_line(line.number, start, line.text)
                is_match = line.set_matches(matcher.match_line(line.text, restrictions.accept))
            else:
                is_match = bool(matcher.match_lines([line]))
        if is_match:
            self._add_single_line(line, data)

    def _get_restrictions(self, file: SourceFile, data: bytes) -> FileRestrictions | None:
        if self._is_restricted and not (self._restrictions and self._restrictions.path is file.path):
            self._restrictions = FileRestrictions(file.path, data, self._result)
        return self._restrictions

    def _search_whole_texts(self, pieces: list[Piece]) -> None:
        for file, data, _, _ in pieces:
            restrictions = self._get_restrictions(file, data)
            search = MultilineSearch(self._query, self._matcher, self._node_prefilters, restrictions, data)
            for line in search.iter_lines(file, needs_all_matches=self._needs_all_matches):
                self._add_single_line(line, data)
                if file.is_finished:
                    break
            if self._should_stop():
                return

    def _add_single_line(self, line: MatchedLine, data: bytes) -> None:
        """`data` is the whole file if the query has file conditions. They are tested at its first match."""
        if line.file is not self._tested_file:
            self._tested_file = line.file
            line.file.is_finished = not all(
                self._is_satisfied(condition, line.file, data) for condition in self._query.file_conditions
            )
        if not line.file.is_finished:
            self._collector.add_lines([line])

    def _should_stop(self) -> bool:
        if self._result.exceeds_hit_limit:
            return True
        if time.monotonic() > self._deadline:
            raise SlowPatternError
        return self._token.is_cancelled

    def _is_satisfied(self, condition: Condition, file: SourceFile, file_text: bytes) -> bool:
        query = Query.from_nodes([condition.node])
        matcher = Matcher(query, has_timeout=self._job.has_regex_timeout, needs_all_matches=False)
        search = MultilineSearch(query, matcher, self._node_prefilters, None, file_text)
        return any(search.iter_lines(file, needs_all_matches=False)) != condition.negated

    def _can_match_excerpt(self) -> bool:
        return (
            self._matcher.is_single_condition
            and not self._needs_all_matches
            and can_match_excerpt(self._query.clauses[0][0].node)
        )
