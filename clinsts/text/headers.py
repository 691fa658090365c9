"""Recognise section headers and say how deep each one stands."""

import re
from enum import IntEnum
from functools import cache, lru_cache

from clinsts.text.knowledge import table, word_list
from clinsts.text.normalize.words import NO_BRANDS, normal_words

_MOST_WORDS = 7
_PLAIN_LABEL = re.compile(r"[^\W\d_](?:[^\W\d_]|[ /&,'()-])*").fullmatch


class Level(IntEnum):
    SECTION = 0
    SIDE = 1  # RIGHT LEG
    SUBSECTION = 2
    LEAD_IN = 3  # not a header: a problem, or a line that introduces a list
    ITEM = 4  # a list item with indented items under it


@lru_cache(maxsize=20_000)
def header_words(label: str) -> tuple[str, ...]:
    words = normal_words(label.strip("#*=_-: \t"), NO_BRANDS)
    return tuple("and" if word == "/" else word for word in words if word not in ".,:()")


@cache
def _sections() -> frozenset[tuple[str, ...]]:
    return frozenset(tuple(name.split()) for name in table("sections")["names"]["section"])


@cache
def _systems() -> dict[tuple[str, ...], str]:
    systems = table("sections")["systems"]
    return {tuple(name.split()): system for system, names in systems.items() for name in names}


def names_a_section(words: tuple[str, ...]) -> bool:
    """Whether the words end in a section's name, as ONCOLOGIC HISTORY does."""
    return any(words[at:] in _sections() for at in range(len(words)))


def system_named(words: tuple[str, ...]) -> str:
    """The part of the body that the words name, or nothing."""
    return _systems().get(words, "")


@lru_cache(maxsize=20_000)
def header_level(label: str, alone: bool, has_colon: bool) -> Level | None:
    """The level of `label` as a header, or None where it is ordinary text.

    `alone` says that nothing follows it on its line.
    """
    label = " ".join(label.strip("#*=_-: \t").split())
    if label.count(" ") >= _MOST_WORDS or not _PLAIN_LABEL(label):
        return None
    words = header_words(label)
    if not _is_header(label, words, alone, has_colon):
        return None
    if not word_list("sides").isdisjoint(words):
        return Level.SIDE if len(words) > 1 else Level.LEAD_IN
    if system_named(words):
        return Level.SUBSECTION
    return Level.SECTION if names_a_section(words) or label.isupper() else Level.SUBSECTION


def _is_header(label: str, words: tuple[str, ...], alone: bool, has_colon: bool) -> bool:
    if words in _sections() or system_named(words):
        return has_colon or (alone and label[0].isupper())
    styled = label.isupper() or all(word[0].isupper() for word in label.split() if len(word) > 3)
    if not has_colon:
        return alone and styled and names_a_section(words) and not _reads_as_sentence(words)
    if label.isupper():
        return alone or names_a_section(words) or max(map(len, label.split())) > 5
    if _reads_as_sentence(words):
        return False
    return (alone and (styled or len(words) <= 3)) or (names_a_section(words) and len(words) <= 5)


def _reads_as_sentence(words: tuple[str, ...]) -> bool:
    return not word_list("not_in_headers").isdisjoint(words)
