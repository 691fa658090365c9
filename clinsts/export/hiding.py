"""Decide which snippets an export can do without, so that it still stands alone."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from clinsts.errors import ClinstsError
from clinsts.export.dropped import distinct, dropped_items, missing
from clinsts.export.lists import Item, ItemList
from clinsts.export.markers import marker
from clinsts.export.pieces import Note, Piece
from clinsts.export.sections import DEFAULT_SECTIONS, opens_section
from clinsts.export.words import wording


@dataclass(frozen=True)
class TrimRules:
    copies_only: bool = False
    threshold: float | None = None
    within_encounter: bool = False
    keep_sections: tuple[str, ...] = DEFAULT_SECTIONS
    drop: bool = False
    # The wordings to strip, whatever their verdict.
    templates: frozenset[str] = frozenset()

    @classmethod
    def from_options(
        cls,
        drop: bool | None,
        copies_only: bool | None,
        threshold: float | None,
        within: str | None,
        keep_sections: str | Iterable[str] | None,
    ) -> "TrimRules":
        if threshold is not None and not 0 <= threshold <= 5:
            raise ClinstsError(f"--threshold is a score from 0 to 5, not {threshold:g}")
        if within not in (None, "patient", "encounter"):
            raise ClinstsError(f"--within is patient or encounter, not {within!r}")
        listed = DEFAULT_SECTIONS if keep_sections is None else keep_sections
        names = listed.split(",") if isinstance(listed, str) else listed
        sections = tuple(name for name in names if name.strip().lower() not in ("", "none"))
        return cls(bool(copies_only), threshold, within == "encounter", sections, bool(drop))

    def may_hide(self, verdict: str, score: float | None) -> bool:
        if verdict != "paraphrase" or self.copies_only:
            return verdict == "copied"
        return self.threshold is None or (score is not None and score >= self.threshold)


class Hiding:
    """What goes from one set of notes that are read together."""

    def __init__(self, notes: Sequence[Note], rules: TrimRules) -> None:
        self.rules = rules
        # Where the reader finds what a hidden piece said. None for one that leaves no marker.
        self.holders: dict[Piece, Piece | None] = {}
        # What a list lacks, for the marker over this piece to name.
        self.lacks: dict[Piece, list[Item]] = {}
        self._readable = set(notes)
        self._list_of: dict[Piece, ItemList] = {}
        lists: dict[Note, list[tuple[ItemList, list[Item]]]] = {note: [] for note in notes}
        for later, dropped in dropped_items(notes):
            lists[later.note].append((later, dropped))
            self._list_of |= dict.fromkeys(later.pieces, later)
        seen: set[str] = set()
        for note in notes:
            protected = set(protected_pieces(note, rules.keep_sections))
            self._hide(piece for piece in note.pieces if piece not in protected)
            self._show([piece for piece in note.pieces if piece not in self.holders])
            for later, dropped in lists[note]:
                self._account_for(later, dropped)
            if rules.drop:
                self._hide_emptied_headers(note.pieces, protected, seen)

    def _hide(self, pieces: Iterable[Piece]) -> None:
        templates = self.rules.templates
        for piece in pieces:
            if templates and not piece.is_header and wording(piece.text) in templates:
                self.holders[piece] = None
            # Only a source will do. Two repeats of one source need not cover each other.
            elif holder := next(self._readable_sources(piece), None):
                self.holders[piece] = holder

    def _readable_sources(self, piece: Piece) -> Iterator[Piece]:
        while piece.source and self.rules.may_hide(piece.verdict, piece.score):
            piece = piece.source
            if piece.note in self._readable and (holder := self.holders.get(piece, piece)):
                yield holder

    def _show(self, pieces: Iterable[Piece]) -> None:
        """With the lines that they hang from."""
        for piece in pieces:
            for shown in (piece, *piece.parents()):
                self.holders.pop(shown, None)

    def _account_for(self, later: ItemList, dropped: list[Item]) -> None:
        """A list that lost an item names it in a marker, or stays whole."""
        repeats = {piece: holder for piece in later.pieces if (holder := self.holders.get(piece))}
        if not repeats:
            return
        cited = dict.fromkeys(self._list_of.get(holder) for holder in repeats.values())
        earlier = (found for found in cited if found and found.note is not later.note)
        lost = distinct([*dropped, *(item for found in earlier for item in missing(found, later))])
        if not lost:
            return
        runs = (list(run) for hidden, run in groupby(later.pieces, repeats.__contains__) if hidden)
        run = max(runs, key=_length)
        if self.rules.drop or len(marker(run, self.holders, lost)) >= _length(run):
            self._show(repeats)
        else:
            self.lacks[run[-1]] = lost

    def _hide_emptied_headers(
        self, pieces: list[Piece], protected: set[Piece], seen: set[str]
    ) -> None:
        """A header with nothing left under it goes, unless the reader has yet to see its words."""
        emptied = {piece.parent for piece in pieces} - protected
        for piece in reversed(pieces):
            if piece.is_header and piece in emptied and piece.text.casefold() in seen:
                self.holders[piece] = None
            if piece not in self.holders:
                emptied.discard(piece.parent)
        seen.update(piece.text.casefold() for piece in pieces if piece.is_header)


def protected_pieces(note: Note, sections: tuple[str, ...]) -> Iterator[Piece]:
    found: set[Piece] = set()
    for piece in note.pieces:
        if piece.parent in found or opens_section(piece.text, piece.path, sections):
            found.add(piece)
            yield piece
        elif piece.repeats and not piece.redundant:
            yield piece


def _length(run: list[Piece]) -> int:
    return sum(len(piece.text) for piece in run)
