"""Check a batch of raw rows, and part it into notes and rejects."""

import hashlib
import re

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.notes import ids, moments, rejects
from clinsts.notes.batch import NO_LABEL, NO_VALUE, PATH_NOTE_ID, PATH_PATIENT, Batch, trimmed
from clinsts.notes.columns import ERROR_COLUMN, key, keys_for
from clinsts.notes.findings import Findings, StoredIds
from clinsts.notes.markup import plain_texts
from clinsts.notes.options import ReadOptions
from clinsts.notes.schema import CURRENT, NOTE_SCHEMA, RETRACTED, SUPERSEDED
from clinsts.notes.times import TimeReader

_RETRACTIONS = r"^((entered)?inerror|error|retracted|deleted|void(ed)?|cancell?ed|withdrawn)$"
_VERSION = r"^[vV]?0*(\d{1,18})(\.0+)?$"


def to_tables(
    batch: Batch,
    options: ReadOptions,
    times: TimeReader,
    findings: Findings | None = None,
    stored_ids: StoredIds | None = None,
) -> tuple[pa.Table, pa.Table]:
    findings = findings or Findings()
    spellings = moments.time_strings(batch, options)
    patients, note_ids = _ids(batch, options, stored_ids)
    rows = pa.table(
        {
            "note_id": note_ids,
            "patient_id": patients,
            "timestamp": moments.timestamps(batch, spellings, options, times, findings),
            "text": plain_texts(batch.field("text", options).fill_null("")),
            "note_type": trimmed(batch.field("note_type", options), NO_LABEL),
            "author": trimmed(batch.field("author", options), NO_LABEL),
            "encounter_id": trimmed(batch.field("encounter_id", options), NO_VALUE),
            "status": _statuses(batch, options),
            "version": _versions(batch.field("version", options)),
            "sequence": moments.sequences(batch, spellings, times),
            "kept": _kept(batch, options),
            "source_file": pa.array(batch.files, pa.string()),
            "source_row": pa.array(batch.numbers, pa.int64()),
        }
    )
    reasons = rejects.reasons(batch, rows, spellings.is_valid(), options)
    notes = rows if reasons.null_count == len(batch) else rows.filter(reasons.is_null())
    failed = rows.drop_columns("text").append_column("reason", reasons).filter(reasons.is_valid())
    by_id = (pc.field("reason") == rejects.NO_PATIENT) & (pc.field("status") == RETRACTED)
    for note_id in failed.filter(by_id)["note_id"].to_pylist():
        findings.set_status(note_id, RETRACTED)
    notes = notes.append_column("content_hash", _content_hashes(notes)).select(NOTE_SCHEMA.names)
    return notes, rejects.without_text(failed.filter(~by_id), notes, batch.may_shift)


def _ids(
    batch: Batch, options: ReadOptions, stored_ids: StoredIds | None
) -> tuple[pa.Array, pa.Array]:
    def given(field: str) -> pa.Array:
        if PATH_PATIENT not in batch.columns:
            return ids.given(batch.field(field, options), field)
        # Each file of a folder has its own field names.
        return pc.coalesce(*(ids.given(batch.column(n), field) for n in keys_for(field, options)))

    patients, note_ids = given("patient_id"), given("note_id")
    patients = pc.coalesce(patients, batch.column(PATH_PATIENT))
    note_ids = pc.coalesce(note_ids, batch.column(PATH_NOTE_ID))
    if options.scope == "note":
        patients = pc.coalesce(patients, note_ids)
    return ids.respelled(patients, note_ids, stored_ids)


def is_retraction(status: str | None) -> bool:
    return bool(re.match(_RETRACTIONS, re.sub("[^a-z]", "", (status or "").lower())))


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
    values = trimmed(values, NO_VALUE)
    numbers = pc.replace_substring_regex(values, _VERSION, r"\1")
    return pc.if_else(pc.match_substring_regex(values, _VERSION), numbers, None).cast(pa.int64())


def _kept(batch: Batch, options: ReadOptions) -> pa.Array:
    if not options.keep_columns:
        return pa.repeat(pa.scalar([], NOTE_SCHEMA.field("kept").type), len(batch))
    columns = {
        name: trimmed(batch.column(key(name)), NO_LABEL).to_pylist()
        for name in sorted(options.keep_columns)
    }
    rows = [
        [(name, values[row]) for name, values in columns.items() if values[row] is not None]
        for row in range(len(batch))
    ]
    return pa.array(rows, NOTE_SCHEMA.field("kept").type)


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
