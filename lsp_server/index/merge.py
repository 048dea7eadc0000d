"""Merges segments into one, from their stored postings and without reading any indexed file.

Each segment costs every search its own look-ups, so a layer should be one large segment with a few small
ones. A merge also drops the entries that have a tombstone. It works on one range of keys at a time, which
bounds its memory.
"""

import contextlib
import functools
from collections.abc import Iterable, Iterator, Mapping
from itertools import compress, groupby
from typing import NamedTuple

import numpy as np

from lsp_server.index import schema
from lsp_server.index.chunks import Extent, read_extents
from lsp_server.index.postings import (
    compute_stored_sizes,
    compute_width,
    decode_nonzero_bytes,
    encode_bitmaps,
)
from lsp_server.index.segment import Segment, pack_header
from lsp_server.index.store import Layer, Store
from lsp_server.index.trigrams import KEYS
from lsp_server.index.writer import Writer, open_writer
from lsp_server.protocol.cancellation import CancellationToken
from lsp_server.system.arrays import Bytes, Ints, compute_offsets
from lsp_server.workers.pool import Pool

# These use the unit of `Segment.weight`. The first bounds the time and disk space of one merge, and keeps a
# key's count within 16 bits.
MAX_WEIGHT = 2**18
# A merge up to this weight takes less time than starting a worker, so every update does it.
MAX_INLINE_WEIGHT = 2**11
# A segment is merged with the smaller ones if it weighs at most MIN_WEIGHT, or GROWTH_FACTOR times as much.
MIN_WEIGHT = 2**8
GROWTH_FACTOR = 8
# A segment is rewritten when less than this fraction of it is live.
MIN_LIVE_FRACTION = 0.75
# The bytes of decoded bitmaps in one job, and of payload in one read.
BATCH_SIZE = 2**21


class _Source(NamedTuple):
    """The part of one segment that a job reads."""

    segment_id: int
    extent: Extent
    key_counts: Ints
    # A bitmap of the slices to keep, and the new id of the first of them.
    live_slices: Bytes
    first_slice_id: int


class _MergeJob(NamedTuple):
    database_path: str
    sources: list[_Source]
    key_count: int
    width: int


def needs_merge(store: Store, layer: Layer) -> bool:
    return bool(plan_merge(store.load().tables[layer].segments, MAX_WEIGHT))


def merge_layer(store: Store, layer: Layer, pool: Pool, token: CancellationToken) -> None:
    """Merge until `needs_merge` is false. This can take seconds. Raises one of `update.FAILURES`."""
    while needs_merge(store, layer):
        # The lock is released between merges, so an update waits for one at most.
        with open_writer(store, layer, token) as writer:
            if segments := plan_merge(store.load().tables[layer].segments, MAX_WEIGHT):
                merge_segments(writer, store.path, segments, pool, token)


def plan_merge(segments: Mapping[int, Segment], max_weight: int) -> dict[int, Segment]:
    """The segments to merge next, in the order of their ids. Their total weight is at most `max_weight`."""
    eligible = [item for item in segments.items() if item[1].weight <= max_weight]
    eligible.sort(key=lambda item: (item[1].encoding, item[1].live_weight))
    for _, group in groupby(eligible, lambda item: item[1].encoding):
        items = list(group)
        merge_count = total_weight = live_weight = 0
        for count, (_, segment) in enumerate(items, 1):
            if (total_weight := total_weight + segment.weight) > max_weight:
                break
            if count > 1 and segment.live_weight <= max(GROWTH_FACTOR * live_weight, MIN_WEIGHT):
                merge_count = count
            live_weight += segment.live_weight
        if merge_count:
            return dict(sorted(items[:merge_count]))
    for segment_id, segment in eligible:
        if segment.live_weight < MIN_LIVE_FRACTION * segment.weight:
            return {segment_id: segment}
    return {}


def merge_segments(
    writer: Writer, database_path: str, segments: dict[int, Segment], pool: Pool, token: CancellationToken
) -> None:
    """Replace `segments`, which have one encoding, by one segment with their live entries."""
    stream = writer.create_segment()
    for segment_id, segment in segments.items():
        for extent in _list_live_payload(segment):
            token.check()
            writer.append_to_stream(stream, read_extents(writer.connection, segment_id, [extent]))

    jobs = _create_jobs(database_path, segments)
    results: Iterable[tuple[Ints, bytes] | Exception]
    if sum(segment.weight for segment in segments.values()) <= MAX_INLINE_WEIGHT:
        results = map(_merge_postings, jobs)
    else:
        results = (result for _, result in pool.map(_merge_postings, jobs, token))
    key_counts = []
    for result in results:
        if isinstance(result, Exception):
            raise result
        key_counts.append(result[0])
        writer.append_to_stream(stream, [result[1]])

    sources = list(segments.values())
    paths = (path for each in sources for path in compress(each.list_paths(), (~each.is_deleted).tolist()))
    entries = np.concatenate([each.entries[~each.is_deleted] for each in sources])
    blocks = np.concatenate([each.blocks[each.mark_live_blocks()] for each in sources])
    payload_size = 0
    if any(each.payload_size for each in sources):
        edges = compute_offsets(blocks["length"])
        blocks["offset"], payload_size = edges[:-1], int(edges[-1])
    checkpoints = np.concatenate(
        [each.checkpoints[each.mark_live_blocks()[: len(each.checkpoints)]] for each in sources]
    )
    header = pack_header(sources[0].encoding, payload_size, paths, entries, blocks, key_counts, checkpoints)
    writer.publish_segment(stream, header, segments)


def _list_live_payload(segment: Segment) -> Iterator[Extent]:
    """The extents of the payload that belong to live entries, each of at most BATCH_SIZE bytes."""
    if not segment.payload_size:
        return
    run_edges = np.flatnonzero(np.diff(segment.mark_live_blocks(), prepend=False, append=False))
    for start, end in compute_offsets(segment.blocks["length"])[run_edges].reshape(-1, 2).tolist():
        for offset in range(start, end, BATCH_SIZE):
            yield offset, min(offset + BATCH_SIZE, end)


def _create_jobs(database_path: str, segments: dict[int, Segment]) -> Iterator[_MergeJob]:
    live_slices = [
        np.repeat(each.mark_live_blocks(), each.blocks["slice_count"]) for each in segments.values()
    ]
    slice_edges = compute_offsets([int(np.count_nonzero(each)) for each in live_slices]).tolist()
    bitmaps = [np.packbits(each, bitorder="little") for each in live_slices]
    offsets = [segment.payload_size for segment in segments.values()]
    key_step = BATCH_SIZE // (sum(map(len, bitmaps)) + 1) or 1
    for first_key in range(0, KEYS, key_step):
        sources = []
        for index, (segment_id, segment) in enumerate(segments.items()):
            counts = segment.key_counts[first_key : first_key + key_step]
            start = offsets[index]
            offsets[index] += int(compute_stored_sizes(counts, len(bitmaps[index])).sum())
            if start < offsets[index]:
                extent = (start, offsets[index])
                sources.append(_Source(segment_id, extent, counts, bitmaps[index], slice_edges[index]))
        yield _MergeJob(
            database_path, sources, min(key_step, KEYS - first_key), compute_width(slice_edges[-1])
        )


def _merge_postings(job: _MergeJob) -> tuple[Ints, bytes]:
    """The counts and the stored postings of one range of keys in the merged segment."""
    # The live bits of a source byte can straddle two new bytes, and the second can lie past the last.
    stride = job.width + 2
    bitmaps = np.zeros(job.key_count * stride, np.uint8)
    with contextlib.closing(schema.open_database(job.database_path)) as connection:
        for source in job.sources:
            stored = np.frombuffer(read_extents(connection, source.segment_id, [source.extent])[0], np.uint8)
            new_ids = compute_offsets(np.bitwise_count(source.live_slices))[:-1] + source.first_slice_id
            new_offsets = new_ids >> 3
            table_rows = (new_ids & 7) << 16 | source.live_slices.astype(np.intp) << 8
            for keys, offsets, values in decode_nonzero_bytes(stored, source.key_counts, len(new_ids)):
                bits = _build_shift_table().take(table_rows.take(offsets) + values).view(np.uint8)
                positions = keys * stride + new_offsets.take(offsets)
                # No two sources set the same bit, so addition equals OR, for which NumPy has no fast path.
                np.add.at(bitmaps, positions, bits[0::2])
                np.add.at(bitmaps[1:], positions, bits[1::2])
    counts, merged = encode_bitmaps(bitmaps.reshape(-1, stride)[:, : job.width])
    return counts, merged.tobytes()


@functools.cache
def _build_shift_table() -> Ints:
    """At `shift << 16 | mask << 8 | byte`: the bits of `byte` that `mask` selects, packed and shifted."""
    masks, values = np.arange(256, dtype=np.uint16)[:, None], np.arange(256, dtype=np.uint16)
    packed = np.zeros((256, 256), np.uint16)
    for bit in reversed(range(8)):
        is_selected = masks >> bit & 1
        packed = packed << is_selected | values >> bit & is_selected
    return np.concatenate([packed.ravel() << shift for shift in range(8)]).astype("<u2")
