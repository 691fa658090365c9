"""The steps that take a piece from staged notes to written snippets.

This is the one place where the pipeline knows the engine. Each of the engine's stages takes an
Arrow table of whole patients and returns the next.
"""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import pyarrow as pa

from clinsts.ontology.mesh import load_mesh
from clinsts.pipeline.executor.base import Needs, Step
from clinsts.pipeline.settings import Settings
from clinsts.pipeline.update.reconcile import merge
from clinsts.pipeline.update.work import Work, write_snippets
from clinsts.redundancy import stages
from clinsts.scoring.load import Models, judge_files, load_models

if TYPE_CHECKING:
    from clinsts.pipeline.executor.eutils_access import EutilsAccess


@dataclass(frozen=True)
class Flow:
    settings: Settings
    device: str = "cpu"
    threads: int = 1
    eutils: "EutilsAccess | None" = None

    def steps(self) -> list[Step]:
        every = [
            Step("merge", partial(merge, scope=self.settings.scope)),
            _stage("split", self.split),
            _stage("copies", self.copies),
            _stage("types", self.types),
            _stage("mesh", self.mesh, "network" if self.eutils else "cpu"),
            _stage("retrieve", self.retrieve),
            _stage("judge", self.judge, "gpu" if self.device == "cuda" else "cpu"),
            _stage("settle", self.settle),
            Step("write", partial(write_snippets, engine_version=stages.ENGINE_VERSION)),
        ]
        skipped = ("types", "mesh", "retrieve", "judge") if self.settings.exact_only else ()
        return [step for step in every if step.name not in skipped]

    def split(self, table: pa.Table, work: Work) -> pa.Table:
        return stages.split_notes(table, self.settings.policy)

    def copies(self, table: pa.Table, work: Work) -> pa.Table:
        return stages.find_copies(table, self.settings.policy)

    def types(self, table: pa.Table, work: Work) -> pa.Table:
        return stages.add_types(table)

    def mesh(self, table: pa.Table, work: Work) -> pa.Table:
        mesh = load_mesh(self.settings.mesh_path)
        if self.eutils is None:
            return stages.add_concepts(table, mesh)
        from clinsts.pipeline.executor.eutils_access import resolver_for

        resolver = resolver_for(self.eutils)
        table = stages.add_concepts(table, mesh, resolver.resolve)
        work.tally.mesh_degraded |= resolver.degraded
        return table

    def retrieve(self, table: pa.Table, work: Work) -> pa.Table:
        mesh = load_mesh(self.settings.mesh_path)
        return stages.retrieve(table, judge_files(self.settings.model), mesh)

    def judge(self, table: pa.Table, work: Work) -> pa.Table:
        return stages.judge_pairs(table, self._models(self.device), work.stored)

    def settle(self, table: pa.Table, work: Work) -> pa.Table:
        models = None if self.settings.exact_only else self._models("cpu")
        mesh = load_mesh(self.settings.mesh_path)
        return stages.settle(table, self.settings.policy, mesh, models, work.stored)

    def _models(self, device: str) -> Models:
        """Only the judge's step holds a GPU. The others may run on a node that has none."""
        return load_models(self.settings.model, device, self.threads if device == "cpu" else None)


def _stage(name: str, change: Callable[[pa.Table, Work], pa.Table], needs: Needs = "cpu") -> Step:
    """Timed under its name, and passed over by a piece with nothing to decide."""

    def apply(work: Work) -> Work:
        if work.table is not None:
            with work.tally.timing(name), _no_cycle_collection():
                work.table = change(work.table, work)
        return work

    return Step(name, apply, needs)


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
