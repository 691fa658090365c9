"""Walk through one patient's snippets, and pick for each the few pairs that the judge should see.

A wording that is said for the first time meets the nearest earlier ones. A wording that is said
again meets the nearest of those said in between, since one of them may have outdated it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from clinsts.scoring.judge.retriever import LENGTH, Features, Retriever, Sketch

POOL = 4096  # the wordings said most lately, which bounds the cost of a long chart
_BLOCK = 256  # snippets compared at once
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
    features: Features
    related: float = 0.0


def _choose(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Of one saying's candidates: the likeliest, and the latest of those that come near it."""
    ranked = sorted(candidates, key=attrgetter("related", "said"), reverse=True)
    close = [one for one in ranked if one.related >= min(ranked[0].related / 4, _LIKELY)]
    return list(dict.fromkeys([close[0], max(close, key=attrgetter("said")), *close]))[:_MOST_PAIRS]


class Search:
    def __init__(self, retriever: Retriever, sketches: Sequence[Sketch], sayings: Sequence[Saying]):
        self._retriever, self._sketches, self._sayings = retriever, sketches, sayings
        self._vectors = np.array([sketch.vector for sketch in sketches])
        self._wordings, self._notes = np.array(sayings).T
        self._last = np.full(len(sketches), -1)  # the saying in which each wording last stood
        self._best = [0.0] * len(sketches)  # the cosine of each with its nearest earlier wording
        self._of_class: defaultdict[str, list[int]] = defaultdict(list)
        self._said_in: defaultdict[int, set[int]] = defaultdict(set)
        for wording, note in sayings:
            self._said_in[note].add(wording)

    def chosen(self, floor: float) -> Iterator[Candidate]:
        """Each pair of wordings once in each order, for the first saying that needs it."""
        asked: set[tuple[int, int]] = set()
        for block in self.candidates():
            block = [one for one in block if (one.earlier, one.later) not in asked]
            related = self._retriever.relatedness([one.features for one in block])
            likely = (
                one._replace(related=chance)
                for one, chance in zip(block, related, strict=True)
                if chance >= (_FLOOR_BESIDE if self.is_beside(one) else floor)
            )
            for _, own in groupby(likely, attrgetter("saying")):
                for one in _choose(own):
                    asked.add((one.earlier, one.later))
                    yield one

    def is_beside(self, candidate: Candidate) -> bool:
        return self._sayings[candidate.said].note == self._sayings[candidate.saying].note

    def candidates(self) -> Iterator[list[Candidate]]:
        """Those of one block of snippets after another."""
        start = 0
        for _, note in groupby(self._sayings, attrgetter("note")):
            end = start + sum(1 for _ in note)
            for at in range(start, end, _BLOCK):
                yield list(self._block(np.arange(at, min(end, at + _BLOCK))))
            start = end

    def _block(self, rows: np.ndarray) -> Iterator[Candidate]:
        own, firsts = np.unique(self._wordings[rows], return_index=True)
        own, rows = own[np.argsort(firsts)], rows[np.sort(firsts)]
        before, pool = self._last[own], self._pool(own)
        said_here = np.full(len(self._last), rows[-1] + 1)
        said_here[own] = rows
        said = np.where(said_here[pool] < rows[:, None], said_here[pool], self._last[pool])
        cosines = self._vectors[own] @ self._vectors[pool].T / np.float64(LENGTH**2)
        ranks = cosines + _LATEST_BONUS / (1 + self._notes[rows[0]] - self._notes[said.clip(0)])
        notes_end = np.searchsorted(self._notes, self._notes[before], "right") - 1
        since = np.where(before < 0, -1, np.where(notes_end < rows, notes_end, before))
        ranks[(said <= since[:, None]) | (cosines < _LEAST_COSINE)] = -1
        order = np.argsort(-ranks, kind="stable")[:, :_NEAREST]
        nearest = np.where(np.take_along_axis(ranks, order, 1) > 0, pool[order], -1).tolist()
        for row, wording, others, after in zip(
            rows.tolist(), own.tolist(), nearest, since.tolist(), strict=True
        ):
            yield from self._of_saying(row, wording, [one for one in others if one >= 0], after)
            self._last[wording] = row

    def _pool(self, own: np.ndarray) -> np.ndarray:
        known = np.flatnonzero(self._last >= 0)
        if len(known) > POOL:
            known = known[np.argpartition(self._last[known], -POOL)[-POOL:]]
        return np.union1d(known, own)

    def _of_saying(self, row: int, own: int, nearest: list[int], since: int) -> Iterator[Candidate]:
        classes = self._sketches[own].classes
        kin = [other for name in classes for other in self._of_class[name][-_OF_A_CLASS:]]
        if since < 0:
            others = list(dict.fromkeys(nearest + kin))
            for name in classes:
                self._of_class[name].append(own)
        else:
            beside = self._said_in[self._sayings[self._last[own]].note]
            later = [other for other in kin if self._last[other] > since]
            nearest = [other for other in nearest if other not in beside][:_NEAREST_SINCE]
            others = [other for other in dict.fromkeys(nearest + later) if other not in beside]
        if not others:
            return
        cosines = (self._vectors[others] @ self._vectors[own] / np.float64(LENGTH**2)).tolist()
        if since < 0:
            self._best[own] = max(cosines)
        for other, cosine, said in zip(others, cosines, self._last[others].tolist(), strict=True):
            earlier, later_one = min(own, other), max(own, other)
            features = self._retriever.features(self._sketches[earlier], self._sketches[later_one])
            behind = self._best[later_one] - cosine
            yield Candidate(row, other, own, said, (cosine, behind, *features))
