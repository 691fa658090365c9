"""Say cheaply which pairs of snippets are worth the judge's time.

A snippet's vector is the sum of vectors for its word pieces. A small gate then weighs the cosine
of a pair, the words that it shares, and how near its drugs are in MeSH.
"""

import math
import zipfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count, product, starmap
from operator import and_
from pathlib import Path
from typing import Any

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
_NO_NUMBERS: frozenset[str] = frozenset()  # shared, as even an empty set takes 216 bytes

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
        vector = (
            np.frombuffer(b"".join(vectors), np.int16).reshape(len(sizes), -1).sum(0, np.float64)
        )
        vector *= LENGTH / (math.sqrt(vector @ vector) or 1)
        weights = dict(zip(reading.keys, sizes, strict=False))
        drugs = tuple(dict.fromkeys(m.concept for m in reading.mentions if m.concept.is_drug))
        return Sketch(
            vector.round().astype(np.int16),
            weights,
            sum(weights.values()) or 1,
            frozenset(key for key in weights if key[-1].isdigit()) or _NO_NUMBERS,
            reading.concepts,
            reading.ancestors,
            drugs,
            tuple(dict.fromkeys(name for drug in drugs for name in self._classes(drug))),
        )

    def features(
        self, sketches: Sequence[Sketch], olds: np.ndarray, news: np.ndarray
    ) -> np.ndarray:
        """A row for each pair. `olds` and `news` are places in `sketches`."""

        def of(field: str, places: np.ndarray) -> list[Any]:
            return list(map([getattr(one, field) for one in sketches].__getitem__, places.tolist()))

        def shared(old: str, new: str) -> np.ndarray:
            return np.array(list(map(len, map(and_, of(old, olds), of(new, news)))))

        sizes = np.array([(one.total, len(one.numbers), len(one.drugs)) for one in sketches])
        (old_total, old_numbers, old_drugs), (new_total, new_numbers, new_drugs) = (
            sizes[places].T for places in (olds, news)
        )
        weight, heaviest = _shared_weights(sketches, olds, news)
        numbers, nearness = shared("numbers", "numbers"), np.zeros(len(olds))
        for at in np.flatnonzero(old_drugs * new_drugs):
            drugs = product(sketches[olds[at]].drugs[:6], sketches[news[at]].drugs[:6])
            nearness[at] = max(starmap(self._nearness, drugs))
        columns = (
            weight / old_total,
            weight / new_total,
            heaviest / LENGTH,
            np.log(old_total),
            np.log(new_total),
            numbers.clip(max=3),
            (old_numbers - numbers).clip(max=2),
            (new_numbers - numbers).clip(max=2),
            shared("concepts", "concepts").clip(max=3),
            shared("concepts", "ancestors") + shared("ancestors", "concepts") > 0,
            old_drugs > 0,
            new_drugs > 0,
            nearness,
        )
        return np.column_stack(columns)

    def relatedness(self, features: np.ndarray) -> np.ndarray:
        """The probability that the later snippet repeats or changes the earlier."""
        hidden, hidden_bias, output, output_bias = self.gate
        states = np.maximum(features @ hidden + hidden_bias, 0)
        logits = (states @ output + output_bias)[:, 0].clip(-30, 30)
        return (1 / (1 + np.exp(-logits))).round(5)

    def _weigh(self, word: str) -> tuple[bytes, int]:
        ids = self._split(word, add_special_tokens=False).ids
        vector = self.pieces[ids].sum(0, dtype=np.int16)
        return vector.tobytes(), round(float(np.linalg.norm(vector)))

    def _classes_of(self, drug: Concept) -> list[str]:
        specific = self._hierarchy.information
        above = (n for n in self._hierarchy.ancestors(drug) if specific(n) >= _LEAST_INFORMATION)
        return sorted(above)


def _shared_weights(
    sketches: Sequence[Sketch], olds: np.ndarray, news: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The sum and the greatest of the weights of the words that each pair shares."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    keys = np.array([numbers[key] for one in sketches for key in one.weights], np.int64)
    weights = np.array([weight for one in sketches for weight in one.weights.values()], np.int64)
    sizes = np.array([len(one.weights) for one in sketches])
    held = np.sort(np.repeat(np.arange(len(sketches)), sizes) << 32 | keys)
    pairs = np.repeat(np.arange(len(news)), sizes[news])  # once for each word of the later text
    words = np.arange(len(pairs)) + (sizes.cumsum()[news] - sizes[news].cumsum())[pairs]
    sought = olds[pairs] << 32 | keys[words]
    is_shared = held.take(held.searchsorted(sought), mode="clip") == sought
    pairs, weights, heaviest = pairs[is_shared], weights[words[is_shared]], np.zeros_like(news)
    np.maximum.at(heaviest, pairs, weights)
    return np.bincount(pairs, weights, len(news)), heaviest
