"""The order of a patient's notes: by time, then `sequence`, then id, with 9 before 10."""

import re

import pyarrow as pa
import pyarrow.compute as pc

_DIGITS = re.compile(r"[0-9]+")

Position = tuple[bool, int, str, str, str]


def natural_key(name: str) -> str:
    """Sorts note2 before note10."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(20), name.casefold())


def position(timestamp: int | None, sequence: str | None, note_id: str) -> Position:
    """One note's place in the order that `in_order` gives."""
    return timestamp is not None, timestamp or 0, sequence or "", natural_key(note_id), note_id


def in_order(rows: pa.Table, *then: str) -> pa.Table:
    """Notes or snippets by patient, by position, and by the columns `then`."""
    ids = pc.unique(rows["note_id"])
    natural = pa.array([natural_key(name or "") for name in ids.to_pylist()], pa.string())
    leading = [
        name for name in ("patient_id", "timestamp", "sequence") if name in rows.schema.names
    ]
    ranks = pc.rank(natural, tiebreaker="dense").take(pc.index_in(rows["note_id"], ids))
    keys = rows.select([*leading, "note_id", *then]).add_column(len(leading), "rank", ranks)
    order = [(name, "ascending", "at_start") for name in keys.schema.names]
    return rows.take(pc.sort_indices(keys, order))
