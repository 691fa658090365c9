"""Read a result as one commit left it."""

import json
import os
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.errors import ClinstsError
from clinsts.pipeline.store.buckets import BUCKETS, EVERY_BUCKET, Shard, bucket_of
from clinsts.pipeline.store.folder import FILE_ROWS, DataFile, Folder, is_any_by_bucket
from clinsts.pipeline.store.manifest import Manifest, is_result

_JSON_COLUMNS = ("settings", "versions", "summary")
_WIDTHS = [BUCKETS >> halvings for halvings in range(BUCKETS.bit_length())]


@dataclass(frozen=True)
class Snapshot:
    """Picklable, and unchanged by later commits."""

    folder: Folder
    files: frozenset[DataFile]

    def __reduce__(self) -> tuple[object, ...]:
        return Snapshot, (self.folder, self.files)

    def buckets(self) -> list[Shard]:
        """Ranges of buckets that together hold every note, each of whole patients."""
        shards = EVERY_BUCKET.split(self.rows("notes") / FILE_ROWS["notes"])
        return [shard for shard in shards if self.files_of("notes", shard)]

    def part(self, shard: Shard, tables: Sequence[str] = ("notes", "snippets")) -> "Snapshot":
        """What a task needs to read this shard."""
        return Snapshot(self.folder, frozenset(f for t in tables for f in self.files_of(t, shard)))

    def files_of(self, table: str, bucket: Shard | None = None) -> list[DataFile]:
        """Those that may hold a row of `bucket`: the wider ones around it, and those within it."""
        if table not in self._by_table:
            own = (file for file in self.files if file.table == table)
            self._by_table[table] = sorted(own, key=attrgetter("shard", "path"))
        files = self._by_table[table]
        if bucket is None:
            return list(files)
        outer = {bucket.first // width * width for width in _WIDTHS} - {bucket.first}
        spans = [*((first, first) for first in sorted(outer)), bucket]
        near = (
            files[bisect_left(files, first, key=_first) : bisect_right(files, last, key=_first)]
            for first, last in spans
        )
        return [file for run in near for file in run if file.shard.last >= bucket.first]

    def files_holding(self, table: str, keys: Iterable[str]) -> list[DataFile]:
        """`keys` are what the table's buckets are made from: nearly always patient ids."""
        buckets = [*sorted({bucket_of(key) for key in keys}), BUCKETS]
        files = self.files_of(table)
        return [f for f in files if buckets[bisect_left(buckets, f.shard.first)] <= f.shard.last]

    def read(
        self,
        table: str,
        bucket: Shard | None = None,
        columns: Sequence[str] | None = None,
        filter: pc.Expression | None = None,
    ) -> pa.Table:
        files = self.files_of(table, bucket)
        if bucket is not None and not all(bucket.contains(file.shard) for file in files):
            filter = bucket.rows() if filter is None else bucket.rows() & filter
        return self._read(table, files, columns, filter)

    def read_patients(
        self,
        table: str,
        patient_ids: Sequence[str],
        columns: Sequence[str] | None = None,
        filter: pc.Expression | None = None,
    ) -> pa.Table:
        files = self.files_holding(table, patient_ids)
        theirs = is_any_by_bucket("patient_id", patient_ids)
        return self._read(table, files, columns, theirs if filter is None else theirs & filter)

    def rows(self, table: str) -> int:
        return sum(file.rows for file in self.files if file.table == table)

    @cached_property
    def runs(self) -> list[dict[str, Any]]:
        """The rows of `runs`, oldest first, with their JSON decoded."""
        rows = self.read("runs").to_pylist()
        return [row | {name: json.loads(row[name]) for name in _JSON_COLUMNS} for row in rows]

    @property
    def settings(self) -> dict[str, Any]:
        return self.runs[-1]["settings"] if self.runs else {}

    @cached_property
    def _by_table(self) -> dict[str, list[DataFile]]:
        """Each is sorted when it is first asked for."""
        return {}

    def _read(
        self,
        table: str,
        files: list[DataFile],
        columns: Sequence[str] | None,
        where: pc.Expression | None,
    ) -> pa.Table:
        try:
            return self.folder.read(table, files, columns, where)
        except OSError as error:
            if not isinstance(error, FileNotFoundError) and "NO_SUCH_KEY" not in str(error):
                raise
            raise ClinstsError(
                f"a file of {self.folder.uri} is gone: if the result changed while it was being "
                "read, try again; otherwise restore it from a copy"
            ) from None


def _first(file: DataFile) -> int:
    return file.shard.first


def open_result(path: str | os.PathLike[str]) -> Snapshot:
    # Imported here, as workers unpickle snapshots and never read a log.
    from clinsts.pipeline.store.delta import DeltaLog

    folder = Folder.at(path)
    if not is_result(folder):
        raise ClinstsError(f"no result at {folder.uri}: give the --out of a `clinsts dedup` run")
    log = DeltaLog.load(folder, "manifest")
    return Snapshot(folder, Manifest.read(log).live if log else frozenset())
