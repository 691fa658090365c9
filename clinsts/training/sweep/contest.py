"""One cross-validated contest between settings, and how it came out."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from clinsts.errors import ClinstsError
from clinsts.scoring.pairs import Pair
from clinsts.training.folds import assign_folds, split_fold
from clinsts.training.sweep.grid import Point
from clinsts.training.sweep.ledger import Progress
from clinsts.training.two_stage.stages import StageName, labelled_texts


@dataclass(frozen=True)
class Candidate:
    """`fit_predict(train, held_out)` takes the folder of `start` first, where there is one."""

    point: Point
    key: str
    fit_predict: Callable[..., np.ndarray]
    start: Path | None = None


@dataclass(frozen=True)
class Split:
    """`gold` has a label for each prediction that a candidate makes of `held_out`."""

    train: list[Any]
    held_out: list[Any]
    gold: list[float]


@dataclass(frozen=True)
class Outcome:
    stage: str
    point: Point
    progress: Progress
    folds: int
    error: str | None = None

    @property
    def status(self) -> str:
        if len(self.progress.folds) == self.folds:
            return "complete"
        return "stopped early" if self.progress.ended else "failed"


def describe(point: dict[str, Any]) -> str:
    return ", ".join(f"{key}={value}" for key, value in point.items()) or "as configured"


def winner(outcomes: list[Outcome]) -> Outcome:
    """A mean over fewer folds is not comparable, so only a complete trial can win."""
    if complete := [outcome for outcome in outcomes if outcome.status == "complete"]:
        return max(complete, key=lambda outcome: outcome.progress.mean)
    error = next((outcome.error for outcome in outcomes if outcome.error), "it was interrupted")
    raise ClinstsError(
        f"No {outcomes[0].stage} trial finished; run again to resume. Cause: {error}"
    )


def make_splits(stage: StageName, pairs: list[Pair], folds: int, seed: int) -> list[Split]:
    assigned = assign_folds(pairs, folds, seed)
    halves = (split_fold(pairs, assigned, fold) for fold in range(folds))
    return [
        Split(train, held_out, [label for _, label in labelled_texts(stage, held_out)])
        for train, held_out in halves
    ]
