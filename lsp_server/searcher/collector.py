"""Applies a job's caps to its matched lines, and passes them to the sink in batches."""

from lsp_server.searcher.job import Job, JobResult, MatchedLine, SourceFile

# The sink is called once this many lines are pending, which bounds memory and the size of a streamed part.
BATCH_LINES = 2_000


class Collector:
    def __init__(self, job: Job, result: JobResult) -> None:
        self._task, self._hit_limit, self._result = job.task, job.hit_limit, result
        self._has_file_cap = job.task.max_per_file < job.hit_limit
        self._pending: list[MatchedLine] = []
        # The file of the last line, and the value of `result.hit_count` at which it is full.
        self._file: SourceFile | None = None
        self._file_limit = 0

    @property
    def capacity(self) -> int:
        """No cap leaves out any of this many lines of a further file."""
        return min(self._hit_limit - self._result.hit_count, self._task.max_per_file)

    def add_lines(self, lines: list[MatchedLine]) -> None:
        """A cap that leaves a line out marks its file as finished. A cap never splits a match."""
        result, pending = self._result, self._pending
        if not self._has_file_cap and result.hit_count + len(lines) <= self._hit_limit:
            pending += lines
            result.hit_count += len(lines)
        else:
            self._add_capped_lines(lines)
        if len(pending) >= BATCH_LINES and not pending[-1].continues:
            self.flush()

    def flush(self) -> None:
        if self._pending:
            self._result.outputs.append(self._task.sink.convert(self._pending, self._task))
            self._pending = []

    def _add_capped_lines(self, lines: list[MatchedLine]) -> None:
        result, pending = self._result, self._pending
        count, file, limit = result.hit_count, self._file, min(self._hit_limit, self._file_limit)
        for line in lines:
            if line.file is not file:
                file, self._file_limit = line.file, count + self._task.max_per_file
                limit = min(self._hit_limit, self._file_limit)
            if count < limit or (pending and pending[-1].continues):
                pending.append(line)
                count += 1
            elif not line.file.is_finished:
                line.file.is_finished = True
                result.exceeds_max_per_file |= count >= self._file_limit
                if count >= self._hit_limit:
                    result.exceeds_hit_limit = True
                    break
        result.hit_count, self._file = count, file
