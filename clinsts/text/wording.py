"""What can be told of a snippet word by word, quickly enough to do for every one."""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from clinsts.text.facts.items import Item, read_items
from clinsts.text.knowledge import table, word_list
from clinsts.text.facts.lexicon import (
    DRUG,
    NEGATED,
    NEGATION,
    NUMBER,
    SITE,
    SUBJECT_KINDS,
    lexicon,
    stems_of,
)
from clinsts.text.normalize.words import Brands, normal_words
from clinsts.text.opposites import topic_names, topics_of
from clinsts.text.normalize.stems import stem

# Marks, which no term can be mistaken for.
ANCHORED, HAS_DRUG, HAS_SITE, HAS_NUMBER = "#anchored", "#drug", "#site", "#number"
DENIES, NAMES_RELATIVE, NAMES_ALLERGY, ON_THE_DAY = "#denies", "#relative", "#allergy", "#day"
TELLS_EVENT = "#event"
_MARKS = frozenset(
    {ANCHORED, HAS_DRUG, HAS_SITE, HAS_NUMBER, DENIES, NAMES_RELATIVE, NAMES_ALLERGY}
    | {ON_THE_DAY, TELLS_EVENT}
)
_MARK_OF_KIND = {DRUG: HAS_DRUG, SITE: HAS_SITE, NUMBER: HAS_NUMBER, "experiencer": NAMES_RELATIVE}
_MARK_OF_KIND |= {NEGATION: DENIES, NEGATED: DENIES}
_TYPOGRAPHY = str.maketrans("‘’“”–‐‑−", "''\"\"----", "\u200b\ufeff\xad")
_BROKEN_WORD = re.compile(r"(?<=[a-z]{2}-)[ \t]*\r?\n\s*(?=[a-z])")
_MOST_WORDS_KEPT = 300_000


class Wording(NamedTuple):
    key: str
    terms: frozenset[str]
    marks: frozenset[str]
    topics: frozenset[str]  # see opposites.ini


def copy_key(text: str) -> str:
    """Equal for texts that differ only in case, spacing, typography or a closing stop."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_TYPOGRAPHY)
    key = " ".join(text.lower().split())
    if "- " in key:
        key = " ".join(_BROKEN_WORD.sub("", text).lower().split())
    return key.rstrip(".,; ") or key


def speaks_of_the_day(lower_text: str) -> bool:
    return bool(_occasion().search(lower_text))


class Vocabulary(dict[str, frozenset[str]]):
    """The terms and marks of each word as it is written, worked out on first sight."""

    def __init__(self, brands: Brands, drugs: Mapping[str, str]) -> None:
        self.brands, self.drugs = brands, drugs
        self.drug_terms: set[str] = set()

    def wording(self, text: str, key: str) -> Wording:
        found = frozenset().union(*map(self.__getitem__, text.split()))
        marks = found & _MARKS
        if ON_THE_DAY in marks and not speaks_of_the_day(key):
            marks -= {ON_THE_DAY}
        topics = found & topic_names()
        return Wording(key, found - _MARKS - topics if topics else found - _MARKS, marks, topics)

    def __missing__(self, word: str) -> frozenset[str]:
        if len(self) > _MOST_WORDS_KEPT:
            self.clear()
        is_closed = word[-1] in ".,;" and word[:-1].isalpha()
        self[word] = self[word[:-1]] if is_closed else self._read(word)
        return self[word]

    def _read(self, word: str) -> frozenset[str]:
        words = normal_words(word, self.brands)
        items = read_items(words, self.drugs)
        self.drug_terms.update(item.key for item in items if item.kind == DRUG)
        found = {tag for item in items for tag in _tags(item)} | topics_of(words)
        if not _occasion_words().isdisjoint(re.split(r"[^\w/]+", word.lower())):
            found.add(ON_THE_DAY)
        if not word_list("events").isdisjoint(words):
            found.add(TELLS_EVENT)
        found.update(_states_by_word().get(stem(word.lower().strip(".,;:")), ()))
        return frozenset(found)


def _tags(item: Item) -> list[str]:
    tags = [_MARK_OF_KIND[item.kind]] if item.kind in _MARK_OF_KIND else []
    if item.key == "allergy":
        tags.append(NAMES_ALLERGY)
    if item.kind.startswith("state"):
        tags += [item.kind, ANCHORED]
    if item.kind in SUBJECT_KINDS:
        # A term of several words is found by each of them.
        tags += {item.key, *map(stem, item.key.split())} if " " in item.key else [item.key]
        if stem(item.text) not in stems_of("subjectless") and item.text[0].isalpha():
            tags.append(ANCHORED)
    return tags


@cache
def _states_by_word() -> dict[str, set[str]]:
    """Lets "room air" be found from "nasal cannula", with which it shares no word."""
    states: dict[str, set[str]] = {}
    for phrase, entry in lexicon().values.items():
        for word in stems_of("names_a_state").intersection(phrase):
            if entry.kind.startswith("state"):
                states.setdefault(word, set()).add(entry.kind)
    return states


@cache
def _occasion() -> re.Pattern[str]:
    phrases = table("cues")["occasion"]["words"]
    return re.compile(rf"(?<![\w/])(?:{'|'.join(map(re.escape, phrases))})(?![\w/])")


@cache
def _occasion_words() -> frozenset[str]:
    phrases = table("cues")["occasion"]["words"]
    return frozenset(phrase.split()[-1] for phrase in phrases)
