"""Write a brief, within a budget if there is one."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, time

import pyarrow as pa

from clinsts.errors import ClinstsError
from clinsts.export.brief.lines import Line, Rank, chart_lines, day, news_lines
from clinsts.export.pieces import Note, Piece, link_charts
from clinsts.export.words import table

_CUT_AS = {
    Rank.REWORDED: "that the latest note rewords",
    Rank.OUTDATED: "outdated",
    Rank.EARLIER: "from notes up to {day}",
    Rank.DROPPED: "dropped from lists",
    Rank.LATEST: "from the latest note",
    Rank.VITAL: "of " + " or ".join(table()["cut_last"]),
}
_LINE_BREAK = re.compile(r"[ \t]*[\r\n]\s*")


@dataclass(frozen=True)
class Brief:
    opening: str
    lines: list[Line]
    texts: Mapping[str, str]
    whole: Note | None

    def text(self) -> str:
        return self._written(self.lines, [])

    def within(self, most: int, count: Callable[[str], int]) -> str:
        """Within a rank, the oldest lines go first."""
        if count(text := self.text()) <= most:
            return text
        ranked = sorted(self.lines, key=lambda line: (line.rank, line.note.place))

        def without(number: int) -> str:
            return self._written(ranked[number:], ranked[:number])

        if (least := count(without(len(ranked)))) > most:
            raise ClinstsError(f"this brief needs --max-tokens {least} to say what it cut")
        fits = bisect_left(range(len(ranked)), True, key=lambda n: count(without(n)) <= most)
        return without(fits)

    def _written(self, kept: Sequence[Line], cut: Sequence[Line]) -> str:
        by_note: dict[Note, list[Line]] = defaultdict(list)
        for line in sorted(kept, key=lambda line: line.note.place):
            by_note[line.note].append(line)
        parts = [self.opening + _what_was_cut(cut)]
        for note, lines in by_note.items():
            text = self.texts[note.id]
            if note is self.whole and len(lines) == len(note.pieces):
                parts.append(f"{_heading(note)} (whole)\n" + "\n".join(text.strip().splitlines()))
            else:
                parts.append(_heading(note) + "".join(_excerpts(note, text, lines)))
        return "\n\n".join(parts) + "\n"


def compose(notes: pa.Table, snippets: pa.Table, since: datetime | None = None) -> Brief:
    """From the tables of one patient who has a note that stands."""
    (chart,) = link_charts(notes, snippets)
    chart = [note for note in chart if note.pieces] or chart[-1:]
    texts = dict(zip(notes["note_id"].to_pylist(), notes["text"].to_pylist(), strict=True))
    days = " to ".join(dict.fromkeys([day(chart[0]), day(chart[-1])]))
    opening = f"Patient {chart[0].patient_id}: {_many(len(chart), 'note')}, {days} (UTC)."
    if since is None:
        opening += " Earlier notes hold only what the latest does not repeat." * (len(chart) > 1)
        return Brief(opening, chart_lines(chart), texts, chart[-1])
    lines = news_lines(chart, since)
    scope = "Only what is" if lines else "Nothing is"
    opening += f" {scope} new, changed or dropped since {_moment(since)}."
    return Brief(opening, lines, texts, None)


def _excerpts(note: Note, text: str, lines: Sequence[Line]) -> Iterator[str]:
    """Each line under those that it hangs from, and beside its neighbours as it was written."""
    marks = {line.piece: line.marks for line in lines if line.piece}
    shown = {*marks, *(parent for piece in marks for parent in piece.parents())}
    above: Piece | None = None
    for piece in filter(shown.__contains__, note.pieces):
        is_beside = above and not _LINE_BREAK.search(text, above.end, piece.start)
        words = f"{_LINE_BREAK.sub(' ', piece.text)} {marks.get(piece, '')}".rstrip()
        yield (" " if is_beside else "\n") + words
        above = piece
    yield from (f"\n{line.marks}" for line in lines if not line.piece)


def _heading(note: Note) -> str:
    when = _moment(note.timestamp) if note.timestamp else day(note)
    return "== " + ", ".join(filter(None, (when, note.type, f"note {note.id}")))


def _moment(moment: datetime) -> str:
    is_a_day = moment.time() in (time.min, time.max)
    return f"{moment:%Y-%m-%d}" if is_a_day else f"{moment:%Y-%m-%d %H:%M}"


def _what_was_cut(cut: Sequence[Line]) -> str:
    if not cut:
        return ""
    newest = {line.rank: line.note for line in cut}
    kinds = (
        f"{number} {_CUT_AS[rank].format(day=day(newest[rank]))}"
        for rank, number in Counter(line.rank for line in cut).items()
    )
    return f"\nLines cut to fit: {', '.join(kinds)}."


def _many(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
