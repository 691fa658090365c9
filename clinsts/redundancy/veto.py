"""Keep a text that has a number, unit, drug, side, sign or tick of its own, whatever models say."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from clinsts.ontology.concept import Mention
from clinsts.ontology.hierarchy import hierarchy_of
from clinsts.ontology.mesh import MeshIndex
from clinsts.scoring.judge.reading import word_key
from clinsts.text.facts.items import Item
from clinsts.text.facts.lexicon import DRUG
from clinsts.text.facts.statement import read_facts

_NUMERAL = re.compile(r"(?<![\w.])-?\d*\.?\d+\+*|\d*\.?\d+")
_TICKS = frozenset({"[x]", "[X]", "[]"})
_SIGNS = frozenset({"positive", "negative"})
_OPPOSITE = {">": "<", "<": ">", "positive": "negative", "negative": "positive"}


class Exact:
    """The numbers, units, drugs, sides, signs and ticks of a normalised text."""

    def __init__(self, words: Sequence[str], mentions: Sequence[Mention], mesh: MeshIndex) -> None:
        self.words, self.mentions, self._mesh = words, mentions, mesh

    @cached_property
    def facts(self) -> list[Item]:
        return read_facts(self.words, self._mesh.drug_names())

    def vetoes(self, later: "Exact") -> bool:
        checks = self._numbers, self._drugs, self._sides, self._signs, self._ticks, self._capitals
        return self.words != later.words and any(any(check(later)) for check in checks)

    def _numbers(self, later: "Exact") -> Iterator[bool]:
        theirs = [item for item in later.facts if item.quantity]
        own = [item for item in self.facts if item.quantity] if theirs else []
        for item in theirs:
            if all(item.key != old.key for old in own):
                written = _numerals(item.text)
                yield not written <= self._written_numbers
                alike = [old for old in own if _numerals(old.text) == written]
                yield bool(alike) and all(_clash(old, item) for old in alike)

    @cached_property
    def _written_numbers(self) -> set[str]:
        return _numerals(" ".join(["1", *self.words, *(item.key for item in self.facts)]))

    def _drugs(self, later: "Exact") -> Iterator[bool]:
        drugs = [item for item in later.facts if item.kind == DRUG]
        keys = set(map(word_key, self.words)) if drugs else ()
        for item in drugs:
            if item.key not in keys:
                ancestors = hierarchy_of(self._mesh).ancestors
                named = {m.concept.id for m in later.mentions if m.start <= item.start < m.end}
                yield all(named.isdisjoint(ancestors(m.concept)) for m in self.mentions)

    def _sides(self, later: "Exact") -> Iterator[bool]:
        if not (theirs := {item.key for item in later.facts if item.kind == "side"}):
            return
        own = {item.key for item in self.facts if item.kind == "side"}
        if own and len(own | theirs) > len(own):
            # Both sides are the left and the right, which is for the judge to see.
            yield len(own) == 1 and not ("bilateral" in own and len(theirs) == 2)
        yield not own and bool(theirs - {"bilateral"})

    def _signs(self, later: "Exact") -> Iterator[bool]:
        """The normaliser spells the sign of ER+ as a word."""
        if _SIGNS.isdisjoint(later.words):
            return
        own, theirs = ({p for p in pairwise(t.words) if p[1] in _SIGNS} for t in (self, later))
        for word, sign in theirs - own:
            yield (word, _OPPOSITE[sign]) in own

    def _ticks(self, later: "Exact") -> Iterator[bool]:
        if _TICKS.isdisjoint(self.words):
            return
        own, theirs = (
            {pair for pair in pairwise(["", *text.words, ""]) if not _TICKS.isdisjoint(pair)}
            for text in (self, later)
        )
        yield not theirs <= own

    def _capitals(self, later: "Exact") -> Iterator[bool]:
        """The normaliser leaves capitals only where they are the meaning, as in MU and mU."""
        for word in set(later.words).difference(self.words, map(str.lower, later.words)):
            own = [known for known in self.words if known.lower() == word.lower()]
            yield bool(own) and own[-1] != word.lower()


def _numerals(text: str) -> set[str]:
    return {word_key(found).lstrip("0") or "0" for found in _NUMERAL.findall(text)}


def _clash(old: Item, new: Item) -> bool:
    """The same figure in another unit, or on the other side of a bound."""
    assert old.quantity and new.quantity
    if _OPPOSITE.get(old.key[0]) == new.key[0]:
        return True
    units = [item.key.rpartition(" ")[2].partition("/")[0] for item in (old, new)]
    amounts = [_numerals(item.key) for item in (old, new)]
    has_units = old.quantity.unit and new.quantity.unit and old.kind == new.kind
    return bool(has_units) and (units[0] != units[1] or amounts[0] != amounts[1])
