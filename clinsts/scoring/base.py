"""What the rest of the package may assume of a model."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

TextPair = tuple[str, str]
MAX_SCORE = 5.0


class Scorer(Protocol):
    """Similarity of raw sentences: symmetric, and the same whatever else is in the batch."""

    @property
    def name(self) -> str: ...

    def score(self, pairs: Sequence[TextPair]) -> np.ndarray:
        """One score from 0 to 5 for each pair, in order."""


class Coverage(Protocol):
    """Whether an earlier sentence says all that a later one does."""

    @property
    def name(self) -> str: ...

    def covers(self, pairs: Sequence[TextPair]) -> np.ndarray:
        """For each raw (earlier, later), the probability that earlier entails later."""


def canonical_order(first: str, second: str) -> TextPair:
    """Longer first, which makes any model symmetric for the price of one pass."""
    return (first, second) if (len(first), first) >= (len(second), second) else (second, first)
