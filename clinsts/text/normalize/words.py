"""Rewrite a sentence in one spelling: shorthand expanded, brands as ingredients, one name a thing.

The result is what models read and what facts are taken from.
"""

import re
from functools import cache, cached_property
from itertools import compress, count
from typing import NamedTuple

from clinsts.text.knowledge import raw_table, table, word_list
from clinsts.text.normalize.phrases import PhraseTable
from clinsts.text.normalize.tokens import tokenize

_PERSONAL = frozenset({"he", "she", "him", "his", "her", "patient"})
_CONTEXT_WORDS = 8
_SPACE_BEFORE_MARK = re.compile(r" (?=[,.;:)%?])|(?<=\() ")


class _Sense(NamedTuple):
    expansion: list[str]
    spelling: tuple[str, ...] | None  # set where only this exact case counts
    context: re.Pattern[str] | None


class Brands(dict[str, str]):
    """Drug names, and what to write in their place."""

    @cached_property
    def renamings(self) -> PhraseTable[list[str]]:
        """The synonyms first, since they may say more of a brand than its ingredients."""
        renamings: PhraseTable[list[str]] = PhraseTable()
        for group in table("synonyms").values():
            for name, others in group.items():
                # A name maps to itself, so that no shorter synonym matches inside it.
                for phrase in (name, *others):
                    renamings.add(tokenize(phrase), name.split())
        for name, ingredients in self.items():
            words = name.split()
            if len(words[0]) > 2 and words[0].isalpha():
                renamings.add(words, [word for word in tokenize(ingredients) if word != "/"])
        return renamings


NO_BRANDS = Brands()


def normalize(text: str, brands: Brands) -> str:
    return _SPACE_BEFORE_MARK.sub("", " ".join(normal_words(text, brands)))


def normal_words(text: str, brands: Brands) -> list[str]:
    # In a sentence of capitals, case says nothing: OR is then not an operating room.
    shouted = text.isupper() and text.count(" ") > 3
    words = _expand(tokenize(text.lower() if shouted else text))
    return _impersonal(_rename(words, brands))


def _expand(tokens: list[str]) -> list[str]:
    plain = words = list(map(str.lower, tokens))
    if not (cased := word_list("cased")).isdisjoint(tokens):
        plain = [token if token in cased else token.lower() for token in tokens]
    expanded: list[str] = []
    done = 0
    for start, (end, senses) in _senses().candidates(words).items():
        for sense in senses if start >= done else ():
            if _applies(sense, tokens, words, start, end):
                expanded += plain[done:start] + sense.expansion
                done = end
                break
    return expanded + plain[done:]


def _applies(sense: _Sense, tokens: list[str], words: list[str], start: int, end: int) -> bool:
    if sense.spelling and sense.spelling != tuple(tokens[start:end]):
        return False
    if sense.context is None:
        return True
    around = [*words[max(0, start - _CONTEXT_WORDS) : start], "@", *words[end:][:_CONTEXT_WORDS]]
    return bool(sense.context.search(" ".join(around)))


def _rename(words: list[str], brands: Brands) -> list[str]:
    renamed: list[str] = []
    done = 0
    for start, (end, name) in brands.renamings.candidates(words).items():
        if start >= done:
            renamed += words[done:start] + name
            done = end
    return renamed + words[done:]


def _impersonal(words: list[str]) -> list[str]:
    """Say "the patient" throughout: to a model, "she" and "he" and "patient" are three people."""
    if _PERSONAL.isdisjoint(words):
        return words
    plain: list[str] = []
    padded, done = [*words, "."], 0
    for at in compress(count(), map(_PERSONAL.__contains__, words)):
        plain += words[done:at] + _for_person(padded[at - 1], words[at], padded[at + 1])
        done = at + 1
    return plain + words[done:]


def _for_person(before: str, word: str, after: str) -> list[str]:
    if word == "patient" and before not in (".", ",", ":"):
        return [word]
    owns = word == "her" and after.isalnum() and after not in word_list("after_object")
    return ["the"] if owns or word == "his" else ["the", "patient"]


@cache
def _senses() -> PhraseTable[list[_Sense]]:
    senses: PhraseTable[list[_Sense]] = PhraseTable()

    def add(short: str, expansion: str, context: str | None) -> None:
        spelling = tuple(tokenize(short))
        phrase = tuple(token.lower() for token in spelling)
        pattern = re.compile(context) if context else None
        senses.add(phrase, []).append(
            _Sense(expansion.split(), spelling if spelling != phrase else None, pattern)
        )

    for short, contexts in raw_table("ambiguous").items():
        for expansion, context in contexts.items():
            add(short, expansion, context)
    for group in table("abbreviations").values():
        for expansion, shorts in group.items():
            for short in shorts:
                add(short, expansion, None)
    return senses
