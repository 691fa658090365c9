"""`decide` as steps of the user's own Ray Dataset.

Rows are brought together twice: by note id, since a later version or a retraction may name another
patient or none, and then by patient.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.errors import ClinstsError
from clinsts.notes.findings import Findings
from clinsts.notes.frames import read_frame
from clinsts.notes.schema import NOTE_SCHEMA
from clinsts.pipeline.executor.base import Step
from clinsts.pipeline.memory.decider import Decider
from clinsts.pipeline.memory.standing import check_chart_sizes, standing_notes
from clinsts.pipeline.store.buckets import buckets_of

_Operator = Callable[[pa.Table], pa.Table]
_GROUP = "group"
_GROUPS = 1024  # a call for each note or patient would cost more than the work


def decide_dataset(notes: Any, decider: Decider) -> Any:
    if decider.reading.line_column:
        raise ClinstsError(
            "a Dataset may part the lines of a note: join them first, or use clinsts.dedup"
        )
    on_gpu = decider.device == "cuda" and not decider.policy.exact_only
    decider = replace(decider, device="cuda" if on_gpu else "cpu")

    def read_notes(rows: pa.Table) -> pa.Table:
        findings = Findings()
        read = read_frame(rows, decider.reading, findings)
        by_id = [{"note_id": name, "status": status} for name, status in findings.statuses.items()]
        both = pa.concat_tables([read, pa.Table.from_pylist(by_id, NOTE_SCHEMA)])
        return _grouped(both.drop_columns("kept"), "note_id")

    def choose_versions(rows: pa.Table) -> pa.Table:
        is_note = pc.field("patient_id").is_valid()
        findings, rows = Findings(), rows.drop_columns(_GROUP)
        for row in rows.filter(~is_note).to_pylist():
            findings.set_status(row["note_id"], row["status"])
        return _grouped(standing_notes(rows.filter(is_note), findings, rows[:0]), "patient_id")

    def decide_patients(rows: pa.Table) -> pa.Table:
        check_chart_sizes(rows)
        return decider.snippets(rows)

    arrow, gpu = {"batch_format": "pyarrow"}, {"num_gpus": 1} if on_gpu else {}
    read = notes.map_batches(_discreet(read_notes), batch_size=None, **arrow)
    standing = read.groupby(_GROUP).map_groups(_discreet(choose_versions), **arrow)
    return standing.groupby(_GROUP).map_groups(_discreet(decide_patients), **arrow, **gpu)


def _discreet(function: _Operator) -> _Operator:
    """Ray logs what a task raises, so that must not quote a note."""

    @wraps(function)
    def operator(rows: pa.Table) -> pa.Table:
        if isinstance(outcome := Step(function.__name__, function).attempt(rows), Exception):
            raise outcome
        return outcome

    return operator


def _grouped(rows: pa.Table, column: str) -> pa.Table:
    return rows.append_column(_GROUP, pc.bit_wise_and(buckets_of(rows[column]), _GROUPS - 1))
