"""Retract or supersede notes that the input names only by id, as FHIR's deletions do."""

from collections.abc import Mapping
from functools import partial

import pyarrow as pa

from clinsts.notes.findings import Findings
from clinsts.pipeline.executor.base import Runner
from clinsts.pipeline.ingest.staging import STAGED_SCHEMA, Staging
from clinsts.pipeline.store import Snapshot
from clinsts.pipeline.store.folder import is_any
from clinsts.pipeline.update.versions import as_staged, by_note, choose, claims_of

UNKNOWN_NOTE = "retractions and replacements of notes that the result does not hold"
_IDS_IN_A_TASK = 20_000


def stage_status_changes(
    runner: Runner, staging: Staging, stored: Snapshot, findings: Findings
) -> None:
    """Each note is staged again with its content hash, so that its twin is no conflict."""
    changes = sorted(findings.statuses.items())
    parts = [
        dict(changes[at : at + _IDS_IN_A_TASK]) for at in range(0, len(changes), _IDS_IN_A_TASK)
    ]
    if not parts:
        return
    unknown = len(changes)
    for restaged in runner.map(partial(_restage, staging.part(), stored), parts):
        staging.extend(restaged)
        unknown -= restaged.notes
    if unknown:
        findings.passed_over[UNKNOWN_NOTE] += unknown


def _restage(staging: Staging, stored: Snapshot, statuses: Mapping[str, str]) -> Staging:
    named = is_any("note_id", statuses)
    old = as_staged(stored.read("notes", filter=named)).cast(STAGED_SCHEMA)
    rows = pa.concat_tables([old, staging.dataset().to_table(filter=named)])
    notes = [choose(claims)[0] for claims in by_note(claims_of(rows))]
    rows = rows.take(pa.array([note.row for note in notes], pa.int64()))
    changed = {
        "status": [statuses[note.note_id] for note in notes],
        "arrival": [max(note.arrival, 0) for note in notes],
        "run_id": [staging.run_id] * len(notes),
    }
    restaged = Staging(staging.folder, staging.run_id)
    restaged.write(pa.table({name: changed.get(name, rows[name]) for name in rows.schema.names}))
    return restaged
