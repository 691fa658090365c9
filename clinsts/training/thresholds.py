"""Fit the thresholds that hide most paraphrases while losing few changes.

They are fitted behind the judge, on the pairs whose verdict these models really decide.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from clinsts.scoring.base import MAX_SCORE, TextPair
from clinsts.scoring.bundle import RoleName
from clinsts.scoring.load import load_models
from clinsts.scoring.pairs import Pair
from clinsts.training.two_stage.stages import HeldOut, labelled_texts

# Strictest first, so that a tie keeps more text. The floors hold however clean the pairs are.
CANDIDATES: dict[RoleName, list[float]] = {
    "similarity": [5.0, 4.75, 4.5, 4.25, 4.0, 3.75, 3.5, 3.25, 3.0],
    "coverage": [0.999, 0.99, 0.98, 0.95, 0.9, 0.85, 0.8, 0.7, 0.6, 0.5],
}
FEWEST_OF_EACH = 5

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Constant:
    """Stands in for a trained model, to learn which verdicts hang on it."""

    agrees: bool
    name: str = "constant"

    def score(self, pairs: Sequence[TextPair]) -> np.ndarray:
        return MAX_SCORE * self.covers(pairs)

    def covers(self, pairs: Sequence[TextPair]) -> np.ndarray:
        return np.full(len(pairs), float(self.agrees))


def fit_thresholds(
    pairs: Sequence[Pair], predicted: dict[RoleName, HeldOut], max_lost: float
) -> tuple[dict[RoleName, float], dict[str, Any]]:
    """Thresholds for the roles in `predicted` and their rates; none without `covers` labels."""
    if scores := predicted.get("similarity"):
        predicted = predicted | {"similarity": {(b, a): s for (a, b), s in scores.items()} | scores}
    labels = {
        texts: bool(label)
        for texts, label in labelled_texts("coverage", pairs)
        if predicted and all(texts in values for values in predicted.values())
    }
    covered = np.array(list(labels.values()), dtype=bool)
    if min(covered.sum(), (~covered).sum()) < FEWEST_OF_EACH:
        log.info("Too few held-out `covers` labels to fit thresholds: the defaults will apply.")
        return {}, {}
    values = {role: np.array([known[t] for t in labels]) for role, known in predicted.items()}
    possible, certain = (_hidden(list(labels), set(values), agree) for agree in (True, False))
    thresholds, hidden = choose_thresholds(values, covered, possible, certain, max_lost)
    return thresholds, _report(thresholds, hidden, covered, max_lost)


def choose_thresholds(
    values: dict[RoleName, np.ndarray],
    covered: np.ndarray,
    possible: np.ndarray,
    certain: np.ndarray,
    max_lost: float,
) -> tuple[dict[RoleName, float], np.ndarray]:
    """The thresholds and what they hide. Where none keeps to `max_lost`, those that lose least.

    The engine hides the `certain` pairs whatever the models say, and never any but the `possible`.
    """
    options = []
    for levels in product(*(CANDIDATES[role] for role in values)):
        thresholds = dict(zip(values, levels, strict=True))
        agreed = np.all([values[role] >= level for role, level in thresholds.items()], axis=0)
        options.append((thresholds, certain | (possible & agreed)))

    def merit(option: tuple[dict[RoleName, float], np.ndarray]) -> tuple[float, int, int]:
        found, lost = (option[1] & covered).sum(), (option[1] & ~covered).sum()
        return min(0, max_lost * (~covered).sum() - lost), found, -lost

    return max(options, key=merit)


def _hidden(texts: list[TextPair], trained: set[RoleName], agree: bool) -> np.ndarray:
    from clinsts.redundancy.compare import compare_pairs
    from clinsts.redundancy.policy import Policy

    roles: dict[str, Any] = dict.fromkeys(trained, _Constant(agree))
    lowest = min(CANDIDATES["similarity"]) if "similarity" in trained else 0.0
    models = replace(load_models(), similarity_threshold=lowest, **roles)
    return np.array([verdict.redundant for verdict in compare_pairs(texts, models, Policy())])


def _report(
    thresholds: dict[RoleName, float], hidden: np.ndarray, covered: np.ndarray, max_lost: float
) -> dict[str, Any]:
    found, lost = float(hidden[covered].mean()), float(hidden[~covered].mean())
    levels = ", ".join(f"{role} {level:g}" for role, level in thresholds.items())
    log.info("Thresholds (%s): %.1f%% found and %.1f%% lost", levels, 100 * found, 100 * lost)
    if lost > max_lost:
        log.warning("No threshold keeps lost changes within max_lost. Check the labels.")
    counts = {"paraphrases": int(covered.sum()), "changes": int((~covered).sum())}
    return counts | {"found": round(found, 4), "lost": round(lost, 4)}
