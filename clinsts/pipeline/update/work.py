"""A piece of a run, and what is passed from step to step while it is decided."""

from dataclasses import dataclass, field

import pyarrow as pa

from clinsts.pipeline.ingest.rejects import Rejects
from clinsts.pipeline.store import Snapshot
from clinsts.pipeline.store.buckets import Shard, buckets_of
from clinsts.pipeline.store.edit import Edit
from clinsts.pipeline.store.folder import with_constant
from clinsts.pipeline.store.schemas import STAGED
from clinsts.pipeline.summary import Tally
from clinsts.pipeline.update.owners import Eviction


@dataclass(frozen=True)
class Piece:
    shard: Shard
    stored: Snapshot
    # None for a rescore.
    staged: Snapshot | None
    evictions: frozenset[Eviction]

    @property
    def notes(self) -> int:
        """How many it brings: the measure of its cost, and of progress."""
        return self.stored.rows("notes") if self.staged is None else self.staged.rows(STAGED)


@dataclass
class Work:
    """It returns to the driver with its edits, and without its tables."""

    piece: Piece
    edit: Edit
    rejects: Rejects
    # The ids of notes that the engine is not to see.
    left_out: frozenset[str] = frozenset()
    tally: Tally = field(default_factory=Tally)
    # The engine's working table: notes at first, snippets at last. None if none is to be decided.
    table: pa.Table | None = None
    # The origins and the answers of the judge that are stored for these patients, if any.
    stored: pa.Table | None = None

    @classmethod
    def on(cls, piece: Piece, run_id: str, left_out: frozenset[str] = frozenset()) -> "Work":
        folder = piece.stored.folder
        return cls(piece, Edit(folder, run_id), Rejects.none(folder, run_id), left_out)


def write_snippets(work: Work, engine_version: int) -> Work:
    snippets, work.table, work.stored = work.table, None, None
    if snippets is not None:
        with work.tally.timing("write"):
            work.tally.count_verdicts(snippets)
            snippets = with_constant(snippets, "run_id", work.edit.run_id)
            snippets = snippets.append_column("bucket", buckets_of(snippets["patient_id"]))
            work.edit.append("snippets", snippets, work.piece.shard, engine_version)
    del snippets
    pa.default_memory_pool().release_unused()  # or a worker keeps the peak of every piece
    return work
