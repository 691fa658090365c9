"""Tell whether a snippet has a subject of its own, or takes it from the text before it."""

import re
from functools import cache

from clinsts.text.knowledge import table, word_list

_WORDS = re.compile(r"[^\W\d_]+").findall
_LONGEST_ANSWER = 80
_OPENING = 40  # characters that hold a sentence's subject
_KIN = {"he": "kinsmen", "his": "kinsmen", "she": "kinswomen", "her": "kinswomen"}


def lacks_subject(key: str) -> bool:
    """True of "none", "5/10", "will replete" and "it was stopped"."""
    first = key[:_OPENING].partition(" ")[0]
    if first in word_list("pronouns"):
        return not (key[5:6].isdigit() or f"{key[:_OPENING]} ".startswith(_not_referring()))
    if first.isalpha() and first not in _subjectless():
        return False
    return is_answer(key)


def is_answer(key: str) -> bool:
    """Whether the words only say how, how much or how often."""
    return len(key) <= _LONGEST_ANSWER and _subjectless().issuperset(_WORDS(key))


def means_relative(key: str, before: str) -> bool:
    """Whether "she" is the mother with whom the sentence before opened."""
    kin = _KIN.get(key[:4].partition(" ")[0])
    return kin is not None and not word_list(kin).isdisjoint(before[:_OPENING].split()[:2])


def states_frame(key: str, frame: str) -> bool:
    """Whether the words say what their header does, as "Mother had gout" under FAMILY HISTORY."""
    if frame == "family":
        return not _relatives().isdisjoint(_WORDS(key[:_OPENING])[:3])
    return frame == "allergy" and not word_list("allergic").isdisjoint(_WORDS(key))


@cache
def _subjectless() -> frozenset[str]:
    return word_list("subjectless") | word_list("answers") | word_list("filler")


@cache
def _relatives() -> frozenset[str]:
    return word_list("kinsmen") | word_list("kinswomen") | word_list("relatives")


@cache
def _not_referring() -> tuple[str, ...]:
    return tuple(f"{phrase} " for phrase in table("sections")["referring"]["not"])
