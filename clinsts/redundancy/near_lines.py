"""What stands, told without a model: a near line with facts of its own outdates a copy."""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from clinsts.ontology.mesh import MeshIndex
from clinsts.redundancy.chart import ChartState
from clinsts.redundancy.standing import Link
from clinsts.text.facts.items import Item, read_items
from clinsts.text.facts.lexicon import DRUG, NEGATED, NEGATION, SUBJECT_KINDS
from clinsts.text.facts.quantities import is_unit
from clinsts.text.normalize.stems import stem
from clinsts.text.normalize.words import normal_words

_FOLLOWED = 50  # lines for each term
_MOST_WORDS_KEPT = 300_000
_DENIAL, _NUMBER = "=no", "=number"
_NEWS = ("action", "trend", "course")
_TELLING = ("side", "route", "action", "trend", "status", "severity", "state", "value", "frequency")


class _Tags(NamedTuple):
    terms: frozenset[str]
    facts: frozenset[str]  # numbers, sides, actions, denials and the like


class _Vocabulary(dict[str, frozenset[str]]):
    """The tags of each word as it is written, worked out on first sight. A fact's begins with =."""

    def __init__(self, mesh: MeshIndex) -> None:
        self._brands, self._drug_names = mesh.brands(), mesh.drug_names()
        self.facts: set[str] = set()
        self.drugs: set[str] = set()

    def tags(self, text: str) -> _Tags:
        found = frozenset().union(*map(self.__getitem__, text.split()))
        return _Tags(found - self.facts, found & self.facts)

    def __missing__(self, word: str) -> frozenset[str]:
        if len(self) > _MOST_WORDS_KEPT:
            self.clear()
        is_closed = word[-1] in ".,;:" and word[:-1].isalpha()
        self[word] = self[word[:-1]] if is_closed else self._read(word)
        return self[word]

    def _read(self, word: str) -> frozenset[str]:
        terms, facts = set(), set()
        for item in read_items(normal_words(word, self._brands), self._drug_names):
            if item.kind in SUBJECT_KINDS and not is_unit(item.text):
                terms |= set(map(stem, item.key.split()))
                self.drugs |= {item.key} if item.kind == DRUG else set()
            elif item.kind in (NEGATION, NEGATED):
                facts.add(_DENIAL)
            elif item.quantity:
                facts |= {_NUMBER, f"={item.quantity.amount}"}
            elif item.kind.startswith(_TELLING) and item.key != "continue":
                facts |= {f"={item.key}"}
                terms |= {item.kind} if item.kind.startswith("state") else set()
        self.facts |= facts
        return frozenset(terms | facts)


_vocabulary = lru_cache(maxsize=2)(_Vocabulary)


class NearLines:
    def __init__(self, chart: ChartState) -> None:
        self._chart, self._vocabulary = chart, _vocabulary(chart.mesh)
        self._tags = list(map(self._vocabulary.tags, chart.said))
        self._kept: defaultdict[str, list[int]] = defaultdict(list)  # rows, by term

    def covers(self, row: int, wording: int) -> list[Link]:
        return []

    def outdating(self, source: int, row: int) -> Link | None:
        chart, since, rows = self._chart, self._chart.last[source], set()
        for term in self._tags[source].terms:
            kept = self._kept.get(term)
            if kept and kept[-1] > since:
                rows.update(kept[-_FOLLOWED:])
        then = chart.note_of[since]
        beside = chart.said_in[then] if then != chart.note_of[row] else ()
        for at in sorted(rows, reverse=True):
            other = chart.wording_of[at]
            if at > since and other not in beside and self._opposes(other, source):
                return Link(other)
        return None

    def replaced(self, row: int) -> Link | None:
        return None

    def novelty(self, wording: int) -> float | None:
        return None

    def kept(self, row: int) -> None:
        for term in self._tags[self._chart.wording_of[row]].terms:
            self._kept[term].append(row)

    def _opposes(self, other: int, own: int) -> bool:
        theirs, ours = self._tags[other], self._tags[own]
        shared = theirs.terms & ours.terms
        drugs = self._vocabulary.drugs
        if shared.isdisjoint(drugs):
            is_near = 2 * len(shared) >= min(len(theirs.terms), len(ours.terms))
            if not is_near or not (drugs.isdisjoint(theirs.terms) or drugs.isdisjoint(ours.terms)):
                return False
        is_edit = len(theirs.terms - shared) == len(ours.terms - shared) == 1 < len(shared)
        if not is_edit and theirs.facts <= ours.facts and _DENIAL not in ours.facts - theirs.facts:
            return False
        # Word by word they may differ, so they are worth reading as sentences.
        old, new = self._chart.exact(own).facts, self._chart.exact(other).facts
        return _conflict(old, new) or (is_edit and {i.key for i in new} != {i.key for i in old})


def _conflict(old: list[Item], new: list[Item]) -> bool:
    """Whether `new` denies what `old` says, does something about it, or gives it another value."""
    said = {(item.key, item.negated) for item in old}
    amounts = {item.quantity.amount for item in old if item.quantity and not item.quantity.unit}
    slots = {_slot(item) for item in old}
    for item in new:
        if (item.key, item.negated) in said or item.key == "continue":
            continue
        if (item.key, not item.negated) in said or item.kind in _NEWS:
            return True
        if item.quantity and (item.quantity.amount in amounts or not item.quantity.unit):
            written = {other.quantity.amount for other in old if other.quantity}
            if written and item.quantity.amount not in written:
                return True
        elif item.kind not in SUBJECT_KINDS and _slot(item) in slots:
            return True
    return False


def _slot(item: Item) -> tuple[str, str]:
    return item.kind, item.quantity.unit if item.quantity else ""
