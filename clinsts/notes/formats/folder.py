"""Notes that are files of their own, in a subfolder for each patient."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from clinsts.notes.batch import PATH_NOTE_ID, PATH_ORDER, PATH_PATIENT, Row
from clinsts.notes.columns import key, keys_for, wanted_keys
from clinsts.notes.files import IncompleteFile, open_text, suffix
from clinsts.notes.formats import json_records
from clinsts.notes.listing import File
from clinsts.notes.markup import html_to_text
from clinsts.notes.options import ReadOptions
from clinsts.notes.order import natural_key
from clinsts.notes.schema import MAX_NOTE_CHARS

NOTE_SUFFIXES = (".txt", ".json", ".html", ".htm", ".rtf")
DOCUMENT_SUFFIXES = (".pdf", ".doc", ".docx", ".odt")
NO_TEXT = "no text field (set --text-column)"

# Folders with these names group files, and are never a patient.
_GROUPING = {"notes", "clinicalnotes", "documents", "records", "patients", "data", "export"}
# Markup may be many times the length of the text that it holds.
_MOST_CHARS_READ = 16 * MAX_NOTE_CHARS


def read_rows(files: Iterable[File], options: ReadOptions) -> Iterator[Row]:
    for file in files:
        rows = _contents(file, options)
        for row in rows:
            row.cells |= _path_cells(file, alone=len(rows) == 1)
            yield row


def _path_cells(file: File, alone: bool) -> dict[str, str | None]:
    path = PurePosixPath(re.sub(r"(?i)\.gz$", "", file.relative)).with_suffix("")
    folders = path.parent.parts
    patient = next((name for name in folders if key(name) not in _GROUPING), None)
    if folders and not patient and key(file.root_name) not in _GROUPING:
        # The user named one patient's folder, as in alice/clinical_notes/1.json.
        patient, path = file.root_name, file.root_name / path
    start = path.parts.index(patient) if patient else 0
    name = "/".join(path.parts[start:])
    return {
        PATH_PATIENT: patient,
        PATH_NOTE_ID: name if alone else None,
        PATH_ORDER: natural_key(name) if alone else None,
    }


def _contents(file: File, options: ReadOptions) -> list[Row]:
    ending = suffix(file.uri)
    if ending in DOCUMENT_SUFFIXES:
        return [Row(file.uri, 1, problem=f"a {ending} file: save it as text")]
    try:
        if ending == ".json":
            return _json_notes(file, options)
        with open_text(file.uri, options) as stream:
            text = stream.read(_MOST_CHARS_READ + 1)
    except IncompleteFile:
        # One such file must not hold up its neighbours. Once whole, it is read again.
        return [Row(file.uri, 1, problem="the file stops short")]
    if len(text) > _MOST_CHARS_READ:
        return [Row(file.uri, 1, problem=f"longer than {MAX_NOTE_CHARS:,} characters")]
    text = html_to_text(text) if ending in (".html", ".htm") else text
    return [Row(file.uri, 1, {keys_for("text", options)[0]: text})]


def _json_notes(file: File, options: ReadOptions) -> list[Row]:
    try:
        values = list(json_records.read_values(file.uri, options))
    except json_records.InvalidJson:
        return [Row(file.uri, 1, problem="not valid JSON")]
    wanted, text_keys = wanted_keys(options), keys_for("text", options)
    rows = (json_records.to_row(file.uri, number, value, wanted) for number, value in values)
    notes = [row for row in rows if row]
    for row in notes:
        if not row.problem and row.cells.keys().isdisjoint(text_keys):
            row.problem = NO_TEXT
    return notes
