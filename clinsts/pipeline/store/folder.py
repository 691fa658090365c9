"""Read and write the Parquet files of a result. Workers need no more of the store than this."""

import os
import re
import uuid
from collections.abc import Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq
from pyarrow import fs

from clinsts.errors import ClinstsError
from clinsts.notes.files import locate
from clinsts.pipeline.store.buckets import EVERY_BUCKET, Shard, bucket_of
from clinsts.pipeline.store.retry import retried
from clinsts.pipeline.store.schemas import OWNERS, SCHEMAS

MARKER = "clinsts.json"
# What a file aims to hold, and so what bounds a task's memory.
FILE_ROWS = {"notes": 1024, "snippets": 65_536, OWNERS: 65_536}
# Small enough that reading a few buckets skips most of a file.
_GROUP_ROWS = {"notes": 128, "snippets": 8192, OWNERS: 512}
_DELETES_AT_ONCE = 32
_DELTA_ORNAMENTS = re.compile(r"\x1b\[\d+m|↳")


@dataclass(frozen=True)
class DataFile:
    table: str
    path: str
    size: int
    rows: int
    shard: Shard = EVERY_BUCKET
    engine_version: int | None = None


@dataclass(frozen=True)
class Folder:
    """A local path or an object-store URI. Paths are relative to it."""

    uri: str

    @classmethod
    def at(cls, path: str | os.PathLike[str]) -> "Folder":
        """Absolute, since workers have working directories of their own."""
        filesystem, inner = locate(os.fspath(path))
        return cls(inner if isinstance(filesystem, fs.LocalFileSystem) else str(path).rstrip("/"))

    @property
    def is_local(self) -> bool:
        return "://" not in self.uri

    @property
    def filesystem(self) -> fs.FileSystem:
        return locate(self.uri)[0]

    def full(self, path: str) -> str:
        return f"{locate(self.uri)[1]}/{path}"

    @retried
    def exists(self, path: str) -> bool:
        return self.filesystem.get_file_info(self.full(path)).type != fs.FileType.NotFound

    @retried
    def entries(self, directory: str = "") -> list[str]:
        selector = fs.FileSelector(self.full(directory).rstrip("/"), allow_not_found=True)
        prefix = self.full("")
        return [info.path.removeprefix(prefix) for info in self.filesystem.get_file_info(selector)]

    def failure(self, error: Exception) -> ClinstsError:
        cause = " ".join(_DELTA_ORNAMENTS.sub("", str(error)).split())
        return ClinstsError(
            f"cannot use {self.uri}: {cause}. Its last commit stands; "
            "check the free space and permissions, and run this again"
        )

    def delete(self, paths: Iterable[str]) -> None:
        with ThreadPoolExecutor(1 if self.is_local else _DELETES_AT_ONCE) as pool:
            list(pool.map(self._delete, paths))

    @retried
    def _delete(self, path: str) -> None:
        with suppress(FileNotFoundError):
            self.filesystem.delete_file(self.full(path))

    @retried
    def read_text(self, path: str) -> str:
        with self.filesystem.open_input_stream(self.full(path)) as stream:
            return stream.read().decode()

    def write_text(self, path: str, text: str) -> None:
        """Readers see the old text or the new, never a part."""
        target = f"{path}.new" if self.is_local else path
        self.write_bytes(target, text.encode())
        if target != path:
            self.filesystem.move(self.full(target), self.full(path))

    @retried
    def write_bytes(self, path: str, content: bytes | pa.Buffer) -> None:
        with self.filesystem.open_output_stream(self.full(path)) as stream:
            stream.write(content)

    @retried
    def read_parquet(
        self,
        sizes: Mapping[str, int | None],
        schema: pa.Schema,
        columns: Sequence[str] | None = None,
        where: pc.Expression | None = None,
    ) -> pa.Table:
        """Knowing each path's size saves a request for it."""
        form, filesystem, prefix = ds.ParquetFileFormat(), self.filesystem, self.full("")
        files = [form.make_fragment(prefix + p, filesystem, file_size=n) for p, n in sizes.items()]
        dataset = ds.FileSystemDataset(files, schema, form, filesystem)
        return dataset.to_table(columns and list(columns), where)

    def read(
        self,
        table: str,
        files: Iterable[DataFile],
        columns: Sequence[str] | None = None,
        where: pc.Expression | None = None,
    ) -> pa.Table:
        sizes = {file.path: file.size for file in files if file.table == table}
        return self.read_parquet(sizes, SCHEMAS[table], columns, where)

    def write_parquet(
        self, stem: str, rows: pa.Table, group_rows: int | None = None
    ) -> tuple[str, int]:
        """The path and size of a new file. Its name is unique, so a retried task harms nothing."""
        path, sink = f"{stem}-{uuid.uuid4().hex[:16]}.parquet", pa.BufferOutputStream()
        if self.is_local:
            if not self.exists(MARKER):
                raise ClinstsError(
                    f"a worker cannot see {self.uri}: on a cluster, put the result on storage "
                    "that every node mounts, or on S3"
                )
            self.filesystem.create_dir(self.full(path).rpartition("/")[0])
        # Zstandard alone makes smaller files than with Parquet's dictionaries, and sooner.
        packing = {"compression": "zstd", "use_dictionary": False}
        pq.write_table(rows, sink, group_rows, write_statistics=["bucket"], **packing)
        content = sink.getvalue()
        self.write_bytes(path, content)
        return path, content.size

    def write(
        self,
        table: str,
        rows: pa.Table,
        run_id: str,
        shard: Shard = EVERY_BUCKET,
        engine_version: int | None = None,
    ) -> DataFile:
        schema = SCHEMAS[table]
        rows = rows.select(schema.names).cast(schema)
        if table in _GROUP_ROWS:
            rows = rows.sort_by("bucket")
        path, size = self.write_parquet(f"{table}/{run_id}", rows, _GROUP_ROWS.get(table))
        return DataFile(table, path, size, rows.num_rows, shard, engine_version)


def with_constant(rows: pa.Table, name: str, value: str | int | bool) -> pa.Table:
    return rows.append_column(name, pa.repeat(value, rows.num_rows))


def is_any(column: str, values: Iterable[str]) -> pc.Expression:
    return pc.field(column).isin(pa.array(list(values), pa.string()))


def is_any_by_bucket(column: str, values: Collection[str]) -> pc.Expression:
    """For the column that a table's buckets are made from. Parquet then skips other row groups."""
    buckets = pa.array(sorted({bucket_of(value) for value in values}), pa.int32())
    return pc.field("bucket").isin(buckets) & is_any(column, values)
