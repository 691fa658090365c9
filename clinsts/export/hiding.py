"""Decide which snippets an export can do without, so that it still stands alone."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import pyarrow as pa

from clinsts.export.sections import DEFAULT_SECTIONS, opens_section

SNIPPET_COLUMNS = (
    *("note_id", "start", "end", "text", "section_path", "parent_start", "verdict", "score"),
    *("source_note_id", "source_start"),
)


@dataclass(frozen=True)
class TrimRules:
    copies_only: bool = False
    threshold: float | None = None
    within_encounter: bool = False
    keep_sections: tuple[str, ...] = DEFAULT_SECTIONS
    drop: bool = False

    def may_hide(self, verdict: str, score: float | None) -> bool:
        if verdict != "paraphrase" or self.copies_only:
            return verdict == "copied"
        return self.threshold is None or (score is not None and score >= self.threshold)


@dataclass(eq=False, slots=True)
class Piece:
    note_id: str
    start: int
    end: int
    text: str
    is_header: bool
    protected: bool
    parent: "Piece | None"
    # The earlier piece that says all that this one does, whether or not it is exported.
    source: "Piece | None" = field(default=None, repr=False)
    hidden: bool = False
    # For a hidden piece, the exported one that covers it.
    cover: "Piece | None" = field(default=None, repr=False)

    def holder(self) -> "Piece":
        """Where the reader finds what this piece said."""
        piece = self
        while piece.hidden and piece.cover:
            piece = piece.cover
        return piece


def link_pieces(snippets: pa.Table, rules: TrimRules) -> dict[str, list[Piece]]:
    """Each note's snippets in order, linked to their parents and sources."""
    ordered = snippets.select(SNIPPET_COLUMNS).sort_by("start")
    notes: dict[str, list[Piece]] = defaultdict(list)
    pieces: dict[tuple[str, int], Piece] = {}
    links = []
    rows = zip(*(column.to_pylist() for column in ordered.columns), strict=True)
    for note_id, start, end, text, path, parent_start, verdict, score, *source in rows:
        parent = pieces.get((note_id, parent_start))
        protected = bool(parent and parent.protected) or opens_section(
            text, path, rules.keep_sections
        )
        piece = Piece(note_id, start, end, text, verdict == "header", protected, parent)
        pieces[note_id, start] = piece
        notes[note_id].append(piece)
        if rules.may_hide(verdict, score):
            links.append((piece, tuple(source)))
    for piece, key in links:
        piece.source = pieces.get(key)
    return notes


def hide(pieces: list[Piece], readable: set[str]) -> None:
    """Mark what one note can lose, given the notes that its reader also has."""
    for piece in pieces:
        if piece.source and not piece.protected:
            # Only a source will do. Two repeats of one source need not cover each other.
            piece.cover = next((s for s in _sources(piece) if s.note_id in readable), None)
            piece.hidden = piece.cover is not None
    for piece in reversed(pieces):
        if piece.parent and not piece.hidden:
            piece.parent.hidden = False


def hide_emptied_headers(pieces: list[Piece], seen: set[str]) -> None:
    """A header with nothing left under it goes, unless the reader has yet to see its words."""
    parents = {piece.parent for piece in pieces}
    needed: set[Piece | None] = set()
    for piece in reversed(pieces):
        if piece.is_header and piece in parents and piece not in needed and not piece.protected:
            piece.hidden = piece.text.casefold() in seen
        if not piece.hidden:
            needed.add(piece.parent)
    seen.update(piece.text.casefold() for piece in pieces if piece.is_header)


def _sources(piece: Piece) -> Iterator[Piece]:
    while piece.source:
        piece = piece.source
        yield piece
