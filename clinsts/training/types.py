"""Fit the sentence-type classifier, comparing the paper's four algorithms."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from clinsts.errors import ClinstsError
from clinsts.scoring.pairs import Pair
from clinsts.text.sentence_types import TYPES, TypeClassifier
from clinsts.text.sentence_types_features import DIMENSIONS, hashed_features
from clinsts.training.folds import assign_folds, split_fold

FOLDS = 5
BAYES_WEIGHT = 0.15
# Only a linear model can be stored, so the forest is there for comparison.
FOREST = "random forest"


class SvcWithBayes:
    """Their scores added: still linear, and naive Bayes makes more of rare words."""

    def fit(self, features: csr_matrix, labels: Sequence[str]) -> Self:
        svc = ALGORITHMS["linear SVC"]().fit(features, labels)
        bayes = ALGORITHMS["multinomial naive Bayes"]().fit(features, labels)
        self.classes_ = svc.classes_
        self.coef_, self.intercept_ = (
            ours + BAYES_WEIGHT * theirs
            for ours, theirs in zip(_linear(svc), _linear(bayes), strict=True)
        )
        return self

    def predict(self, features: csr_matrix) -> np.ndarray:
        return self.classes_[(features @ self.coef_.T + self.intercept_).argmax(axis=1)]


ALGORITHMS: dict[str, Callable[[], Any]] = {
    "linear SVC": lambda: LinearSVC(C=3, random_state=0),
    "logistic regression": lambda: LogisticRegression(C=100, max_iter=1000),
    "multinomial naive Bayes": lambda: MultinomialNB(alpha=0.01),
    FOREST: lambda: RandomForestClassifier(random_state=0),
    "linear SVC + naive Bayes": SvcWithBayes,
}


@dataclass(frozen=True)
class Fitted:
    """`seen` are the hashed features that occur in training; the model has no others."""

    model: Any
    seen: np.ndarray

    def accuracy(self, pairs: Sequence[Pair]) -> float:
        texts, labels = typed_sentences(pairs)
        return float(np.mean(self.model.predict(feature_matrix(texts)[:, self.seen]) == labels))

    def classifier(self) -> TypeClassifier:
        weights, bias = _linear(self.model)
        full = np.zeros((len(weights), DIMENSIONS), dtype=np.float32)
        full[:, self.seen] = weights
        return TypeClassifier(tuple(self.model.classes_.tolist()), full, bias)


def typed_pairs(pairs: Sequence[Pair], source: str) -> list[Pair]:
    typed = [pair for pair in pairs if pair.type1 or pair.type2]
    labels = set(typed_sentences(typed)[1])
    if len(labels) < 2 or labels - set(TYPES):
        raise ClinstsError(
            f"{source} needs columns type1 and type2 that hold two or more of "
            f"{', '.join(TYPES)}, and nothing else. Leave a cell empty to skip its sentence."
        )
    return typed


def typed_sentences(pairs: Sequence[Pair]) -> tuple[list[str], list[str]]:
    sides = (side for pair in pairs for side in ((pair.s1, pair.type1), (pair.s2, pair.type2)))
    labelled = [(text, label) for text, label in sides if label]
    return [text for text, _ in labelled], [label for _, label in labelled]


def fit(algorithm: str, pairs: Sequence[Pair]) -> Fitted:
    texts, labels = typed_sentences(pairs)
    if len(set(labels)) < 2:
        raise ClinstsError("A fold holds only one sentence type. Label more of the rarer types.")
    features = feature_matrix(texts)
    seen = np.unique(features.indices)
    model = ALGORITHMS[algorithm]().fit(features[:, seen], labels)
    return Fitted(model, seen)


def cross_validated_accuracy(algorithm: str, pairs: Sequence[Pair]) -> float:
    assigned = assign_folds(pairs, FOLDS)
    splits = (split_fold(pairs, assigned, fold) for fold in range(FOLDS))
    return float(np.mean([fit(algorithm, train).accuracy(held) for train, held in splits]))


def best_storable(accuracies: dict[str, float]) -> str:
    return max((name for name in accuracies if name != FOREST), key=accuracies.__getitem__)


def feature_matrix(texts: Sequence[str]) -> csr_matrix:
    rows, columns, values = hashed_features(texts)
    return csr_matrix((values, (rows, columns)), shape=(len(texts), DIMENSIONS))


def _linear(model: Any) -> tuple[np.ndarray, np.ndarray]:
    """Weights and a bias for each label."""
    if isinstance(model, MultinomialNB):
        return model.feature_log_prob_, model.class_log_prior_
    weights, bias = model.coef_, model.intercept_
    if len(weights) == 1:  # With two labels, scikit-learn keeps only the second's weights.
        return np.vstack([-weights, weights]), np.hstack([-bias, bias])
    return weights, bias
