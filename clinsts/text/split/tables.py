"""Tables: rows of cells under a row of column titles."""

import re
from typing import NamedTuple

from clinsts.text.knowledge import word_list
from clinsts.text.split.markers import DATE

# Spaces after a stop or a colon are only typing, and a few before a small letter justify prose.
_GAP = re.compile(r"  (?<=[^\s.:?!,;]  )(?! ?[a-z]{2}) *|\t(?<=[^\t.:]\t)")
_SPACED_CELL = re.compile(r"\S+(?: \S+)*")
_DAY = re.compile(r"\d{1,2}/\d{1,2}|\d{4}|(?:day|pod|week) ?\d+", re.IGNORECASE).fullmatch
_LAST_CELL = re.compile(r"\w  [A-Z]{4,}$").search  # the status after an order that fills its cell
_IS_PROSE = re.compile(r"\.(?<=[a-z]{4}\.) +[A-Z][^|]{40}").search
_TICKS = frozenset("xX✓✔☒☑")
_MOST_COLUMNS, _WIDEST_ROW = 40, 100


class Cell(NamedTuple):
    text: str
    start: int  # its column on the page, or its number where a character parts the cells
    end: int


def has_cells(text: str) -> bool:
    if "|" in text:
        return not _IS_PROSE(text)
    if "  " not in text and "\t" not in text:
        return False
    gaps = _GAP.findall(text)
    if not gaps or (len(text) > _WIDEST_ROW and _IS_PROSE(text)):
        return False
    if max(map(len, gaps)) > 2 or "\t" in gaps:
        return True
    # Carelessly typed prose has a few double spaces among many single ones.
    is_spaced = len(gaps) * 5 > text.count(" ") - len(gaps) and text[-1] != "."
    return is_spaced or bool(_LAST_CELL(text[-20:]))


def cells(line: str) -> list[Cell]:
    """The cells that are filled. `line` begins at the margin."""
    if separator := "|" if "|" in line else "\t" if "\t" in line else "":
        parts = line.split(separator, _MOST_COLUMNS)
        return [Cell(part.strip(), at, at + 1) for at, part in enumerate(parts) if part.strip()]
    return [Cell(cell[0], *cell.span()) for cell in _SPACED_CELL.finditer(line)]


def are_titles(row: list[Cell], is_ruled: bool) -> bool:
    """Whether a table's first row names its columns, and is not itself a row of values."""
    if not 1 < len(row) <= _MOST_COLUMNS or any(len(cell.text) > 60 for cell in row):
        return False
    is_named = row[0].text.lower() in word_list("columns")
    if all(DATE(cell.text) or (_DAY(cell.text) and (is_named or len(row) > 2)) for cell in row[1:]):
        return True
    if any((cell.text[0].isdigit() and not DATE(cell.text)) or ":" in cell.text for cell in row):
        return False
    return is_named or is_ruled or len(row) > 2 or row[0].start > 0


def titles_over(row: list[Cell], titles: list[Cell]) -> str:
    """The title of each filled cell: spacing alone tells which column holds a lone X."""
    if len(row) < len(titles):
        titles = [min(titles, key=lambda title: _distance(title, cell)) for cell in row]
    return " | ".join(title.text for title in titles)


def _distance(title: Cell, cell: Cell) -> int:
    return max(title.start - cell.end, cell.start - title.end)


class Table:
    """Follows the rows of a note, to give each the titles that it stands under."""

    def __init__(self) -> None:
        self.start = 0  # of the row of titles
        self._titles: list[Cell] = []
        self._has_rows = False

    def add(self, line: str, start: int, could_open: bool, is_ruled: bool) -> str:
        """Take the next row, and return its titles, if it has any."""
        row = cells(line)
        is_first = could_open and (not self._has_rows or is_ruled or self._restates_titles(row))
        self._has_rows = True
        if is_first and are_titles(row, is_ruled):
            self.start, self._titles = start, row
            return ""
        if self._titles:
            return titles_over(row, self._titles)
        # With no titles, only its place tells what a tick says.
        return " ".join(f"column {cell.start}" for cell in row if cell.text in _TICKS)

    def _restates_titles(self, row: list[Cell]) -> bool:
        """Whether a second table begins straight after the first."""
        return bool(row) and row[0].text.lower() in word_list("columns")
