"""Read notes that are already in memory, as a file of them would be read."""

from collections import Counter
from typing import Any

import pyarrow as pa

from clinsts.errors import ClinstsError
from clinsts.notes.findings import Findings
from clinsts.notes.formats.frames import KINDS, NAME, Frame, is_records
from clinsts.notes.options import ReadOptions
from clinsts.notes.read import read_source
from clinsts.notes.schema import NOTE_SCHEMA


def as_table(rows: Any, name: str) -> pa.Table:
    try:
        if is_records(rows):
            names = dict.fromkeys(column for row in rows for column in row)
            return pa.table({column: [row.get(column) for row in rows] for column in names})
        return pa.table(rows)
    except (TypeError, ValueError, pa.ArrowException):
        # Arrow's message would quote the value.
        raise ClinstsError(
            f"cannot read {name}: give {KINDS}, with values of one type in each column"
        ) from None


def read_frame(notes: Any, options: ReadOptions, findings: Findings | None = None) -> pa.Table:
    """A table of NOTE_SCHEMA. There is nowhere to set a bad row aside, so it is an error."""
    parts = list(read_source(Frame.of(notes, options), options, findings))
    if rejects := [row for _, rows in parts for row in rows.to_pylist()]:
        first, others = rejects[0], Counter(row["reason"] for row in rejects[1:])
        note = f" (note {first['note_id']!r})" if first["note_id"] else ""
        more = "".join(f"; {count:,} more: {why}" for why, count in others.most_common(3))
        raise ClinstsError(
            f"cannot use row {first['source_row']} of {NAME}: {first['reason']}{note}{more}. "
            "Mend or drop such rows, or use clinsts.dedup, which sets them aside"
        )
    return pa.concat_tables([NOTE_SCHEMA.empty_table(), *(read for read, _ in parts)])
