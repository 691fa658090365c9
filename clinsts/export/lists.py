"""Find a note's lists, such as its plan or its medications, and the items in them."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from clinsts.export.pieces import Note, Piece
from clinsts.export.words import any_of, body, drugs_in, phrases, subject_words, table

PLAN, MEDICATIONS, HOME_MEDICATIONS = "plan", "medications", "home medications"

_NO_LIST = "none"
_LABEL = re.compile(r"\W*([^\W\d_](?:[^\W\d]|[ /&,()'-]){0,80}):(?!\d)\s*")
_MOST_LABEL_WORDS = 5
# A longer sentence with no bullet and no drug is reasoning.
_MOST_ITEM_WORDS = 12
_DOSED = re.compile(r"[^\W\d][\w /-]{2,30} \d")
_SEPARATOR = re.compile(r"[,;]\s+(?:and\s+)?(?![^()]*\))")
_DRUG_SEPARATOR = re.compile(r"(?:[,;]\s+(?:and\s+)?|\s+and\s+)(?![^()]*\))")


@dataclass(eq=False)
class ItemList:
    """All that one note has under headers of one kind."""

    kind: str
    note: Note
    pieces: list[Piece] = field(default_factory=list)

    @cached_property
    def items(self) -> dict[Piece, list["Item"]]:
        siblings = Counter(piece.parent for piece in self.pieces)
        return {
            piece: [
                Item(self.kind, piece, piece.start + start, piece.start + end)
                for start, end in _spans(piece.text, self.kind, siblings[piece.parent] == 1)
            ]
            for piece in self.pieces
        }


class Item(NamedTuple):
    """A snippet of a list, or one of several things that it names."""

    kind: str
    piece: Piece
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.piece.text[self.start - self.piece.start : self.end - self.piece.start]


def lists_of(note: Note) -> dict[str, ItemList]:
    lists: dict[str, ItemList] = {}
    kinds: dict[Piece | None, str | None] = {}
    for piece in note.pieces:
        kind = kinds[piece] = _kind(piece, kinds.get(piece.parent))
        if kind and kind != _NO_LIST:
            members = lists.setdefault(kind, ItemList(kind, note)).pieces
            members += [] if piece.is_header else [piece]
    return lists


def _spans(text: str, kind: str, is_alone: bool) -> list[tuple[int, int]]:
    start = len(text) - len(body(text))
    is_bulleted = start > 0
    if (label := _LABEL.match(text, start)) and _kind_named(label[1]):
        start, is_alone = label.end(), True
    if not subject_words(text[start:]) or phrases("not_items").match(text, start):
        return []
    if drugs_in(text[start:]) and kind in (PLAN, MEDICATIONS, HOME_MEDICATIONS):
        return _by_drug(text, start)
    if phrases("done").search(text) or text.endswith("?"):
        return []
    if is_bulleted:
        return [(start, len(text))]
    # Among a pharmacy's headings and notices, only an amount marks an unknown drug.
    is_notice = kind in (MEDICATIONS, HOME_MEDICATIONS) and not _DOSED.match(text, start)
    if is_notice or phrases("prose").search(text):
        return []
    is_inline = is_alone and kind != PLAN
    spans = _between(_SEPARATOR, text, start) if is_inline else [(start, len(text))]
    return [(a, b) for a, b in spans if len(text[a:b].split()) <= _MOST_ITEM_WORDS]


def _kind(piece: Piece, inherited: str | None) -> str | None:
    """The nearest header or label that names a kind decides."""
    label = _LABEL.match(piece.text) if ":" in piece.text else None
    if piece.is_header:
        name = piece.text
    elif label and (label.end() == len(piece.text) or label[1].count(" ") < _MOST_LABEL_WORDS):
        name = label[1]
    else:
        return inherited
    kind = _kind_named(name)
    # "Stop: heparin" is an item of the plan that it stands in.
    return inherited if kind is None or (kind == _NO_LIST and inherited == PLAN) else kind


@lru_cache(maxsize=65_536)
def _kind_named(name: str) -> str | None:
    named = (entry for entry in table()["lists"] if any_of(entry["names"]).search(name))
    return next((entry["kind"] for entry in named), None)


def _between(separator: re.Pattern[str], text: str, start: int) -> Iterator[tuple[int, int]]:
    for found in separator.finditer(text, start):
        yield start, found.start()
        start = found.end()
    yield start, len(text)


def _by_drug(text: str, start: int) -> list[tuple[int, int]]:
    """Cut before each further drug, so that directions stay with their own."""
    spans: list[tuple[int, int]] = []
    for begin, end in _between(_DRUG_SEPARATOR, text, start):
        if spans and not (drugs_in(text[begin:end]) and drugs_in(text[slice(*spans[-1])])):
            begin = spans.pop()[0]
        spans.append((begin, end))
    return spans
