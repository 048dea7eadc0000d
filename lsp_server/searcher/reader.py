"""Reads the files of a job: their selected blocks where the index is current, and otherwise all of each."""

import errno
import os
from collections.abc import Generator

from lsp_server.files.text import normalize_line_endings, open_file, open_version, read_content
from lsp_server.index.flags import PLAIN
from lsp_server.searcher.job import PAGE_HITS, Job, JobResult, SourceFile, WholeFile

# A batch stays in the processor's cache. For one page it is smaller, since the page may be full at any line.
BATCH_BYTES, PAGE_BATCH_BYTES = 192 * 1024, 64 * 1024
# The block index of a piece that is a whole file.
NO_BLOCK = -1

# A file, some whole lines of it as UTF-8 with `\n` line endings, whether those are ASCII, and their index
# among the blocks of the job.
type Piece = tuple[SourceFile, bytes, bool, int]


def iter_batches(job: Job, result: JobResult) -> Generator[list[Piece]]:
    """A file that is gone or binary has no piece. One that cannot be read is recorded as skipped."""
    prefix, follow_links = job.task.root + "/", job.task.settings.follow_symlinks
    documents, offsets, lengths, edges = job.documents, job.offsets, job.lengths, job.block_edges
    remaining_bytes = batch_bytes = BATCH_BYTES if job.hit_limit > PAGE_HITS else PAGE_BATCH_BYTES
    pieces: list[Piece] = []
    for path, stamp, flags, block, end_block in zip(
        job.paths, job.stamps, job.flags, edges, edges[1:], strict=False
    ):
        file, position = SourceFile(path), 0
        try:
            is_indexed = block < end_block and path not in documents
            if is_indexed and (descriptor := open_version(prefix + path, stamp, follow_links)) >= 0:
                try:
                    while block < end_block and not file.is_finished:
                        if position != offsets[block]:
                            position = os.lseek(descriptor, offsets[block], os.SEEK_SET)
                        data = os.read(descriptor, lengths[block])
                        if flags & PLAIN:
                            pieces.append((file, data, True, block))
                        else:
                            pieces.append((file, normalize_line_endings(data), data.isascii(), block))
                        position, block = position + len(data), block + 1
                        if (remaining_bytes := remaining_bytes - len(data)) < 0:
                            yield pieces
                            pieces, remaining_bytes = [], batch_bytes
                finally:
                    os.close(descriptor)
            elif (whole := _read_whole_file(job, result, path)) and whole.text:
                file.whole = whole
                pieces.append((file, whole.text, whole.is_ascii, NO_BLOCK))
                if (remaining_bytes := remaining_bytes - len(whole.text)) < 0:
                    yield pieces
                    pieces, remaining_bytes = [], batch_bytes
        except OSError:
            result.skipped.append(path)
    yield pieces


def _read_whole_file(job: Job, result: JobResult, path: str) -> WholeFile | None:
    task, settings = job.task, job.task.settings
    if (text := job.documents.get(path)) is not None:
        return WholeFile(normalize_line_endings(text), text, text.isascii())
    if not (opened := open_file(f"{task.root}/{path}", settings.follow_symlinks)):
        return None
    descriptor, status = opened
    try:
        if status.st_size > settings.max_file_size:
            raise OSError(errno.EFBIG, "the file has outgrown maxFileSize")
        content = read_content(descriptor, status.st_size, settings.encoding, task.allow_binary)
    finally:
        os.close(descriptor)
    if not content:
        result.binary.append(path)
        return None
    if content.has_decode_errors:
        result.undecodable.append(path)
    text, is_ascii = content.text, content.is_ascii or content.text.isascii()
    return WholeFile(normalize_line_endings(text), text, is_ascii, status, content.has_decode_errors)
