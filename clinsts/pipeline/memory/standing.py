"""Which rows are the notes, by the batch job's rules for versions and retractions."""

import warnings
from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.errors import ClinstsError
from clinsts.notes.findings import Findings
from clinsts.notes.schema import NOTE_SCHEMA, RETRACTED
from clinsts.pipeline.ingest.status_changes import UNKNOWN_NOTE
from clinsts.pipeline.store.folder import with_constant
from clinsts.pipeline.update.reconcile import MAX_NOTES_PER_PATIENT, TOO_MANY_NOTES
from clinsts.pipeline.update.versions import CONFLICT, STORED, Claim, by_note, choose, claims_of

_NO_NOTES = NOTE_SCHEMA.empty_table()


def standing_notes(new: pa.Table, findings: Findings, held: pa.Table = _NO_NOTES) -> pa.Table:
    """One row for each note id. `new` is to `held` as a delivery is to a result."""
    rows = pa.concat_tables([held, new])
    winners = []
    for claims in by_note(_claims(rows, held.num_rows)):
        winner, conflicts = choose(claims)
        if conflicts:
            raise ClinstsError(
                f"cannot use note {winner.note_id!r}: {CONFLICT}. Drop one of them, or give the "
                "later a higher `version`"
            )
        winners.append(winner)
    statuses = [
        RETRACTED if note.status == RETRACTED else findings.statuses.get(note.note_id, note.status)
        for note in winners
    ]
    unknown = findings.statuses.keys() - {note.note_id for note in winners}
    for kind, count in (findings.passed_over + Counter({UNKNOWN_NOTE: len(unknown)})).items():
        warnings.warn(f"clinsts passed over {kind} ({count:,})", stacklevel=3)
    notes = rows.take(pa.array([note.row for note in winners], pa.int64()))
    at = notes.column_names.index("status")
    return notes.set_column(at, "status", pa.array(statuses, pa.string()))


def check_chart_sizes(notes: pa.Table) -> None:
    for patient in pc.value_counts(notes["patient_id"]).to_pylist():
        if patient["counts"] > MAX_NOTES_PER_PATIENT:
            raise ClinstsError(f"cannot use the notes of {patient['values']!r}: {TOO_MANY_NOTES}")


def _claims(rows: pa.Table, held: int) -> list[Claim]:
    for name, value in (("file_hash", ""), ("replay", False), ("erased", False)):
        rows = with_constant(rows, name, value)
    arrivals = [STORED] * held + [0] * (rows.num_rows - held)
    return claims_of(rows.append_column("arrival", pa.array(arrivals, pa.int64())))
