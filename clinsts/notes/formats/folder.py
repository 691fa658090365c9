"""Notes that are files of their own, in a subfolder for each patient."""

from collections.abc import Iterable, Iterator

from clinsts.notes.batch import (
    ESCAPED_BYTE,
    PATH_NOTE_ID,
    PATH_ORDER,
    PATH_PATIENT,
    UNDECODABLE,
    Row,
)
from clinsts.notes.columns import keys_for
from clinsts.notes.files import END_OF_FILE, DamagedFile, File, IncompleteFile, open_text, suffix
from clinsts.notes.formats import delimited
from clinsts.notes.formats.json_records import Reading, to_rows
from clinsts.notes.formats.json_values import read_values
from clinsts.notes.markup import html_to_text
from clinsts.notes.order import natural_key
from clinsts.notes.paths import name_and_patient
from clinsts.notes.schema import MAX_MARKUP_CHARS, TOO_LONG

NOTE_SUFFIXES = (".txt", ".json", ".html", ".htm", ".rtf")
DOCUMENT_SUFFIXES = (".pdf", ".doc", ".docx", ".odt")
UNCLEAR_PATIENT = (
    "the first folder may hold several patients: set --patient-folder 2 for 2024/alice/note.txt, "
    "or 1 for alice/visit/note.txt"
)


def read_rows(files: Iterable[File], reading: Reading) -> Iterator[Row]:
    options = reading.options
    is_asked = options.scope == "patient" and not options.patient_folder
    for file in files:
        rows = _contents(file, reading)
        name, patient = name_and_patient(file, options)
        own_name = name if len(rows) == 1 else None
        for row in rows:
            named = [row.cells[key] for key in keys_for("patient_id", options) if key in row.cells]
            if file.unclear_patient and is_asked and not any(named):
                yield Row(file.uri, row.number, problem=UNCLEAR_PATIENT)
                continue
            row.cells |= {
                # In a table of many patients, a row without one is not the folder's.
                PATH_PATIENT: None if named and not own_name else patient,
                PATH_NOTE_ID: own_name,
                PATH_ORDER: own_name and natural_key(own_name),
            }
            yield row


def _contents(file: File, reading: Reading) -> list[Row]:
    """One bad file must not hold up its neighbours. Once mended, it is read again."""
    ending = suffix(file.uri)
    if ending in DOCUMENT_SUFFIXES:
        return [Row(file.uri, 1, problem=f"a {ending} file: save it as text")]
    try:
        if ending == ".json":
            return list(to_rows(file, read_values(file, reading.options), reading))
        return _text_notes(file, reading)
    except IncompleteFile:
        return [Row(file.uri, 1, problem="the file stops short")]
    except DamagedFile as error:
        # Such a message names the file, and never quotes it.
        return [Row(file.uri, 1, problem=str(error).replace(file.uri, "the file"))]


def _text_notes(file: File, reading: Reading) -> list[Row]:
    options = reading.options
    with open_text(file, options) as stream:
        text = stream.read(MAX_MARKUP_CHARS + 1).removesuffix(END_OF_FILE)
    if len(text) > MAX_MARKUP_CHARS:
        return [Row(file.uri, 1, problem=TOO_LONG)]
    if ESCAPED_BYTE.search(text) or "\0" in text[:4]:
        return [Row(file.uri, 1, problem=UNDECODABLE)]
    if delimited.starts_as_table(text, options):
        return [Row(file.uri, 1, problem="a table, not one note: name it .csv or .tsv")]
    text = html_to_text(text) if suffix(file.uri) in (".html", ".htm") else text
    return [Row(file.uri, 1, {keys_for("text", options)[0]: text})]
