"""Tables: rows of cells under a row of column titles."""

import re
from typing import NamedTuple

from clinsts.text.knowledge import word_list
from clinsts.text.split.markers import DATE

# Two spaces after a stop or a colon are only typing.
_GAP = re.compile(r"  (?<=[^\s.:?!,;]  ) *|\t(?<=[^\t.:]\t)")
_SPACED_CELL = re.compile(r"\S+(?: \S+)*")
_DAY = re.compile(r"\d{1,2}/\d{1,2}|\d{4}|(?:day|pod|week) ?\d+", re.IGNORECASE).fullmatch
_MOST_COLUMNS = 40


class Cell(NamedTuple):
    text: str
    start: int  # its column on the page, or its number where a character parts the cells
    end: int


def has_cells(text: str) -> bool:
    if "|" in text:
        return True
    if "  " not in text and "\t" not in text:
        return False
    gaps = _GAP.findall(text)
    if len(gaps) == 1:
        return gaps[0] != "  "
    # Justified or carelessly typed prose has a few wide gaps among many narrow ones.
    return bool(gaps) and (
        len(gaps) * 5 > text.count(" ") - 2 * len(gaps) or max(map(len, gaps)) > 3
    )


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
    if any(cell.text[0].isdigit() and not DATE(cell.text) or ":" in cell.text for cell in row):
        return False
    return is_named or is_ruled or len(row) > 2 or row[0].start > 0


def titles_over(row: list[Cell], titles: list[Cell]) -> str:
    """The title of each filled cell: spacing alone tells which column holds a lone X."""
    if len(row) < len(titles):
        titles = [min(titles, key=lambda title: _distance(title, cell)) for cell in row]
    return " | ".join(title.text for title in titles)


def _distance(title: Cell, cell: Cell) -> int:
    return max(title.start - cell.end, cell.start - title.end)
