"""Parquet, read a few megabytes at a time and only in the columns that are needed."""

from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.parquet as pq

from clinsts.errors import ClinstsError
from clinsts.notes.batch import BATCH_CHARS, BATCH_ROWS, Batch
from clinsts.notes.columns import check_columns, key, wanted_keys
from clinsts.notes.files import BUFFER_BYTES, File, IncompleteFile, open_seekable
from clinsts.notes.formats.typed import to_batch
from clinsts.notes.options import ReadOptions

_MAGIC = b"PAR1"


def names(file: File) -> list[str]:
    with _open(file) as table:
        return table.schema_arrow.names


def read_batches(
    file: File, options: ReadOptions, part: tuple[int, int] | None = None
) -> Iterator[Batch]:
    with _open(file) as table:
        if not table.metadata.num_rows:
            return
        check_columns(file.uri, table.schema_arrow.names, options)
        wanted = wanted_keys(options)
        needed = [name for name in table.schema_arrow.names if key(name) in wanted]
        index, count = part or (0, 1)
        groups = range(*(n * table.num_row_groups // count for n in (index, index + 1)))
        first = 1 + sum(table.metadata.row_group(n).num_rows for n in range(groups.start))
        for rows in table.iter_batches(_batch_rows(table), groups, needed, use_threads=False):
            yield to_batch(file.uri, pa.table(rows), first, options)
            first += rows.num_rows


@contextmanager
def _open(file: File) -> Iterator[pq.ParquetFile]:
    try:
        with open_seekable(file, _MAGIC, "Parquet") as stream:
            size = stream.seek(0, 2)
            stream.seek(max(size - len(_MAGIC), min(size, len(_MAGIC))))
            if stream.read(len(_MAGIC)) != _MAGIC:
                raise IncompleteFile.at(file.uri, "has no Parquet footer")
            yield pq.ParquetFile(stream, buffer_size=BUFFER_BYTES, pre_buffer=False)
    except (pa.ArrowException, OSError) as error:
        raise ClinstsError(f"cannot read {file.uri}: {error}") from None


def _batch_rows(file: pq.ParquetFile) -> int:
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    widest = max((group.total_byte_size // max(group.num_rows, 1) for group in groups), default=0)
    return max(1, min(BATCH_ROWS, BATCH_CHARS // max(widest, 1)))
