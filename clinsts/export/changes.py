"""What is new, changed and dropped in each note."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from clinsts.export.dropped import dropped_items
from clinsts.export.lists import Item
from clinsts.export.pieces import Note, Piece, link_charts
from clinsts.pipeline.store.schemas import NOTES, SNIPPETS

CHANGES = pa.schema(
    [
        *map(NOTES.field, ("patient_id", "note_id", "timestamp", "note_type", "author")),
        ("kind", pa.string()),
        ("list", pa.string()),
        *map(SNIPPETS.field, ("section_path", "start", "end", "text", "changes")),
        *map(SNIPPETS.field, ("source_note_id", "source_start", "source_end")),
        ("source_text", pa.string()),
    ]
)


def find_changes(notes: pa.Table, snippets: pa.Table) -> pa.Table:
    """A row of `kind` new, changed or dropped for each, from the tables of whole patients.

    Rows are in the order of the chart, with a note's dropped items after its own text. A dropped
    item has no `start` or `end`: the `source_` columns say where it last stood.
    """
    rows = [row for chart in link_charts(notes, snippets) for row in _chart_rows(chart)]
    return pa.Table.from_pylist(rows, CHANGES)


def _chart_rows(chart: list[Note]) -> Iterator[dict[str, Any]]:
    kinds: dict[Piece, str] = {}
    dropped: dict[Note, list[dict[str, Any]]] = {note: [] for note in chart}
    for later, items in dropped_items(chart):
        kinds |= dict.fromkeys(later.pieces, later.kind)
        dropped[later.note] += map(_dropped_row, items)
    for note in chart:
        about = {"patient_id": note.patient_id, "note_id": note.id, "timestamp": note.timestamp}
        about |= {"note_type": note.type, "author": note.author}
        for piece in note.pieces:
            if piece.verdict in ("new", "changed"):
                yield about | _written_row(piece) | {"list": kinds.get(piece)}
        yield from (about | row for row in dropped[note])


def _written_row(piece: Piece) -> dict[str, Any]:
    row: dict[str, Any] = {"kind": piece.verdict, "section_path": piece.path}
    row |= {"start": piece.start, "end": piece.end, "text": piece.text, "changes": piece.changes}
    return row | (_source(piece.source, piece.source) if piece.source else {})


def _dropped_row(item: Item) -> dict[str, Any]:
    row = {"kind": "dropped", "list": item.kind, "section_path": item.piece.path}
    return row | {"text": item.text} | _source(item.piece, item)


def _source(piece: Piece, span: Piece | Item) -> dict[str, Any]:
    return {
        "source_note_id": piece.note.id,
        "source_start": span.start,
        "source_end": span.end,
        "source_text": span.text,
    }
