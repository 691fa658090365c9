"""Choose and mark the lines of a brief."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from enum import IntEnum
from typing import NamedTuple

from clinsts.export.dropped import dropped_items
from clinsts.export.lists import Item
from clinsts.export.markers import one_line
from clinsts.export.pieces import Note, Piece
from clinsts.export.sections import opens_section
from clinsts.export.words import body, table, wording

_VITAL_REACH = 120


class Rank(IntEnum):
    """A budget cuts the lowest first."""

    REWORDED = 0
    OUTDATED = 1
    EARLIER = 2
    DROPPED = 3
    LATEST = 4
    VITAL = 5


class Line(NamedTuple):
    note: Note
    rank: Rank
    # None for a line that only tells of a dropped item.
    piece: Piece | None
    marks: str = ""


def chart_lines(chart: Sequence[Note]) -> list[Line]:
    """The latest note, and the first statement of all that it does not copy."""
    *earlier, latest = chart
    copied = {source for piece in latest.pieces for source in _copied_from(piece)}
    reworded = {piece.first for piece in latest.pieces}
    outdated, gone = _outdated(chart), _gone(chart)
    lines = []
    for piece in _statements(earlier):
        if piece not in copied:
            rank = Rank.REWORDED if piece in reworded else Rank.EARLIER
            line = Line(piece.note, _rank(piece, rank), piece, gone.get(piece, ""))
            line = line._replace(rank=max(line.rank, Rank.DROPPED)) if line.marks else line
            lines.append(_as_outdated(line) if piece in outdated else line)
    return lines + [Line(latest, _rank(piece, Rank.LATEST), piece) for piece in latest.pieces]


def news_lines(chart: Sequence[Note], since: datetime) -> list[Line]:
    """What is new, changed and dropped from that time on."""
    recent = [note for note in chart if note.timestamp and note.timestamp >= since]
    outdated = _outdated(chart)
    lines = []
    for piece in _statements(recent):
        rank = Rank.LATEST if piece.note is chart[-1] else Rank.EARLIER
        line = Line(piece.note, _rank(piece, rank), piece, _was(piece))
        lines.append(_as_outdated(line) if piece in outdated else line)
    told = set(recent)
    for later, items in dropped_items(chart):
        rank = Rank.LATEST if later.note is chart[-1] else Rank.DROPPED
        for item in items if later.note in told else ():
            mark = f"[dropped from the {later.kind}: {one_line(item.text)}]"
            lines.append(Line(later.note, rank, None, mark))
    return lines


def day(note: Note) -> str:
    return f"{note.timestamp:%Y-%m-%d}" if note.timestamp else "undated"


def _statements(notes: Sequence[Note]) -> Iterator[Piece]:
    for note in notes:
        parents = {piece.parent for piece in note.pieces}
        for piece in note.pieces:
            # A header comes with what stands under it. Alone, it may be all that was said.
            if not (piece.repeats or (piece.is_header and piece in parents)):
                yield piece


def _copied_from(piece: Piece) -> Iterator[Piece]:
    """A paraphrase may say less than its source, and so cannot stand in for it."""
    while piece.source and piece.verdict == "copied":
        piece = piece.source
        yield piece


def _rank(piece: Piece, otherwise: Rank) -> Rank:
    # Such a section is short. Far below its header, the next one has begun without a header.
    is_near = piece.parent is not None and piece.start - piece.parent.end < _VITAL_REACH
    path = (piece.path or [])[-1:] if is_near else None
    return Rank.VITAL if opens_section(piece.text, path, tuple(table()["cut_last"])) else otherwise


def _as_outdated(line: Line) -> Line:
    return line._replace(rank=Rank.OUTDATED, marks=f"{line.marks} [outdated]".lstrip())


def _outdated(chart: Sequence[Note]) -> set[Piece]:
    return {
        piece.source.first
        for note in chart
        for piece in note.pieces
        if piece.verdict == "changed" and piece.source and piece.source.note is not note
    }


def _gone(chart: Sequence[Note]) -> dict[Piece, str]:
    """A mark for the first statement of each item that left a list and never came back."""
    last_said = {piece.first: note.place for note in chart for piece in note.pieces}
    drops: dict[Piece, dict[str, tuple[Note, Item]]] = defaultdict(dict)
    for later, items in dropped_items(chart):
        for item in items:
            if last_said[item.piece.first] <= later.note.place:
                drops[item.piece.first].setdefault(wording(item.text), (later.note, item))
    return {
        piece: " ".join(_dropped_mark(*drop) for drop in found.values())
        for piece, found in drops.items()
    }


def _dropped_mark(note: Note, item: Item) -> str:
    is_all = wording(item.text) == wording(item.piece.text)
    what = "" if is_all else f": {one_line(item.text)}"
    return f"[dropped from the {item.kind} {day(note)}{what}]"


def _was(piece: Piece) -> str:
    if piece.verdict != "changed" or not piece.source:
        return ""
    spans = [change["before"] for change in piece.changes or ()]
    before = "; ".join(filter(None, spans)) if spans and all(spans) else body(piece.source.text)
    return f"[was: {one_line(before)}]"
