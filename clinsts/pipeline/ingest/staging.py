"""Rows on their way to the task that holds their bucket, as files in the result's folder.

Ray's shuffle would hold the whole archive at once, and lose it with the driver. Here each round
reads every file once and parts it among narrower shards, so the cost is linear: one round for up
to two million notes, and two for any more.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import pyarrow as pa

from clinsts.pipeline.executor.base import Executor
from clinsts.pipeline.executor.progress import Progress
from clinsts.pipeline.store import Snapshot
from clinsts.pipeline.store.buckets import EVERY_BUCKET, Shard, buckets_of, partition
from clinsts.pipeline.store.edit import Edit, alike, batches
from clinsts.pipeline.store.folder import DataFile, Folder, is_any
from clinsts.pipeline.store.schemas import STAGED, STAGED_IDS
from clinsts.pipeline.store.writer import Writer

_FAN_OUT = 32
# A reader parts this much at once, which spares the first round.
_BYTES_WORTH_PARTING = 2 << 20
_BYTES_IN_A_TASK = 64 << 20


@dataclass
class Staging:
    """Notes by their patient's bucket, and the same notes' ids by each id's own bucket."""

    folder: Folder
    run_id: str
    files: list[DataFile] = field(default_factory=list)
    # In memory, by table. A file's size says little, as copied text packs so well.
    sizes: dict[str, int] = field(default_factory=lambda: {STAGED: 0, STAGED_IDS: 0})

    @property
    def notes(self) -> int:
        return sum(file.rows for file in self.files if file.table == STAGED)

    def snapshot(self) -> Snapshot:
        return Snapshot(self.folder, frozenset(self.files))

    def write(self, notes: pa.Table) -> None:
        self._write(STAGED, notes)
        self.write_ids(notes.select(["note_id", "patient_id", "erased"]))

    def write_ids(self, ids: pa.Table) -> None:
        self._write(STAGED_IDS, ids.append_column("bucket", buckets_of(ids["note_id"])))

    def _write(self, table: str, rows: pa.Table) -> None:
        self.sizes[table] += rows.nbytes
        shards = EVERY_BUCKET.split(_FAN_OUT if rows.nbytes >= _BYTES_WORTH_PARTING else 1)
        for shard, own in partition(rows, shards):
            self.files.append(self.folder.write(table, own, self.run_id, shard))

    def extend(self, other: "Staging") -> None:
        self.files += other.files
        self.sizes = {table: size + other.sizes[table] for table, size in self.sizes.items()}

    def of_patients(self, executor: Executor, patients: Sequence[str]) -> "Staging":
        kept = Staging(self.folder, self.run_id)
        tasks = batches(self.snapshot().files_of(STAGED), self._rows_in_a_task(STAGED))
        for part in executor.map(partial(_sample, self.folder, self.run_id, patients), tasks):
            kept.extend(part)
        return kept

    def sort(self, table: str, shards: list[Shard], executor: Executor, writer: Writer) -> Snapshot:
        """The table, in files that each lie within one of `shards`."""
        files, rows = set(self.snapshot().files_of(table)), self._rows_in_a_task(table)
        while wide := [file for file in files if len(shards_within(file.shard, shards)) > 1]:
            widest = max(file.shard.width for file in wide)
            groups = alike(file for file in wide if file.shard.width == widest)
            tasks = [
                (task, _parts(group[0].shard, shards))
                for group in groups
                for task in batches(group, rows)
            ]
            progress = Progress("sorted", len(tasks), "batches")
            for edit in executor.map(partial(rewrite, self.folder, self.run_id), tasks):
                edit.applied_to(files)
                progress.advance(1)
            writer.discard(file for group in groups for file in group)
        return Snapshot(self.folder, frozenset(files))

    def _rows_in_a_task(self, table: str) -> float:
        return _BYTES_IN_A_TASK * self.snapshot().rows(table) / max(1, self.sizes[table])


def shards_within(outer: Shard, shards: list[Shard]) -> list[Shard]:
    """`shards` are in order, and apart."""
    start = bisect_left(shards, outer.first, key=lambda shard: shard.first)
    return shards[start : bisect_right(shards, outer.last, key=lambda shard: shard.last)]


def rewrite(folder: Folder, run_id: str, task: tuple[list[DataFile], list[Shard]]) -> Edit:
    edit = Edit(folder, run_id)
    edit.rewrite(*task)
    return edit


def _parts(outer: Shard, shards: list[Shard]) -> list[Shard]:
    within = shards_within(outer, shards)
    return within if len(within) <= 2 * _FAN_OUT else outer.split(_FAN_OUT)


def _sample(folder: Folder, run_id: str, patients: Sequence[str], files: list[DataFile]) -> Staging:
    kept = Staging(folder, run_id)
    kept.write(folder.read(STAGED, files, where=is_any("patient_id", patients)))
    return kept
