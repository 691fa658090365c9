"""Why a row is set aside, and what may be said of it."""

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.notes import ids
from clinsts.notes.batch import NO_VALUE, Batch, trimmed
from clinsts.notes.options import ReadOptions
from clinsts.notes.schema import MAX_NOTE_CHARS, REJECT_SCHEMA, RETRACTED, TOO_LONG

NO_PATIENT = "no patient"
_LONGEST_ID = 512
_IDS = ("note_id", "patient_id")


def reasons(batch: Batch, rows: pa.Table, timed: pa.Array, options: ReadOptions) -> pa.Array:
    """Null for a good row. The first reason that applies is given."""
    needs_time = pc.and_(pc.not_equal(rows["status"], RETRACTED), rows["sequence"].is_null())
    versioned = trimmed(batch.field("version", options), NO_VALUE).is_valid()
    checks = {
        "no note id": rows["note_id"].is_null(),
        NO_PATIENT: rows["patient_id"].is_null(),
        "a spreadsheet rounded its id: export the column as text": pc.or_(
            *(ids.is_rounded(rows[name]) for name in _IDS)
        ),
        f"an id is longer than {_LONGEST_ID} characters": pc.or_(
            *(pc.greater(pc.utf8_length(rows[name]), _LONGEST_ID) for name in _IDS)
        ),
        "no time": pc.and_(pc.and_not(needs_time, timed), options.scope == "patient"),
        "the time is not readable": pc.and_(rows["timestamp"].is_null(), timed),
        "the version is not a whole number": pc.and_(versioned, rows["version"].is_null()),
        "its markup is damaged": rows["text"].is_null(),
        "a spreadsheet took its text for a formula: export the column as text": (
            pc.is_in(rows["text"], pa.array(["#NAME?", "#VALUE!", "#REF!", "#ERROR!"]))
        ),
        TOO_LONG: _too_long(rows["text"]),
    }
    failures = (pc.if_else(failed, reason, None) for reason, failed in checks.items())
    return pc.coalesce(pa.array(batch.problems, pa.string()), *failures).combine_chunks()


def _too_long(texts: pa.Array) -> pa.Array:
    # Bytes are free to count, and never fewer than characters.
    by_bytes = pc.greater(pc.binary_length(texts), MAX_NOTE_CHARS)
    if not pc.any(by_bytes).as_py():
        return by_bytes
    return pc.greater(pc.utf8_length(texts), MAX_NOTE_CHARS)


def without_text(rejects: pa.Table, notes: pa.Table, may_shift: bool) -> pa.Table:
    """In a broken row, the cell under an id's heading may be a piece of a note."""
    columns = {name: rejects[name] for name in REJECT_SCHEMA.names}
    checks_ids = may_shift and rejects["timestamp"].null_count
    sure = (
        pc.or_(rejects["timestamp"].is_valid(), _like_ids(rejects, notes)) if checks_ids else True
    )
    for name in _IDS:
        wordy = pc.match_substring_regex(rejects[name], r"(?s)\s.*\s|.{129}")
        columns[name] = pc.if_else(pc.and_not(sure, wordy), rejects[name], None)
    return pa.table(columns, REJECT_SCHEMA)


def _like_ids(rejects: pa.Table, notes: pa.Table) -> pa.Array:
    """Whether a row's ids are a known patient's, or numbered as those of the good rows are."""
    patients = set(notes["patient_id"].to_pylist())
    good = zip(*(notes[name].to_pylist() for name in _IDS), strict=True)
    shapes = {(ids.shape(note), ids.shape(patient)) for note, patient in good}

    def is_like(note: str | None, patient: str | None) -> bool:
        own = ids.shape(note or ""), ids.shape(patient or "")
        return own in shapes and (patient in patients or "a" not in own)

    return pa.array(list(map(is_like, *(rejects[name].to_pylist() for name in _IDS))), pa.bool_())
