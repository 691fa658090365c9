"""When each row of a batch was written, and its place among the rows of that time."""

from datetime import datetime

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.notes.batch import NO_VALUE, PATH_ORDER, Batch, trimmed
from clinsts.notes.columns import FILED_COLUMN, NUMBER_COLUMN, time_keys
from clinsts.notes.findings import Findings
from clinsts.notes.ids import whole
from clinsts.notes.options import ReadOptions
from clinsts.notes.order import natural_key
from clinsts.notes.times import CLOCK, TimeReader

_UNDATED = (
    rf"{CLOCK}|^(\d{{1,4}}|\d{{6}}|\d\d?[.,h]\d+|\d\d? ?[ap]m|(1899-12-3.|1900-01-01)[ T].*)$"
)


def time_strings(batch: Batch, options: ReadOptions) -> pa.Array:
    """The time where a row has one, and else the date."""
    columns = [trimmed(batch.column(n), NO_VALUE) for n in time_keys(options) if n in batch.columns]
    dated = [
        pc.if_else(pc.match_substring_regex(cells, _UNDATED), None, cells) for cells in columns
    ]
    return pc.coalesce(*dated, *columns, pa.nulls(len(batch), pa.string()))


def timestamps(
    batch: Batch, spellings: pa.Array, options: ReadOptions, times: TimeReader, findings: Findings
) -> pa.Array:
    """A date is joined with the time of day that a second column holds."""
    clocks = pa.nulls(len(batch), pa.string())
    for name in time_keys(options):
        if "time" in name and name in batch.columns:
            cells = trimmed(batch.column(name), NO_VALUE)
            clocks = pc.coalesce(clocks, pc.if_else(pc.equal(cells, spellings), None, cells))
    pairs = pc.binary_join_element_wise(spellings, clocks.fill_null(""), "\x1f").dictionary_encode()
    instants = [times.read(*pair.rsplit("\x1f", 1)) for pair in pairs.dictionary.to_pylist()]
    unread = pc.is_in(clocks, pa.array(times.unread_clocks, pa.string()))
    findings.pass_over("times of day that are not readable, beside a date", unread.true_count)
    times.unread_clocks.clear()
    return pa.array(instants, pa.timestamp("us", "UTC")).take(pairs.indices)


def sequences(batch: Batch, spellings: pa.Array, times: TimeReader) -> pa.Array:
    """With no time, a file's path. With one, when the note was filed, and then its number."""
    ties = pa.nulls(len(batch), pa.string())
    if FILED_COLUMN in batch.columns or NUMBER_COLUMN in batch.columns:
        filed = trimmed(batch.column(FILED_COLUMN), NO_VALUE).to_pylist()
        numbers = whole(trimmed(batch.column(NUMBER_COLUMN), NO_VALUE)).to_pylist()
        instants = (times.read(value) if value else None for value in filed)
        ties = pa.array(list(map(_tie_key, instants, numbers)), pa.string())
    return pc.if_else(spellings.is_null(), batch.column(PATH_ORDER), ties)


def _tie_key(filed: datetime | None, number: str | None) -> str | None:
    place = natural_key(number) if number and number.isdigit() else ""
    if filed is None:
        return f"~ {place}" if place else None
    return f"{filed.isoformat(timespec='microseconds')} {place}"
