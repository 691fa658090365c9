"""Measure one model, or compare two, against a file of labelled pairs."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from clinsts.errors import ClinstsError
from clinsts.redundancy.compare import compare_pairs
from clinsts.redundancy.policy import Policy
from clinsts.scoring.load import load_models, load_scorer
from clinsts.scoring.pairs import Pair, read_pairs
from clinsts.training import evaluation_report as report
from clinsts.training.evaluation_cautions import seen_before
from clinsts.training.evaluation_rates import Cases, read_cases

PLOT_SUFFIXES = (".png", ".svg", ".pdf")
_RUN = "the reviewed run"

Named = Mapping[str, str | None]


def evaluate(
    path: Path,
    models: Sequence[str | None],
    gold: Path | None = None,
    plot: Path | None = None,
    device: str = "auto",
) -> Iterator[str]:
    """The lines of the report, as they become known. None is the default model."""
    pairs = read_pairs(path, gold)
    scored, cases = [pair for pair in pairs if pair.score is not None], read_cases(path, pairs)
    named = {model or "the default model": model for model in models}
    if not scored and not cases.texts:
        raise ClinstsError(f"{path} has no labels. Fill in score or covers, or give --gold.")
    if len(named) < len(models):
        raise ClinstsError("--model and --against name the same model. Give two to compare.")
    if plot and (plot.suffix.lower() not in PLOT_SUFFIXES or not scored):
        raise ClinstsError("--plot needs pairs with scores, and a .png, .svg or .pdf file name.")
    for model in models:
        yield from seen_before(model, path)
    if scored:
        yield from _score_lines(scored, named, plot, device)
    if cases.texts:
        yield from _verdict_lines(cases, named, device)


def _score_lines(pairs: list[Pair], named: Named, plot: Path | None, device: str) -> Iterator[str]:
    texts, gold = [pair.texts for pair in pairs], np.array([pair.score for pair in pairs])
    scores = {name: load_scorer(model, device).score(texts) for name, model in named.items()}
    types = report.types_of(pairs)
    yield from report.agreement_lines(gold, scores, types)
    if len(scores) == 2:
        yield from report.comparison_lines(gold, scores, types)
    if plot:
        from clinsts.training.evaluation_plot import plot_scores

        plot_scores(plot, gold, scores, types)


def _verdict_lines(cases: Cases, named: Named, device: str) -> Iterator[str]:
    """A run decided its sample in context, so its own verdicts stand for the default model."""
    hidden = {}
    if cases.decided is not None:
        yield from report.rate_lines(_RUN, cases, cases.decided)
    for name, model in named.items():
        if model or cases.decided is None:
            verdicts = compare_pairs(cases.texts, load_models(model, device), Policy())
            hidden[name] = np.array([verdict.redundant for verdict in verdicts])
            yield from report.rate_lines(name, cases, hidden[name])
    if len(hidden) == 2:
        yield from report.difference_lines(cases, hidden)
    elif hidden and cases.decided is not None:
        yield from report.difference_lines(cases, hidden | {_RUN: cases.decided})
        yield "The run saw each pair in its chart, and the model saw it alone."
