"""A whole sweep: the contests, the refit of the best settings, and the leaderboard."""

from functools import partial
from pathlib import Path

from clinsts.errors import ClinstsError
from clinsts.ray_session import ray_session
from clinsts.training.corpus import fingerprint
from clinsts.training.methods import method_module
from clinsts.training.sweep.contest import Candidate, Outcome, make_splits, winner
from clinsts.training.sweep.grid import Grid
from clinsts.training.sweep.judge import sweep_judge
from clinsts.training.sweep.leaderboard import write_leaderboard
from clinsts.training.sweep.staged import StagedSweep
from clinsts.training.sweep.trials import cross_validate


def run_sweep(grid: Grid) -> None:
    config = grid.config({})
    if config.method == "judge":
        outcomes = sweep_judge(grid)
    elif config.method == "transformer":
        outcomes = StagedSweep(grid).run()
    else:
        outcomes = _one_contest(grid)
    write_leaderboard(outcomes, Path(config.output))


def _one_contest(grid: Grid) -> list[Outcome]:
    base = grid.config({})
    method = method_module(base.method)
    if not hasattr(method, "fit_predict"):
        raise ClinstsError(f"The {base.method} method cannot be swept. Use `clinsts train`.")
    pairs = method.labelled_pairs(base)
    splits = make_splits("clinical", pairs, grid.folds, base.seed)
    candidates = []
    for point in grid.points(grid.search):
        config = grid.config(point)
        key = fingerprint(config.model_dump(exclude={"output", "resources"}), pairs, grid.folds)
        candidates.append(Candidate(point, key, partial(method.fit_predict, config)))
    with ray_session():
        outcomes = cross_validate(base.method, candidates, splits, base)
        best = grid.config(winner(outcomes).point)
        # The folds have chosen, so a method's own validation share would only waste pairs.
        method.train(getattr(method, "on_all_data", lambda config: config)(best))
    return outcomes
