"""Join notes that an export has split over rows, in whatever order the rows come."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from clinsts.errors import ClinstsError
from clinsts.notes import ids
from clinsts.notes.batch import NO_VALUE, Batch, Row, trimmed
from clinsts.notes.columns import LINE_COLUMN, keys_for
from clinsts.notes.options import ReadOptions
from clinsts.notes.schema import MAX_MARKUP_CHARS, TOO_LONG

# No one types a line this long: the database cut it, perhaps inside a word.
_CUT_LENGTH = 1000
_LINE_NUMBER = re.compile(r"\s*([0-9]{1,9})(\.0+)?\s*")
_PATIENT = "joined_patient"

NoteKey = tuple[str, str | None]


def check_unsplit(uri: str, batch: Batch, options: ReadOptions) -> None:
    if LINE_COLUMN in batch.columns:
        notes = _note_keys(batch, options)
        lines = set(zip(notes, batch.column(LINE_COLUMN).to_pylist(), strict=True))
        if len(lines) > len(set(notes)):
            raise ClinstsError(f"{uri} splits notes over rows: join them with --line-column line")


def join_lines(
    first_pass: Iterator[Batch], batches: Iterator[Batch], options: ReadOptions
) -> Iterator[Row]:
    """The first pass counts each note's rows, so that the second holds only unfinished notes."""
    expected, fixed_width = _survey(first_pass, options)
    text_keys = keys_for("text", options)
    unfinished: dict[NoteKey, list[Row]] = defaultdict(list)
    sizes: Counter[NoteKey] = Counter()
    for batch in batches:
        text_key = next((key for key in text_keys if key in batch.columns), text_keys[0])
        patients = ids.whole(ids.given(batch.field("patient_id", options), "patient_id"))
        notes = _note_keys(batch, options)
        for note, patient, row in zip(notes, patients.to_pylist(), batch.rows(), strict=True):
            if not note[0]:
                yield row
                continue
            text = row.cells.pop(text_key, None) or ""
            sizes[note] += len(text)
            if sizes[note] > MAX_MARKUP_CHARS:
                text, row.problem = "", TOO_LONG
            row.cells |= {text_keys[0]: text, _PATIENT: patient}
            unfinished[note].append(row)
            if len(unfinished[note]) == expected[note]:
                del sizes[note]
                yield _join(unfinished.pop(note), fixed_width, options)


def _note_keys(batch: Batch, options: ReadOptions) -> list[NoteKey]:
    names = ids.whole(ids.given(batch.field("note_id", options), "note_id")).fill_null("")
    versions = ids.whole(trimmed(batch.field("version", options), NO_VALUE))
    return list(zip(names.to_pylist(), versions.to_pylist(), strict=True))


def _survey(batches: Iterator[Batch], options: ReadOptions) -> tuple[Counter[NoteKey], bool]:
    """Each note's number of rows, and whether all rows but a note's last have one width."""
    rows: Counter[NoteKey] = Counter()
    lengths: Counter[int] = Counter()
    widest: list[str] = []
    for batch in batches:
        pieces = batch.field("text", options).fill_null("").to_pylist()
        rows.update(_note_keys(batch, options))
        lengths.update(map(len, pieces))
        widest = heapq.nlargest(2, {*widest, *pieces}, key=len)
    # One line that every note repeats has one width too, so two different rows must share it.
    shared = len(widest) == 2 and len(widest[0]) == len(widest[1])
    return rows, shared and lengths[len(widest[0])] >= rows.total() - len(rows)


def _join(rows: list[Row], fixed_width: bool, options: ReadOptions) -> Row:
    line_key = keys_for("line", options)[0]
    text_key = keys_for("text", options)[0]
    note = Row(rows[0].file, rows[0].number)
    numbered: dict[int, Row] = {}
    for row in rows:
        number = _LINE_NUMBER.fullmatch(row.cells.get(line_key) or "0" * (len(rows) == 1))
        earlier = numbered.setdefault(int(number[1]) if number else -1, row)
        if row.problem or not number:
            note.problem = f"row {row.number}: {row.problem or 'no line number'}"
        elif earlier.cells.get(text_key) != row.cells.get(text_key):
            note.problem = f"rows {earlier.number} and {row.number} have one line number"
    ordered = [numbered[number] for number in sorted(numbered)]
    for row in reversed(ordered):
        note.cells |= {key: cell for key, cell in row.cells.items() if cell}
    if len({row.cells[_PATIENT] for row in rows} - {None}) > 1:
        note.problem = "its rows name more than one patient"
    note.cells.pop(_PATIENT, None)
    pieces = [row.cells.get(text_key) or "" for row in ordered]
    note.cells[text_key] = "".join(pieces) if fixed_width else _join_uneven(pieces)
    return note


def _join_uneven(pieces: list[str]) -> str:
    """A row that neither brings its own spacing nor was cut short is a line of the note."""
    parts = pieces[:1]
    for before, after in pairwise(pieces):
        spaced = before[-1:].isspace() or re.match(r"[\r\n]| \w", after)
        parts.append(after if spaced or len(before) >= _CUT_LENGTH else "\n" + after)
    return "".join(parts)
