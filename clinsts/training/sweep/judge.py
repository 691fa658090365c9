"""Sweep the `judge` method, by how well each candidate tells the covered clinical pairs.

A general stage is trained once for each of its settings, and every fold starts from it.
"""

from functools import partial
from pathlib import Path
from typing import cast

import numpy as np

from clinsts.errors import ClinstsError
from clinsts.ray_session import ray_session
from clinsts.training.corpus import fingerprint
from clinsts.training.folds import assign_folds, split_fold
from clinsts.training.judge.examples import COVERED, Example
from clinsts.training.judge.method import Config, train
from clinsts.training.judge.stages import Sourced, Stage, is_graded
from clinsts.training.judge.steps import check_files, origin_of, start_of
from clinsts.training.sweep.contest import Candidate, Outcome, Split, winner
from clinsts.training.sweep.grid import Grid, Point
from clinsts.training.sweep.trials import cross_validate

_SETTINGS = ("learning_rate", "batch_size", "epochs", "shares")


def sweep_judge(grid: Grid) -> list[Outcome]:
    base = _config(grid, {})
    if base.clinical is None:
        raise ClinstsError(f"{grid.source} has no `clinical` stage to sweep. Use `clinsts train`.")
    for key in grid.search.keys() - {"backbone"}:
        stage, setting, *_ = [*key.split("."), ""]
        if stage not in ("general", "clinical") or setting not in _SETTINGS:
            raise ClinstsError(
                f"{grid.source}: {key} cannot be searched. Search backbone, or the "
                f"{', '.join(_SETTINGS)} of the general or the clinical stage."
            )
    check_files(base)
    splits = judge_splits(base.clinical, grid.folds, base.seed)
    data = fingerprint(splits)
    with ray_session():
        candidates = [_candidate(grid, point, data) for point in grid.points(grid.search)]
        outcomes = cross_validate("clinical", candidates, splits, base)
        train(_config(grid, winner(outcomes).point))
    return outcomes


def judge_splits(stage: Stage, folds: int, seed: int) -> list[Split]:
    """The pairs of a line share its sentences, which keeps them in one fold."""
    pool, splits = stage.read(), []
    assigned = assign_folds(pool, folds, seed)
    for fold in range(folds):
        seen, unseen = split_fold(pool, assigned, fold)
        asked = [one.example for one in unseen if is_graded(one.example)]
        gold = [float(example.answers == COVERED) for example in asked]
        if len(set(gold)) < 2:
            raise ClinstsError(
                "A fold needs both covered and uncovered pairs. Label more, or ask for fewer folds."
            )
        splits.append(Split(seen, asked, gold))
    return splits


def _config(grid: Grid, point: Point) -> Config:
    return cast(Config, grid.config(point))


def _candidate(grid: Grid, point: Point, data: str) -> Candidate:
    config = _config(grid, point)
    start, stage = start_of(config, "clinical"), config.stages["clinical"]
    key = fingerprint(
        origin_of(config, start), stage.described(), config.fit("clinical").seed, data
    )
    return Candidate(point, key, partial(_fit_predict, config), start)


def _fit_predict(
    config: Config, start: Path, seen: list[Sourced], asked: list[Example]
) -> np.ndarray:
    fit = config.fit("clinical")
    return fit.fit_predict(start, cast(Stage, config.clinical).draw(fit.seed, seen), asked)
