"""Give each snippet its verdict.

Most are plain: a header, a first saying, or a copy that nothing bears on. Only the rest are taken
one at a time, in order.
"""

from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from clinsts.redundancy.arrays import NONE
from clinsts.redundancy.chart import Charts
from clinsts.redundancy.reasons import Quoted, changes_between
from clinsts.redundancy.schema import CHANGED, COPIED, HEADER, NEW, PARAPHRASE, Change
from clinsts.redundancy.standing import Link


class Evidence(Protocol):
    """What is known of how a chart's wordings bear on each other."""

    certain: float | None  # the confidence of a plain verdict
    bears_on: np.ndarray  # for each row, whether there may be anything to say of it
    may_cover: np.ndarray  # and whether `covers` may give anything

    def covers(self, row: int, wording: int) -> list[Link]: ...
    def outdating(self, source: int, row: int) -> Link | None: ...
    def replaced(self, row: int) -> Link | None: ...
    def novelty(self, wording: int) -> float | None: ...
    def kept(self, row: int) -> None: ...


class Verdicts(NamedTuple):
    """A value for each row. What is missing is NONE or NaN."""

    name: np.ndarray
    source: np.ndarray  # the row that it repeats or changes
    twin: np.ndarray  # the latest row with the same words
    confidence: np.ndarray
    score: np.ndarray
    changes: dict[int, list[Change]]


def verdicts(chart: Charts, evidence: Evidence, occasions: Path) -> Verdicts:
    found = _plain(chart, evidence.certain)
    repeats = np.flatnonzero(chart.before != NONE)
    chart.read_occasions(np.flatnonzero((chart.before != NONE) | evidence.may_cover), occasions)
    is_open = evidence.bears_on | (chart.twins != NONE)
    is_open[repeats] |= ~chart.is_one_occasion(chart.before[repeats], repeats)
    last, settled = chart.last, chart.table["settled"].to_numpy()
    for row, (wording, weigh) in enumerate(zip(chart.wording_of, is_open.tolist(), strict=True)):
        if weigh:
            same = int(chart.twins[row]) if wording == row else wording
            sources = evidence.covers(row, wording)
            if same == wording:
                sources = [Link(wording, evidence.certain), *sources]
            name, link, why = _decide(chart, evidence, row, sources, same)
            found.name[row], found.twin[row] = name, NONE if same == NONE else last[same]
            if link is None:
                found.source[row], found.confidence[row] = NONE, evidence.novelty(wording)
            else:
                source = found.source[row] = last[link.wording]
                found.confidence[row], found.score[row] = link.confidence, link.score
                if why and not settled[row]:
                    found.changes[row] = _reasons(chart, source, row, why)
            if name in (NEW, CHANGED):
                evidence.kept(row)
        last[wording] = row
    return found


def _plain(chart: Charts, certain: float | None) -> Verdicts:
    is_text, is_repeat = chart.wordings != NONE, chart.before != NONE
    names = np.array([HEADER, NEW, COPIED], object)[is_text.astype(int) + is_repeat]
    confidence = np.where(is_text, certain or np.nan, np.nan)
    scores = np.full(len(names), np.nan)
    return Verdicts(names, chart.before.copy(), chart.before.copy(), confidence, scores, {})


def _decide(
    chart: Charts, evidence: Evidence, row: int, sources: list[Link], same: int
) -> tuple[str, Link | None, str]:
    """The verdict, what it rests on, and why a snippet that has a source is kept."""
    kept = None
    for link in sources:
        if rival := evidence.outdating(link.wording, row):
            kept = kept or ((CHANGED, rival, "facts") if rival.is_direct else (NEW, None, ""))
        elif not chart.is_one_occasion(chart.last[link.wording], row):
            kept = kept or (NEW, link, "occasion")
        elif link.wording == same:
            return COPIED, link._replace(score=None) if link.score else link, ""
        else:
            return PARAPHRASE, link, ""
    if kept:
        return kept
    if rival := evidence.replaced(row):
        if rival.wording != same:
            return CHANGED, rival, "facts"
        return (NEW if rival.confidence is None else CHANGED), rival, "context"
    return (NEW, None, "") if same == NONE else (NEW, Link(same), "context")


def _reasons(chart: Charts, source: int, row: int, why: str) -> list[Change]:
    if why == "occasion":
        return [Change(why, None, None)]
    before, after = chart.cell("body", source), chart.cell("body", row)
    if why == "context" or before == after:
        leads = (chart.cell("lead", at).rstrip(":") or None for at in (source, row))
        return [Change("context", *leads)]
    old, new = chart.exact(chart.wording_of[source]), chart.exact(chart.wording_of[row])
    return changes_between(Quoted(before, old), Quoted(after, new))
