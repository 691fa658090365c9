"""How much is hidden rightly and wrongly, judged by `covers` labels."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.stats import beta

from clinsts.errors import ClinstsError
from clinsts.scoring.base import TextPair
from clinsts.scoring.pair_layouts import read_records, to_number
from clinsts.scoring.pairs import Pair, read_text
from clinsts.training.evaluation import Estimate

HIDDEN_VERDICTS = ("copied", "paraphrase")
REVIEW_COLUMNS = {"verdict", "stratum", "weight"}


@dataclass(frozen=True)
class Cases:
    """Labelled (earlier, later) pairs. `decided` is what a run hid, if they were drawn from one."""

    texts: list[TextPair]
    covered: np.ndarray
    weights: np.ndarray
    decided: np.ndarray | None = None
    unreviewed_strata: tuple[str, ...] = ()


class Rate(NamedTuple):
    estimate: Estimate
    hits: int
    total: int


def is_review_sample(path: Path) -> bool:
    records = read_records(read_text(path), str(path))
    return any(record.cells.keys() >= REVIEW_COLUMNS for _, record in records)


def read_cases(path: Path, pairs: Sequence[Pair]) -> Cases:
    """`pairs` are those that `read_pairs` gave for `path`."""
    if not is_review_sample(path):
        return _both_directions([pair for pair in pairs if pair.covers])
    records = read_records(read_text(path), str(path))
    rows = [_review_row(record.cells, f"{path}, line {line}") for line, record in records]
    return _review_sample(pairs, rows)


def _both_directions(pairs: Sequence[Pair]) -> Cases:
    texts = [texts for pair in pairs for texts in (pair.texts, (pair.s2, pair.s1))]
    covered = [pair.covers in ("both", earlier) for pair in pairs for earlier in "12"]
    return Cases(texts, np.array(covered, dtype=bool), np.ones(len(texts)))


class _ReviewRow(NamedTuple):
    stratum: str
    weight: float
    hidden: bool


def _review_row(cells: dict[str, str], place: str) -> _ReviewRow:
    weight, verdict = to_number(cells.get("weight", "")), cells.get("verdict", "").strip().lower()
    if (
        not weight
        or not 0 < weight < math.inf
        or verdict not in (*HIDDEN_VERDICTS, "changed", "new")
    ):
        raise ClinstsError(
            f"{place}: the weight or the verdict is damaged. Restore it as exported."
        )
    return _ReviewRow(cells.get("stratum", "").strip(), weight, verdict in HIDDEN_VERDICTS)


def _review_sample(pairs: Sequence[Pair], rows: Sequence[_ReviewRow]) -> Cases:
    """The reviewed rows of a stratum also stand for those that were skipped."""
    labelled = [(pair, row) for pair, row in zip(pairs, rows, strict=True) if pair.covers]
    drawn = Counter(row.stratum for row in rows)
    reviewed = Counter(row.stratum for _, row in labelled)
    return Cases(
        texts=[pair.texts for pair, _ in labelled],
        covered=np.array([pair.covers in ("both", "1") for pair, _ in labelled], dtype=bool),
        weights=np.array([r.weight * drawn[r.stratum] / reviewed[r.stratum] for _, r in labelled]),
        decided=np.array([row.hidden for _, row in labelled], dtype=bool),
        unreviewed_strata=tuple(sorted(drawn.keys() - reviewed.keys())),
    )


def rates(cases: Cases, hidden: np.ndarray) -> dict[str, Rate]:
    covered, weights = cases.covered, cases.weights
    return {
        "found": weighted_rate(hidden[covered], weights[covered]),
        "lost": weighted_rate(hidden[~covered], weights[~covered]),
        "wrong": weighted_rate(~covered[hidden], weights[hidden]),
    }


def weighted_rate(hits: np.ndarray, weights: np.ndarray) -> Rate:
    """With the Clopper-Pearson interval at Kish's effective sample size.

    A bootstrap would claim certainty where no error happened to be seen.
    """
    if not len(hits):
        return Rate(Estimate(math.nan, math.nan, math.nan), 0, 0)
    share = float(np.average(hits, weights=weights))
    size = weights.sum() ** 2 / np.square(weights).sum()
    low = beta.ppf(0.025, share * size, (1 - share) * size + 1) if hits.any() else 0.0
    high = 1.0 if hits.all() else beta.ppf(0.975, share * size + 1, (1 - share) * size)
    return Rate(Estimate(share, float(low), float(high)), int(hits.sum()), len(hits))
