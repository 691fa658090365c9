"""Select features by lasso, fit the paper's five regressors, and reduce each to arrays."""

import json
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LassoCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from clinsts.errors import ClinstsError
from clinsts.scoring.shallow.regressors import (
    LEAF,
    Committee,
    Neighbours,
    Regressor,
    Selection,
    SupportVectors,
    Trees,
)

# Features and labels are both of about unit spread, so one range of penalties serves any data.
PENALTIES = np.geomspace(0.2, 0.005, 10)


def fit_committee(features: np.ndarray, gold: np.ndarray, seed: int) -> Committee:
    selection = select_features(features, gold, seed)
    rows = selection.transform(features)
    fitted = {name: model.fit(rows, gold) for name, model in estimators(len(gold), seed).items()}
    return Committee(selection, {name: as_arrays(m, rows, gold) for name, m in fitted.items()})


def select_features(features: np.ndarray, gold: np.ndarray, seed: int) -> Selection:
    """What is kept is weighted by its coefficient, or weak features would swamp the distances."""
    scaler = StandardScaler().fit(features)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # Which are zero settles long before.
        lasso = LassoCV(alphas=PENALTIES, tol=1e-3, selection="random", random_state=seed)
        strength = np.abs(lasso.fit(scaler.transform(features), gold).coef_)
    if not strength.any():
        raise ClinstsError("No feature predicts these scores. Check the labels, or add pairs.")
    kept = np.flatnonzero(strength)
    weights = np.sqrt(strength[kept] / strength.sum())
    return Selection(kept, scaler.mean_[kept], weights / scaler.scale_[kept])


def estimators(pairs: int, seed: int) -> dict[str, Any]:
    from xgboost import XGBRegressor  # An optional extra.

    boosting = {"n_estimators": 200, "learning_rate": 0.03, "subsample": 0.6, "random_state": seed}
    return {
        "svr": SVR(C=2, gamma=0.15, epsilon=0.2),
        "random_forest": RandomForestRegressor(
            max_features=0.33, min_samples_leaf=3, random_state=seed
        ),
        "gradient_boosting": GradientBoostingRegressor(max_features=0.33, **boosting),
        "knn": KNeighborsRegressor(max(1, round(pairs**0.5 / 2))),
        "xgboost": XGBRegressor(max_depth=4, colsample_bytree=0.5, n_jobs=1, **boosting),
    }


def as_arrays(model: Any, rows: np.ndarray, gold: np.ndarray) -> Regressor:
    if isinstance(model, SVR):
        gamma, base = np.array(model.gamma), model.intercept_[0]
        return SupportVectors(model.support_vectors_, model.dual_coef_[0], gamma, base)
    if isinstance(model, KNeighborsRegressor):
        return Neighbours(rows, gold, np.array(model.n_neighbors))
    if isinstance(model, RandomForestRegressor):
        return _joined([_sklearn_tree(t) for t in model.estimators_], 1 / model.n_estimators, 0)
    if isinstance(model, GradientBoostingRegressor):
        trees = [_sklearn_tree(tree) for tree in model.estimators_[:, 0]]
        return _joined(trees, model.learning_rate, gold.mean())
    booster = json.loads(model.get_booster().save_raw("json"))["learner"]["gradient_booster"]
    return _joined([_xgboost_tree(t) for t in booster["model"]["trees"]], 1, model.intercept_[0])


class _Tree(NamedTuple):
    left: np.ndarray
    right: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    value: np.ndarray


def _sklearn_tree(estimator: Any) -> _Tree:
    tree = estimator.tree_
    feature = tree.feature.clip(0)
    return _Tree(
        tree.children_left, tree.children_right, feature, tree.threshold, tree.value[:, 0, 0]
    )


def _xgboost_tree(tree: dict[str, Any]) -> _Tree:
    """XGBoost goes left on `<`, and keeps a leaf's value where a split has its threshold."""
    values = np.array(tree["split_conditions"], dtype=np.float32)
    left, right, feature = (
        np.array(tree[key]) for key in ("left_children", "right_children", "split_indices")
    )
    return _Tree(left, right, feature, np.nextafter(values, np.float32(-np.inf)), values)


def _joined(trees: Sequence[_Tree], weight: float, base: float) -> Trees:
    sizes = [len(tree.left) for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    left, right, feature, threshold, value = map(np.concatenate, zip(*trees, strict=True))
    left, right = (np.where(to == LEAF, LEAF, to + np.repeat(roots, sizes)) for to in (left, right))
    return Trees(roots, left, right, feature, threshold, value * weight, np.array(base))
