"""Parquet, read a few megabytes at a time and only in the columns that are needed."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from clinsts.errors import ClinstsError
from clinsts.notes.batch import BATCH_CHARS, BATCH_ROWS, Batch
from clinsts.notes.columns import check_columns, key, wanted_keys
from clinsts.notes.files import BUFFER_BYTES, IncompleteFile, is_gzipped, locate, open_bytes
from clinsts.notes.options import ReadOptions


def read_batches(
    uri: str, options: ReadOptions, part: tuple[int, int] | None = None
) -> Iterator[Batch]:
    with _open(uri) as file:
        check_columns(uri, file.schema_arrow.names, options)
        wanted = wanted_keys(options)
        names = [name for name in file.schema_arrow.names if key(name) in wanted]
        index, count = part or (0, 1)
        groups = range(*(n * file.num_row_groups // count for n in (index, index + 1)))
        first = 1 + sum(file.metadata.row_group(n).num_rows for n in range(groups.start))
        for rows in file.iter_batches(_batch_rows(file), groups, names, use_threads=False):
            size = rows.num_rows
            columns = {key(name): as_strings(uri, name, rows[name]) for name in names}
            yield Batch(columns, [uri] * size, range(first, first + size), [None] * size)
            first += size


@contextmanager
def _open(uri: str) -> Iterator[pq.ParquetFile]:
    try:
        with _seekable(uri) as stream:
            _check_ends(uri, stream)
            yield pq.ParquetFile(stream, buffer_size=BUFFER_BYTES, pre_buffer=False)
    except (pa.ArrowException, OSError) as error:
        raise ClinstsError(f"cannot read {uri}: {error}") from None


@contextmanager
def _seekable(uri: str) -> Iterator[Any]:
    if is_gzipped(uri):
        with open_bytes(uri) as packed, tempfile.TemporaryFile() as unpacked:
            shutil.copyfileobj(packed, unpacked)
            yield unpacked
    else:
        filesystem, path = locate(uri)
        with filesystem.open_input_file(path) as stream:
            yield stream


def _check_ends(uri: str, stream: Any) -> None:
    stream.seek(0)
    start = stream.read(4)
    if not b"PAR1".startswith(start):
        raise ClinstsError(f"{uri} is not Parquet: give it the extension of its format")
    stream.seek(max(stream.seek(0, 2) - 4, len(start)))
    if stream.read(4) != b"PAR1":
        raise IncompleteFile.at(uri, "has no Parquet footer")


def _batch_rows(file: pq.ParquetFile) -> int:
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    widest = max((group.total_byte_size // max(group.num_rows, 1) for group in groups), default=0)
    return max(1, min(BATCH_ROWS, BATCH_CHARS // max(widest, 1)))


def as_strings(uri: str, name: str, values: pa.Array) -> pa.Array:
    if pa.types.is_floating(values.type):
        # pandas turns whole-number ids into floats when one is missing.
        values = pc.if_else(pc.is_nan(values), None, values)
        with suppress(pa.ArrowInvalid):
            values = values.cast(pa.int64())
    try:
        return values.cast(pa.string())
    except pa.ArrowException:
        raise ClinstsError(
            f"column {name!r} of {uri} holds {values.type}: export it as UTF-8 text"
        ) from None
