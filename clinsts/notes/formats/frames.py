"""Notes that the caller holds: a pandas or Polars frame, an Arrow table, records or a Dataset."""

import hashlib
import sys
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import pyarrow as pa

from clinsts.errors import ClinstsError
from clinsts.notes.batch import BATCH_ROWS, Batch, batched, strings
from clinsts.notes.columns import check_columns, key, keys_for, wanted_keys
from clinsts.notes.fields import is_retraction
from clinsts.notes.files import File
from clinsts.notes.formats import fhir, json_records
from clinsts.notes.formats.typed import to_batch
from clinsts.notes.options import ReadOptions
from clinsts.notes.sources import Source

NAME = "the table of notes"
KINDS = "a pandas or Polars frame, an Arrow table or a list of dicts"


@dataclass(frozen=True)
class Frame(Source):
    """`rows` is a list of records, an Arrow table or a Ray Dataset, and can be read many times."""

    rows: Any = field(default=None, compare=False, repr=False)

    @classmethod
    def of(cls, notes: Any, options: ReadOptions) -> "Frame":
        # The time sets it apart from the frame of an interrupted run, which may have been another.
        file = File(NAME, 0, time.time(), NAME)
        return cls("frame", (file,), rows=notes if is_dataset(notes) else _rows(notes, options))

    def batches(self, reading: json_records.Reading) -> Iterator[Batch]:
        if not isinstance(self.rows, list):
            return self._typed(reading.options)
        _check_names(self.rows, reading.options)
        return batched(json_records.to_rows(self.files[0], enumerate(self.rows, 1), reading))

    def fingerprint(self, options: ReadOptions) -> str:
        digest = hashlib.sha256()
        typed = (sorted(row.cells.items()) for rows in self._typed(options) for row in rows.rows())
        for row in self.rows if isinstance(self.rows, list) else typed:
            digest.update(ascii(row).encode())
        return digest.hexdigest()

    def _typed(self, options: ReadOptions) -> Iterator[Batch]:
        rows, first = self.rows, 1
        if is_dataset(rows):
            tables = rows.iter_batches(batch_size=BATCH_ROWS, batch_format="pyarrow")
        else:
            tables = (rows.slice(at, BATCH_ROWS) for at in range(0, rows.num_rows, BATCH_ROWS))
        for table in tables:
            check_columns(NAME, table.column_names, options)
            yield to_batch(NAME, table, first, options)
            first += table.num_rows


def is_dataset(notes: Any) -> bool:
    return _is_a(notes, "ray.data", "Dataset")


def is_records(notes: Any) -> bool:
    return isinstance(notes, list | tuple) and all(isinstance(row, Mapping) for row in notes)


def _is_a(value: Any, module: str, name: str) -> bool:
    """A library that is not imported made no value."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def _rows(notes: Any, options: ReadOptions) -> list[Any] | pa.Table:
    if is_records(notes):
        return [_as_json(record) for record in notes]
    try:
        if _is_a(notes, "pandas", "DataFrame"):
            return _from_pandas(notes, options)
        return pa.table(notes)
    except (TypeError, ValueError, pa.ArrowException):
        # Arrow's message would quote the value.
        raise ClinstsError(f"cannot read a {type(notes).__name__} as notes: give {KINDS}") from None


def _from_pandas(notes: Any, options: ReadOptions) -> pa.Table:
    """A column of objects may mix kinds, and Arrow would make each into the kind of the first."""
    if levels := [name for name in notes.index.names if name and name not in notes.columns]:
        notes = notes.reset_index(levels)
    wanted = wanted_keys(options)
    columns = [
        pa.nulls(len(notes)) if key(str(name)) not in wanted
        else strings([json_records.cell(_as_json(value)) for value in values])
        if values.dtype == object else pa.array(values, from_pandas=True)
        for name, values in notes.items()
    ]  # fmt: skip
    return pa.table(columns, names=list(map(str, notes.columns)))


def _as_json(value: Any) -> Any:
    """As the JSON reader would have it, which keeps numbers as they were written."""
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, Mapping):
        return {str(name): _as_json(member) for name, member in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(member) for member in value]
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    text = value.isoformat() if isinstance(value, date) else str(value)
    return None if text in ("nan", "NaN", "NaT", "<NA>") else text


def _check_names(records: list[dict[str, Any]], options: ReadOptions) -> None:
    """A retraction needs only an id, and a FHIR resource has names of its own."""
    status = keys_for("status", options)
    names: dict[str, str] = {}
    for record in records:
        statuses = (json_records.cell(record[name]) for name in record if key(name) in status)
        if not fhir.is_resource(record) and not any(map(is_retraction, statuses)):
            names |= {key(name): name for name in record}
    if names:
        check_columns(NAME, list(names.values()), options)
