"""One patient's notes, cut into the pieces that the page draws.

Text goes to the page already cut, as JavaScript does not count in code points.
"""

from collections import defaultdict
from datetime import datetime, time
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.export.selection import standing
from clinsts.export.sources import with_source_text
from clinsts.notes.order import in_order
from clinsts.report.page.differences import differences

MOST_NOTES = 100
MOST_CHARACTERS = 250_000

Row = dict[str, Any]


def patient_view(notes: pa.Table, snippets: pa.Table) -> Row:
    """The latest notes that fit. A source in an older note travels with its snippet."""
    every = in_order(standing(notes)).to_pylist()
    shown = _latest_that_fit(every)
    ids = pa.array([note["note_id"] for note in shown], pa.string())
    rows = with_source_text(snippets.filter(pc.is_in(snippets["note_id"], ids)), snippets)
    by_note = defaultdict(list)
    for row in rows.sort_by("start").to_pylist():
        by_note[row["note_id"]].append(row)
    ordered = [row for note in shown for row in by_note[note["note_id"]]]
    places = {(row["note_id"], row["start"]): place for place, row in enumerate(ordered)}
    cited = {row[name] for row in ordered for name in ("source_note_id", "origin_note_id")}
    return {
        "total": len(every),
        "notes": [_note(note, by_note[note["note_id"]], places) for note in shown],
        "titles": [[n["note_id"], _title(n)] for n in every if n["note_id"] in cited],
    }


def when(moment: datetime | None) -> str:
    if moment is None:
        return ""
    return moment.strftime("%Y-%m-%d" if moment.time() == time.max else "%Y-%m-%d %H:%M")


def _latest_that_fit(notes: list[Row]) -> list[Row]:
    room, count = MOST_CHARACTERS, 0
    for note in reversed(notes[-MOST_NOTES:]):
        room -= len(note["text"])
        if room < 0 and count:
            break
        count += 1
    return notes[len(notes) - count :]


def _title(note: Row) -> str:
    parts = (when(note["timestamp"]), note["note_type"], note["author"])
    return " · ".join(filter(None, parts)) or note["note_id"]


def _note(note: Row, rows: list[Row], places: dict[tuple[str, int], int]) -> Row:
    pieces, position = [], 0
    for row in rows:
        piece = {"gap": note["text"][position : row["start"]], "text": row["text"]}
        piece |= {"parent": places.get((row["note_id"], row["parent_start"]))}
        piece |= {"verdict": row["verdict"], "type": row["sentence_type"]} | _source(row, places)
        pieces.append({name: value for name, value in piece.items() if value is not None})
        position = row["end"]
    tail = note["text"][position:].rstrip()
    return {"id": note["note_id"], "title": _title(note), "pieces": pieces, "tail": tail}


def _source(row: Row, places: dict[tuple[str, int], int]) -> Row:
    if row["source_text"] is None:
        return {}
    same = row["source_text"] == row["text"]
    return {
        "sourceNote": row["source_note_id"],
        "source": places.get((row["source_note_id"], row["source_start"])),
        "origin": row["origin_note_id"] if row["origin_note_id"] != row["source_note_id"] else None,
        "match": row["match"],
        "score": None if row["score"] is None else round(row["score"], 2),
        "scorer": row["scorer"],
        "changes": row["changes"] or None,
        "words": None if same else differences(row["source_text"], row["text"]),
    }
