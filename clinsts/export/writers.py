"""Stream tables into one file, which appears only when it is whole."""

import csv
import io
import json
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyarrow import fs

from clinsts.errors import ClinstsError
from clinsts.notes.files import is_gzipped, locate, suffix

_FORMATS = (".parquet", ".jsonl", ".ndjson", ".csv")
# Apostrophes before a sign count too, so that a reader can always take one off.
_FORMULA = r"^('*[=+\-@\t\r])"
_ROWS_AT_ONCE = 4096
_ROW_GROUP_BYTES = 32 << 20


def check_table_name(uri: str) -> None:
    if suffix(uri) not in _FORMATS or (suffix(uri) == ".parquet" and is_gzipped(uri)):
        raise ClinstsError(
            f"cannot tell the format of {uri}: end it in .parquet, .jsonl[.gz] or .csv[.gz]"
        )


def check_outside(uri: str, result: str) -> None:
    if locate(uri)[1].startswith(locate(result)[1] + "/"):
        raise ClinstsError(
            f"{uri} is inside the result, where `clinsts erase` would miss it: write it elsewhere"
        )


@contextmanager
def new_file(uri: str) -> Iterator[pa.NativeFile]:
    filesystem, path = locate(uri)
    folder, _, name = path.rpartition("/")
    partial = f"{folder}/.{name}.{secrets.token_hex(4)}.partial"
    try:
        if isinstance(filesystem, fs.LocalFileSystem):
            filesystem.create_dir(folder or "/")
        with filesystem.open_output_stream(partial, "gzip" if is_gzipped(uri) else None) as stream:
            yield stream
        filesystem.move(partial, path)
    except BaseException as error:
        with suppress(OSError):
            filesystem.delete_file(partial)
        if isinstance(error, OSError):
            raise ClinstsError(f"cannot write {uri}: {error}") from None
        raise


def write_tables(uri: str, tables: Iterable[pa.Table], for_excel: bool = False) -> int:
    """Write at least one table, and count the rows. Excel needs a byte-order mark to read UTF-8."""
    rows = 0

    def counted() -> Iterator[pa.Table]:
        nonlocal rows
        for table in tables:
            rows += table.num_rows
            yield table

    with new_file(uri) as stream:
        if suffix(uri) == ".parquet":
            _write_parquet(stream, counted())
        elif suffix(uri) == ".csv":
            stream.write("\ufeff".encode() * for_excel)
            _write_csv(stream, counted())
        else:
            _write_json_lines(stream, counted())
    return rows


def _write_parquet(stream: pa.NativeFile, tables: Iterator[pa.Table]) -> None:
    held = [next(tables)]
    with pq.ParquetWriter(stream, held[0].schema, compression="zstd") as writer:
        for table in tables:
            if sum(part.nbytes for part in held) >= _ROW_GROUP_BYTES:
                writer.write_table(pa.concat_tables(held))
                held = []
            held.append(table)
        writer.write_table(pa.concat_tables(held))


def _write_json_lines(stream: pa.NativeFile, tables: Iterator[pa.Table]) -> None:
    for table in tables:
        for batch in table.to_batches(_ROWS_AT_ONCE):
            stream.write("".join(_json(row) + "\n" for row in batch.to_pylist()).encode())


def _write_csv(stream: pa.NativeFile, tables: Iterator[pa.Table]) -> None:
    first = next(tables)
    stream.write(_csv_lines([_guarded(pa.array(first.column_names)).to_pylist()]))
    for table in chain([first], tables):
        for batch in table.to_batches(_ROWS_AT_ONCE):
            stream.write(_csv_lines(zip(*map(_csv_cells, batch.columns), strict=True)))


def _csv_lines(rows: Iterable[Iterable[Any]]) -> bytes:
    text = io.StringIO()
    # Quoted, text stays one cell even where a spreadsheet splits on semicolons.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [_EMPTY if cell is None else cell for cell in row] for row in rows
    )
    return text.getvalue().encode()


class _Empty(int):
    """Written without quotes, which is how a database loader tells null from empty text."""

    def __str__(self) -> str:
        return ""


_EMPTY = _Empty()


def _csv_cells(values: pa.Array) -> list[Any]:
    if pa.types.is_string(values.type):
        return _guarded(values).to_pylist()
    if pa.types.is_nested(values.type):
        return [None if value is None else _json(value) for value in values.to_pylist()]
    if pa.types.is_temporal(values.type):
        return [value and value.isoformat() for value in values.to_pylist()]
    return values.to_pylist()


def _guarded(texts: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(texts, _FORMULA, r"'\1", max_replacements=1)


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=lambda moment: moment.isoformat())
