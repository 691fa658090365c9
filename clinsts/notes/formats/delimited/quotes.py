"""Gather lines into records, without letting a stray quote swallow the rows after it.

This uses Python's reader: unlike Arrow's it can set one bad row aside, with its number.
"""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, tee

from clinsts.notes.files import END_OF_FILE, LONGEST_LINE, DamagedFile, IncompleteFile
from clinsts.notes.formats.delimited.header import Layout
from clinsts.notes.parts import WHOLE, BadCut, Part, Seam
from clinsts.notes.schema import MAX_NOTE_CHARS

UNPAIRED = "its quotes do not pair up"
AMBIGUOUS = "quotes join lines that may be rows of their own: export it with every cell quoted"
_OPEN, _ENDLESS = "open at the end of the file", "past the limit"


@dataclass(slots=True)
class Record:
    number: int
    cells: list[str]
    # Its last line, as written.
    line: str
    quoted: bool = False
    problem: str | None = None


class Records:
    def __init__(
        self, uri: str, lines: Iterator[str], layout: Layout, first_number: int, part: Part = WHOLE
    ) -> None:
        self._uri, self._lines, self._layout, self.part = uri, lines, layout, part
        self._first_number, self._number = first_number, max(first_number, part.first_row)
        self._returned: list[str] = []
        # Up for each cell that is quoted where it has to be, and down for each that is not.
        # Once it is above 0 it never falls, so a later part need not know how far.
        self.care = int(part.start > 0 and part.is_quoting)
        self.met_next_part = False
        csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))

    @property
    def is_quoting(self) -> bool:
        return self.care > 0

    def __iter__(self) -> Iterator[Record]:
        while line := self._returned.pop() if self._returned else next(self._lines, ""):
            if isinstance(line, Seam):
                expected = self.part.next_row, self.part.is_quoting
                self.met_next_part = (self._number, self.is_quoting) == expected
            line = "" if line.rstrip() == END_OF_FILE else line.rstrip(END_OF_FILE)
            if '"' in line:
                yield from self._with_quotes(line)
            else:
                yield self._record(self._layout.split(line), line)

    def _record(
        self, cells: list[str], line: str, quoted: bool = False, problem: str | None = None
    ) -> Record:
        self._number += 1
        return Record(self._number - 1, cells, line, quoted, problem)

    def _with_quotes(self, first: str) -> Iterator[Record]:
        layout = self._layout
        cells, lines, fault = self._parse(first)
        if (fault or len(lines) > 1 or not layout.fits(cells)) and self._has_escapes(
            cells, lines, fault
        ):
            # Spark and MySQL write \" for a quote.
            self._returned += reversed(lines[1:])
            cells, lines, fault = self._parse(first, escape="\\")
            fault = fault or (None if layout.fits(cells) else UNPAIRED)
        sound = not fault and layout.fits(cells)
        is_trusted = self.is_quoting or (first.startswith('"') and layout.text > 0)
        rows = [] if sound and (is_trusted or len(lines) == 1) else self._rows_within(lines, sound)
        if not fault and not rows:
            literal = layout.split(first)
            if sound and (len(lines) > 1 or len(cells) < len(literal)):
                self.care += 1
                if self.part.start and self.is_quoting and not self.part.is_quoting:
                    raise BadCut("only some of it quotes its cells")
            yield self._record(cells, lines[-1], quoted=cells != literal)
        elif sound and not any(layout.are_alike(first, row) for row in rows):
            yield from (
                self._record(layout.split(line), line, True, AMBIGUOUS) for line in [first, *rows]
            )
        else:
            if not rows:
                self._check_whole(lines, fault)
            self._returned += lines[1:][-1:]
            yield from map(self._literal, lines[:-1] or lines)

    def _parse(
        self, first: str, escape: str | None = None
    ) -> tuple[list[str], list[str], str | None]:
        """The cells, the lines that they took, and what went wrong."""
        returned = iter(lambda: self._returned.pop() if self._returned else "", "")
        fed, taken = tee(islice(chain([first], returned, self._lines), MAX_NOTE_CHARS))
        reader = csv.reader(
            fed,
            delimiter=self._layout.separator,
            skipinitialspace=self._layout.padded,
            escapechar=escape,
            strict=True,
        )
        try:
            cells, fault = next(reader), None
        except csv.Error as error:
            cells, fault = [], _OPEN if "unexpected end" in str(error) else UNPAIRED
            if "field limit" in str(error) or reader.line_num == MAX_NOTE_CHARS:
                fault = _ENDLESS
        lines = list(islice(taken, reader.line_num))
        if lines[-1].endswith(END_OF_FILE):
            self._returned += [lines[-1].rstrip(END_OF_FILE), *reversed(lines[1:-1])]
            return self._parse(first, escape)
        return cells, lines, fault

    def _has_escapes(self, cells: list[str], lines: list[str], fault: str | None) -> bool:
        is_wrong = fault or not self._layout.fits(cells) or lines[0].rstrip().endswith('\\""')
        return bool(is_wrong) and any('\\"' in line for line in lines)

    def _rows_within(self, lines: list[str], sound: bool) -> list[str]:
        """The lines inside the quotes that could be rows."""
        layout = self._layout
        if sound and not layout.could_be_row(lines[0]):
            return []
        return list(filter(layout.could_be_row, lines[1:]))

    def _check_whole(self, lines: list[str], fault: str | None) -> None:
        if fault == _ENDLESS:
            raise DamagedFile(
                f"{self._uri} has a cell in row {self._number} that is past the limit of "
                f"{LONGEST_LINE >> 20} MB or {MAX_NOTE_CHARS:,} lines: close its quotes"
            )
        never_quotes = self._layout.separator in "|\t" and not self.is_quoting
        is_stray = never_quotes and self._number > self._first_number and lines[0][-1] in "\r\n"
        if fault == _OPEN and not (is_stray and lines[-1][-1] in "\r\n"):
            raise IncompleteFile.at(self._uri, f"ends inside the quotes of row {self._number}")

    def _literal(self, line: str) -> Record:
        """Where nothing else is quoted, a quote is part of the text."""
        layout = self._layout
        cells = layout.split(line)
        opened = [place for place, cell in enumerate(cells) if cell.startswith('"')]
        if opened and (self.is_quoting or opened != [layout.text]):
            return self._record([cell.strip('"') for cell in cells], line, True, UNPAIRED)
        self.care -= bool(opened)
        return self._record(cells, line)
