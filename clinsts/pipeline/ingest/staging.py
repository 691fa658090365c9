"""Notes that were read, on their way to a verdict: Parquet files sorted by patient bucket.

A shuffle would hold the whole archive at once. From these files a task reads only its shard.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import pyarrow as pa
import pyarrow.dataset as ds

from clinsts.pipeline.executor.base import Runner
from clinsts.pipeline.store.buckets import EVERY_BUCKET, Shard, all_shards, power_of_two
from clinsts.pipeline.store.folder import STAGING, DataFile, Folder, is_any
from clinsts.pipeline.store.schemas import NOTES

STAGED_SCHEMA = pa.schema(
    [
        *NOTES,
        # Higher for a file that came later to the inbox.
        ("arrival", pa.int64()),
        # From a file that the result knows, read again with other flags.
        ("replay", pa.bool_()),
        ("erased", pa.bool_()),
    ]
)
_GROUP_ROWS = 128
_MOST_FILES_FOR_A_SHARD = 16
_NOTES_IN_A_GROUP = 20_000


@dataclass
class Staging:
    folder: Folder
    run_id: str
    files: list[DataFile] = field(default_factory=list)
    notes_by_bucket: Counter[int] = field(default_factory=Counter)

    @property
    def notes(self) -> int:
        return sum(file.rows for file in self.files)

    def write(self, rows: pa.Table, shard: Shard = EVERY_BUCKET) -> None:
        if not rows.num_rows:
            return
        rows = rows.select(STAGED_SCHEMA.names).cast(STAGED_SCHEMA).sort_by("bucket")
        stem = f"{STAGING}/{self.run_id}"
        path, size = self.folder.write_parquet(stem, rows, row_group_size=_GROUP_ROWS)
        self.files.append(DataFile(STAGING, path, size, rows.num_rows, shard))
        self.notes_by_bucket.update(rows["bucket"].to_pylist())

    def extend(self, other: "Staging") -> None:
        self.files += other.files
        self.notes_by_bucket.update(other.notes_by_bucket)

    def part(self, shard: Shard = EVERY_BUCKET) -> "Staging":
        """What a task needs to read this shard."""
        return Staging(self.folder, self.run_id, [f for f in self.files if f.shard.overlaps(shard)])

    def dataset(self) -> ds.Dataset:
        return self.folder.dataset((file.path for file in self.files), STAGED_SCHEMA)

    def regrouped(self, runner: Runner, patients: Sequence[str] | None) -> "Staging":
        """Keep only `patients`, and spare each shard from opening every file of a large input."""
        if patients is None and len(self.files) <= _MOST_FILES_FOR_A_SHARD:
            return self
        groups = all_shards(power_of_two(self.notes / _NOTES_IN_A_GROUP))
        whole, regrouped = self.part(), Staging(self.folder, self.run_id)
        for group in runner.map(partial(_regroup, whole, patients), groups):
            regrouped.extend(group)
        return regrouped


def _regroup(staging: Staging, patients: Sequence[str] | None, shard: Shard) -> Staging:
    where = shard.rows()
    if patients is not None:
        where &= is_any("patient_id", patients)
    group = Staging(staging.folder, staging.run_id)
    group.write(staging.dataset().to_table(filter=where), shard)
    return group
