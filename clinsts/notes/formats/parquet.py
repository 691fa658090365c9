"""Parquet, read a few megabytes at a time and only in the columns that are needed."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate

import pyarrow as pa
import pyarrow.parquet as pq

from clinsts.errors import ClinstsError
from clinsts.notes.batch import BATCH_CHARS, BATCH_ROWS, Batch
from clinsts.notes.columns import check_columns, key, wanted_keys
from clinsts.notes.files import BUFFER_BYTES, File, IncompleteFile, open_seekable
from clinsts.notes.formats.typed import to_batch
from clinsts.notes.options import ReadOptions
from clinsts.notes.parts import WHOLE, Part, parts_at

_MAGIC = b"PAR1"


def names(file: File) -> list[str]:
    with _open(file) as table:
        return table.schema_arrow.names


def cut(file: File, size: int) -> list[Part]:
    with _open(file) as table:
        rows = [table.metadata.row_group(n).num_rows for n in range(table.num_row_groups)]
    count, firsts = math.ceil(file.size / size), list(accumulate(rows, initial=1))
    groups = sorted({n * len(rows) // count for n in range(count)} - {0})
    return parts_at((group, firsts[group]) for group in groups)


def read_batches(file: File, options: ReadOptions, part: Part = WHOLE) -> Iterator[Batch]:
    with _open(file) as table:
        if not table.metadata.num_rows:
            return
        check_columns(file.uri, table.schema_arrow.names, options)
        wanted = wanted_keys(options)
        needed = [name for name in table.schema_arrow.names if key(name) in wanted]
        groups, first = range(part.start, part.end or table.num_row_groups), part.first_row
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
