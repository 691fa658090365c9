"""The `shallow` method.

A model that has not seen the pairs gives the regressors one more feature. One that was trained on
them would look too good there, so it is blended in afterwards, on the pairs that it held out.
"""

import logging
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field
from safetensors.numpy import save
from scipy.optimize import nnls

from clinsts.errors import ClinstsError
from clinsts.extras import require_extra
from clinsts.ontology.mesh import load_mesh
from clinsts.scoring.base import TextPair
from clinsts.scoring.bundle import new_bundle
from clinsts.scoring.load import load_scorer
from clinsts.scoring.pairs import Pair
from clinsts.scoring.routed import CLASSIFIER
from clinsts.scoring.shallow import scorer as shallow
from clinsts.scoring.shallow.features import Knowledge, PairFeatures, Sources
from clinsts.scoring.shallow.regressors import REGRESSORS
from clinsts.text.sentence_types import load_classifier
from clinsts.training import fitting
from clinsts.training.calibration import correlation
from clinsts.training.config import Location
from clinsts.training.corpus import Corpus
from clinsts.training.fitting import FOLDS, gold_scores, store_model, unseen_by, was_trained_on
from clinsts.training.folds import assign_folds
from clinsts.training.shallow.regressors import fit_committee

FEWEST_PAIRS = 20

log = logging.getLogger(__name__)


class Config(fitting.FittingConfig):
    encoders: list[Location] = Field(default_factory=list)
    vectors: bool = False
    models: list[Location] = Field(default_factory=list)
    coverage: Location | None = None
    types: Location | None = None

    def fine_tuned(self, corpus: Corpus) -> list[str]:
        return [model for model in dict.fromkeys(self.models) if was_trained_on(model, corpus)]

    def sources(self, corpus: Corpus) -> Sources:
        if self.coverage and was_trained_on(self.coverage, corpus):
            raise ClinstsError(
                f"{self.coverage} has seen these pairs. Give a coverage that has not."
            )
        models = tuple(model for model in self.models if not was_trained_on(model, corpus))
        return Sources(
            encoders=tuple(self.encoders),
            vectors=self.vectors,
            models=models,
            coverage=self.coverage,
        )

    def features(self, corpus: Corpus) -> Callable[[Sequence[Pair]], np.ndarray]:
        return _remembering(
            self.sources(corpus), self.mesh, self.types, self.resources.scoring_device
        )


@lru_cache(maxsize=1)
def _remembering(
    sources: Sources, mesh: str | None, types: str | None, device: str
) -> Callable[[Sequence[Pair]], np.ndarray]:
    """Features cost far more than the regressors, and every fold asks for the same ones."""
    compute = PairFeatures(
        sources, Knowledge(load_mesh(mesh), load_classifier(types)), device, None
    )
    known: dict[TextPair, np.ndarray] = {}

    def features(pairs: Sequence[Pair]) -> np.ndarray:
        if new := [pair.texts for pair in pairs if pair.texts not in known]:
            known.update(zip(new, compute(new), strict=True))
        return np.array([known[pair.texts] for pair in pairs])

    return features


def train(config: Config) -> None:
    corpus = _corpus(config)
    unseen = _unseen_by_all(config.fine_tuned(corpus), corpus)
    with new_bundle(Path(config.output)) as bundle:
        log.info("Computing the features of %d pairs", len(corpus.pairs))
        features, gold = config.features(corpus)(corpus.pairs), gold_scores(corpus.pairs)
        votes = _out_of_fold(features, corpus.pairs, config.seed)
        metrics = _cross_validated(votes, gold)
        blend, metrics["blend"] = _fit_blend(config, corpus, unseen, votes.mean(axis=1))
        committee = fit_committee(features, gold, config.seed)
        metrics["features"] = {"all": features.shape[1], "kept": len(committee.selection.columns)}
        _write(bundle / "similarity", config, config.sources(corpus), blend, committee.arrays())
        fitting.finish_bundle(bundle, "shallow", config, corpus, metrics)


def labelled_pairs(config: Config) -> list[Pair]:
    corpus = _corpus(config)
    if seen := config.fine_tuned(corpus):
        raise ClinstsError(f"{seen[0]} was trained on these pairs. Sweep without it, then add it.")
    return corpus.pairs


def fit_predict(config: Config, pairs: Sequence[Pair], held_out: Sequence[Pair]) -> np.ndarray:
    features = config.features(config.corpus())
    return fit_committee(features(pairs), gold_scores(pairs), config.seed).predict(
        features(held_out)
    )


def fit_shares(scores: np.ndarray, gold: np.ndarray) -> np.ndarray:
    """The weighted mean of the columns that errs least: no share is negative, and they sum to 1."""
    errors = scores - gold[:, None]
    shares = nnls(np.vstack([errors, np.ones(scores.shape[1])]), np.r_[np.zeros(len(gold)), 1])[0]
    return shares / shares.sum()


def _corpus(config: Config) -> Corpus:
    """Training and sweeping both begin here, so nothing is computed in vain."""
    require_extra("shallow", "xgboost")
    corpus = config.corpus()
    if len(corpus.pairs) < FEWEST_PAIRS:
        raise ClinstsError(f"The shallow ensemble needs {FEWEST_PAIRS} scored pairs. Label more.")
    return corpus


def _unseen_by_all(models: Sequence[str], corpus: Corpus) -> np.ndarray:
    unseen = set(corpus.pairs).intersection(*(unseen_by(model, corpus) for model in models))
    if len(unseen) < 2:
        raise ClinstsError("The models held out different pairs. Train them with the same seed.")
    return np.array([pair in unseen for pair in corpus.pairs])


def _out_of_fold(features: np.ndarray, pairs: Sequence[Pair], seed: int) -> np.ndarray:
    gold, assigned = gold_scores(pairs), assign_folds(pairs, FOLDS, seed)
    votes = np.zeros((len(pairs), len(REGRESSORS)))
    for held in (assigned == fold for fold in range(FOLDS)):
        votes[held] = fit_committee(features[~held], gold[~held], seed).votes(features[held])
    return votes


def _cross_validated(votes: np.ndarray, gold: np.ndarray) -> dict[str, Any]:
    columns = dict(zip(REGRESSORS, votes.T, strict=True)) | {"ensemble": votes.mean(axis=1)}
    return {"cross_validated_pearson": _correlations(columns, gold, "five-fold")}


def _fit_blend(
    config: Config, corpus: Corpus, unseen: np.ndarray, own: np.ndarray
) -> tuple[dict[str, float], dict[str, float]]:
    """Each fine-tuned model's share, and the correlations on the pairs that set the shares."""
    if not (models := config.fine_tuned(corpus)):
        return {}, {}
    pairs = [corpus.pairs[at] for at in np.flatnonzero(unseen)]
    texts, gold = [pair.texts for pair in pairs], gold_scores(pairs)
    columns = {
        model: load_scorer(model, config.resources.scoring_device).score(texts) for model in models
    }
    scores = np.column_stack([*columns.values(), own[unseen]])
    shares = fit_shares(scores, gold)
    columns |= {"ensemble": own[unseen], "blend": scores @ shares}
    blend = {model: float(share) for model, share in zip(models, shares, strict=False) if share}
    return blend, _correlations(columns, gold, f"on {len(pairs)} held-out pairs")


def _correlations(columns: dict[str, np.ndarray], gold: np.ndarray, how: str) -> dict[str, float]:
    found = {name: round(correlation(s.tolist(), gold.tolist()), 4) for name, s in columns.items()}
    log.info("Pearson r, %s: %s", how, ", ".join(f"{name} {r:.3f}" for name, r in found.items()))
    return found


def _write(
    folder: Path,
    config: Config,
    sources: Sources,
    blend: dict[str, float],
    arrays: dict[str, np.ndarray],
) -> None:
    folder.mkdir()
    used = filter(None, [*sources.encoders, *sources.models, sources.coverage, *blend])
    stored = {
        name: store_model(name, folder / f"model-{n}") for n, name in enumerate(dict.fromkeys(used))
    }
    settings = shallow.ShallowSettings(
        format=shallow.FORMAT,
        sources=sources.renamed(stored.__getitem__),
        blend={stored[model]: share for model, share in blend.items()},
    )
    (folder / shallow.SETTINGS).write_text(settings.model_dump_json(indent=2))
    (folder / shallow.REGRESSORS).write_bytes(
        save({k: a.copy(order="C") for k, a in arrays.items()})
    )
    load_classifier(config.types).save(folder / CLASSIFIER)
