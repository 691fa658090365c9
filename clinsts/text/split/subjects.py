"""Tell whether a snippet has a subject of its own, or takes it from the text before it."""

import re
from functools import cache

from clinsts.text.knowledge import table, word_list

_WORDS = re.compile(r"[^\W\d_]+").findall
_ELEMENT = re.compile(r"[a-pr-wyz][a-z]:? \d").match  # "Na 140" and "Mg 1.8" name a test
_LONGEST_ANSWER = 80
_OPENING = 40  # characters that hold a sentence's subject


def lacks_subject(key: str) -> bool:
    """True of "none", "5/10", "will replete" and "it was stopped"."""
    first, _, rest = key[:_OPENING].partition(" ")
    if first in word_list("pronouns"):
        return not (key[5:6].isdigit() or f"{key[:_OPENING]} ".startswith(_not_referring()))
    if first in word_list("outcomes") and rest.partition(" ")[0] in word_list("because"):
        return True
    if first.isalpha() and first not in _subjectless():
        return False
    return is_answer(key) and not _ELEMENT(key)


def is_answer(key: str) -> bool:
    """Whether the words only say how, how much or how often."""
    return len(key) <= _LONGEST_ANSWER and _subjectless().issuperset(_WORDS(key))


def relative_named(key: str) -> tuple[str, ...]:
    """The pronouns that, opening the next sentence, would mean the relative who opens this one."""
    opening = key[:_OPENING].split(" ", 2)[:2]
    if _relatives().isdisjoint(opening):
        return ()
    if not word_list("kinsmen").isdisjoint(opening):
        return ("he ", "his ")
    return () if word_list("kinswomen").isdisjoint(opening) else ("she ", "her ")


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
