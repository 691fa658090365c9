"""Check a batch of raw rows, and part it into notes and rejects."""

import hashlib

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.notes.batch import PATH_NOTE_ID, PATH_ORDER, PATH_PATIENT, Batch, trimmed
from clinsts.notes.columns import ERROR_COLUMN, key, keys_for
from clinsts.notes.findings import Findings
from clinsts.notes.markup import plain_texts
from clinsts.notes.options import ReadOptions
from clinsts.notes.schema import (
    CURRENT,
    MAX_NOTE_CHARS,
    NOTE_SCHEMA,
    REJECT_SCHEMA,
    RETRACTED,
    SUPERSEDED,
)
from clinsts.notes.times import TimeReader

NO_PATIENT = "no patient"

# NA and None could be someone's id. These cannot.
_NO_ID = ("", "NULL", "\\N", "#N/A")
_NO_VALUE = (*_NO_ID, "null", "NA", "N/A", "NaN", "nan", "NaT", "None")
_RETRACTIONS = r"^((entered)?inerror|error|retracted|deleted|void(ed)?|cancell?ed|withdrawn)$"
_ROUNDED_ID = r"^\d[.,]\d+E\+\d+$"
_VERSION = r"^[vV]?0*(\d{1,18})(\.0+)?$"
_LONGEST_ID = 512


def time_strings(batch: Batch, options: ReadOptions) -> pa.Array:
    """The time where a row has one, and else the date."""
    columns = [trimmed(batch.column(name), _NO_VALUE) for name in keys_for("timestamp", options)]
    return pc.coalesce(*columns)


def to_tables(
    batch: Batch, options: ReadOptions, times: TimeReader, findings: Findings
) -> tuple[pa.Table, pa.Table]:
    fields = _fields(batch, options, times)
    reasons = _reasons(batch, fields, options)
    rejected = reasons.is_valid()
    notes = pa.table(fields)
    rejects = notes.drop_columns("text").append_column("reason", reasons).filter(rejected)
    if rejects.num_rows:
        by_id = (pc.field("reason") == NO_PATIENT) & (pc.field("status") == RETRACTED)
        for note_id in rejects.filter(by_id)["note_id"].to_pylist():
            findings.set_status(note_id, RETRACTED)
        rejects = rejects.filter(~by_id)
        notes = notes.filter(pc.invert(rejected))
    notes = notes.append_column("content_hash", _content_hashes(notes))
    return notes.select(NOTE_SCHEMA.names), _without_stray_text(rejects)


def _fields(batch: Batch, options: ReadOptions, times: TimeReader) -> dict[str, pa.Array]:
    note_ids = _ids(batch, "note_id", PATH_NOTE_ID, options)
    patients = _ids(batch, "patient_id", PATH_PATIENT, options)
    spellings = time_strings(batch, options).dictionary_encode()
    instants = [times.read(value) for value in spellings.dictionary.to_pylist()]
    return {
        "note_id": note_ids,
        "patient_id": pc.coalesce(patients, note_ids) if options.scope == "note" else patients,
        "timestamp": pa.array(instants, pa.timestamp("us", "UTC")).take(spellings.indices),
        "text": plain_texts(batch.field("text", options).fill_null("")),
        "note_type": trimmed(batch.field("note_type", options), _NO_ID),
        "author": trimmed(batch.field("author", options), _NO_ID),
        "encounter_id": trimmed(batch.field("encounter_id", options), _NO_VALUE),
        "status": _statuses(batch, options),
        "version": _versions(batch.field("version", options)),
        "sequence": pc.if_else(spellings.is_null(), batch.column(PATH_ORDER), None),
        "kept": _kept(batch, options),
        "source_file": pa.array(batch.files, pa.string()),
        "source_row": pa.array(batch.numbers, pa.int64()),
    }


def _ids(batch: Batch, field: str, from_path: str, options: ReadOptions) -> pa.Array:
    if from_path not in batch.columns:
        return trimmed(batch.field(field, options), _NO_ID)
    # Each file of a folder has its own field names.
    given = [trimmed(batch.column(name), _NO_ID) for name in keys_for(field, options)]
    return pc.coalesce(*given, batch.column(from_path))


def _statuses(batch: Batch, options: ReadOptions) -> pa.Array:
    words = pc.utf8_lower(batch.field("status", options).fill_null(""))
    words = pc.replace_substring_regex(words, "[^a-z]", "")
    flagged = pc.match_substring_regex(
        batch.column(ERROR_COLUMN).fill_null(""), r"(?i)^\s*(1(\.0+)?|true)\s*$"
    )
    retracted = pc.or_(flagged, pc.match_substring_regex(words, _RETRACTIONS))
    standing = pc.if_else(pc.equal(words, SUPERSEDED), SUPERSEDED, CURRENT)
    return pc.if_else(retracted, RETRACTED, standing)


def _versions(values: pa.Array) -> pa.Array:
    values = trimmed(values, _NO_VALUE)
    numbers = pc.replace_substring_regex(values, _VERSION, r"\1")
    return pc.if_else(pc.match_substring_regex(values, _VERSION), numbers, None).cast(pa.int64())


def _kept(batch: Batch, options: ReadOptions) -> pa.Array:
    columns = {
        name: trimmed(batch.column(key(name)), _NO_ID).to_pylist()
        for name in sorted(options.keep_columns)
    }
    rows = [
        [(name, values[row]) for name, values in columns.items() if values[row] is not None]
        for row in range(len(batch))
    ]
    return pa.array(rows, NOTE_SCHEMA.field("kept").type)


def _reasons(batch: Batch, fields: dict[str, pa.Array], options: ReadOptions) -> pa.Array:
    """Why each row is set aside, or null. The first reason that applies is given."""
    untimed = time_strings(batch, options).is_null()
    needs_time = pc.and_(pc.not_equal(fields["status"], RETRACTED), fields["sequence"].is_null())
    ids = (fields["note_id"], fields["patient_id"])
    versioned = trimmed(batch.field("version", options), _NO_VALUE).is_valid()
    checks = {
        "no note id": fields["note_id"].is_null(),
        NO_PATIENT: fields["patient_id"].is_null(),
        "a spreadsheet rounded its id: export the column as text": pc.or_(
            *(pc.match_substring_regex(values, _ROUNDED_ID) for values in ids)
        ),
        f"an id is longer than {_LONGEST_ID} characters": pc.or_(
            *(pc.greater(pc.utf8_length(values), _LONGEST_ID) for values in ids)
        ),
        "no time": pc.and_(pc.and_(untimed, needs_time), options.scope == "patient"),
        "the time is not readable": pc.and_not(fields["timestamp"].is_null(), untimed),
        "the version is not a whole number": pc.and_(versioned, fields["version"].is_null()),
        f"longer than {MAX_NOTE_CHARS:,} characters": _too_long(fields["text"]),
    }
    failures = (pc.if_else(failed, reason, None) for reason, failed in checks.items())
    return pc.coalesce(pa.array(batch.problems, pa.string()), *failures)


def _too_long(texts: pa.Array) -> pa.Array:
    # Bytes are free to count, and never fewer than characters.
    by_bytes = pc.greater(pc.binary_length(texts), MAX_NOTE_CHARS)
    if not pc.any(by_bytes).as_py():
        return by_bytes
    return pc.greater(pc.utf8_length(texts), MAX_NOTE_CHARS)


def _without_stray_text(rejects: pa.Table) -> pa.Table:
    """In a broken row, the cell under an id's heading may be a piece of a note."""
    columns = {name: rejects[name] for name in REJECT_SCHEMA.names}
    for name in ("note_id", "patient_id"):
        shifted = pc.match_substring(rejects["reason"], "fewer cells")
        wordy = pc.match_substring_regex(rejects[name], r"\s.*\s|.{129}")
        spaced = pc.and_(shifted, pc.match_substring_regex(rejects[name], r"\s|\.$"))
        columns[name] = pc.if_else(pc.or_(wordy, spaced), None, rejects[name])
    return pa.table(columns, REJECT_SCHEMA)


def _content_hashes(notes: pa.Table) -> pa.Array:
    """Stored with each note, so this must not change. CRLF and LF hash alike."""
    names = ("note_id", "patient_id", "note_type", "author", "encounter_id", "status", "sequence")
    numbers = (notes["timestamp"].cast(pa.int64()), notes["version"])
    parts = [*(notes[name] for name in names), *(values.cast(pa.string()) for values in numbers)]
    heads = pc.binary_join_element_wise(*parts, "\x1f", null_handling="replace")
    texts = notes["text"].cast(pa.binary())
    hashes = []
    for head, kept, text in zip(
        *(c.to_pylist() for c in (heads, notes["kept"], texts)), strict=True
    ):
        extras = "".join(f"\x1f{name}\x1f{value}" for name, value in kept)
        digest = hashlib.sha256(f"{head}{extras}\x1e".encode())
        digest.update(text.replace(b"\r\n", b"\n") if b"\r" in text else text)
        hashes.append(digest.hexdigest()[:32])
    return pa.array(hashes, pa.string())
