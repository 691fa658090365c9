"""Gather what a report shows, in passes whose answers stay small."""

import hashlib
import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pyarrow as pa

from clinsts.export.selection import standing
from clinsts.pipeline.scan import Scan
from clinsts.pipeline.store import Snapshot
from clinsts.pipeline.store.buckets import Shard
from clinsts.report import audit
from clinsts.report.figures import Figures, count_figures

MOST_OUTDATED = 100

_NOTE_COLUMNS = ["note_id", "patient_id", "timestamp", "status", "kept", *audit.STORED_COLUMNS]


@dataclass
class Survey:
    figures: Figures = field(default_factory=Figures)
    tally: audit.Tally = field(default_factory=lambda: defaultdict(Counter))
    outdated: list[dict[str, Any]] = field(default_factory=list)
    # The same patients each time, and those with one note last: (one note, hash, id).
    sample: list[tuple[bool, bytes, str]] = field(default_factory=list)


def survey(scan: Scan, by: str, templates: pa.Table, sample_size: int) -> Survey:
    keys = templates["key"].combine_chunks()
    whole = Survey()
    for part in scan.map(partial(_survey_bucket, by=by, templates=keys, size=sample_size)):
        whole.figures.add(part.figures)
        for group, counts in part.tally.items():
            whole.tally[group].update(counts)
        whole.outdated = _latest(whole.outdated + part.outdated)
        whole.sample = heapq.nsmallest(sample_size, whole.sample + part.sample)
    return whole


def all_outdated(scan: Scan, by: str) -> Iterator[pa.Table]:
    return scan.map(partial(_outdated_in_bucket, by=by))


def _read(result: Snapshot, bucket: Shard) -> tuple[pa.Table, pa.Table]:
    return standing(result.read("notes", bucket, _NOTE_COLUMNS)), result.read("snippets", bucket)


def _outdated_in_bucket(result: Snapshot, bucket: Shard, by: str) -> pa.Table:
    return audit.outdated(*_read(result, bucket), by)


def _survey_bucket(
    result: Snapshot, bucket: Shard, by: str, templates: pa.Array, size: int
) -> Survey:
    notes, snippets = _read(result, bucket)
    outdated = audit.outdated(notes, snippets, by)
    outdated = outdated.rename_columns(["group", *outdated.column_names[1:]])
    ranks = (
        (count == 1, hashlib.blake2b(patient.encode(), digest_size=8).digest(), patient)
        for patient, count in Counter(notes["patient_id"].to_pylist()).items()
    )
    return Survey(
        count_figures(notes, snippets),
        audit.tally(notes, snippets, by, templates),
        _latest(outdated.to_pylist()),
        heapq.nsmallest(size, ranks),
    )


def _latest(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    def recency(row: dict[str, Any]) -> tuple[str, str, int]:
        return str(row["timestamp"] or ""), row["note_id"], -row["start"]

    return heapq.nlargest(MOST_OUTDATED, rows, key=recency)
