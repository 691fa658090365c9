"""The shallow ensemble: classical regressors over many features, blended with fine-tuned models."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import BaseModel
from safetensors import SafetensorError
from safetensors.numpy import load_file

from clinsts.errors import ClinstsError
from clinsts.scoring.base import MAX_SCORE, Scorer, TextPair
from clinsts.scoring.bundle import embedded_model
from clinsts.scoring.lca import bundled_mesh
from clinsts.scoring.load import load_scorer
from clinsts.scoring.routed import CLASSIFIER
from clinsts.scoring.shallow.features import Knowledge, PairFeatures, Sources
from clinsts.scoring.shallow.regressors import Committee
from clinsts.scoring.stored import read_settings
from clinsts.text.sentence_types import read_classifier

SETTINGS = "shallow.json"
REGRESSORS = "regressors.safetensors"
# Any change to the number, order or meaning of the features needs a new format.
FORMAT = 1
_BATCH = 4_096


class ShallowSettings(BaseModel, frozen=True):
    """`blend` gives each fine-tuned model's share of the score. The regressors have the rest."""

    format: int
    sources: Sources
    blend: dict[str, float]


@dataclass(frozen=True)
class ShallowScorer:
    features: PairFeatures
    committee: Committee
    blend: Sequence[tuple[Scorer, float]]
    name: str = "shallow"

    def score(self, pairs: Sequence[TextPair]) -> np.ndarray:
        scores = np.zeros(len(pairs))
        for at in range(0, len(pairs), _BATCH):
            scores[at : at + _BATCH] = self.committee.predict(
                self.features(pairs[at : at + _BATCH])
            )
        scores *= 1 - sum(share for _, share in self.blend)
        for model, share in self.blend:
            scores += share * model.score(pairs)
        return scores.clip(0, MAX_SCORE)


def load(folder: Path, device: str = "auto", threads: int | None = None) -> ShallowScorer:
    settings = read_settings(folder / SETTINGS, ShallowSettings)
    if settings.format > FORMAT:
        raise ClinstsError(f"{folder} is a shallow ensemble of a newer format. Upgrade clinsts.")
    try:
        committee = Committee.read(load_file(folder / REGRESSORS))
    except (OSError, KeyError, SafetensorError):
        raise ClinstsError(f"{folder} has lost its regressors. Copy the whole bundle.") from None
    knowledge = Knowledge(bundled_mesh(folder), read_classifier(folder / CLASSIFIER))
    blend = [
        (load_scorer(embedded_model(folder, model), device, threads), share)
        for model, share in settings.blend.items()
    ]
    sources = settings.sources.renamed(lambda model: embedded_model(folder, model))
    return ShallowScorer(PairFeatures(sources, knowledge, device, threads), committee, blend)
