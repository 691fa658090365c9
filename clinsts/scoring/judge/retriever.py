"""Say cheaply which pairs of snippets are worth the judge's time.

A snippet's vector is the sum of vectors for its word pieces. A small gate then weighs the cosine
of a pair, the words that it shares, and how near its drugs are in MeSH.
"""

import math
import zipfile
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from clinsts.errors import ClinstsError
from clinsts.ontology.concept import Concept
from clinsts.ontology.hierarchy import Hierarchy
from clinsts.scoring.judge.reading import Reading

# Vectors are whole numbers, so that their products are exact in any batch.
LENGTH = 1024
# A class that is less specific, such as "cardiovascular agents", relates too much.
_LEAST_INFORMATION = 0.5

Features = tuple[float, ...]
Gate = tuple[np.ndarray, ...]  # weights and bias of the hidden layer, then of the output


@dataclass(frozen=True, slots=True, eq=False)
class Sketch:
    vector: np.ndarray
    weights: dict[str, int]  # of each word's key
    total: int
    numbers: frozenset[str]
    concepts: frozenset[str]
    ancestors: frozenset[str]
    drugs: tuple[Concept, ...]
    classes: tuple[str, ...]  # of the drugs


class Retriever:
    def __init__(self, tokenizer: str, pieces: np.ndarray, gate: Gate, hierarchy: Hierarchy):
        self.tokenizer, self.pieces, self.gate = tokenizer, pieces, gate
        self._split, self._hierarchy = Tokenizer.from_str(tokenizer).encode, hierarchy
        self._word = lru_cache(maxsize=50_000)(self._weigh)
        self._classes = lru_cache(maxsize=10_000)(self._classes_of)
        self._nearness = lru_cache(maxsize=50_000)(hierarchy.similarity)

    @classmethod
    def open(cls, path: Path, hierarchy: Hierarchy) -> "Retriever":
        try:
            with np.load(path, allow_pickle=False) as stored:
                gate = tuple(stored[f"arr_{at}"] for at in range(4))
                tokenizer = stored["tokenizer"].tobytes().decode()
                return cls(tokenizer, stored["pieces"], gate, hierarchy)
        except (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile):
            raise ClinstsError(f"{path} is damaged. Copy the bundle again.") from None

    def save(self, path: Path) -> None:
        tokenizer = np.frombuffer(self.tokenizer.encode(), np.uint8)
        np.savez(path, *self.gate, tokenizer=tokenizer, pieces=self.pieces)

    def sketch(self, reading: Reading) -> Sketch:
        vectors, sizes = zip(*map(self._word, reading.words or [""]), strict=True)
        vector = np.add.reduce(vectors, dtype=np.float64)
        vector *= LENGTH / (math.sqrt(vector @ vector) or 1)
        weights = dict(zip(reading.keys, sizes, strict=False))
        drugs = tuple(dict.fromkeys(m.concept for m in reading.mentions if m.concept.is_drug))
        return Sketch(
            vector.round().astype(np.float32),
            weights,
            sum(weights.values()) or 1,
            frozenset(key for key in weights if key[-1].isdigit()),
            reading.concepts,
            reading.ancestors,
            drugs,
            tuple(dict.fromkeys(name for drug in drugs for name in self._classes(drug))),
        )

    def features(self, old: Sketch, new: Sketch) -> Features:
        shared = [new.weights[key] for key in old.weights.keys() & new.weights.keys()]
        weight, numbers = sum(shared), len(old.numbers & new.numbers)
        nearness = [self._nearness(a, b) for a in old.drugs[:6] for b in new.drugs[:6]]
        return (
            weight / old.total,
            weight / new.total,
            max(shared, default=0) / LENGTH,
            math.log(old.total),
            math.log(new.total),
            min(numbers, 3),
            min(len(old.numbers) - numbers, 2),
            min(len(new.numbers) - numbers, 2),
            min(len(old.concepts & new.concepts), 3),
            not (old.concepts.isdisjoint(new.ancestors) and new.concepts.isdisjoint(old.ancestors)),
            bool(old.drugs),
            bool(new.drugs),
            max(nearness, default=0.0),
        )

    def relatedness(self, features: list[Features]) -> list[float]:
        """The probability that the later snippet repeats or changes the earlier."""
        if not features:
            return []
        hidden, hidden_bias, output, output_bias = self.gate
        states = np.maximum(np.array(features, np.float64) @ hidden + hidden_bias, 0)
        logits = (states @ output + output_bias)[:, 0].clip(-30, 30)
        return (1 / (1 + np.exp(-logits))).round(5).tolist()

    def _weigh(self, word: str) -> tuple[np.ndarray, int]:
        ids = self._split(word, add_special_tokens=False).ids
        vector = self.pieces[ids].sum(0, dtype=np.int16)
        return vector, round(float(np.linalg.norm(vector)))

    def _classes_of(self, drug: Concept) -> list[str]:
        specific = self._hierarchy.information
        above = (n for n in self._hierarchy.ancestors(drug) if specific(n) >= _LEAST_INFORMATION)
        return sorted(above)
