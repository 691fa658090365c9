"""Merge a piece's new notes with its stored ones, and work out what must be decided again."""

from collections import Counter
from collections.abc import Iterable
from operator import attrgetter

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.notes.schema import RETRACTED
from clinsts.pipeline.store import Snapshot
from clinsts.pipeline.store.folder import is_any, is_any_by_bucket, with_constant
from clinsts.pipeline.store.schemas import SCHEMAS, STAGED
from clinsts.pipeline.update.versions import CONFLICT, Claim, as_staged, by_note, choose, claims_of
from clinsts.pipeline.update.work import Work
from clinsts.redundancy.stages import ENGINE_VERSION

MAX_NOTES_PER_PATIENT = 20_000
TOO_MANY_NOTES = f"the patient has over {MAX_NOTES_PER_PATIENT:,} notes: check the patient column"
NAMING_COLUMNS = ["note_id", "patient_id", "source_file", "source_row"]
_ENGINE_COLUMNS = [*NAMING_COLUMNS, "timestamp", "text", "sequence", "status"]
_STORED_COLUMNS = ["note_id", "start", "origin_note_id", "judged"]


def merge(work: Work, scope: str) -> Work:
    """Store the piece's notes, and give the engine those that it needs, each `settled` or not."""
    with work.tally.timing("merge"):
        staged = work.piece.staged
        notes = _reopen(work) if staged is None else _reconcile(work, staged, scope)
        if work.left_out:
            notes = notes.filter(~is_any("note_id", work.left_out))
        if notes.num_rows:
            work.table = notes
            work.tally.notes["decided"] += notes.num_rows - pc.sum(notes["settled"]).as_py()
    return work


def _reconcile(work: Work, staged: Snapshot, scope: str) -> pa.Table:
    stored, rows = work.piece.stored, _read_rows(work, staged)
    claims = claims_of(rows)
    standing = _standing(claims, rows, work)
    kept = {claim.row for claim in standing}
    added = [claim for claim in standing if not claim.is_stored]
    removed = [claim for claim in claims if claim.is_stored and claim.row not in kept]
    _store_notes(work, _take(rows, added), removed)
    settled, unsettled = _split_settled(standing, added + removed, scope)
    if older := _of_older_engines(stored, _patients(unsettled)):
        theirs = [c for c in standing if c.patient_id in older and c.status != RETRACTED]
        settled = [claim for claim in settled if claim.patient_id not in older]
        unsettled = [claim for claim in unsettled if claim.patient_id not in older] + theirs
    outdated = [claim for claim in (*removed, *unsettled) if claim.is_stored]
    _delete(work, "snippets", outdated)
    if patients := sorted(set(_patients(settled + outdated)) - older):
        work.stored = stored.read_patients("snippets", patients, _STORED_COLUMNS)
        # One with no snippets is no source, and may have been set aside for crashing a step.
        sources = set(pc.unique(work.stored["note_id"]).to_pylist())
        settled = [claim for claim in settled if claim.note_id in sources]
    if unsettled:
        work.edit.compact(stored.files_holding("snippets", _patients(unsettled)))
    flags = pa.array([True] * len(settled) + [False] * len(unsettled), pa.bool_())
    return _take(rows.select(_ENGINE_COLUMNS), settled + unsettled).append_column("settled", flags)


def _reopen(work: Work) -> pa.Table:
    """Everything in the piece, for a rescore."""
    stored = work.piece.stored
    work.edit.removed.update(stored.files_of("snippets"))
    notes = stored.read("notes", None, _ENGINE_COLUMNS, pc.field("status") != RETRACTED)
    return with_constant(notes, "settled", False)


def _read_rows(work: Work, staged: Snapshot) -> pa.Table:
    """The new rows, and every stored note of the patients that they touch."""
    new, evicted = staged.read(STAGED), (patient for _, patient in work.piece.evictions)
    patients = [*pc.unique(new["patient_id"]).to_pylist(), *evicted]
    stored = work.piece.stored.read_patients("notes", patients)
    return pa.concat_tables([as_staged(stored).cast(SCHEMAS[STAGED]), new]).combine_chunks()


def _standing(claims: list[Claim], rows: pa.Table, work: Work) -> list[Claim]:
    evictions = work.piece.evictions
    winners, conflicts = [], []
    for rivals in by_note(c for c in claims if (c.note_id, c.patient_id) not in evictions):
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


def _store_notes(work: Work, added: pa.Table, removed: list[Claim]) -> None:
    _delete(work, "notes", removed)
    if added.num_rows:
        patients = pc.unique(added["patient_id"]).to_pylist()
        work.edit.compact(work.piece.stored.files_holding("notes", patients))
        work.edit.append("notes", added, work.piece.shard)
    blank = pc.equal(pc.utf8_trim_whitespace(added["text"]), "")
    work.tally.notes.update(stored=added.num_rows, blank=pc.sum(blank).as_py() or 0)


def _split_settled(
    standing: list[Claim], changed: list[Claim], scope: str
) -> tuple[list[Claim], list[Claim]]:
    """A verdict rests only on earlier text, so the notes before a patient's first change hold."""
    sources = [claim for claim in standing if claim.status != RETRACTED]
    if scope == "note":
        return [], [claim for claim in sources if not claim.is_stored]
    latest_first = sorted(changed, key=attrgetter("position"), reverse=True)
    first = {claim.patient_id: claim.position for claim in latest_first}
    touched = [claim for claim in sources if claim.patient_id in first]
    unsettled = [claim for claim in touched if claim.position >= first[claim.patient_id]]
    busy = {claim.patient_id for claim in unsettled}
    settled = [c for c in touched if c.patient_id in busy and c.position < first[c.patient_id]]
    return settled, unsettled


def _of_older_engines(stored: Snapshot, patients: list[str]) -> set[str]:
    """These are decided again from the start, so that no patient has verdicts of two engines."""
    files = stored.files_holding("snippets", patients)
    older = frozenset(file for file in files if (file.engine_version or 0) < ENGINE_VERSION)
    if not older:
        return set()
    rows = Snapshot(stored.folder, older).read_patients("snippets", patients, ["patient_id"])
    return set(pc.unique(rows["patient_id"]).to_pylist())


def _take(rows: pa.Table, claims: Iterable[Claim]) -> pa.Table:
    return rows.take(pa.array([claim.row for claim in claims], pa.int64()))


def _patients(claims: list[Claim]) -> list[str]:
    return list({claim.patient_id for claim in claims})


def _delete(work: Work, table: str, claims: list[Claim]) -> None:
    patients, ids = _patients(claims), (claim.note_id for claim in claims)
    theirs = is_any_by_bucket("patient_id", patients) & is_any("note_id", ids)
    work.edit.delete_where(work.piece.stored.files_holding(table, patients), theirs)
