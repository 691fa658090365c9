"""Change a table by replacing files, which leaves no predicate or value in Delta's log."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.pipeline.store.buckets import EVERY_BUCKET, Shard, partition
from clinsts.pipeline.store.folder import FILE_ROWS, DataFile, Folder

_MOST_FILES = 6
_PARTS_OF_A_FULL_FILE = 8


@dataclass
class Edit:
    """Files that were written, and the files that they replace. Nothing shows until a commit."""

    folder: Folder
    run_id: str
    added: set[DataFile] = field(default_factory=set)
    removed: set[DataFile] = field(default_factory=set)

    def append(
        self,
        table: str,
        rows: pa.Table,
        shard: Shard = EVERY_BUCKET,
        engine_version: int | None = None,
    ) -> None:
        if rows.num_rows:
            self.added.add(self.folder.write(table, rows, self.run_id, shard, engine_version))

    def replace(self, files: Sequence[DataFile], rows: pa.Table) -> None:
        """`rows` take the place of `files`, which share a table, a shard and an engine."""
        self.append(files[0].table, rows, files[0].shard, files[0].engine_version)
        self.removed.update(files)

    def delete_where(self, files: Iterable[DataFile], unwanted: pc.Expression) -> int:
        """Rewrite only the files that hold such a row. Returns the number of rows dropped."""
        dropped = 0
        for file in files:
            if count := self.folder.read(file.table, [file], ["patient_id"], unwanted).num_rows:
                self.replace([file], self.folder.read(file.table, [file], where=~unwanted))
                dropped += count
        return dropped

    def rewrite(self, files: Sequence[DataFile], shards: Sequence[Shard]) -> None:
        """Put the rows of `files`, which are alike, in one file for each of `shards`."""
        for shard, rows in partition(self.folder.read(files[0].table, files), shards):
            self.append(files[0].table, rows, shard, files[0].engine_version)
        self.removed.update(files)

    def compact(self, files: Iterable[DataFile]) -> None:
        """Once nights have added many files to a shard, merge them, sparing one that dwarfs them.

        What outgrows a file moves down to narrower shards, so each row is rewritten a few times
        in all, and a patient is in a few files however many nights have passed.
        """
        for group in alike(sorted(set(files) - self.removed, key=lambda file: -file.rows)):
            if len(group) < _MOST_FILES:
                continue
            merged = group[1:] if group[0].rows > sum(file.rows for file in group[1:]) else group
            table, rows = merged[0].table, sum(file.rows for file in merged)
            if rows > FILE_ROWS.get(table, rows):
                self.rewrite(merged, merged[0].shard.split(_PARTS_OF_A_FULL_FILE))
            else:
                self.replace(merged, self.folder.read(table, merged))

    def applied_to(self, files: set[DataFile]) -> None:
        files -= self.removed
        files |= self.added


def alike(files: Iterable[DataFile]) -> list[list[DataFile]]:
    """Groups that share a table, a shard and an engine."""
    groups: dict[object, list[DataFile]] = {}
    for file in files:
        groups.setdefault((file.table, file.shard, file.engine_version), []).append(file)
    return list(groups.values())


def batches(files: Iterable[DataFile], rows: float) -> list[list[DataFile]]:
    """Runs of files, each of which ends once it has `rows`."""
    runs: list[list[DataFile]] = []
    held = rows
    for file in files:
        if held >= rows:
            runs.append([])
            held = 0
        runs[-1].append(file)
        held += file.rows
    return runs
