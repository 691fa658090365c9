"""Split pairs so that no sentence is on both sides."""

from collections.abc import Sequence
from typing import Protocol, TypeVar

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from clinsts.errors import ClinstsError
from clinsts.scoring.base import TextPair
from clinsts.training.corpus import sentence_key


class HasTexts(Protocol):
    @property
    def texts(self) -> TextPair: ...


P = TypeVar("P", bound=HasTexts)


def sentence_groups(pairs: Sequence[HasTexts]) -> np.ndarray:
    """One number for each pair, shared by all pairs that a chain of sentences joins."""
    ids: dict[str, int] = {}
    ends = np.array(
        [[ids.setdefault(sentence_key(text), len(ids)) for text in pair.texts] for pair in pairs]
    )
    links = coo_array((np.ones(len(ends)), (ends[:, 0], ends[:, 1])), shape=(len(ids), len(ids)))
    return connected_components(links, directed=False)[1][ends[:, 0]]


def assign_folds(pairs: Sequence[HasTexts], folds: int, seed: int = 0) -> np.ndarray:
    """The fold of each pair. Groups go, largest first, to the fold that is then smallest."""
    groups = sentence_groups(pairs)
    sizes = np.bincount(groups)
    if len(sizes) < folds:
        raise ClinstsError(
            f"The pairs form only {len(sizes)} groups that share no sentence, too few to split "
            f"{folds} ways. Add pairs of other sentences, or ask for fewer folds."
        )
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    fold_of_group, filled = np.zeros(len(sizes), dtype=int), np.zeros(folds, dtype=int)
    for group in sorted(shuffled, key=lambda group: -sizes[group]):
        fold_of_group[group] = filled.argmin()
        filled[fold_of_group[group]] += sizes[group]
    return fold_of_group[groups]


def split_fold(pairs: Sequence[P], assigned: np.ndarray, fold: int) -> tuple[list[P], list[P]]:
    """The pairs to train on, and those of `fold`."""
    return (
        [pair for pair, at in zip(pairs, assigned, strict=True) if at != fold],
        [pair for pair, at in zip(pairs, assigned, strict=True) if at == fold],
    )


def hold_out(pairs: Sequence[P], share: float, seed: int = 0) -> tuple[list[P], list[P]]:
    """The pairs to train on, and one fold of about `share`: the last, as the first is largest."""
    if not share:
        return list(pairs), []
    folds = max(2, round(1 / share))
    return split_fold(pairs, assign_folds(pairs, folds, seed), folds - 1)
