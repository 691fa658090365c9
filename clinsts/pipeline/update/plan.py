"""Divide a run into pieces, each one shard and so whole patients."""

from bisect import bisect_right
from dataclasses import dataclass, field
from functools import partial

from clinsts.pipeline.executor.base import Executor
from clinsts.pipeline.ingest.staging import rewrite, shards_within
from clinsts.pipeline.store import Snapshot
from clinsts.pipeline.store.buckets import BUCKETS, EVERY_BUCKET, Shard, bucket_of
from clinsts.pipeline.store.edit import alike
from clinsts.pipeline.store.folder import FILE_ROWS, DataFile
from clinsts.pipeline.store.schemas import STAGED
from clinsts.pipeline.store.writer import Writer
from clinsts.pipeline.update.owners import Eviction
from clinsts.pipeline.update.work import Piece

# A worker takes seconds to start and load the models, which fewer notes would not repay.
_FEWEST_NOTES_IN_A_PIECE = 64
# So that all of them finish at about the same time.
_PIECES_FOR_A_WORKER = 4
# The earlier notes that a new one is expected to bring along.
_HISTORY = 15


def load_of(new_notes: int, stored: Snapshot) -> int:
    """About how many notes the pieces will hold in all."""
    return new_notes + min(stored.rows("notes"), _HISTORY * new_notes)


def piece_shards(notes: int, load: int, workers: int) -> list[Shard]:
    """Each piece writes one file to each table, so a night's files follow the night's size."""
    for_workers = min(_PIECES_FOR_A_WORKER * workers, notes // _FEWEST_NOTES_IN_A_PIECE)
    return EVERY_BUCKET.split(max(load / FILE_ROWS["notes"], for_workers if workers > 1 else 1))


@dataclass
class Plan:
    """All that the deciding needs, and how far it has got. A checkpoint keeps it as JSON."""

    shards: list[Shard]
    # None for a rescore, which takes every stored note.
    staged: list[DataFile] | None = None
    evictions: set[Eviction] = field(default_factory=set)
    done: set[Shard] = field(default_factory=set)

    def pieces(self, stored: Snapshot) -> list[Piece]:
        """Those still to do, the largest first."""
        evicted: dict[Shard, set[Eviction]] = {}
        for eviction in self.evictions:
            after = bisect_right(self.shards, (bucket_of(eviction[1]), BUCKETS))
            evicted.setdefault(self.shards[after - 1], set()).add(eviction)
        staged, pieces = Snapshot(stored.folder, frozenset(self.staged or ())), []
        for shard in set(self.shards) - self.done:
            new = None if self.staged is None else staged.part(shard, [STAGED])
            piece = Piece(shard, stored.part(shard), new, frozenset(evicted.get(shard, ())))
            if piece.notes or piece.evictions:
                pieces.append(piece)
        return sorted(pieces, key=lambda piece: (-piece.notes, piece.shard))

    def part_shared_files(self, executor: Executor, writer: Writer) -> None:
        """A piece may replace any file that it reads, so none may be another piece's too."""
        pieces = self.pieces(writer.working)
        shared = {f for p in pieces for f in p.stored.files if not p.shard.contains(f.shard)}
        tasks = [(files, shards_within(files[0].shard, self.shards)) for files in alike(shared)]
        for edit in executor.map(partial(rewrite, writer.folder, writer.run_id), tasks):
            writer.apply(edit)
