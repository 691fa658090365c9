"""Sweep the `transformer` method one stage at a time.

Each backbone's general stage is chosen by its own contest and trained once. Every clinical trial
and fold of that backbone then starts from that one model.
"""

from functools import cache
from typing import cast

from clinsts.errors import ClinstsError
from clinsts.ray_session import ray_session
from clinsts.scoring.bundle import RoleName
from clinsts.scoring.hub import model_digest
from clinsts.training.corpus import fingerprint
from clinsts.training.sweep.contest import Candidate, Outcome, make_splits, winner
from clinsts.training.sweep.grid import Grid, Point
from clinsts.training.sweep.trials import cross_validate
from clinsts.training.two_stage.method import STAGES, Config, train
from clinsts.training.two_stage.stages import HeldOut, StageName, labelled_texts


class StagedSweep:
    def __init__(self, grid: Grid) -> None:
        for key in grid.search:
            if key != "backbone" and not key.startswith(tuple(f"{name}." for name in STAGES)):
                raise ClinstsError(f"{grid.source}: search backbone or a stage's keys, not {key}.")
        self.grid = grid
        self.base = self._config({})
        self.splits = {
            name: make_splits(name, self.base.corpus(name).pairs, grid.folds, self.base.seed)
            for name in self.base.stages
        }
        self.outcomes: list[Outcome] = []
        self.predicted: dict[RoleName, HeldOut] = {}

    def run(self) -> list[Outcome]:
        backbones = self.grid.points(key for key in self.grid.search if key == "backbone")
        for point in backbones if self.base.general or self.base.clinical else []:
            self._config(point).start("general")  # A wrong name fails now, not hours from now.
        with ray_session():
            best: Point = {}
            if self.base.clinical:
                best = self._contest("clinical", [self._with_general(one) for one in backbones])
            elif self.base.general:
                best = self._contest("general", backbones)
            if self.base.coverage:
                best = best | self._contest("coverage", [{}])
            train(self._config(best), self.predicted)
        return self.outcomes

    def _config(self, point: Point) -> Config:
        return cast(Config, self.grid.config(point))

    def _points(self, name: StageName) -> list[Point]:
        return self.grid.points(key for key in self.grid.search if key.startswith(f"{name}."))

    def _with_general(self, backbone: Point) -> Point:
        points = self._points("general")
        return self._contest("general", [backbone]) if len(points) > 1 else backbone | points[0]

    def _contest(self, name: StageName, origins: list[Point]) -> Point:
        """Try each of the stage's settings from each origin, and return the best."""
        splits, data = self.splits[name], fingerprint(self.splits[name])
        digest, candidates = cache(model_digest), []
        for origin in origins:
            shared = self._config(origin).start(name) if name != "coverage" else None
            for point in (origin | own for own in self._points(name)):
                config = self._config(point)
                fit, start = config.fit(name), shared or config.start(name)
                settings = fit.stage.model_dump(exclude={"data"})
                key = fingerprint(name, settings, fit.seed, digest(start), data)
                candidates.append(Candidate(point, key, fit.fit_predict, start))
        outcomes = cross_validate(name, candidates, splits, self.base)
        self.outcomes += outcomes
        best = winner(outcomes)
        if name != "general":
            self.predicted[self.base.fit(name).role] = self._out_of_fold(name, best)
        return best.point

    def _out_of_fold(self, name: StageName, best: Outcome) -> HeldOut:
        held_out = [pair for split in self.splits[name] for pair in split.held_out]
        values = [value for fold in best.progress.folds for value in fold.predictions]
        return dict(zip((t for t, _ in labelled_texts(name, held_out)), values, strict=True))
