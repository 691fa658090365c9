"""Only what still stands can be repeated: follow the judge's answers through a chart."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from clinsts.redundancy.answers import Answers
from clinsts.redundancy.arrays import NONE
from clinsts.redundancy.chart import Charts
from clinsts.scoring.judge.doubt import SURE
from clinsts.scoring.judge.files import Cuts
from clinsts.text.split.context import PAST

_SHORT_LINE = 4  # words
_CONTEXT = ("frame", "topic")
_SAYS_AS_MUCH = 4.3  # a score


class Link(NamedTuple):
    """To another wording, with how sure the judge is of it."""

    wording: int
    confidence: float | None = None
    score: float | None = None
    is_direct: bool = True  # and not only through a wording that says more or less


class Standing:
    """A family is a wording and all that it covers. What changes one member outdates them all."""

    certain: float | None = 1.0

    def __init__(self, chart: Charts, cuts: Cuts, threshold: float) -> None:
        self._chart, self._cuts, self._threshold = chart, cuts, threshold
        self._family = list(range(len(chart.table)))
        self._rivals: defaultdict[int, dict[int, Link]] = defaultdict(dict)  # by wording
        self._family_rivals: defaultdict[int, dict[int, Link]] = defaultdict(dict)
        self._covers: defaultdict[int, list[Link]] = defaultdict(list)
        self._changed: dict[tuple[int, int], float] = {}
        self._doubts: dict[int, float] = {}
        self._twins = chart.twins.tolist()
        self._answers = Answers(chart, cuts)
        self.bears_on, self.may_cover = self._answers.bears_on, self._answers.may_cover

    def covers(self, row: int, wording: int) -> list[Link]:
        """Take in the answers that this row asked for, and give the wordings that cover it."""
        for old, new, is_cover, covered, changed, figure in self._answers.asked_by(row):
            score = None if math.isnan(figure) else figure
            self._changed[old, new] = changed
            if (new, old) in self._changed:
                changed = self._reconsider(old, new)
            if is_cover:
                self._take_cover(old, new, Link(old, covered, score))
            elif changed >= self._cuts.outdates:
                self.oppose(old, Link(new, changed, score))
            else:
                self._doubts[new] = max(covered, self._doubts.get(new, 0))
        return self._covers.get(wording, [])

    def outdating(self, source: int, row: int) -> Link | None:
        """The latest rival of `source` that was said after it."""
        own = self._chart.wording_of[row]
        rivals = chain(self._said_since(source, own, row), self._unanswered(source, own))
        found = max(rivals, key=self._last, default=None)
        if found is None or found.wording in self._rivals[own]:
            return found and self._rivals[own][found.wording]
        self.oppose(own, found)
        is_equal = source == own or any((c.score or 0) > _SAYS_AS_MUCH for c in self._covers[own])
        return found._replace(score=None, is_direct=is_equal and found.is_direct)

    def replaced(self, row: int) -> Link | None:
        """The wording that this one most surely changes. One that its note repeats is a sibling."""
        chart = self._chart
        here = chart.said_in(chart.note_of[row])
        rivals = [
            link
            for link in self._rivals.get(chart.wording_of[row], {}).values()
            if (link.confidence or 1) >= self._cuts.changed and link.wording not in here
        ]
        best = max((link.confidence or 0 for link in rivals), default=0)
        sure = (link for link in rivals if (link.confidence or 0) >= min(best, SURE) - 0.05)
        return max(sure, key=self._last, default=None)

    def novelty(self, wording: int) -> float | None:
        return 1 - self._doubts.get(wording, 0)

    def kept(self, row: int) -> None:
        """The judge's answers name every rival, so nothing is left to note."""

    def oppose(self, wording: int, link: Link) -> None:
        for own, other in ((wording, link), (link.wording, link._replace(wording=wording))):
            self._rivals[own][other.wording] = other
            self._family_rivals[self._family[own]][other.wording] = other

    def _reconsider(self, old: int, new: int) -> float:
        """A repeat has asked about a pair the other way round, so the two answers are pooled."""
        for own, other in ((old, new), (new, old)):
            self._rivals[own].pop(other, None)
            self._family_rivals[self._family[own]].pop(other, None)
        return (self._changed[old, new] + self._changed[new, old]) / 2

    def _take_cover(self, old: int, new: int, link: Link) -> None:
        """What the judge would hide may yet be kept for its context, the veto or the threshold."""
        earlier, later = self._chart.exact(old), self._chart.exact(new)
        if self._twins[new] == old:
            frames, topics = ({self._chart.cell(n, w) for w in (old, new)} for n in _CONTEXT)
            if len(frames) > 1 and frames != {"", PAST}:
                self.oppose(old, Link(new, None, link.score, is_direct=False))
            is_short = self._chart.cell("body", new).count(" ") < _SHORT_LINE
            if not (len(frames) > 1 or (is_short and all(topics)) or earlier.vetoes(later)):
                self._cover(new, link)
        elif not earlier.vetoes(later):
            if (link.score or 0) >= self._threshold:
                self._cover(new, link)
        elif later.vetoes(earlier):  # each has a fact of its own, so this is no mere addition
            self.oppose(old, Link(new, None, link.score))

    def _cover(self, wording: int, link: Link) -> None:
        if not self._covers[wording] and self._chart.last[wording] == NONE:
            family = self._family[wording] = self._family[link.wording]
            self._family_rivals[family] |= self._family_rivals.pop(wording, {})
        self._covers[wording].append(link)

    def _said_since(self, source: int, own: int, row: int) -> Iterator[Link]:
        chart, family = self._chart, self._family[source]
        since = chart.last[source]
        then, now = chart.note_of[since], chart.note_of[row]
        for rivals in (self._family_rivals.get(family, {}), self._rivals.get(own, {})):
            for other, link in rivals.items():
                if chart.last[other] <= since or self._family[other] == family:
                    continue
                # Two lines that stood side by side are seldom an old and a new value.
                stood_together = then != now and other in chart.said_in(then)
                is_weak = (link.confidence or 0) < SURE
                if not (stood_together and (is_weak or other in chart.said_in(now))):
                    yield link

    def _unanswered(self, source: int, own: int) -> Iterator[Link]:
        """Older rivals of a rewording that nothing has outdated, though its source should have."""
        for other, link in self._rivals.get(own, {}).items() if source != own else ():
            since = self._chart.last[other]
            replaced = any(self._chart.last[x] > since for x in self._rivals[other] if x != own)
            is_kin = self._family[other] == self._family[source]
            if not (replaced or is_kin) and (link.confidence or 0) >= self._cuts.changed:
                yield link

    def _last(self, link: Link) -> int:
        return self._chart.last[link.wording]
