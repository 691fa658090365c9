"""Walk through one patient's snippets, and pick for each the few pairs that the judge should see.

A wording that is said for the first time meets the nearest earlier ones. A wording that is said
again meets the nearest of those said in between, since one of them may have outdated it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from clinsts.scoring.judge.retriever import LENGTH, Retriever, Sketch

POOL = 4096  # the wordings said most lately, which bounds the cost of a long chart
_BLOCK = 256  # snippets compared at once
_WEIGHED_TOGETHER = 4096  # candidates
_NEAREST, _NEAREST_SINCE, _OF_A_CLASS = 8, 4, 2
_MOST_PAIRS = 3
_LIKELY = 0.05  # enough to be judged beside a far likelier pair
_FLOOR_BESIDE = 0.7  # the lines of one note are often alike, and seldom repeat each other
_LEAST_COSINE = 0.15
_LATEST_BONUS = 0.05  # of many like values, the last is the one that a new one replaces


class Saying(NamedTuple):
    """One snippet. Wordings and notes are numbered in the order in which they first appear."""

    wording: int
    note: int


class Candidate(NamedTuple):
    saying: int  # the one that needs this pair
    earlier: int  # a wording said before it
    later: int  # its own wording
    said: int  # when the earlier was last said
    related: float


class Found(NamedTuple):
    """Many candidates, before they are weighed."""

    places: np.ndarray  # a row of the first four fields of each
    is_beside: np.ndarray  # within one note
    features: np.ndarray


_Meeting = tuple[int, int, int, int, bool]  # a candidate's places, and whether it is a first saying


def _choose(candidates: list[Candidate]) -> list[Candidate]:
    """Of one saying's candidates: the likeliest, and the latest of those that come near it."""
    if len(candidates) < 2:
        return candidates
    ranked = sorted(candidates, key=attrgetter("related", "said"), reverse=True)
    close = [one for one in ranked if one.related >= min(ranked[0].related / 4, _LIKELY)]
    return list(dict.fromkeys([close[0], max(close, key=attrgetter("said")), *close]))[:_MOST_PAIRS]


class Search:
    def __init__(self, retriever: Retriever, sketches: Sequence[Sketch], sayings: Sequence[Saying]):
        self._retriever, self._sketches, self._sayings = retriever, sketches, sayings
        self._vectors = np.array([sketch.vector for sketch in sketches], np.float32)
        self._wordings, self._notes = np.array(sayings).T
        self._last = [-1] * len(sketches)  # the saying in which each wording last stood
        self._last_before = np.array(self._last)  # the same, as a block begins
        self._best = np.zeros(len(sketches))  # the cosine of each with its nearest earlier wording
        self._of_class: defaultdict[str, list[int]] = defaultdict(list)
        self._asked: set[tuple[int, int]] = set()
        self.start = 0  # the first saying to search for
        self._said_in: defaultdict[int, set[int]] = defaultdict(set)
        for wording, note in sayings:
            self._said_in[note].add(wording)

    def go_on_from(self, done: "Search") -> None:
        """Take over the work of a finished search of this chart's first notes."""
        known, self.start, self._asked = len(done._last), len(done._sayings), done._asked.copy()
        self._last[:known] = self._last_before[:known] = done._last
        self._best[:known] = done._best
        self._of_class.update((name, own[-_OF_A_CLASS:]) for name, own in done._of_class.items())

    def chosen(self, floor: float) -> Iterator[Candidate]:
        """Each pair of wordings once in each order, for the first saying that needs it."""
        asked = self._asked
        for places, is_beside, features in self.candidates():
            related = self._retriever.relatedness(features)
            likely = related >= np.where(is_beside, _FLOOR_BESIDE, floor)
            found = map(Candidate, *places[likely].T.tolist(), related[likely].tolist())
            for _, own in groupby(found, attrgetter("saying")):
                for one in _choose([c for c in own if (c.earlier, c.later) not in asked]):
                    asked.add((one.earlier, one.later))
                    yield one

    def candidates(self) -> Iterator[Found]:
        """In the order of their sayings, and never one saying's in two parts."""
        start, found = self.start, []
        for _, note in groupby(self._sayings[start:], attrgetter("note")):
            end = start + sum(1 for _ in note)
            for at in range(start, end, _BLOCK):
                found += self._block(np.arange(at, min(end, at + _BLOCK)))
                if len(found) >= _WEIGHED_TOGETHER:
                    yield self._described(found)
                    found = []
            start = end
        if found:
            yield self._described(found)

    def _described(self, found: list[_Meeting]) -> Found:
        table = np.fromiter(chain.from_iterable(found), np.int64).reshape(len(found), -1)
        rows, others, owns, said, is_first = table.T
        products = np.einsum("ij,ij->i", self._vectors[others], self._vectors[owns])
        cosines, firsts = products.astype(float) / LENGTH**2, np.flatnonzero(is_first)
        self._best[owns[firsts]] = -1
        np.maximum.at(self._best, owns[firsts], cosines[firsts])
        both = np.sort(table[:, 1:3]).T
        met, places = np.unique(both, return_inverse=True)
        sketches = [self._sketches[at] for at in met.tolist()]
        features = self._retriever.features(sketches, *places.reshape(both.shape))
        features = np.column_stack([cosines, self._best[both[1]] - cosines, features])
        return Found(table[:, :4], self._notes[said] == self._notes[rows], features)

    def _block(self, rows: np.ndarray) -> list[_Meeting]:
        own, firsts = np.unique(self._wordings[rows], return_index=True)
        own, rows = own[np.argsort(firsts)], rows[np.sort(firsts)]
        last = self._last_before
        before, pool = last[own], self._pool(own)
        said_here = np.full(len(last), rows[-1] + 1)
        said_here[own] = rows
        said = np.where(said_here[pool] < rows[:, None], said_here[pool], last[pool])
        cosines = self._vectors[own] @ self._vectors[pool].T / np.float64(LENGTH**2)
        ranks = cosines + _LATEST_BONUS / (1 + self._notes[rows[0]] - self._notes[said.clip(0)])
        notes_end = np.searchsorted(self._notes, self._notes[before], "right") - 1
        since = np.where(before < 0, -1, np.where(notes_end < rows, notes_end, before))
        ranks[(said <= since[:, None]) | (cosines < _LEAST_COSINE)] = -1
        order = np.argsort(-ranks, kind="stable")[:, :_NEAREST]
        nearest = np.where(np.take_along_axis(ranks, order, 1) > 0, pool[order], -1).tolist()
        found: list[_Meeting] = []
        for row, wording, others, after in zip(
            rows.tolist(), own.tolist(), nearest, since.tolist(), strict=True
        ):
            met = self._meets(wording, [one for one in others if one >= 0], after)
            found += [(row, other, wording, self._last[other], after < 0) for other in met]
            self._last[wording] = row
        last[own] = rows
        return found

    def _pool(self, own: np.ndarray) -> np.ndarray:
        known = np.flatnonzero(self._last_before >= 0)
        if len(known) > POOL:
            known = known[np.argpartition(self._last_before[known], -POOL)[-POOL:]]
        return np.union1d(known, own)

    def _meets(self, own: int, nearest: list[int], since: int) -> Iterable[int]:
        classes = self._sketches[own].classes
        kin = [other for name in classes for other in self._of_class[name][-_OF_A_CLASS:]]
        if since < 0:
            for name in classes:
                self._of_class[name].append(own)
            return dict.fromkeys(nearest + kin)
        beside = self._said_in[self._sayings[self._last[own]].note]
        later = [other for other in kin if self._last[other] > since]
        nearest = [other for other in nearest if other not in beside][:_NEAREST_SINCE]
        return [other for other in dict.fromkeys(nearest + later) if other not in beside]
