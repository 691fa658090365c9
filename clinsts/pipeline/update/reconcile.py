"""Merge a shard's new notes with its stored ones, and work out what must be decided again."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.notes.order import Position
from clinsts.notes.schema import RETRACTED
from clinsts.pipeline.ingest.staging import STAGED_SCHEMA
from clinsts.pipeline.store.buckets import bucket_of
from clinsts.pipeline.store.folder import is_any, with_constant
from clinsts.pipeline.update.versions import CONFLICT, Claim, as_staged, by_note, choose, claims_of
from clinsts.pipeline.update.work import ShardWork, Work

MAX_NOTES_PER_PATIENT = 20_000
TOO_MANY_NOTES = f"the patient has over {MAX_NOTES_PER_PATIENT:,} notes: check the patient column"
_ENGINE_COLUMNS = ["note_id", "patient_id", "timestamp", "text", "sequence", "status"]
_ORIGIN_COLUMNS = ["note_id", "start", "origin_note_id"]


@dataclass(frozen=True)
class Affected:
    """Notes for the engine, each marked `settled` or not, and the settled snippets' origins."""

    notes: pa.Table
    origins: pa.Table


def reconcile(shard: ShardWork, work: Work, scope: str) -> Affected:
    rows = _read_rows(shard, work)
    claims = claims_of(rows)
    standing = _standing(claims, rows, shard, work)
    kept = {claim.row for claim in standing}
    added = [claim for claim in standing if not claim.is_stored]
    removed = [claim for claim in claims if claim.is_stored and claim.row not in kept]
    _store_notes(shard, work, _take(rows, added), removed)
    settled, unsettled = _split_settled(standing, added + removed, scope)
    outdated = [claim for claim in (*removed, *unsettled) if claim.is_stored]
    snippets = shard.files_of("snippets")
    if outdated:
        work.edit.delete_where(snippets, _notes_filter(outdated))
    origins = work.edit.folder.read(
        "snippets", snippets if settled else [], _ORIGIN_COLUMNS, _notes_filter(settled)
    )
    if unsettled:
        work.edit.compact(snippets)
    flags = pa.array([True] * len(settled) + [False] * len(unsettled), pa.bool_())
    notes = _take(rows.select(_ENGINE_COLUMNS), settled + unsettled)
    return Affected(notes.append_column("settled", flags), origins)


def reopen(shard: ShardWork, work: Work) -> Affected:
    """Everything in the shard, for a rescore."""
    folder = work.edit.folder
    work.edit.removed.update(shard.files_of("snippets"))
    notes = folder.read("notes", shard.files, _ENGINE_COLUMNS, pc.field("status") != RETRACTED)
    origins = folder.read("snippets", [], _ORIGIN_COLUMNS)
    return Affected(with_constant(notes, "settled", False), origins)


def _read_rows(shard: ShardWork, work: Work) -> pa.Table:
    """The new rows, and every stored note of the patients that they touch."""
    new = shard.staging.dataset().to_table(filter=shard.shard.rows())
    patients = {*new["patient_id"].to_pylist(), *(patient for _, patient in shard.evictions)}
    theirs = _patients_filter(patients)
    stored = work.edit.folder.read("notes", shard.files, where=theirs)
    return pa.concat_tables([as_staged(stored).cast(STAGED_SCHEMA), new])


def _standing(claims: list[Claim], rows: pa.Table, shard: ShardWork, work: Work) -> list[Claim]:
    winners, conflicts = [], []
    for rivals in by_note(c for c in claims if (c.note_id, c.patient_id) not in shard.evictions):
        winner, losers = choose(rivals)
        if not winner.erased:
            winners.append(winner)
            conflicts += losers
    work.rejects.add_notes(_take(rows, conflicts), CONFLICT)
    counts = Counter(claim.patient_id for claim in winners)
    stored_ids = {claim.note_id for claim in claims if claim.is_stored}

    def fits(claim: Claim) -> bool:
        return counts[claim.patient_id] <= MAX_NOTES_PER_PATIENT or claim.note_id in stored_ids

    work.rejects.add_notes(_take(rows, [c for c in winners if not fits(c)]), TOO_MANY_NOTES)
    return [claim for claim in winners if fits(claim)]


def _store_notes(shard: ShardWork, work: Work, added: pa.Table, removed: list[Claim]) -> None:
    files = shard.files_of("notes")
    if removed:
        work.edit.delete_where(files, _notes_filter(removed))
    if added.num_rows:
        work.edit.compact(files)
        work.edit.append("notes", added, shard.shard)
    blank = pc.equal(pc.utf8_trim_whitespace(added["text"]), "")
    work.tally.notes.update(stored=added.num_rows, blank=pc.sum(blank).as_py() or 0)


def _split_settled(
    standing: list[Claim], changed: list[Claim], scope: str
) -> tuple[list[Claim], list[Claim]]:
    """A verdict rests only on earlier text, so the notes before a patient's first change hold."""
    sources = [claim for claim in standing if claim.status != RETRACTED]
    if scope == "note":
        return [], [claim for claim in sources if not claim.is_stored]
    first = _first_changes(sources, changed)
    touched = [claim for claim in sources if claim.patient_id in first]
    unsettled = [claim for claim in touched if claim.position >= first[claim.patient_id]]
    busy = {claim.patient_id for claim in unsettled}
    settled = [c for c in touched if c.patient_id in busy and c.position < first[c.patient_id]]
    return settled, unsettled


def _first_changes(sources: list[Claim], changed: list[Claim]) -> dict[str, Position]:
    """Where each patient is decided again from.

    Earlier releases ordered equal times by id as text, so a stored note 9 may repeat note 10.
    Where that order differs, a change reopens all the notes of its time.
    """
    first = {c.patient_id: c for c in sorted(changed, key=attrgetter("position"), reverse=True)}
    ties: dict[str, list[Claim]] = {patient: [] for patient in first}
    for claim in (*sources, *changed):
        change = first.get(claim.patient_id)
        if change and (claim.timestamp, claim.sequence) == (change.timestamp, change.sequence):
            ties[claim.patient_id].append(claim)
    for patient, claims in ties.items():
        claims.sort(key=attrgetter("position"))
        if any(earlier.note_id > later.note_id for earlier, later in pairwise(claims)):
            first[patient] = claims[0]
    return {patient: claim.position for patient, claim in first.items()}


def _take(rows: pa.Table, claims: Iterable[Claim]) -> pa.Table:
    return rows.take(pa.array([claim.row for claim in claims], pa.int64()))


def _patients_filter(patients: set[str]) -> pc.Expression:
    """Naming the buckets lets Parquet skip the row groups of other patients."""
    buckets = pa.array(sorted({bucket_of(patient) for patient in patients}), pa.int32())
    return pc.field("bucket").isin(buckets) & is_any("patient_id", patients)


def _notes_filter(claims: list[Claim]) -> pc.Expression:
    patients = {claim.patient_id for claim in claims}
    return _patients_filter(patients) & is_any("note_id", (claim.note_id for claim in claims))
