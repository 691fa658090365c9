"""Read the suspects of a repeat as sentences, to see whether one outdates it."""

import numpy as np

from clinsts.redundancy.chart import Charts
from clinsts.redundancy.near_lines.suspects import suspects
from clinsts.redundancy.standing import Link
from clinsts.text.facts.items import Item
from clinsts.text.facts.lexicon import SUBJECT_KINDS

_NEWS = ("action", "trend", "course")


class NearLines:
    certain: float | None = None

    def __init__(self, chart: Charts) -> None:
        self._chart, size = chart, len(chart.table)
        found = [np.empty((3, 0), np.int32), *(np.array(s, np.int32) for s in suspects(chart))]
        rows, self._others, self._edits = np.concatenate(found, axis=1)
        self._starts = np.searchsorted(rows, np.arange(size + 1))
        self._kept = list(range(size))  # by wording: the latest row in which it was kept
        self.bears_on = np.diff(self._starts) > 0
        self.may_cover = np.zeros(size, bool)

    def covers(self, row: int, wording: int) -> list[Link]:
        return []

    def outdating(self, source: int, row: int) -> Link | None:
        """The latest that was kept, since a line that is itself only copied tells nothing new."""
        chart, own = self._chart, slice(self._starts[row], self._starts[row + 1])
        found = zip(self._others[own].tolist(), self._edits[own].tolist(), strict=True)
        for kept, other, is_edit in sorted(((self._kept[w], w, e) for w, e in found), reverse=True):
            if kept < chart.last[source]:
                break
            old, new = chart.exact(source).facts, chart.exact(other).facts
            if _conflict(old, new) or (is_edit and {i.key for i in new} != {i.key for i in old}):
                return Link(other)
        return None

    def replaced(self, row: int) -> Link | None:
        return None

    def novelty(self, wording: int) -> float | None:
        return None

    def kept(self, row: int) -> None:
        self._kept[self._chart.wording_of[row]] = row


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
