"""Fit the classifier that tells a standing fact from the report of a day or of an episode."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from clinsts.errors import ClinstsError
from clinsts.text.occasions import OCCASIONS, STANDING
from clinsts.text.sentence_types import TypeClassifier
from clinsts.training.judge.examples import read_lines
from clinsts.training.types import feature_matrix

# A line is tied to its occasion only where that is plain, as most lines of a note are not.
_STANDING_LEAD = 1.0


def fit_occasions(files: Sequence[str], path: Path) -> None:
    texts, labels = zip(*(line for file in files for line in read_lines(file, 2)), strict=True)
    if set(labels) != set(OCCASIONS):
        raise ClinstsError(f"The labels of `occasions` must be {', '.join(OCCASIONS)}, each used.")
    features = feature_matrix(texts)
    seen = np.unique(features.indices)
    model = LogisticRegression(C=50, max_iter=1000).fit(features[:, seen], labels)
    weights = np.zeros((len(OCCASIONS), features.shape[1]))
    weights[:, seen] = model.coef_
    bias = model.intercept_ + _STANDING_LEAD * (model.classes_ == STANDING)
    TypeClassifier(tuple(model.classes_), weights, bias).save(path)
