"""Trimmed notes: the text with each run of redundant snippets marked or dropped."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.export.hiding import Piece, TrimRules, hide, hide_emptied_headers, link_pieces
from clinsts.export.selection import Selection, standing
from clinsts.notes.order import in_order
from clinsts.notes.schema import RETRACTED

_COLUMNS = ("note_id", "patient_id", "timestamp", "note_type", "author", "encounter_id", "status")
_SOURCES_NAMED = 2
_TOKEN = r"[\pL\pN]+|[^\pL\pN\s]"
_WORD = re.compile(r"[^\W_]")


def trim_notes(
    notes: pa.Table,
    snippets: pa.Table,
    selection: Selection,
    rules: TrimRules,
    kept_columns: tuple[str, ...] = (),
) -> tuple[pa.Table, Counter[str]]:
    """The trimmed notes of whole patients, and the characters and tokens before and after."""
    written = in_order(selection.written(notes, snippets))
    patients = written["patient_id"].unique()
    pieces = link_pieces(snippets.filter(pc.is_in(snippets["patient_id"], patients)), rules)
    for note_ids in _groups(in_order(standing(selection.scope(notes))), rules):
        _hide_within(note_ids, pieces, rules)
    before = pc.if_else(pc.equal(written["status"], RETRACTED), "", written["text"])
    after = [
        rewrite(text, pieces[note_id], rules.drop)
        for note_id, text in zip(written["note_id"].to_pylist(), before.to_pylist(), strict=True)
    ]
    trimmed = _with_kept(written, kept_columns).append_column("text", pa.array(after, pa.string()))
    sizes = Counter(_sizes(before, "before") | _sizes(trimmed["text"], "after"))
    sizes["without_encounter"] = written["encounter_id"].null_count * rules.within_encounter
    return trimmed, sizes


def rewrite(text: str, pieces: list[Piece], drop: bool) -> str:
    parts, position = [], 0
    for run in _hidden_runs(text, pieces):
        start, end = run[0].start, run[-1].end
        marker = "" if drop else _marker(run)
        if drop:
            start, end = _with_one_gap(text, position, start, end)
        if len(marker) < end - start:
            parts += [text[position:start], marker]
            position = end
    return "".join([*parts, text[position:]])


def _groups(notes: pa.Table, rules: TrimRules) -> Iterator[list[str]]:
    """The sets of notes that are read together. A note with no encounter is read alone."""
    groups: dict[tuple[str | None, ...], list[str]] = defaultdict(list)
    columns = (notes[name].to_pylist() for name in ("note_id", "patient_id", "encounter_id"))
    for note_id, patient, encounter in zip(*columns, strict=True):
        within = (encounter, None if encounter else note_id) if rules.within_encounter else ()
        groups[patient, *within].append(note_id)
    yield from groups.values()


def _hide_within(note_ids: list[str], pieces: dict[str, list[Piece]], rules: TrimRules) -> None:
    readable, headers = set(note_ids), set[str]()
    for note_id in note_ids:
        hide(pieces[note_id], readable)
        if rules.drop:
            hide_emptied_headers(pieces[note_id], headers)


def _hidden_runs(text: str, pieces: list[Piece]) -> Iterator[list[Piece]]:
    for hidden, neighbours in groupby(pieces, lambda piece: piece.hidden):
        run: list[Piece] = []
        for piece in neighbours if hidden else ():
            # Words that belong to no snippet were never judged, and stay.
            if run and _WORD.search(text, run[-1].end, piece.start):
                yield run
                run = []
            run.append(piece)
        if run:
            yield run


def _marker(run: list[Piece]) -> str:
    holders = dict.fromkeys(piece.holder().note_id for piece in run)
    names = ["text above" if name == run[0].note_id else f"note {name}" for name in holders]
    others = len(names) - _SOURCES_NAMED
    return f"[repeats {', '.join(names[:_SOURCES_NAMED])}{f' +{others}' * (others > 0)}]"


def _with_one_gap(text: str, floor: int, start: int, end: int) -> tuple[int, int]:
    """Widen a cut over the space on one side of it, leaving the stronger break."""
    left, right = start, end
    while left > floor and text[left - 1].isspace():
        left -= 1
    while right < len(text) and text[right].isspace():
        right += 1
    if left == 0 or (
        right < len(text) and text.count("\n", left, start) > text.count("\n", end, right)
    ):
        return start, right
    return left, end


def _with_kept(notes: pa.Table, kept_columns: tuple[str, ...]) -> pa.Table:
    table = notes.select(_COLUMNS)
    for name in kept_columns:
        heading = f"kept_{name}" if name.lower() in (*_COLUMNS, "text") else name
        table = table.append_column(heading, pc.map_lookup(notes["kept"], name, "first"))
    return table


def _sizes(texts: pa.ChunkedArray, when: str) -> dict[str, int]:
    return {
        f"characters_{when}": pc.sum(pc.utf8_length(texts), min_count=0).as_py(),
        f"tokens_{when}": pc.sum(pc.count_substring_regex(texts, _TOKEN), min_count=0).as_py(),
    }
