"""Whole patients in memory: their notes in order, and each snippet linked to its source."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clinsts.export.selection import standing
from clinsts.notes.order import in_order

NOTE_COLUMNS = ("note_id", "patient_id", "timestamp", "note_type", "author", "encounter_id")
SNIPPET_COLUMNS = (
    *("note_id", "start", "end", "text", "section_path", "verdict", "score", "changes"),
    *("parent_start", "source_note_id", "source_start"),
)


@dataclass(eq=False, slots=True)
class Note:
    place: int  # counts up through a patient's notes
    id: str
    patient_id: str
    timestamp: datetime | None
    type: str | None
    author: str | None
    encounter_id: str | None
    pieces: list["Piece"] = field(default_factory=list, repr=False)


@dataclass(eq=False, slots=True)
class Piece:
    note: Note
    start: int
    end: int
    text: str
    path: list[str] | None
    verdict: str
    score: float | None
    changes: list[dict[str, str | None]] | None
    parent: "Piece | None" = field(default=None, repr=False)
    source: "Piece | None" = field(default=None, repr=False)
    # The kept piece that this one repeats, through any number of others, or else itself.
    first: "Piece" = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self.first = self

    @property
    def is_header(self) -> bool:
        return self.verdict == "header"

    @property
    def repeats(self) -> bool:
        return self.source is not None and self.verdict in ("copied", "paraphrase")

    def parents(self) -> Iterator["Piece"]:
        piece = self
        while piece.parent:
            piece = piece.parent
            yield piece


def link_charts(notes: pa.Table, snippets: pa.Table) -> Iterator[list[Note]]:
    """Each patient's standing notes. Snippets of other notes are left out."""
    notes = in_order(standing(notes)).select(NOTE_COLUMNS)
    places = pc.index_in(snippets["note_id"], notes["note_id"].combine_chunks())
    ordered = snippets.select(SNIPPET_COLUMNS).set_column(0, "place", places)
    ordered = ordered.sort_by([("place", "ascending"), ("start", "ascending")])
    firsts = np.searchsorted(ordered["place"].drop_null().to_numpy(), np.arange(len(notes) + 1))
    every = (Note(place, *row) for place, row in enumerate(_rows(notes)))
    for _, theirs in groupby(every, lambda note: note.patient_id):
        chart = list(theirs)
        _link(chart, ordered[firsts[chart[0].place] : firsts[chart[-1].place + 1]])
        yield chart


def _link(chart: list[Note], snippets: pa.Table) -> None:
    pieces: dict[tuple[str, int], Piece] = {}
    sources = []
    for place, *values, parent_start, source_id, source_start in _rows(snippets):
        note = chart[place - chart[0].place]
        piece = Piece(note, *values)
        piece.parent = pieces.get((note.id, parent_start))
        pieces[note.id, piece.start] = piece
        sources.append((piece, (source_id, source_start)))
        note.pieces.append(piece)
    # Earlier releases ordered notes of one time otherwise, so a source can stand later.
    for piece, key in sources:
        piece.source = pieces.get(key)
        if piece.source and piece.repeats:
            piece.first = piece.source.first


def _rows(table: pa.Table) -> Iterator[tuple]:
    return zip(*(column.to_pylist() for column in table.columns), strict=True)
