"""CSV and its relatives, as databases and spreadsheets write them."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice, takewhile

from clinsts.notes import batch
from clinsts.notes.batch import Row
from clinsts.notes.columns import check_columns, count_fields, has_field
from clinsts.notes.files import File, IncompleteFile, open_text, wrong_encoding
from clinsts.notes.findings import Findings
from clinsts.notes.formats.delimited.header import SEPARATORS, Layout, find_header, read_head
from clinsts.notes.formats.delimited.quotes import Records
from clinsts.notes.formats.delimited.run_ons import Rows
from clinsts.notes.options import ReadOptions
from clinsts.notes.parts import LINE, LINE_END, WHOLE, Part, open_lines, parts_at, text_cuts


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


def read_rows(
    file: File, options: ReadOptions, findings: Findings, part: Part = WHOLE
) -> Iterator[Row]:
    """Rows are numbered as a spreadsheet shows them."""
    above, layout = _read_header(file, options)
    with open_lines(file, options, part) as lines:
        if not part.start:
            titles = sum(bool(re.search(r"\w", line)) for line in above)
            findings.pass_over("lines above a header", titles)
            lines = islice(lines, len(above) + 1, None)
        records = Records(file.uri, lines, layout, len(above) + 2, part)
        yield from Rows(file.uri, records, layout, findings)


def cut(file: File, options: ReadOptions, size: int) -> list[Part]:
    """Each part begins with a line that is plainly a row, after which a reader forgets the past."""
    above, layout = _read_header(file, options)
    with open_text(file, options) as text:
        records = Records(file.uri, islice(text, len(above) + 1, None), layout, len(above) + 2)
        before_any_cut = takewhile(lambda record: record.number < batch.BATCH_ROWS, records)
        is_quoting = any(records.is_quoting for _ in before_any_cut)

    def is_row(record: bytes) -> bool:
        text = record.decode(options.codec, "replace")
        lines, separator = io.StringIO(text, newline=""), layout.separator
        cells = next(csv.reader(lines, delimiter=separator, skipinitialspace=layout.padded), [])
        return layout.is_plainly_row(cells)

    record = _quoted_record(layout) if is_quoting else LINE
    return parts_at(text_cuts(file, size, record, len(above) + 1, is_row), is_quoting)


def _quoted_record(layout: Layout) -> re.Pattern[bytes]:
    """A quote opens a cell only at its start."""
    within = b"[^\r\n" + re.escape(layout.separator).encode() + b" " * layout.padded + b"]"
    cell = b"(?<!" + within + b')"[^"]*+(?:""[^"]*+)*+"'
    return re.compile(b'(?:[^"\r\n]++|' + cell + b"|(?<=" + within + b')")*+' + LINE_END)


def _read_header(file: File, options: ReadOptions) -> tuple[list[str], Layout]:
    """The lines above it, and what it says."""
    with open_text(file, options) as text:
        head = read_head(text)
    if not any(line.strip() for line in head):
        raise IncompleteFile.at(file.uri, "is empty")
    header = find_header(head, options)
    if "\0" in head[header.line]:
        raise wrong_encoding(file.uri, options)
    check_columns(file.uri, header.names, options, may_be_note=True)
    return head[: header.line], Layout(header, head[header.line + 1 :], options)
