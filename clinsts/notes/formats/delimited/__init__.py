"""CSV and its relatives, as databases and spreadsheets write them."""

import re
from collections.abc import Iterator
from itertools import chain

from clinsts.notes.batch import Row
from clinsts.notes.columns import check_columns, count_fields, has_field
from clinsts.notes.files import File, IncompleteFile, open_text, wrong_encoding
from clinsts.notes.findings import Findings
from clinsts.notes.formats.delimited.header import SEPARATORS, Layout, find_header, read_head
from clinsts.notes.formats.delimited.quotes import Records
from clinsts.notes.formats.delimited.run_ons import Rows
from clinsts.notes.options import ReadOptions


def names(file: File, options: ReadOptions) -> list[str]:
    with open_text(file, options) as text:
        return find_header(read_head(text), options).names


def is_table(file: File, options: ReadOptions) -> bool:
    with open_text(file, options) as text:
        head = read_head(text)
    found = find_header(head, options).names
    fields = count_fields(found, options)
    return fields >= 2 or (len(found) > 2 and fields == 1 and "\t" in head[0])


def starts_as_table(text: str, options: ReadOptions) -> bool:
    """A quick and strict test, for each file that is taken to be one note."""
    lines = (re.split(f"[{SEPARATORS}]", line) for line in text[:2000].splitlines()[:5])
    return any(
        has_field(cells, "text", options) and has_field(cells, "note_id", options)
        for cells in lines
        if len(cells) > 2
    )


def read_rows(file: File, options: ReadOptions, findings: Findings) -> Iterator[Row]:
    """Rows are numbered as a spreadsheet shows them."""
    with open_text(file, options) as text:
        head = read_head(text)
        if not any(line.strip() for line in head):
            raise IncompleteFile.at(file.uri, "is empty")
        header = find_header(head, options)
        if "\0" in head[header.line]:
            raise wrong_encoding(file.uri, options)
        check_columns(file.uri, header.names, options, may_be_note=True)
        above, below = head[: header.line], head[header.line + 1 :]
        findings.pass_over(
            "lines above a header", sum(bool(re.search(r"\w", line)) for line in above)
        )
        layout = Layout(header, below, options)
        records = Records(file.uri, chain(below, text), layout, header.line + 2)
        yield from Rows(file.uri, records, layout, findings)
