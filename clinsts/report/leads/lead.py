"""What every kind of lead has in common."""

import re
import tomllib
from datetime import timedelta
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import pyarrow as pa

from clinsts.export.pieces import Note, Piece
from clinsts.pipeline.store.schemas import SNIPPETS

LEADS = pa.schema(
    [
        *map(SNIPPETS.field, ("patient_id", "note_id", "timestamp", "start", "text")),
        *((name, pa.string()) for name in ("replaced_text", "replaced_note_id", "origin_note_id")),
        *((name, pa.string()) for name in ("changes", "kind", "reason")),
    ]
)
PATTERNS = tomllib.loads((files(__package__) / "patterns.toml").read_text("utf-8"))

# The local day is not known, and notes this far apart are seldom of one day.
_ANOTHER_DAY = timedelta(hours=16)


class Lead(NamedTuple):
    piece: Piece
    # Where the text was taken from.
    origin: Note
    reason: str
    # For a lead that runs on past its first piece.
    text: str | None = None
    replaced: Piece | None = None

    def row(self) -> dict[str, Any]:
        note, replaced = self.piece.note, self.replaced
        changes = (
            f"{c['kind']}: {c['before'] or 'none'} -> {c['after'] or 'none'}"
            for c in self.piece.changes or ()
        )
        return {
            "patient_id": note.patient_id,
            "note_id": note.id,
            "timestamp": note.timestamp,
            "start": self.piece.start,
            "text": self.text or self.piece.text,
            "replaced_text": replaced and replaced.text,
            "replaced_note_id": replaced and replaced.note.id,
            "origin_note_id": self.origin.id,
            "changes": replaced and "; ".join(changes),
            "reason": self.reason,
        }


@cache
def pattern(name: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(PATTERNS[name])})(?!\w)", re.IGNORECASE)


def days_between(earlier: Note, later: Note) -> int:
    """0 for notes that may be of one day, or that have no time."""
    if earlier.timestamp is None or later.timestamp is None:
        return 0
    gap = later.timestamp - earlier.timestamp
    return max(1, round(gap / timedelta(days=1))) if gap >= _ANOTHER_DAY else 0


def as_in(origin: Note, note: Note) -> str:
    days = days_between(origin, note)
    return f"as in note {origin.id}, {days} day{'s' * (days != 1)} earlier"
