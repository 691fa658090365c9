"""The `routed` method: for each sentence type, LCA or a neural model, by cross-validation."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from clinsts.scoring import routed
from clinsts.scoring.base import Scorer
from clinsts.scoring.bundle import new_bundle
from clinsts.scoring.lca import LcaScorer
from clinsts.scoring.load import BACKBONES, load_scorer
from clinsts.scoring.pairs import Pair
from clinsts.text.sentence_types import TYPES, load_classifier
from clinsts.training import lca
from clinsts.training.config import Location
from clinsts.training.fitting import finish_bundle, gold_scores, store_model, unseen_by

# Fewer pairs than this cannot show that a type is better off with LCA.
FEWEST_PAIRS = 10

log = logging.getLogger(__name__)


class Config(lca.Config):
    model: Location = BACKBONES["similarity"]
    types: Location | None = None


class Contest(NamedTuple):
    """Root mean square errors on one type, over the pairs that both can score."""

    pairs: int
    lca_error: float
    model_error: float

    @property
    def lca_wins(self) -> bool:
        return self.pairs >= FEWEST_PAIRS and self.lca_error < self.model_error


def hold_contests(
    types: np.ndarray, gold: np.ndarray, by_lca: np.ndarray, by_model: np.ndarray
) -> dict[str, Contest]:
    """`by_lca` is NaN where MeSH has nothing to say."""
    contests = {}
    for name in TYPES:
        if (rows := (types == name) & ~np.isnan(by_lca)).any():
            errors = [np.sqrt(np.mean((s[rows] - gold[rows]) ** 2)) for s in (by_lca, by_model)]
            contests[name] = Contest(int(rows.sum()), *(round(float(e), 4) for e in errors))
    return contests


def fit(
    config: Config, pairs: Sequence[Pair], model: Scorer
) -> tuple[routed.RoutedScorer, dict[str, Contest]]:
    texts, gold, raw = [pair.texts for pair in pairs], gold_scores(pairs), config.raw_scores(pairs)
    classifier = load_classifier(config.types)
    by_lca = np.where(np.isnan(raw), np.nan, lca.out_of_fold(config, pairs, raw))
    contests = hold_contests(routed.pair_types(texts, classifier), gold, by_lca, model.score(texts))
    concepts = LcaScorer(lca.fit_line(config.variant, raw, gold), config.mesh_index())
    winners = [name for name, contest in contests.items() if contest.lca_wins]
    return routed.RoutedScorer(model, concepts, classifier, winners), contests


def train(config: Config) -> None:
    corpus = config.corpus()
    with new_bundle(Path(config.output)) as bundle:
        scorer, contests = fit(config, unseen_by(config.model, corpus), _model(config))
        _log_contests(contests)
        folder = bundle / "similarity"
        lca.write_line(folder, scorer.concepts.settings)
        scorer.classifier.save(folder / routed.CLASSIFIER)
        stored = store_model(config.model, folder / "model")
        routes = routed.Routes(model=stored, lca_types=list(scorer.lca_types))
        (folder / routed.SETTINGS).write_text(routes.model_dump_json(indent=2))
        metrics = {"routes": {name: contest._asdict() for name, contest in contests.items()}}
        finish_bundle(bundle, "routed", config, corpus, metrics)


def labelled_pairs(config: Config) -> list[Pair]:
    return unseen_by(config.model, config.corpus())


def fit_predict(config: Config, pairs: Sequence[Pair], held_out: Sequence[Pair]) -> np.ndarray:
    return fit(config, pairs, _model(config))[0].score([pair.texts for pair in held_out])


def _model(config: Config) -> Scorer:
    return load_scorer(config.model, config.resources.scoring_device)


def _log_contests(contests: dict[str, Contest]) -> None:
    for name, contest in contests.items():
        route = "LCA" if contest.lca_wins else "the model"
        log.info(
            "%-4s %4d pairs: error %.2f by LCA, %.2f by the model -> %s", name, *contest, route
        )
