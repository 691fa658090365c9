"""The text that `clinsts evaluate` prints."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from scipy.stats import binomtest

from clinsts.scoring.pairs import Pair
from clinsts.scoring.routed import MIXED, pair_type
from clinsts.text.sentence_types import TYPES, classify
from clinsts.training.evaluation import agreement, paired_difference
from clinsts.training.evaluation_rates import Cases, rates

MEANINGS = {
    "found": "of the text that was safe to hide, hidden",
    "lost": "of the text that was not safe to hide, hidden",
    "wrong": "of the hidden text, not safe to hide",
}


def types_of(pairs: Sequence[Pair]) -> np.ndarray:
    """A sentence's label where the file gives one of the six, or else the classifier's."""
    labels = [label for pair in pairs for label in (pair.type1, pair.type2)]
    guesses = classify([text for pair in pairs for text in pair.texts])
    types = [
        label if label in TYPES else guess for label, guess in zip(labels, guesses, strict=True)
    ]
    return np.array(list(map(pair_type, types[::2], types[1::2])))


def agreement_lines(
    gold: np.ndarray, scores: Mapping[str, np.ndarray], types: np.ndarray
) -> Iterator[str]:
    for name, values in scores.items():
        yield f"Scores of {name}"
        yield f"  type   pairs  {'Pearson r (95% interval)':<26}Spearman   MAE  RMSE"
        for group, rows in _groups(types):
            found = agreement(gold[rows], values[rows])
            spearman = "n/a" if math.isnan(found.spearman) else f"{found.spearman:.3f}"
            yield (
                f"  {group:<6}{found.pairs:>6}  {format(found.pearson):<26}{spearman:>8}"
                f"{found.mean_absolute_error:6.2f}{found.root_mean_square_error:6.2f}"
            )
        yield ""


def comparison_lines(
    gold: np.ndarray, scores: Mapping[str, np.ndarray], types: np.ndarray
) -> Iterator[str]:
    (name, values), (other, baseline) = scores.items()
    yield f"Gain in Pearson r of {name} over {other} (paired 95% interval)"
    for group, rows in _groups(types):
        gain = paired_difference(gold[rows], values[rows], baseline[rows])
        verdict = "better" if gain.low > 0 else "worse" if gain.high < 0 else "no clear difference"
        yield f"  {group:<6}{format(gain, '+.3f'):<28}{verdict}"
    yield ""


def rate_lines(name: str, cases: Cases, hidden: np.ndarray) -> Iterator[str]:
    basis = "each pair in both directions"
    if cases.decided is not None:
        basis = "shares are weighted to stand for the whole result, counts are rows of the sample"
    yield f"Verdicts of {name} ({basis}; 95% interval)"
    for title, rate in rates(cases, hidden).items():
        counts = f"{rate.hits}/{rate.total}"
        yield f"  {title:<6}{format(rate.estimate, '.1%'):<26}{counts:>9}  {MEANINGS[title]}"
    if cases.unreviewed_strata:
        yield f"  Left out, as no row has `covers`: {'; '.join(cases.unreviewed_strata)}"
    yield ""


def difference_lines(cases: Cases, hidden: Mapping[str, np.ndarray]) -> Iterator[str]:
    """Count the rows on which two disagree. A few heavy rows can turn a weighted share round."""
    (name, ours), (other, theirs) = hidden.items()
    yield f"Verdicts of {name} beside those of {other}, row by row (sign test at 5%)"
    for title, rows in (("found", cases.covered), ("lost", ~cases.covered)):
        more, fewer = ours & ~theirs & rows, theirs & ~ours & rows
        gain, differing = int(more.sum() - fewer.sum()), int((more | fewer).sum())
        verdict = "no clear difference"
        if differing and binomtest(int(more.sum()), differing).pvalue < 0.05:
            verdict = "better" if (gain > 0) == (title == "found") else "worse"
        yield f"  {title:<6}hides {more.sum()} more and {fewer.sum()} fewer: {verdict}"
        if gain * (cases.weights[more].sum() - cases.weights[fewer].sum()) < 0:
            share, count = ("falls", "rises") if gain > 0 else ("rises", "falls")
            yield f"        The share {share} while the count {count}: it rests on heavy rows."
    yield ""


def _groups(types: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    yield "all", np.ones(len(types), dtype=bool)
    yield from ((name, types == name) for name in [*TYPES, MIXED] if name in types)
