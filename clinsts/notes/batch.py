"""Rows as a format delivers them: every cell a string, nothing checked yet."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.notes.columns import keys_for
from clinsts.notes.options import ReadOptions

BATCH_ROWS = 4096
BATCH_CHARS = 16 << 20

# Keys for what a folder's paths say. No column's key holds an underscore.
PATH_NOTE_ID, PATH_PATIENT, PATH_ORDER = "path_note_id", "path_patient", "path_order"

NO_LABEL = ("", "NULL", "\\N", "#N/A")
NO_VALUE = (*NO_LABEL, "null", "NA", "N/A", "NaN", "nan", "NaT", "None")
UNDECODABLE = "it holds bytes that are not text: is --encoding right?"
ESCAPED_BYTE = re.compile("(?<![\ud800-\udbff])[\udc80-\udcff]")


@dataclass(slots=True)
class Row:
    file: str
    number: int
    cells: dict[str, str | None] = field(default_factory=dict)
    problem: str | None = None


@dataclass
class Batch:
    columns: dict[str, pa.Array]
    files: Sequence[str]
    numbers: Sequence[int]
    problems: list[str | None]
    # Separators alone part its cells, so a piece of a note can land under an id's heading.
    may_shift: bool = False

    def __len__(self) -> int:
        return len(self.numbers)

    def column(self, key: str) -> pa.Array:
        return self.columns[key] if key in self.columns else pa.nulls(len(self), pa.string())

    def field(self, name: str, options: ReadOptions) -> pa.Array:
        """The best-named column for a field."""
        present = (key for key in keys_for(name, options) if key in self.columns)
        return self.column(next(present, ""))

    def rows(self) -> Iterator[Row]:
        columns = {key: values.to_pylist() for key, values in self.columns.items()}
        for index, (file, number) in enumerate(zip(self.files, self.numbers, strict=True)):
            cells = {key: values[index] for key, values in columns.items()}
            yield Row(file, number, cells, self.problems[index])


def batched(rows: Iterable[Row], may_shift: bool = False, aligned: bool = False) -> Iterator[Batch]:
    """`aligned` ones also end at round row numbers, so a file's parts have the file's batches."""
    held: list[Row] = []
    size = 0
    for row in rows:
        is_past = aligned and held and row.number // BATCH_ROWS != held[0].number // BATCH_ROWS
        if is_past or len(held) >= BATCH_ROWS or size >= BATCH_CHARS:
            yield _batch(held, may_shift)
            held, size = [], 0
        held.append(row)
        size += sum(map(len, filter(None, row.cells.values())))
    if held:
        yield _batch(held, may_shift)


def strings(values: Sequence[str | None]) -> pa.Array:
    try:
        return pa.array(values, pa.string())
    except UnicodeEncodeError:
        # JSON and RTF can spell half of an emoji, which UTF-8 cannot.
        return pa.array([value and _pair_surrogates(value) for value in values], pa.string())


def trimmed(values: pa.Array, empty: Sequence[str]) -> pa.Array:
    """Without surrounding space, and null for each spelling of nothing."""
    values = pc.utf8_trim_whitespace(values)
    return pc.if_else(pc.is_in(values, pa.array(empty)), None, values)


def _pair_surrogates(value: str) -> str:
    return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _batch(rows: list[Row], may_shift: bool) -> Batch:
    columns = {key: _column(rows, key) for key in {key for row in rows for key in row.cells}}
    files, numbers = [row.file for row in rows], [row.number for row in rows]
    return Batch(columns, files, numbers, [row.problem for row in rows], may_shift)


def _column(rows: list[Row], key: str) -> pa.Array:
    values = [row.cells.get(key) for row in rows]
    try:
        return pa.array(values, pa.string())
    except UnicodeEncodeError:
        for row, value in zip(rows, values, strict=True):
            if value and ESCAPED_BYTE.search(value):
                row.problem = UNDECODABLE
        return strings(values)
