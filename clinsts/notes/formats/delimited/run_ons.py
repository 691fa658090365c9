"""Turn records into rows: rejoin an unquoted note that runs on, and pass over what tools add."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from clinsts.notes.batch import ESCAPED_BYTE, Row
from clinsts.notes.columns import key
from clinsts.notes.files import IncompleteFile
from clinsts.notes.findings import Findings
from clinsts.notes.formats.delimited.header import SEPARATORS, Layout
from clinsts.notes.formats.delimited.quotes import Record, Records
from clinsts.notes.ids import shape
from clinsts.notes.parts import BadCut
from clinsts.notes.schema import MAX_MARKUP_CHARS, TOO_LONG

FEWER_CELLS = "fewer cells than the header: a line break outside quotes?"
MORE_CELLS = "more cells than the header: a separator outside quotes?"
NO_ROW = "not a row: a line break outside quotes?"
FURNITURE = "repeated headers, rules and row counts"
# What the clients of Oracle, SQL Server, PostgreSQL, MySQL and Db2 print under a result.
FOOTER = re.compile(
    r"\s{0,99}(\((\d+|no) (rows?|row\(s\))( affected)?\)|"
    r"(\d[\d,]*|no) (row|record)(s|\(s\))? "
    r"(selected|affected|returned|exported|fetched|copied|in set)\b.{0,30}|"
    r"(Completion time|Elapsed): \d\S+|SQL> ?spool off;?)\s*",
    re.I,
)
_RULE = re.compile(r"[-=+|,; \t]*\s*")
_ANY_SEPARATOR = re.compile(f"[{SEPARATORS}]")
# Beside its characters, what holding a line costs.
_LINE_COST = 32


@dataclass
class _Held:
    """A record, and the lines under it that are no rows."""

    record: Record
    tail: list[Record] = field(default_factory=list)
    size: int = 0

    def add(self, record: Record) -> None:
        self.size += len(record.line) + _LINE_COST
        if self.size <= MAX_MARKUP_CHARS:
            self.tail.append(record)
        elif not _is_blank(record):
            self.record.problem = TOO_LONG


class Rows:
    def __init__(self, uri: str, records: Records, layout: Layout, findings: Findings) -> None:
        self._uri, self._records, self._layout, self._findings = uri, records, layout, findings
        # The last record that had all its cells.
        self._model: list[str] = []
        self._has_run_on = False

    def __iter__(self) -> Iterator[Row]:
        held: _Held | None = None
        next_row = self._records.part.next_row
        for record in self._records:
            in_doubt = not self._layout.is_plainly_row(record.cells)
            if record.number == next_row and (in_doubt or not self._records.met_next_part):
                break
            if in_doubt and _is_blank(record):
                if held:
                    held.add(record)
            elif in_doubt and self._is_furniture(record, under_header=held is None):
                self._findings.pass_over(FURNITURE)
                if held:
                    yield from self._release(held)
                held = None
            elif in_doubt and held and self._is_fragment(record):
                self._check_ended(record, is_fragment=True)
                held.add(record)
            else:
                self._check_ended(record, is_fragment=False)
                if held:
                    yield from self._release(held)
                    if self._layout.text == 0 and not record.quoted and self._ends_loose(held):
                        record.problem = NO_ROW
                if record.number == next_row:
                    if record.problem:
                        break
                    return
                held = _Held(record)
                if len(record.cells) >= self._layout.least:
                    self._model = record.cells
        if next_row:
            raise BadCut("its rows do not end where its quotes and line ends say")
        if held:
            yield from self._release(held, is_last=True)

    def _is_furniture(self, record: Record, under_header: bool) -> bool:
        cells, keys = record.cells, self._layout.keys
        if len(cells) == len(keys) and all(
            len(cell) < 99 and cell.isdigit() == name.isdigit() and key(cell) == name
            for cell, name in zip(cells, keys, strict=True)
        ):
            return True
        if under_header and _RULE.fullmatch(record.line[:999]):
            return True
        return len(record.line) < 200 and bool(FOOTER.fullmatch(record.line.rstrip(",;|\t\r\n")))

    def _is_fragment(self, record: Record) -> bool:
        """Whether a line is prose, rather than a row or what is left of one."""
        layout, cells = self._layout, record.cells
        if len(cells) < layout.least:
            return not self._starts_as_row(record)
        if self._records.is_quoting or not any(cells[-2:]) or not self._model:
            return False
        marks = [(cells[at], self._model[at]) for at in (*layout.ids, *layout.times[:1])]
        spaced = any(cell.startswith(" ") and not usual.startswith(" ") for cell, usual in marks)
        if not spaced and (not layout.times or layout.has_time(cells)):
            return False
        wordy = any(len(cell.split()) > max(len(usual.split()), 1) for cell, usual in marks)
        like_model = all(shape(cells[at]) == shape(self._model[at]) for at in layout.ids)
        return (spaced or wordy) and not like_model and not self._starts_as_row(record)

    def _starts_as_row(self, record: Record) -> bool:
        first, *rest = _ANY_SEPARATOR.split(record.line[:999], maxsplit=1)
        if not rest or not self._model or self._layout.text == 0:
            return False
        first, usual = first.strip(' "'), self._model[0].strip()
        is_prose = rest[0].startswith(" ") and not self._layout.padded
        is_like = shape(first) == shape(usual) and abs(len(first) - len(usual)) <= 2
        return not is_prose and (is_like or not first)

    def _check_ended(self, record: Record, is_fragment: bool) -> None:
        if record.line.endswith(("\n", "\r")):
            return
        is_prose = is_fragment and " " in record.cells[0].strip() and self._layout.text > 0
        is_short = len(record.cells) < self._layout.width and not is_prose
        if is_short or ESCAPED_BYTE.match(record.line[-1]):
            raise IncompleteFile.at(self._uri, f"ends in the middle of row {record.number}")

    def _ends_loose(self, held: _Held) -> bool:
        """Where the text comes first, a loose line is the start of the next row's."""
        records = [record for record in (held.record, *held.tail) if not _is_blank(record)]
        return not self._records.is_quoting and len(records[-1].cells) == 1

    def _release(self, held: _Held, is_last: bool = False) -> Iterator[Row]:
        record, tail, layout = held.record, held.tail, self._layout
        while tail and _is_blank(tail[-1]):
            tail.pop()
        is_open = not (record.quoted or self._records.is_quoting)
        is_open = is_open and len(record.cells) == layout.text + 1
        # Under the last row, a line that stands apart is more likely a footer.
        is_footer = is_last and tail and _is_blank(tail[0]) and not self._has_run_on
        if is_footer and is_open and self._records.part.start:
            raise BadCut("its last lines may be a footer, or more of a note")
        if tail and is_open and not is_footer:
            record.cells = layout.split("".join(part.line for part in (record, *tail)))
            self._has_run_on, tail = True, []
            self._records.care -= 1
        row = self._row(record)
        yield row
        if not row.problem:
            lines = (line for line in tail if not _is_blank(line))
            yield from (Row(self._uri, line.number, problem=NO_ROW) for line in lines)

    def _row(self, record: Record) -> Row:
        layout, cells = self._layout, record.cells
        problem = record.problem or self._shape_problem(record)
        # In a broken row, whatever follows the start of the text may be more of it.
        end = min(layout.text, len(cells)) if problem else len(cells)
        values = {name: cells[at] if at < end else None for name, at in layout.places.items()}
        return Row(self._uri, record.number, values, problem)

    def _shape_problem(self, record: Record) -> str | None:
        layout, cells = self._layout, record.cells
        if len(cells) <= layout.text:
            return FEWER_CELLS
        # An empty last cell does not show that the ones before it have moved.
        moved = len(cells) > layout.usual and not record.quoted
        return (
            MORE_CELLS
            if any(map(str.strip, cells[layout.text + 1 if moved else layout.width :]))
            else None
        )


def _is_blank(record: Record) -> bool:
    return not any(cell and not cell.isspace() for cell in record.cells)
