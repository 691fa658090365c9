"""Take one chart's snippets in order, and give each its verdict."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from clinsts.redundancy.chart import ChartState
from clinsts.redundancy.copies import NONE
from clinsts.redundancy.schema import CHANGED, COPIED, HEADER, NEW, PARAPHRASE, Change
from clinsts.redundancy.standing import Link


class Evidence(Protocol):
    """What is known of how a chart's wordings bear on each other."""

    def covers(self, row: int, wording: int) -> list[Link]: ...
    def outdating(self, source: int, row: int) -> Link | None: ...
    def replaced(self, row: int) -> Link | None: ...
    def novelty(self, wording: int) -> float | None: ...
    def kept(self, row: int) -> None: ...


class Verdict(NamedTuple):
    """`source` and `twin` count rows back: to what it repeats or changes, and to the same words."""

    name: str
    source: int = 0
    twin: int = 0
    confidence: float | None = None
    score: float | None = None
    changes: list[Change] | tuple[()] = ()


_HEADER = Verdict(HEADER)


def verdicts(chart: ChartState, evidence: Evidence, certain: float | None) -> Iterator[Verdict]:
    """`certain` is the confidence of a copy that nothing has outdated."""
    last, twins = chart.last, chart.wordings["twin"].to_pylist()
    settled = chart.rows["settled"].to_pylist()
    for row, wording in enumerate(chart.wording_of):
        if wording == NONE:
            yield _HEADER
            continue
        same = twins[wording] if last[wording] == NONE else wording
        twin = 0 if same == NONE else row - last[same]
        sources = evidence.covers(row, wording)
        if same == wording:
            sources = [Link(wording, certain), *sources]
        name, link, why = _decide(chart, evidence, row, sources, same)
        if link is None:
            yield Verdict(name, 0, twin, evidence.novelty(wording))
        else:
            source = last[link.wording]
            changes = () if settled[row] or not why else _reasons(chart, source, row, why)
            yield Verdict(name, row - source, twin, link.confidence, link.score, changes)
        if name in (NEW, CHANGED):
            evidence.kept(row)
        last[wording] = row


def _decide(
    chart: ChartState, evidence: Evidence, row: int, sources: list[Link], same: int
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


def _reasons(chart: ChartState, source: int, row: int, why: str) -> list[Change]:
    if why == "occasion":
        return [Change(why, None, None)]
    bodies, leads = ([chart.rows[n][at].as_py() for at in (source, row)] for n in ("body", "lead"))
    if why == "context" or bodies[0] == bodies[1]:
        return [Change("context", *(lead.rstrip(":") or None for lead in leads))]
    return chart.changes(source, row)
