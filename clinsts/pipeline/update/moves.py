"""Find the note ids that more than one patient claims, which no single shard can see."""

from dataclasses import dataclass
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.pipeline.executor.base import Runner
from clinsts.pipeline.ingest.rejects import Rejects
from clinsts.pipeline.ingest.staging import Staging
from clinsts.pipeline.store import Snapshot
from clinsts.pipeline.store.buckets import EVERY_BUCKET, Shard, all_shards, buckets_of, power_of_two
from clinsts.pipeline.store.schemas import NOTES
from clinsts.pipeline.update.versions import (
    CLAIM_COLUMNS,
    CONFLICT,
    as_staged,
    by_note,
    choose,
    claims_of,
)

_IDS_IN_A_TASK = 1_000_000
_IDS = ["note_id", "patient_id"]
_COLUMNS = [*CLAIM_COLUMNS, "source_file"]

# A note id, and a patient whose note it is not, or no longer.
Eviction = tuple[str, str]


@dataclass
class Moves:
    evictions: set[Eviction]
    rejects: Rejects


def find_moves(runner: Runner, staging: Staging, stored: Snapshot) -> Moves:
    moves = Moves(set(), Rejects(staging.folder, staging.run_id))
    id_ranges = all_shards(power_of_two(staging.notes / _IDS_IN_A_TASK)) if staging.notes else []
    for found in runner.map(partial(_find_moves, staging.part(), stored), id_ranges):
        moves.evictions |= found.evictions
        moves.rejects.extend(found.rejects)
    return moves


def _find_moves(staging: Staging, stored: Snapshot, id_range: Shard) -> Moves:
    moves = Moves(set(), Rejects(staging.folder, staging.run_id))
    contested = _contested_ids(staging, stored, id_range)
    if not len(contested):
        return moves
    where = pc.field("note_id").isin(contested)
    old = stored.read("notes", None, [name for name in _COLUMNS if name in NOTES.names], where)
    new = staging.dataset().to_table(_COLUMNS, where)
    rows, rejected = pa.concat_tables([as_staged(old).select(_COLUMNS), new]), []
    for claims in by_note(claims_of(rows)):
        winner, conflicts = choose(claims)
        losers = {claim.patient_id for claim in claims} - {winner.patient_id}
        moves.evictions.update((winner.note_id, patient) for patient in losers)
        rejected += [c.row for c in conflicts if c.patient_id in losers and not c.erased]
    moves.rejects.add_notes(rows.take(pa.array(rejected, pa.int64())), CONFLICT)
    return moves


def _contested_ids(staging: Staging, stored: Snapshot, id_range: Shard) -> pa.Array:
    batches = (pa.table(batch) for batch in staging.dataset().to_batches(_IDS))
    new = pa.concat_tables(_ids_within(id_range, batch) for batch in batches).combine_chunks()
    old = stored.read("notes", None, _IDS, pc.field("note_id").isin(pc.unique(new["note_id"])))
    owners = pa.concat_tables([new, old]).group_by("note_id")
    counts = owners.aggregate([("patient_id", "count_distinct")])
    return counts.filter(pc.field("patient_id_count_distinct") > 1)["note_id"].combine_chunks()


def _ids_within(id_range: Shard, ids: pa.Table) -> pa.Table:
    if id_range == EVERY_BUCKET:
        return ids
    hashed = ids.append_column("bucket", buckets_of(ids["note_id"]))
    return hashed.filter(id_range.rows()).select(_IDS)
