"""Tell whether the same words, written later, would report something new."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from clinsts.text.sentence_types import read_classifier

OCCASIONS = STANDING, EPISODE, DAY = "standing", "episode", "day"
_HOUR_US = 3600 * 10**6
_DAY_US = 24 * _HOUR_US
_classifier = cache(read_classifier)


def occasions_of(texts: Sequence[str], classifier: Path) -> list[str]:
    return _classifier(classifier).classify(texts)


def is_one_occasion(occasion: str, then: int | None, now: int | None) -> bool:
    """Of two notes, by their times in microseconds. The local day is not known, only UTC's."""
    if occasion == STANDING or then is None or now is None:
        return occasion != DAY
    if occasion == EPISODE:
        return now - then <= 14 * _DAY_US
    return now - then <= 6 * _HOUR_US and now // _DAY_US == then // _DAY_US
