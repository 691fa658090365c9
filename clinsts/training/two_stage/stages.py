"""The stages of a transformer's training: their settings, their examples, and one fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field

from clinsts.ontology.reading import model_text
from clinsts.scoring.base import TextPair, canonical_order
from clinsts.scoring.bundle import RoleName
from clinsts.scoring.pairs import Pair
from clinsts.training.config import Files, Schedule
from clinsts.training.two_stage.cross_encoder import CrossEncoder, Example

StageName = Literal["general", "clinical", "coverage"]
# What a model that had not trained on them made of these texts, in this order.
HeldOut = dict[TextPair, float]
HELD_OUT_FILE = "held_out.npy"


class Stage(Schedule):
    data: Files = Field(min_length=1)
    frozen_layers: int = Field(default=0, ge=0)


def labelled_texts(name: StageName, pairs: Sequence[Pair]) -> list[tuple[TextPair, float]]:
    """A score for each pair that has one; for coverage, a 0 or 1 for each direction."""
    if name != "coverage":
        return [(pair.texts, pair.score) for pair in pairs if pair.score is not None]
    return [
        (texts, float(pair.covers in ("both", first)))
        for pair in pairs
        if pair.covers is not None
        for first, texts in (("1", (pair.s1, pair.s2)), ("2", (pair.s2, pair.s1)))
    ]


@dataclass(frozen=True)
class StageFit:
    """Everything that a worker needs for one stage, but the pairs and the starting model."""

    name: StageName
    stage: Stage
    seed: int
    device: str

    @property
    def role(self) -> RoleName:
        return "coverage" if self.name == "coverage" else "similarity"

    def fit_predict(self, start: Path, train: list[Pair], held_out: list[Pair]) -> np.ndarray:
        texts = [texts for texts, _ in labelled_texts(self.name, held_out)]
        return self._predict(self._fit(start, train), texts)

    def fit_save(self, train: list[Pair], asked: list[TextPair], start: Path, to: Path) -> None:
        encoder = self._fit(start, train)
        encoder.save(to)
        if asked:
            np.save(to / HELD_OUT_FILE, self._predict(encoder, asked))

    def _fit(self, start: Path, pairs: list[Pair]) -> CrossEncoder:
        encoder = CrossEncoder(start, self.role, self.device, self.seed)
        encoder.freeze(self.stage.frozen_layers)
        examples = [self._example(*labelled) for labelled in labelled_texts(self.name, pairs)]
        encoder.fit(examples, self.stage, self.seed)
        return encoder

    def _predict(self, encoder: CrossEncoder, asked: list[TextPair]) -> np.ndarray:
        return encoder.predict([self._example(texts, 0) for texts in asked])

    def _example(self, texts: TextPair, target: float) -> Example:
        """As the scorer will present it, but that news and captions hold no clinical shorthand."""
        first, second = texts if self.name == "general" else map(model_text, texts)
        if self.role == "similarity":
            first, second = canonical_order(first, second)
        return Example(first, second, target)
