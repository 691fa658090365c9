"""Tell whether a snippet has a subject of its own, or takes it from the text before it."""

import re

from clinsts.text.knowledge import table, word_list

_WORDS = re.compile(r"[^\W\d_]+").findall
_ELEMENT = re.compile(r"[a-pr-wyz][a-z]:? \d").match  # "Na 140" and "Mg 1.8" name a test
_LONGEST_ANSWER = 80
_OPENING = 40  # characters that hold a sentence's subject
_SUBJECTLESS = frozenset().union(
    *map(word_list, ("subjectless", "answers", "filler", "kinsmen", "kinswomen"))
)
_RELATIVES = word_list("kinsmen") | word_list("kinswomen") | word_list("relatives")
_PRONOUNS, _OUTCOMES = word_list("pronouns"), word_list("outcomes")
_NOT_REFERRING = tuple(f"{phrase} " for phrase in table("sections")["referring"]["not"])
_TELLING = _PRONOUNS | _OUTCOMES | _RELATIVES


def is_ordinary(key: str) -> bool:
    """A quick test, for a key with no colon: it has a subject, and that is no relative."""
    opening = key.split(" ", 2)
    if not _TELLING.isdisjoint(opening):
        return False
    if len(key) > _LONGEST_ANSWER:
        return True
    last = key.rpartition(" ")[2]
    return (last not in _SUBJECTLESS and last.isalpha()) or not lacks_subject(key)


def lacks_subject(key: str) -> bool:
    """True of "none", "5/10", "will replete" and "it was stopped"."""
    first, _, rest = key[:_OPENING].partition(" ")
    second = rest.partition(" ")[0]
    if first in _PRONOUNS:
        return not (key[5:6].isdigit() or f"{key[:_OPENING]} ".startswith(_NOT_REFERRING))
    if first[-1:] == ":" and first[:-1] in word_list("properties"):
        return True
    if first in _OUTCOMES and second in word_list("because"):
        return True
    if (first.isalpha() and first not in _SUBJECTLESS) or (
        second.isalpha() and second not in _SUBJECTLESS
    ):
        return False
    return is_answer(key) and not _ELEMENT(key)


def is_answer(key: str) -> bool:
    """Whether the words only say how, how much or how often."""
    return len(key) <= _LONGEST_ANSWER and _SUBJECTLESS.issuperset(_WORDS(key))


def relative_named(key: str) -> tuple[str, ...]:
    """The pronouns that, opening the next sentence, would mean the relative who opens this one."""
    opening = key[:_OPENING].split(" ", 2)[:2]
    if _RELATIVES.isdisjoint(opening):
        return ()
    if not word_list("kinsmen").isdisjoint(opening):
        return ("he ", "his ")
    return () if word_list("kinswomen").isdisjoint(opening) else ("she ", "her ")


def states_frame(key: str, frame: str) -> bool:
    """Whether the words say what their header does, as "Mother had gout" under FAMILY HISTORY."""
    if frame == "family":
        return not _RELATIVES.isdisjoint(_WORDS(key[:_OPENING])[:3])
    return frame == "allergy" and not word_list("allergic").isdisjoint(_WORDS(key))
