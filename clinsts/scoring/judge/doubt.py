"""Weigh an answer with the retriever's, and tell which of the screen's answers can stand."""

import numpy as np

from clinsts.scoring.judge.files import Cuts
from clinsts.scoring.judge.reading import EVEN

SURE, EVEN_ODDS = 0.95, 0.5
_RETRIEVERS_SAY = 0.6  # beside the judge's 1


def weighed(chance: np.ndarray, related: np.ndarray) -> np.ndarray:
    """The judge may find a link between two things that the retriever knows to be unrelated."""
    related = np.minimum(related, SURE)
    prior = (related / (1 - related) * (1 - EVEN) / EVEN) ** _RETRIEVERS_SAY
    return chance * prior / (chance * prior + 1 - chance)


def is_clear(values: np.ndarray, related: np.ndarray, cuts: Cuts) -> np.ndarray:
    """Whether each answer is plainly `new` or `changed`. Only the network may hide a snippet."""
    covered, changed = (weighed(chance, related) for chance in values[:, :2].T)
    is_kept = (covered <= 1 - cuts.early) & (values[:, 0] < min(EVEN_ODDS, cuts.covered))
    return is_kept & ((changed < cuts.outdates) | (changed >= cuts.changed))
