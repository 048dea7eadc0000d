"""Updates one layer of the index to match a listing."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from lsp_server.files.listing import Listing
from lsp_server.files.stamps import NO_STAMP
from lsp_server.index import schema
from lsp_server.index.build import AddBlocks, BuildJob, add_no_blocks, build_segments
from lsp_server.index.flags import BINARY
from lsp_server.index.merge import MAX_INLINE_WEIGHT, merge_segments, plan_merge
from lsp_server.index.segment import BuiltSegment, pack_tombstones
from lsp_server.index.store import Layer, Store
from lsp_server.index.table import Table
from lsp_server.index.unindexed import pack_unindexed_files
from lsp_server.index.writer import open_writer
from lsp_server.protocol.cancellation import CancellationToken
from lsp_server.protocol.status import UpdateResult
from lsp_server.system.arrays import Ints, find_indices
from lsp_server.workers.pool import WORKER_COUNT, Pool
from lsp_server.workers.worker import WorkerDiedError

# The cost of indexing a file is its size plus this.
FILE_COST_BYTES = 8 * 1024
# A job builds one segment. Its cost bounds a worker's memory.
JOB_COST_BYTES = min(128 * 2**20, 320 * 2**20 // WORKER_COUNT)
# A smaller cost does not amortize the start of workers.
MIN_PARALLEL_COST_BYTES = 12 * 2**20
# More worker crashes than this in one update mean that workers cannot run at all.
MAX_CRASH_COUNT = 200

# What an update or a merge raises when the cause is the machine and not our code.
FAILURES = (OSError, sqlite3.Error, WorkerDiedError, MemoryError)


class LayerSpec(NamedTuple):
    """How a layer is built."""

    layer: Layer
    add_blocks: AddBlocks
    # Returns those of the given file ids that belong in the layer.
    filter_files: Callable[[Listing, Ints], Ints]
    # `add_blocks` can crash or hang, so it never runs in this process.
    requires_worker: bool = False


def update_layer(
    store: Store,
    spec: LayerSpec,
    get_listing: Callable[[], Listing],
    *,
    recreate: bool,
    pool: Pool,
    token: CancellationToken,
    report_progress: Callable[[float], None],
) -> UpdateResult:
    """Index the new files of the listing, and add tombstones for the others. Raises one of FAILURES.

    Old segments stay until the new ones are stored, so searches keep their speed meanwhile. Only merges that
    take milliseconds are done here: `merge.merge_layer` does the rest.
    """
    update = _Update(store, spec, pool, token, report_progress)
    try:
        return update.apply_listing(get_listing, recreate)
    except sqlite3.Error as error:
        if not schema.is_damage(error):
            raise
    # The writer has recorded the damage, so this attempt starts with new tables.
    return update.apply_listing(get_listing, recreate)


def count_text_files(table: Table) -> int:
    return int(np.count_nonzero((table.stamps != NO_STAMP) & (table.flags[:-1] & BINARY == 0)))


class _Update(NamedTuple):
    store: Store
    spec: LayerSpec
    pool: Pool
    token: CancellationToken
    report_progress: Callable[[float], None]

    def apply_listing(self, get_listing: Callable[[], Listing], recreate: bool) -> UpdateResult:
        store, spec = self.store, self.spec
        with open_writer(store, spec.layer, self.token) as writer:
            listing = get_listing()
            table = store.load().tables[spec.layer]
            entry_ids = np.full(len(listing), -1) if recreate else listing.get_attribute(table)
            missing_ids = np.flatnonzero(entry_ids < 0)

            added_paths: set[str] = set()
            added_stamps: list[int] = []
            for built in self._build_segments(listing, spec.filter_files(listing, missing_ids)):
                stream = writer.create_segment()
                writer.append_to_stream(stream, built.stream_parts)
                writer.publish_segment(stream, built.header)
                added_paths.update(built.text_paths)
                added_stamps += built.stamps
                # Symbol searches use each segment at once, and should not pay for loading it.
                if spec.requires_worker:
                    store.load()

            meta: dict[str, object] = {}
            if spec.layer == "text":
                is_added = (
                    find_indices(np.sort(np.array(added_stamps, np.int64)), listing.stamps[missing_ids]) >= 0
                )
                unindexed_files = pack_unindexed_files(listing, missing_ids[~is_added])
                meta = {"updated": time.time(), "unindexed_files": unindexed_files}
            removal = (
                _Removal(list(table.segments), {}, set()) if recreate else _plan_removal(table, entry_ids)
            )
            writer.commit_update(removal.segment_ids, removal.tombstones, **meta)
            if segments := plan_merge(store.load().tables[spec.layer].segments, MAX_INLINE_WEIGHT):
                merge_segments(writer, store.path, segments, self.pool, self.token)
        table = store.load().tables[spec.layer]
        # The attribute is cached, so the next search does not have to compute it.
        listing.get_attribute(table)
        changed_count = len(added_paths & removal.text_paths)
        return UpdateResult(
            len(added_paths) - changed_count,
            changed_count,
            len(removal.text_paths) - changed_count,
            count_text_files(table),
        )

    def _build_segments(self, listing: Listing, file_ids: Ints) -> Iterator[BuiltSegment]:
        store, spec = self.store, self.spec
        paths, settings = listing.paths[file_ids].tolist(), store.settings
        job = BuildJob(store.root, paths, settings.encoding, spec.add_blocks, settings.follow_symlinks)
        costs = listing.sizes[file_ids] + FILE_COST_BYTES
        total_cost = int(costs.sum())
        if total_cost >= MIN_PARALLEL_COST_BYTES:
            job_count = -(-total_cost // (JOB_COST_BYTES * WORKER_COUNT)) * WORKER_COUNT
            yield from self._run_in_workers(_split_job(job, costs, job_count))
        elif total_cost and spec.requires_worker:
            yield from self._run_in_workers([job])
        else:
            yield from build_segments(job)

    def _run_in_workers(self, jobs: list[BuildJob]) -> Iterator[BuiltSegment]:
        """A job whose worker crashes is split and retried, until one file has crashed a worker twice."""
        self.report_progress(0)
        file_count = sum(len(job.paths) for job in jobs)
        finished_count = crash_count = 0
        retried_paths: set[str] = set()
        while jobs:
            retries = []
            for job, result in self.pool.map(build_segments, jobs, self.token):
                if not isinstance(result, Exception):
                    yield from result
                    finished_count += len(job.paths)
                    self.report_progress(finished_count / file_count)
                elif (
                    not isinstance(result, WorkerDiedError)
                    or (crash_count := crash_count + 1) > MAX_CRASH_COUNT
                ):
                    raise result
                elif len(job.paths) > 1 or job.paths[0] not in retried_paths:
                    retried_paths.update(job.paths if len(job.paths) == 1 else ())
                    retries += _split_job(job, np.ones(len(job.paths), np.int64), 8)
                elif self.spec.requires_worker:
                    yield from build_segments(job._replace(add_blocks=add_no_blocks))
            jobs = retries


class _Removal(NamedTuple):
    # The segments with no live entry left.
    segment_ids: list[int]
    # By segment id, for the others that lose an entry.
    tombstones: dict[int, bytes]
    text_paths: set[str]


def _plan_removal(table: Table, live_entry_ids: Ints) -> _Removal:
    """What removes every entry of `table` that is not in `live_entry_ids`, which may contain -1."""
    is_stale = np.ones(len(table.flags), bool)
    is_stale[live_entry_ids] = False
    removal = _Removal([], {}, set())
    for segment_id, segment, span in table.iter_segments():
        if (is_removed := is_stale[span] & ~segment.is_deleted).any():
            is_text = table.flags[span] & BINARY == 0
            removal.text_paths.update(compress(segment.list_paths(), (is_removed & is_text).tolist()))
            if is_stale[span].all():
                removal.segment_ids.append(segment_id)
            else:
                removal.tombstones[segment_id] = pack_tombstones(is_stale[span])
    return removal


def _split_job(job: BuildJob, costs: Ints, part_count: int) -> list[BuildJob]:
    """With more parts than workers, the last parts are smaller, so that workers finish closer together."""
    shares = np.cumsum([1.0] * (part_count - WORKER_COUNT) + [0.35] * min(part_count, WORKER_COUNT))
    sums = np.cumsum(costs)
    edges = [0, *np.searchsorted(sums, shares[:-1] * (sums[-1] / shares[-1]), "right").tolist(), len(sums)]
    return [job._replace(paths=job.paths[start:end]) for start, end in pairwise(edges) if start < end]
