"""Find the header of a delimited file, and tell its rows from other lines."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from clinsts.notes.columns import count_fields, key, keys_for, wanted_keys
from clinsts.notes.ids import shape
from clinsts.notes.options import ReadOptions

SEPARATORS = ",\t;|"
HEADER_WITHIN = 50
_LONGEST_HEADER = 20_000
_MOST_HEAD_CHARS = 1 << 20
_NUMBER = re.compile(r"[<>]?[\d.,/%*+-]+")
_TIME = re.compile(r"\d{1,4}[-/. ]?\w{1,9}[-/. ]\d{2,4}|\d{5}|\w{3,9},? \d|\d\d?[A-Za-z]{3}\d\d")


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    names: list[str]
    padded: bool


def read_head(lines: Iterator[str]) -> list[str]:
    head, size = [], 0
    for line in lines:
        head.append(line)
        size += len(line)
        if len(head) == HEADER_WITHIN or size > _MOST_HEAD_CHARS:
            break
    return head


def find_header(lines: list[str], options: ReadOptions) -> Header:
    """The first line that names the most fields; failing that, the first that is a row."""
    candidates = [
        _split_header(number, line[:_LONGEST_HEADER], separator)
        for number, line in enumerate(lines or [""])
        for separator in SEPARATORS
    ]
    rows = [header for header in candidates if sum(map(bool, header.names)) > 1] or candidates
    best = max(rows, key=lambda header: count_fields(header.names, options))
    if count_fields(best.names, options) > 1:
        return best
    first = [header for header in rows if header.line == rows[0].line]
    return max(first, key=lambda header: len(header.names))


def _split_header(number: int, line: str, separator: str) -> Header:
    names = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    padded = not re.search(re.escape(separator) + r"\S", line)
    return Header(number, separator, names, padded)


class Layout:
    """Where a file's fields lie. The ids and the time are the marks of a row."""

    def __init__(self, header: Header, first_lines: Iterable[str], options: ReadOptions) -> None:
        wanted, names = wanted_keys(options), header.names
        self.separator, self.padded = header.separator, header.padded
        self.keys = [key(name) for name in names]
        self.places = {name: place for place, name in enumerate(self.keys) if name in wanted}

        def places(field: str) -> list[int]:
            return [self.places[name] for name in keys_for(field, options) if name in self.places]

        self.text, self.note_id, self.times = (
            places("text")[0],
            places("note_id")[0],
            places("timestamp"),
        )
        self.ids = [self.note_id, *places("patient_id")[:1]]
        self.least = max(self.text, *self.ids, *self.times[:1]) + 1
        self.width = max(place for place, name in enumerate(names) if name.strip()) + 1
        # More than the header's where every row ends with a separator.
        counts = (line.count(self.separator) + 1 for line in first_lines)
        self.usual = min((count for count in counts if count >= len(names)), default=len(names))

    def split(self, line: str) -> list[str]:
        """With quotes as ordinary characters."""
        cells = line.rstrip("\r\n").split(self.separator)
        return [cell.lstrip(" ") for cell in cells] if self.padded else cells

    def fits(self, cells: list[str]) -> bool:
        return len(cells) >= self.least and not any(map(str.strip, cells[self.width :]))

    def has_time(self, cells: list[str]) -> bool:
        times = (cells[place].strip(' "') for place in self.times if place < len(cells))
        return any(len(time) < 50 and _TIME.match(time) for time in times)

    def is_plainly_row(self, cells: list[str]) -> bool:
        """The quick test that nearly every row passes."""
        if not self.times or len(cells) < self.least or cells[self.ids[-1]].startswith(" "):
            return False
        return bool(_TIME.match(cells[self.times[0]], 0, 50))

    def could_be_row(self, line: str) -> bool:
        if line.count(self.separator) + 1 < self.least:
            return False
        cells = self.split(line)
        if any(cells[place].strip().count(" ") > 2 for place in self.ids):
            return False
        if self.has_time(cells):
            return not all(cell.startswith(" ") for cell in cells[1 : self.least])
        # With no time to go by, "10,000 units" would pass for a row.
        numbered = all(re.fullmatch(r"\S*\d\S*", cells[place][:99]) for place in self.ids)
        if self.times:
            time = cells[self.times[0]].strip()
            return numbered and (not time or (len(self.ids) > 1 and not _NUMBER.fullmatch(time)))
        return numbered and self.separator != ","

    def are_alike(self, line: str, other: str) -> bool:
        one, another = (shape(self.split(row)[self.note_id]) for row in (line, other))
        return one == another or not one or not another
