"""Fitted regressors as plain arrays, so that a bundle needs no pickle and no matching library.

Every row is computed alone, which keeps a score independent of its batch.
"""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

LEAF = -1
Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Stored:
    def arrays(self, prefix: str) -> Arrays:
        return {f"{prefix}.{f.name}": np.asarray(getattr(self, f.name)) for f in fields(self)}

    @classmethod
    def read(cls, arrays: Any, prefix: str) -> Self:
        return cls(**{field.name: arrays[f"{prefix}.{field.name}"] for field in fields(cls)})


@dataclass(frozen=True)
class Selection(Stored):
    """The features that the lasso kept, centred and weighted."""

    columns: np.ndarray
    mean: np.ndarray
    scale: np.ndarray

    def transform(self, features: np.ndarray) -> np.ndarray:
        return ((features[:, self.columns] - self.mean) * self.scale).astype(np.float32)


@dataclass(frozen=True)
class Trees(Stored):
    """A sum of trees whose nodes are numbered together. A value up to `threshold` goes left."""

    roots: np.ndarray
    left: np.ndarray
    right: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    value: np.ndarray
    base: np.ndarray

    def predict_one(self, row: np.ndarray) -> float:
        nodes = self.roots
        while (splits := self.left[nodes] != LEAF).any():
            goes_left = row[self.feature[nodes]] <= self.threshold[nodes]
            nodes = np.where(
                splits, np.where(goes_left, self.left[nodes], self.right[nodes]), nodes
            )
        return float(self.base + self.value[nodes].sum())


@dataclass(frozen=True)
class SupportVectors(Stored):
    vectors: np.ndarray
    weights: np.ndarray
    gamma: np.ndarray
    base: np.ndarray

    def predict_one(self, row: np.ndarray) -> float:
        kernel = np.exp(-self.gamma * np.square(self.vectors - row).sum(axis=1))
        return float(self.base + (kernel * self.weights).sum())


@dataclass(frozen=True)
class Neighbours(Stored):
    points: np.ndarray
    scores: np.ndarray
    k: np.ndarray

    def predict_one(self, row: np.ndarray) -> float:
        nearest = np.argsort(np.square(self.points - row).sum(axis=1), kind="stable")
        return float(self.scores[nearest[: self.k]].mean())


Regressor = Trees | SupportVectors | Neighbours
REGRESSORS: dict[str, type[Regressor]] = {
    "svr": SupportVectors,
    "random_forest": Trees,
    "gradient_boosting": Trees,
    "knn": Neighbours,
    "xgboost": Trees,
}


@dataclass(frozen=True)
class Committee:
    selection: Selection
    members: dict[str, Regressor]

    def votes(self, features: np.ndarray) -> np.ndarray:
        """A row for each pair, and a column for each member."""
        rows = self.selection.transform(features)
        return np.array([[one.predict_one(row) for one in self.members.values()] for row in rows])

    def predict(self, features: np.ndarray) -> np.ndarray:
        return self.votes(features).mean(axis=1)

    def arrays(self) -> Arrays:
        parts: dict[str, Stored] = {"selection": self.selection, **self.members}
        return {key: a for name, part in parts.items() for key, a in part.arrays(name).items()}

    @classmethod
    def read(cls, arrays: Any) -> Self:
        members = {name: kind.read(arrays, name) for name, kind in REGRESSORS.items()}
        return cls(Selection.read(arrays, "selection"), members)
