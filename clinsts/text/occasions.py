"""Tell whether the same words, written later, would report something new."""

from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa

from clinsts.text.sentence_types import read_classifier

OCCASIONS = STANDING, EPISODE, DAY = "standing", "episode", "day"
_HOUR_US = 3600 * 10**6
_DAY_US = 24 * _HOUR_US
_classifier = cache(read_classifier)


def occasions_of(texts: pa.Array, classifier: Path) -> np.ndarray:
    distinct = texts.dictionary_encode()
    found = _classifier(classifier).classify(distinct.dictionary)
    return np.array(found, object)[distinct.indices.to_numpy()]


def is_one_occasion(occasion: np.ndarray, then: np.ndarray, now: np.ndarray) -> np.ndarray:
    """Of pairs of notes, by their times in microseconds or NaN. Only UTC's day is known."""
    is_one_day = (now - then <= 6 * _HOUR_US) & (now // _DAY_US == then // _DAY_US)
    is_long_ago = now - then > 14 * _DAY_US
    return (is_one_day | (occasion != DAY)) & ~(is_long_ago & (occasion == EPISODE))
