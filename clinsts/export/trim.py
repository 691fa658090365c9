"""Trimmed notes: the text with each run of redundant snippets marked or dropped."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.export.hiding import Hiding, TrimRules
from clinsts.export.markers import marker
from clinsts.export.pieces import Note, Piece, link_charts
from clinsts.export.selection import Selection
from clinsts.export.tokens import words_and_marks
from clinsts.notes.order import in_order
from clinsts.notes.schema import RETRACTED

_COLUMNS = ("note_id", "patient_id", "timestamp", "note_type", "author", "encounter_id", "status")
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
    before = pc.if_else(pc.equal(written["status"], RETRACTED), "", written["text"])
    texts = dict(zip(written["note_id"].to_pylist(), before.to_pylist(), strict=True))
    readable = set(selection.scope(notes)["note_id"].to_pylist())
    theirs = notes.filter(pc.is_in(notes["patient_id"], written["patient_id"].unique()))
    for chart in link_charts(theirs, snippets):
        for group in _groups([note for note in chart if note.id in readable], rules):
            hiding = Hiding(group, rules)
            texts |= {n.id: _rewrite(texts[n.id], n, hiding) for n in group if n.id in texts}
    after = pa.array(list(texts.values()), pa.string())
    trimmed = _with_kept(written, kept_columns).append_column("text", after)
    sizes = Counter(_sizes(before, "before") | _sizes(trimmed["text"], "after"))
    sizes["without_encounter"] = written["encounter_id"].null_count * rules.within_encounter
    return trimmed, sizes


def _groups(notes: list[Note], rules: TrimRules) -> Iterable[list[Note]]:
    """The sets of notes that are read together. A note with no encounter is read alone."""
    groups: dict[Note | str | None, list[Note]] = defaultdict(list)
    for note in notes:
        groups[(note.encounter_id or note) if rules.within_encounter else None].append(note)
    return groups.values()


def _rewrite(text: str, note: Note, hiding: Hiding) -> str:
    parts, position = [], 0
    # A run between two of these is all that its section has.
    bounds = [True, *(piece.is_header for piece in note.pieces), True]
    for first, last in _hidden_runs(text, note.pieces, hiding):
        run = note.pieces[first : last + 1]
        start, end, words = run[0].start, run[-1].end, ""
        lacks = [item for piece in run for item in hiding.lacks.get(piece, ())]
        if _is_marked(run[0], hiding):
            words = marker(run, hiding.holders, lacks, bounds[first] and bounds[last + 2])
        else:
            start, end = _with_one_gap(text, position, start, end)
        if lacks or len(words) < end - start:
            parts += [text[position:start], words]
            position = end
    return "".join([*parts, text[position:]])


def _is_marked(piece: Piece, hiding: Hiding) -> bool:
    return not hiding.rules.drop and hiding.holders[piece] is not None


def _hidden_runs(text: str, pieces: list[Piece], hiding: Hiding) -> list[list[int]]:
    """The places of each run's first and last piece."""
    runs: list[list[int]] = []
    for place, piece in enumerate(pieces):
        if piece not in hiding.holders:
            continue
        above = pieces[place - 1] if runs and runs[-1][1] == place - 1 else None
        # Words that belong to no snippet were never judged, and stay.
        adjoins = above and not _WORD.search(text, above.end, piece.start)
        if above and adjoins and _is_marked(above, hiding) == _is_marked(piece, hiding):
            runs[-1][1] = place
        else:
            runs.append([place, place])
    return runs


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
        f"tokens_{when}": words_and_marks(texts),
    }
