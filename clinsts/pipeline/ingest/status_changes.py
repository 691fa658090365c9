"""Retract or supersede notes that the input names only by id, as FHIR's deletions do."""

from collections.abc import Mapping
from functools import partial

import pyarrow as pa

from clinsts.pipeline.executor.base import Executor
from clinsts.pipeline.ingest.staging import Staging
from clinsts.pipeline.store import Snapshot
from clinsts.pipeline.store.folder import is_any
from clinsts.pipeline.store.schemas import SCHEMAS, STAGED
from clinsts.pipeline.update.owners import owners_of
from clinsts.pipeline.update.versions import as_staged, by_note, choose, claims_of

UNKNOWN_NOTE = "retractions and replacements of notes that the result does not hold"
_IDS_IN_A_TASK = 20_000


def stage_status_changes(
    executor: Executor, staging: Staging, stored: Snapshot, statuses: Mapping[str, str]
) -> int:
    """Returns the number of ids that name no note.

    Each note is staged again with its content hash, so that its twin is no conflict.
    """
    changes = sorted(statuses.items())
    parts = [
        dict(changes[at : at + _IDS_IN_A_TASK]) for at in range(0, len(changes), _IDS_IN_A_TASK)
    ]
    unknown = len(changes)
    for restaged in executor.map(
        partial(_restage, staging.snapshot(), stored, staging.run_id), parts
    ):
        staging.extend(restaged)
        unknown -= restaged.notes
    return unknown


def _restage(
    staged: Snapshot, stored: Snapshot, run_id: str, statuses: Mapping[str, str]
) -> Staging:
    named = is_any("note_id", statuses)
    patients = owners_of(stored, statuses)["patient_id"].to_pylist()
    old = as_staged(stored.read_patients("notes", patients, filter=named)).cast(SCHEMAS[STAGED])
    rows = pa.concat_tables([old, staged.read(STAGED, filter=named)])
    notes = [choose(claims)[0] for claims in by_note(claims_of(rows))]
    rows = rows.take(pa.array([note.row for note in notes], pa.int64()))
    changed = {
        "status": [statuses[note.note_id] for note in notes],
        "arrival": [max(note.arrival, 0) for note in notes],
        "run_id": [run_id] * len(notes),
    }
    restaged = Staging(staged.folder, run_id)
    restaged.write(pa.table({name: changed.get(name, rows[name]) for name in rows.schema.names}))
    return restaged
