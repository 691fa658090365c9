"""Everything that the shallow ensemble knows about a pair. Each feature is symmetric."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel

from clinsts.ontology.mesh import MeshIndex
from clinsts.ontology.reading import model_text
from clinsts.scoring.base import MAX_SCORE, TextPair, canonical_order
from clinsts.scoring.lca import raw_scores
from clinsts.scoring.load import load_coverage, load_scorer
from clinsts.scoring.shallow.strings import MAX_WORDS, preferred_words, string_features, token_based
from clinsts.text.facts.lexicon import DRUG, WORD
from clinsts.text.facts.statement import read_facts
from clinsts.text.normalize.words import normal_words
from clinsts.text.sentence_types import TYPES, TypeClassifier

_LEAST_PROBABILITY = 1e-4


class Sources(BaseModel, frozen=True):
    """The neural models that give features. `vectors` adds the encoders' whole pair vectors."""

    encoders: tuple[str, ...] = ()
    vectors: bool = False
    models: tuple[str, ...] = ()
    coverage: str | None = None

    def renamed(self, rename: Callable[[str], str]) -> "Sources":
        return Sources(
            encoders=tuple(map(rename, self.encoders)),
            vectors=self.vectors,
            models=tuple(map(rename, self.models)),
            coverage=self.coverage and rename(self.coverage),
        )


@dataclass(frozen=True)
class Knowledge:
    mesh: MeshIndex
    classifier: TypeClassifier


class PairFeatures:
    def __init__(
        self, sources: Sources, knowledge: Knowledge, device: str, threads: int | None
    ) -> None:
        self._mesh, self._classifier = knowledge.mesh, knowledge.classifier
        self._vectors = sources.vectors
        self._models = [load_scorer(model, device, threads) for model in sources.models]
        self._coverage = (
            load_coverage(sources.coverage, device, threads) if sources.coverage else None
        )
        self._encoders = []
        if sources.encoders:  # Only these need PyTorch, which is slow to import.
            from clinsts.scoring.shallow.encoder import SentenceEncoder

            self._encoders = [SentenceEncoder(name, device, threads) for name in sources.encoders]

    def __call__(self, pairs: Sequence[TextPair]) -> np.ndarray:
        return np.column_stack(
            [
                [self._strings(pair) + self._facts(pair) for pair in pairs],
                self._concepts(pairs),
                self._types(pairs),
                self._encoded(pairs),
                self._entailment(pairs),
                *(model.score(pairs) for model in self._models),
            ]
        )

    def _strings(self, pair: TextPair) -> list[float]:
        texts = canonical_order(*(model_text(text.strip()) for text in pair))
        return string_features(*(preferred_words(text, self._mesh) for text in texts))

    def _facts(self, pair: TextPair) -> list[float]:
        """The overlap of all facts, of the clinical ones, and of the drugs."""
        sides = []
        for text in pair:
            words = normal_words(text, self._mesh.brands())[:MAX_WORDS]
            items = read_facts(words, self._mesh.drug_names())
            facts = {f"{item.kind} {item.key} {item.negated}": item.kind for item in items}
            clinical = {fact for fact, kind in facts.items() if kind not in (WORD, DRUG)}
            sides.append([set(facts), clinical, {fact for fact in facts if facts[fact] == DRUG}])
        return [value for both in zip(*sides, strict=True) for value in token_based(*both)]

    def _concepts(self, pairs: Sequence[TextPair]) -> np.ndarray:
        raw = raw_scores(pairs, "improved", self._mesh)
        return np.column_stack([np.nan_to_num(raw, nan=MAX_SCORE / 2), np.isnan(raw)])

    def _types(self, pairs: Sequence[TextPair]) -> np.ndarray:
        labels = self._classifier.classify([text.strip() for pair in pairs for text in pair])
        types = np.array(labels).reshape(-1, 2)
        counts = [(types == name).sum(axis=1) for name in TYPES]
        return np.column_stack([*counts, types[:, 0] == types[:, 1]])

    def _encoded(self, pairs: Sequence[TextPair]) -> np.ndarray:
        columns = [np.empty((len(pairs), 0))]
        for encoder in self._encoders:
            vectors = np.array([[encoder.vector(model_text(t.strip())) for t in p] for p in pairs])
            product, gap = vectors[:, 0] * vectors[:, 1], np.abs(vectors[:, 0] - vectors[:, 1])
            columns += [product.sum(axis=1), *([product, gap] if self._vectors else [])]
        return np.column_stack(columns)

    def _entailment(self, pairs: Sequence[TextPair]) -> np.ndarray:
        """The weaker and the stronger direction, and their logarithms."""
        if self._coverage is None:
            return np.empty((len(pairs), 0))
        both_ways = self._coverage.covers([*pairs, *((b, a) for a, b in pairs)])
        ordered = np.sort(both_ways.reshape(2, -1).T)
        return np.column_stack([ordered, np.log(ordered + _LEAST_PROBABILITY)])
