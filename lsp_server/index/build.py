"""Reads files into segments. This runs in workers, or in the server for a few small files."""

import os
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lsp_server.files.stamps import compute_settle_delay, compute_stamp
from lsp_server.files.text import Content, normalize_line_endings, open_file, read_content, split_at_lines
from lsp_server.index.flags import ASCII, BINARY, PLAIN, TRANSCODED, UNDECODABLE
from lsp_server.index.segment import MAX_FILE_BLOCKS, BuiltSegment, SegmentBuilder
from lsp_server.index.trigrams import iter_slices
from lsp_server.system.arrays import mark_line_breaks
from lsp_server.system.runtime import trim_heap

# Smaller blocks make searches read less, and the index larger.
BLOCK_SIZE = 24 * 1024
# A worker keeps the memory that it frees. After a larger file, that would be several times its usual size.
LARGE_FILE_SIZE = 6 * 2**20
# Before a job with this many files, it returns what the previous job has left.
MIN_TRIMMED_FILES = 100

type AddBlocks = Callable[[SegmentBuilder, str, Content], None]


class BuildJob(NamedTuple):
    root: str
    paths: list[str]
    encoding: str
    add_blocks: AddBlocks
    follow_symlinks: bool = False


def build_segments(job: BuildJob) -> list[BuiltSegment]:
    """A file that cannot be read gets no entry, so searches read it themselves and report the error."""
    segments = []
    if len(job.paths) >= MIN_TRIMMED_FILES:
        trim_heap()
    builder = SegmentBuilder(job.encoding)
    for path in job.paths:
        try:
            file_size = _add_file(builder, job, path)
        except OSError:
            continue
        if file_size > LARGE_FILE_SIZE:
            trim_heap()
        if builder.is_full:
            segments.append(builder.build_segment())
            builder = SegmentBuilder(job.encoding)
    return [*segments, builder.build_segment()] if len(builder) else segments


def add_text_blocks(builder: SegmentBuilder, _path: str, content: Content) -> None:
    text, line = content.text, 1
    block_size = max(BLOCK_SIZE, len(text) // MAX_FILE_BLOCKS + 1)
    for start, end in split_at_lines(text, block_size):
        slices = iter_slices(text, start, end, block_size)
        builder.add_text_block(slices, (content.offset or 0) + start, end - start, line)
        breaks = mark_line_breaks(normalize_line_endings(text[start:end]))
        builder.checkpoints.add_block(breaks)
        if end < len(text):
            line += int(np.count_nonzero(breaks))


def add_no_blocks(_builder: SegmentBuilder, _path: str, _content: Content) -> None:
    """For a file that crashes its worker: an entry without blocks prevents retries until the file changes."""


def _add_file(builder: SegmentBuilder, job: BuildJob, path: str) -> int:
    """Returns the file's size, or 0 if it no longer exists."""
    if not (opened := open_file(f"{job.root}/{path}", job.follow_symlinks)):
        return 0
    descriptor, status = opened
    try:
        # After the next tick of the file system's clock, any further write changes the stamp.
        if delay := compute_settle_delay(status):
            time.sleep(delay)
        content = read_content(descriptor, status.st_size, job.encoding)
    finally:
        os.close(descriptor)
    builder.add_entry(path, compute_stamp(path, status), status.st_size, _compute_flags(content))
    if content:
        job.add_blocks(builder, path, content)
    return status.st_size


def _compute_flags(content: Content | None) -> int:
    if content is None:
        return BINARY
    if content.has_decode_errors:
        return TRANSCODED | UNDECODABLE
    if content.offset is None:
        return TRANSCODED
    if content.is_ascii or content.text.isascii():
        return ASCII if b"\r" in content.text else ASCII | PLAIN
    return 0
