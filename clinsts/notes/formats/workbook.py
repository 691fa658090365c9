"""Excel workbooks: every sheet that has the columns of notes."""

import re
import warnings
from collections.abc import Iterator
from datetime import datetime, time
from itertools import chain, islice
from typing import Any

from clinsts.notes.batch import Row
from clinsts.notes.columns import check_columns, count_fields, has_field, key, wanted_keys
from clinsts.notes.files import DamagedFile, File, open_seekable
from clinsts.notes.findings import Findings
from clinsts.notes.formats.archive import open_zip
from clinsts.notes.formats.delimited.header import HEADER_WITHIN
from clinsts.notes.formats.delimited.run_ons import FURNITURE
from clinsts.notes.options import ReadOptions

# A workbook's strings are all held in memory.
_MOST_BYTES_UNPACKED = 512 << 20
_EXCEL_ROWS, _EXCEL_CELL_CHARS, _EXCEL_DIGITS = 1 << 20, 32_767, 15


def read_rows(file: File, options: ReadOptions, findings: Findings) -> Iterator[Row]:
    from openpyxl import load_workbook

    # Its warnings quote cells.
    warnings.filterwarnings("ignore", module="openpyxl")
    with open_seekable(file, b"PK", "an .xlsx workbook without a password") as stream:
        if sum(part.file_size for part in open_zip(file, stream).infolist()) > _MOST_BYTES_UNPACKED:
            raise DamagedFile(
                f"{file.uri} unpacks to more than the limit of {_MOST_BYTES_UNPACKED >> 20} MB: "
                "save it as CSV"
            )
        sheets = load_workbook(stream, read_only=True, data_only=True, keep_links=False).worksheets
        tables = [table for sheet in sheets if (table := _table(sheet, options))]
        of_notes = [table for table in tables if _holds_notes(table[1], options)] or tables[:1]
        findings.pass_over("sheets with no notes", len(tables) - len(of_notes))
        for title, names, rows in of_notes:
            uri = file.uri if len(of_notes) == 1 else f"{file.uri}#{title}"
            check_columns(uri, names, options, may_be_note=True)
            yield from _body(uri, names, rows, options, findings)


Rows = Iterator[tuple[int, list[str]]]


def _table(sheet: Any, options: ReadOptions) -> tuple[str, list[str], Rows] | None:
    # The size that a sheet declares may be too small.
    sheet.reset_dimensions()
    cells = ([_text(cell) for cell in row] for row in islice(sheet.iter_rows(), _EXCEL_ROWS))
    rows = ((number, row) for number, row in enumerate(cells, 1) if any(map(str.strip, row)))
    head = list(islice(rows, HEADER_WITHIN))
    if not head:
        return None
    header = max(range(len(head)), key=lambda place: count_fields(head[place][1], options))
    return sheet.title, head[header][1], chain(head[header + 1 :], rows)


def _holds_notes(names: list[str], options: ReadOptions) -> bool:
    return has_field(names, "text", options) and count_fields(names, options) > 1


def _body(
    uri: str, names: list[str], rows: Rows, options: ReadOptions, findings: Findings
) -> Iterator[Row]:
    wanted = wanted_keys(options)
    places = {key(name): place for place, name in enumerate(names) if key(name) in wanted}
    for number, cells in rows:
        if cells == names:
            findings.pass_over(FURNITURE)
            continue
        row = Row(uri, number, {name: cells[at] for name, at in places.items() if at < len(cells)})
        if any(len(cell or "") == _EXCEL_CELL_CHARS for cell in row.cells.values()):
            row.problem = f"Excel cut it at {_EXCEL_CELL_CHARS:,} characters: export it as CSV"
        yield row


def _text(cell: Any) -> str:
    """A cell as the sheet shows it, as far as ids and times go."""
    value = cell.value
    if isinstance(value, str):
        # The file spells a carriage return _x000D_.
        return re.sub(r"_x(00[01][0-9A-F])_", lambda code: chr(int(code[1], 16)), value)
    if isinstance(value, datetime):
        is_day = value.time() == time.min and "h" not in cell.number_format.lower()
        return str(value.date() if is_day else value)
    if isinstance(value, int | float) and not isinstance(value, bool):
        if abs(value) >= 10**_EXCEL_DIGITS:
            return f"{value:E}"
        if value == int(value):
            return str(int(value)).zfill(
                len(cell.number_format) * (set(cell.number_format) == {"0"})
            )
    return "" if value is None else str(value)
