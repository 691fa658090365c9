"""Gather what a report shows, in passes whose answers stay small."""

import hashlib
import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pyarrow as pa

from clinsts.export.selection import among, standing
from clinsts.pipeline.scan import Scan
from clinsts.pipeline.store import Snapshot
from clinsts.pipeline.store.buckets import Shard
from clinsts.report import audit
from clinsts.report.crowds import Crowds
from clinsts.report.figures import Figures, count_figures
from clinsts.report.leads import KINDS

# Of each kind, so that a common kind does not crowd out the others.
MOST_LEADS = 50

_NOTE_COLUMNS = ["note_id", "patient_id", "timestamp", "status", "kept", *audit.STORED_COLUMNS]


@dataclass(frozen=True)
class Questions:
    by: str
    sample_size: int = 0
    # Whose leads to list. None is everyone.
    listed: frozenset[str] | None = None
    # A group of fewer patients is withheld.
    least_patients: int = 0


@dataclass
class Survey:
    figures: Figures
    tally: audit.Tally = field(default_factory=lambda: defaultdict(Counter))
    leads: list[dict[str, Any]] = field(default_factory=list)
    # The same patients each time, and those with one note last: (one note, hash, id).
    sample: list[tuple[bool, bytes, str]] = field(default_factory=list)

    def groups(self, by: str) -> pa.Table:
        """The audit, less the names that must be withheld."""
        crowds = self.figures.crowds
        # However many patients share one, it is an identifier.
        most = 0 if crowds.least and by == "encounter_id" else None
        return audit.audit_table(crowds.pooled("audit", self.tally, most), by)


def survey(scan: Scan, templates: pa.Table, questions: Questions) -> Survey:
    keys = templates["key"].combine_chunks()
    whole = Survey(Figures(Crowds(questions.least_patients)))
    for part in scan.map(partial(_survey_bucket, templates=keys, questions=questions)):
        whole.figures.add(part.figures)
        for group, counts in part.tally.items():
            whole.tally[group].update(counts)
        whole.leads = _latest(whole.leads + part.leads)
        whole.sample = heapq.nsmallest(questions.sample_size, whole.sample + part.sample)
    return whole


def all_outdated(scan: Scan, by: str) -> Iterator[pa.Table]:
    return scan.map(partial(_outdated_in_bucket, by=by))


def _read(result: Snapshot, bucket: Shard) -> tuple[pa.Table, pa.Table]:
    return standing(result.read("notes", bucket, _NOTE_COLUMNS)), result.read("snippets", bucket)


def _outdated_in_bucket(result: Snapshot, bucket: Shard, by: str) -> pa.Table:
    return audit.outdated(*_read(result, bucket), by)


def _survey_bucket(
    result: Snapshot, bucket: Shard, templates: pa.Array, questions: Questions
) -> Survey:
    notes, snippets = _read(result, bucket)
    figures = count_figures(notes, snippets, questions.least_patients)
    figures.crowds.count("audit", audit.groups(notes, questions.by), notes["patient_id"])
    leads = audit.leads(notes, snippets, questions.by)
    listed = leads.rename_columns(["group", *leads.column_names[1:]])
    if questions.listed is not None:
        listed = listed.filter(among(listed["patient_id"], questions.listed))
    ranks = (
        (count == 1, hashlib.blake2b(patient.encode(), digest_size=8).digest(), patient)
        for patient, count in Counter(notes["patient_id"].to_pylist()).items()
    )
    return Survey(
        figures,
        audit.tally(notes, snippets, questions.by, templates, leads),
        _latest(listed.to_pylist()),
        heapq.nsmallest(questions.sample_size, ranks),
    )


def _latest(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    def recency(row: dict[str, Any]) -> tuple[str, str, int]:
        return str(row["timestamp"] or ""), row["note_id"], -row["start"]

    by_kind = ([row for row in rows if row["kind"] == kind] for kind in KINDS)
    return [row for alike in by_kind for row in heapq.nlargest(MOST_LEADS, alike, key=recency)]
