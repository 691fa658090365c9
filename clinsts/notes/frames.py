"""Read notes that are already in memory, as a file of them would be read."""

from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from clinsts.errors import ClinstsError
from clinsts.notes.columns import check_columns
from clinsts.notes.fields import to_tables
from clinsts.notes.findings import Findings
from clinsts.notes.formats.typed import to_batch
from clinsts.notes.moments import time_strings
from clinsts.notes.options import ReadOptions
from clinsts.notes.schema import NOTE_SCHEMA
from clinsts.notes.times import TimeReader

_NAME = "the table of notes"


def as_table(rows: Any, name: str) -> pa.Table:
    """From a pandas or Polars frame, an Arrow table or a list of dicts."""
    try:
        if isinstance(rows, list | tuple) and all(isinstance(row, Mapping) for row in rows):
            names = dict.fromkeys(column for row in rows for column in row)
            return pa.table({column: [row.get(column) for row in rows] for column in names})
        return pa.table(rows)
    except (TypeError, ValueError, pa.ArrowException):
        # Arrow's message would quote the value.
        raise ClinstsError(
            f"cannot read {name}: give a pandas or Polars frame, an Arrow table or a list of "
            "dicts, with values of one type in each column"
        ) from None


def read_frame(notes: Any, options: ReadOptions) -> pa.Table:
    """A table of NOTE_SCHEMA. There is nowhere to set a bad row aside, so it is an error."""
    table = as_table(notes, _NAME)
    if not table.num_rows:
        return NOTE_SCHEMA.empty_table()
    check_columns(_NAME, table.column_names, options)
    batch = to_batch(_NAME, table, 1, options)
    spellings = time_strings(batch, options).drop_null()
    times = TimeReader(_NAME, options, lambda: [spellings.to_pylist()])
    read, rejects = to_tables(batch, options, times, Findings())
    if rejects.num_rows:
        row, reason = (rejects[name][0] for name in ("source_row", "reason"))
        raise ClinstsError(f"cannot use row {row} of {_NAME}: {reason}")
    return read
