"""Divide a run into pieces of work, each of whole shards and so of whole patients."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import pyarrow as pa

from clinsts.pipeline.ingest.rejects import Rejects
from clinsts.pipeline.ingest.staging import Staging
from clinsts.pipeline.store import Snapshot
from clinsts.pipeline.store.buckets import BUCKETS, Shard, all_shards, bucket_of
from clinsts.pipeline.store.edit import Edit
from clinsts.pipeline.store.folder import DataFile
from clinsts.pipeline.summary import Tally
from clinsts.pipeline.update.moves import Eviction

# A worker takes seconds to start and load the models, which fewer notes would not repay.
_NEW_NOTES_IN_A_PIECE = (64, 256)
_MOST_STORED_NOTES_IN_A_PIECE = 4096


@dataclass(frozen=True)
class ShardWork:
    shard: Shard
    files: list[DataFile]
    staging: Staging
    evictions: frozenset[Eviction]
    # How many notes it brings: the measure of its cost, and of progress.
    notes: int

    def files_of(self, table: str) -> list[DataFile]:
        return [file for file in self.files if file.table == table]


@dataclass
class Work:
    """Passed from step to step. It returns to the driver with its edits, and without its tables."""

    shards: list[ShardWork]
    edit: Edit
    rejects: Rejects
    tally: Tally = field(default_factory=Tally)
    # The engine's working table. None when there is nothing to decide.
    table: pa.Table | None = None
    origins: pa.Table | None = None

    @property
    def notes(self) -> int:
        return sum(shard.notes for shard in self.shards)


def shards_to_update(
    stored: Snapshot, count: int, staging: Staging, evictions: set[Eviction]
) -> list[ShardWork]:
    shards, width = all_shards(count), BUCKETS // count
    notes: Counter[Shard] = Counter()
    for bucket, rows in staging.notes_by_bucket.items():
        notes[shards[bucket // width]] += rows
    evicted = defaultdict(set)
    for note_id, patient in evictions:
        evicted[shards[bucket_of(patient) // width]].add((note_id, patient))
    return [
        ShardWork(s, _files(stored, s), staging.part(s), frozenset(evicted[s]), notes[s])
        for s in sorted({*notes, *evicted})
    ]


def shards_to_rescore(stored: Snapshot, before: Snapshot, run_id: str) -> list[ShardWork]:
    """Those whose snippets are as they were `before`: a resumed run has replaced the others."""
    nothing = Staging(stored.folder, run_id)
    return [
        ShardWork(shard, _files(stored, shard), nothing, frozenset(), stored.rows("notes", shard))
        for shard in stored.buckets()
        if stored.files_of("snippets", shard) == before.files_of("snippets", shard)
    ]


def pieces(shards: list[ShardWork], workers: int, run_id: str) -> Iterator[Work]:
    """Several for each worker and the largest first, so that all of them finish together."""
    fewest, most = _NEW_NOTES_IN_A_PIECE
    target = min(most, max(fewest, sum(shard.notes for shard in shards) // (4 * workers)))
    for group in _groups(sorted(shards, key=lambda shard: -shard.notes), target):
        folder = group[0].staging.folder
        yield Work(group, Edit(folder, run_id), Rejects(folder, run_id))


def _groups(shards: list[ShardWork], target: int) -> Iterator[list[ShardWork]]:
    group: list[ShardWork] = []
    new = stored = 0
    for shard in shards:
        history = sum(file.rows for file in shard.files_of("notes"))
        new, stored = new + shard.notes, stored + history
        if group and (new > target or stored > _MOST_STORED_NOTES_IN_A_PIECE):
            yield group
            group, new, stored = [], shard.notes, history
        group.append(shard)
    if group:
        yield group


def _files(stored: Snapshot, shard: Shard) -> list[DataFile]:
    return stored.files_of("notes", shard) + stored.files_of("snippets", shard)
