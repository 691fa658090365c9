"""Find the note ids that more than one patient claims, which no task of whole patients can see.

An index from note ids to patients spares a night from reading every stored id. It only grows, so
it may still name a patient that a note has left: the notes themselves decide.
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.pipeline.executor.base import Executor
from clinsts.pipeline.ingest.rejects import Rejects
from clinsts.pipeline.ingest.staging import Staging
from clinsts.pipeline.store import Snapshot
from clinsts.pipeline.store.buckets import EVERY_BUCKET, Shard
from clinsts.pipeline.store.edit import Edit, batches
from clinsts.pipeline.store.folder import (
    FILE_ROWS,
    DataFile,
    Folder,
    is_any,
    is_any_by_bucket,
    with_constant,
)
from clinsts.pipeline.store.schemas import NOTES, OWNERS, STAGED, STAGED_IDS
from clinsts.pipeline.store.writer import Writer
from clinsts.pipeline.update.versions import (
    CLAIM_COLUMNS,
    CONFLICT,
    as_staged,
    by_note,
    choose,
    claims_of,
)

_IDS = ["note_id", "patient_id"]
_COLUMNS = [*CLAIM_COLUMNS, "source_file"]
_STORED_IDS_IN_A_TASK = 500_000

# A note id, and a patient whose note it is not, or no longer.
Eviction = tuple[str, str]


@dataclass
class Moves:
    evictions: set[Eviction]
    rejects: Rejects


def owners_of(stored: Snapshot, note_ids: Collection[str]) -> pa.Table:
    if not stored.files_of(OWNERS):
        return stored.read("notes", None, _IDS, is_any("note_id", note_ids))
    files = stored.files_holding(OWNERS, note_ids)
    return stored.folder.read(OWNERS, files, _IDS, is_any_by_bucket("note_id", note_ids))


def unindexed_notes(stored: Snapshot) -> list[DataFile]:
    """A result of format 1 has no index. Its first update builds one."""
    return [] if stored.files_of(OWNERS) else stored.files_of("notes")


def find_moves(executor: Executor, writer: Writer, staging: Staging, staged: Snapshot) -> Moves:
    """Also enters the staged ids in the index. `staged` is the staged notes, once sorted."""
    stored, folder, run_id = writer.working, writer.folder, writer.run_id
    unindexed = batches(unindexed_notes(stored), _STORED_IDS_IN_A_TASK)
    for part in executor.map(partial(_stage_ids, folder, run_id), unindexed):
        staging.extend(part)
    shards = EVERY_BUCKET.split(staging.snapshot().rows(STAGED_IDS) / FILE_ROWS[OWNERS])
    ids = staging.sort(STAGED_IDS, shards, executor, writer)
    tasks = [(s, ids.part(s, [STAGED_IDS]), stored.part(s, [OWNERS])) for s in shards]
    moves, contested = Moves(set(), Rejects.none(folder, run_id)), []
    for edit, claims in executor.map(partial(_index, run_id), tasks):
        writer.apply(edit)
        contested += [claims] if claims.num_rows else []
    for found in executor.map(partial(_settle_owners, staged, stored, run_id), contested):
        moves.evictions |= found.evictions
        moves.rejects.extend(found.rejects)
    return moves


def _stage_ids(folder: Folder, run_id: str, files: list[DataFile]) -> Staging:
    staging = Staging(folder, run_id)
    staging.write_ids(with_constant(folder.read("notes", files, _IDS), "erased", False))
    return staging


def _index(run_id: str, task: tuple[Shard, Snapshot, Snapshot]) -> tuple[Edit, pa.Table]:
    """The edit to the index, and every patient of each id that has more than one."""
    shard, staged, stored = task
    new, edit = staged.read(STAGED_IDS), Edit(stored.folder, run_id)
    old = owners_of(stored, new["note_id"].to_pylist() if stored.files else [])
    unseen = new.filter(~pc.field("erased")).join(old, _IDS, join_type="left anti")
    if unseen.num_rows:
        edit.compact(file for file in stored.files if shard.contains(file.shard))
        edit.append(OWNERS, unseen.group_by([*_IDS, "bucket"]).aggregate([]), shard)
    claims = pa.concat_tables([new.select(_IDS), old])
    counts = claims.group_by("note_id").aggregate([("patient_id", "count_distinct")])
    contested = counts.filter(pc.field("patient_id_count_distinct") > 1)["note_id"]
    return edit, claims.filter(is_any("note_id", contested.to_pylist()))


def _settle_owners(staged: Snapshot, stored: Snapshot, run_id: str, contested: pa.Table) -> Moves:
    patients, named = contested["patient_id"].to_pylist(), contested["note_id"].to_pylist()
    where, kept = is_any("note_id", named), [name for name in _COLUMNS if name in NOTES.names]
    old = as_staged(stored.read_patients("notes", patients, kept, where)).select(_COLUMNS)
    rows = pa.concat_tables([old, staged.read_patients(STAGED, patients, _COLUMNS, where)])
    moves, rejected = Moves(set(), Rejects.none(stored.folder, run_id)), []
    for claims in by_note(claims_of(rows)):
        winner, conflicts = choose(claims)
        losers = {claim.patient_id for claim in claims} - {winner.patient_id}
        moves.evictions.update((winner.note_id, patient) for patient in losers)
        rejected += [c.row for c in conflicts if c.patient_id in losers and not c.erased]
    moves.rejects.add_notes(rows.take(pa.array(rejected, pa.int64())), CONFLICT)
    return moves
