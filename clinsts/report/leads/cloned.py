"""A full set of vital signs, or a whole examination, that is an earlier day's to the letter."""

import re
from bisect import bisect
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from clinsts.export.pieces import Note, Piece
from clinsts.export.words import subject_words, wording
from clinsts.report.leads.lead import PATTERNS, Lead, as_in, days_between, pattern

_LABELS = "|".join(f"(?P<{sign}>{label})" for sign, label in PATTERNS["vitals"].items())
_VITAL = re.compile(
    rf"\b(?:{_LABELS})\b(?:\s*(?:[:=]|is|was|of))?\s*(?P<value>\d{{2,3}}(?:[./]\d+)?)",
    re.IGNORECASE,
)
_LEAST_VITALS = 4
# In characters, between one sign of a set and the next.
_WIDEST_GAP = 60
# Fewer or shorter findings are the same by chance.
_LEAST_FINDINGS, _LEAST_CHARACTERS = 4, 120


class _Block(NamedTuple):
    key: Hashable
    pieces: list[Piece]
    # It says of itself that it is an earlier day's.
    is_quoted: bool


def cloned_vitals(chart: Sequence[Note]) -> Iterator[Lead]:
    return _clones(chart, _vital_sets, "every vital sign")


def cloned_examinations(chart: Sequence[Note]) -> Iterator[Lead]:
    return _clones(chart, _examinations, "every finding")


def _clones(
    chart: Sequence[Note], blocks: Callable[[Note], Iterator[_Block]], what: str
) -> Iterator[Lead]:
    origins: dict[Hashable, Note] = {}
    for note in chart if len(chart) > 1 else ():
        for block in {block.key: block for block in blocks(note)}.values():
            origin = origins.setdefault(block.key, note)
            if days_between(origin, note) and not block.is_quoted:
                text = " ".join(piece.text for piece in block.pieces)
                yield Lead(block.pieces[0], origin, f"{what} {as_in(origin, note)}", text)


def _vital_sets(note: Note) -> Iterator[_Block]:
    """A set may be one line or a line for each sign, and a label may be a piece of its own."""
    ends = list(accumulate(len(piece.text) + 1 for piece in note.pieces))
    sets: list[dict[str, re.Match[str]]] = []
    reach = -1
    for found in _VITAL.finditer(" ".join(piece.text for piece in note.pieces)):
        sign = next(filter(found.group, PATTERNS["vitals"]))
        if found.start() > reach or sign in sets[-1]:
            sets.append({})
        sets[-1][sign], reach = found, found.end() + _WIDEST_GAP
    for signs in sets:
        if len(signs) >= _LEAST_VITALS:
            first, *_, last = signs.values()
            pieces = note.pieces[bisect(ends, first.start()) : bisect(ends, last.end()) + 1]
            key = frozenset((sign, found["value"]) for sign, found in signs.items())
            texts = [piece.text for piece in (*pieces, *pieces[0].parents())]
            yield _Block(key, pieces, _looks_back(texts))


def _examinations(note: Note) -> Iterator[_Block]:
    """Less its vital signs, which are often filled in afresh above the same findings."""
    findings, path = [], list[str]()
    for piece in note.pieces:
        # A label in capitals, such as NECK:, can end the section that it belongs to.
        path = piece.path or path
        is_finding = not (piece.is_header or _VITAL.search(piece.text))
        if is_finding and any(map(_names_examination, path)) and subject_words(piece.text):
            findings.append(piece)
    key = tuple(wording(piece.text) for piece in findings)
    if len(key) >= _LEAST_FINDINGS and sum(map(len, key)) >= _LEAST_CHARACTERS:
        yield _Block(key, findings, _looks_back((findings[0].path or [])[-2:]))


@lru_cache(maxsize=4096)
def _names_examination(header: str) -> bool:
    return bool(pattern("examination").search(header))


def _looks_back(texts: Sequence[str]) -> bool:
    return any(pattern(name).search(text) for name in ("dated", "looks_back") for text in texts)
