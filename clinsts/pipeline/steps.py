"""The operators that take a piece of work from staged notes to written snippets."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.ontology.mesh import load_mesh
from clinsts.pipeline.executor.base import Step
from clinsts.pipeline.settings import Settings
from clinsts.pipeline.store.buckets import buckets_of
from clinsts.pipeline.store.folder import with_constant
from clinsts.pipeline.update.reconcile import reconcile, reopen
from clinsts.pipeline.update.work import Work
from clinsts.redundancy import stages

if TYPE_CHECKING:
    from clinsts.pipeline.executor.eutils_access import EutilsAccess
    from clinsts.scoring.base import Models


@dataclass(frozen=True)
class Flow:
    settings: Settings
    rescore: bool = False
    device: str = "cpu"
    threads: int = 1
    eutils: "EutilsAccess | None" = None

    def steps(self) -> list[Step]:
        if self.settings.exact_only:
            return [Step("find_copies", lambda work: self.write(self.draft(self.split(work))))]
        return [
            Step("split", self.split),
            Step("resolve_mesh", self.resolve_mesh, "network" if self.eutils else "cpu"),
            Step("compare_facts", self.draft),
            Step("transformer", self.score, "gpu" if self.device == "cuda" else "cpu"),
            Step("write", self.write),
        ]

    def split(self, work: Work) -> Work:
        with work.tally.timing("merge"):
            affected = [
                reopen(shard, work) if self.rescore else reconcile(shard, work, self.settings.scope)
                for shard in work.shards
            ]
            notes = pa.concat_tables(part.notes for part in affected)
        if not notes.num_rows:
            return work
        work.origins = pa.concat_tables(part.origins for part in affected)
        work.tally.notes["decided"] += notes.num_rows - pc.sum(notes["settled"]).as_py()
        with work.tally.timing("split"), _no_cycle_collection():
            work.table = stages.split_notes(notes, self.settings.policy)
        if not self.settings.exact_only:
            self._advance(work, "types", stages.add_types)
        return work

    def resolve_mesh(self, work: Work) -> Work:
        mesh = load_mesh(self.settings.mesh_path)
        if self.eutils is None:
            return self._advance(work, "mesh", lambda table: stages.add_concepts(table, mesh))
        from clinsts.pipeline.executor.eutils_access import resolver_for

        resolver = resolver_for(self.eutils)
        self._advance(work, "mesh", lambda t: stages.add_concepts(t, mesh, resolver.resolve))
        work.tally.mesh_degraded |= resolver.degraded
        return work

    def draft(self, work: Work) -> Work:
        policy, mesh = self.settings.policy, load_mesh(self.settings.mesh_path)
        return self._advance(work, "facts", lambda t: stages.draft_verdicts(t, policy, mesh))

    def score(self, work: Work) -> Work:
        if work.table is None:
            return work
        with work.tally.timing("load models"):
            models = _models(self.settings.model, self.settings.model_id, self.device, self.threads)
        return self._advance(work, "transformer", lambda table: stages.score_pairs(table, models))

    def write(self, work: Work) -> Work:
        origins = work.origins if work.origins is not None and work.origins.num_rows else None
        self._advance(work, "verdicts", lambda t: stages.settle(t, self.settings.policy, origins))
        snippets, work.table, work.origins = work.table, None, None
        if snippets is not None:
            with work.tally.timing("write"):
                _write_snippets(work, snippets)
        del snippets
        pa.default_memory_pool().release_unused()  # or a worker keeps the peak of every piece
        return work

    @staticmethod
    def _advance(work: Work, stage: str, change: Callable[[pa.Table], pa.Table]) -> Work:
        if work.table is not None:
            with work.tally.timing(stage), _no_cycle_collection():
                work.table = change(work.table)
        return work


@contextmanager
def _no_cycle_collection() -> Iterator[None]:
    """The engine makes millions of small objects, and no cycles worth the search."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@lru_cache(maxsize=1)
def _models(model: str | None, model_id: str | None, device: str, threads: int) -> "Models":
    """Once in a worker's life. `model_id` tells a replaced bundle from the one before."""
    from clinsts.scoring.load import load_models

    return load_models(model, device, threads if device == "cpu" else None)


def _write_snippets(work: Work, snippets: pa.Table) -> None:
    work.tally.count_verdicts(snippets)
    rows = with_constant(snippets, "run_id", work.edit.run_id)
    rows = rows.append_column("bucket", buckets_of(rows["patient_id"]))
    for part in work.shards:
        own = rows if len(work.shards) == 1 else rows.filter(part.shard.rows())
        work.edit.append("snippets", own, part.shard, stages.ENGINE_VERSION)
