"""Decide which of a file's columns holds each field."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from clinsts.notes.files import DamagedFile
from clinsts.notes.options import ReadOptions, column_flag

# Our own name comes first, then those of MIMIC-III, MIMIC-IV, OMOP and Epic.
KNOWN_NAMES = {
    "note_id": ("note_id", "row_id", "id"),
    "patient_id": ("patient_id", "subject_id", "person_id", "pat_id"),
    "timestamp": ("timestamp", "charttime", "note_datetime", "chartdate", "note_date", "date"),
    "text": ("text", "note_text"),
    "note_type": ("note_type", "category", "note_title", "note_class_concept_id"),
    "author": ("author", "cgid", "provider_id"),
    "encounter_id": ("encounter_id", "hadm_id", "visit_occurrence_id", "pat_enc_csn_id"),
    "status": ("status",),
    "version": ("version",),
    "line": (),
}
ERROR_COLUMN = "iserror"
LINE_COLUMN = "line"
# These order the notes of one time: when each was filed, and its number in the record.
FILED_COLUMN, NUMBER_COLUMN = "storetime", "noteseq"
NO_TEXT = "no text field (set --text-column)"
_WORDS = {"note_id": "note id", "patient_id": "patient", "timestamp": "time", "text": "text"}
_LOOKS_LIKE_NAME = re.compile(r"[^\W\d][\w\-./#()]{0,40}( [\w\-./#()]{1,20}){0,3}")
_USUAL_IN_NAME = re.compile(r"id$|date|time|when|text|body|content|note|doc|mrn|patient|name|type")


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """`Note ID`, `note_id` and `noteId` are one name."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def keys_for(field: str, options: ReadOptions) -> list[str]:
    chosen = options.column(field)
    return [key(name) for name in ((chosen,) if chosen else KNOWN_NAMES[field])]


def time_keys(options: ReadOptions) -> list[str]:
    """The columns for the time, and then their other halves: `note_time` for `note_date`."""
    names = keys_for("timestamp", options)
    halves = [name.replace("date", "time") for name in names]
    if options.time_column:
        halves += [names[0].replace("time", "date")]
    return list(dict.fromkeys(names + halves))


def wanted_keys(options: ReadOptions) -> set[str]:
    fields = {name for field in KNOWN_NAMES for name in keys_for(field, options)}
    others = {ERROR_COLUMN, LINE_COLUMN, FILED_COLUMN, NUMBER_COLUMN, *time_keys(options)}
    return fields | others | set(map(key, options.keep_columns))


def has_field(names: Iterable[str], field: str, options: ReadOptions) -> bool:
    return not set(map(key, names)).isdisjoint(keys_for(field, options))


def count_fields(names: Iterable[str], options: ReadOptions) -> int:
    """How many fields these names supply: the mark of a header row."""
    found = set(map(key, names))
    return sum(not found.isdisjoint(keys_for(field, options)) for field in KNOWN_NAMES)


def check_columns(
    uri: str, names: Sequence[str], options: ReadOptions, may_be_note: bool = False
) -> None:
    """In a file with no header, `names` are the first note's cells, and must not be shown."""
    found = [key(name) for name in names]
    faults = [*_missing_fields(set(found), options)]
    faults += [
        f"no column {name!r} (--keep-column)"
        for name in options.keep_columns
        if key(name) not in found
    ]
    faults += [
        f"two columns named {name!r} (rename one)"
        for name in sorted(wanted_keys(options))
        if found.count(name) > 1
    ]
    if faults:
        raise DamagedFile(f"{uri} has {'; '.join(faults)}. {_describe(names, may_be_note)}")


def _missing_fields(found: set[str], options: ReadOptions) -> Iterable[str]:
    required = _WORDS if options.scope == "patient" else ("note_id", "text")
    for field in KNOWN_NAMES:
        if not found.isdisjoint(keys_for(field, options)):
            continue
        if chosen := options.column(field):
            yield f"no column {chosen!r} ({column_flag(field)})"
        elif field in required:
            other = ", or use --scope note to compare within each note" * (field == "patient_id")
            yield f"no {_WORDS[field]} column (set {column_flag(field)}{other})"


def _describe(names: Sequence[str], may_be_note: bool) -> str:
    filled = [name.strip() for name in names if name.strip()]
    usual = sum(
        bool(_USUAL_IN_NAME.search(key(name))) for name in filled if not re.search(r"\d", name)
    )
    like_names = all(_LOOKS_LIKE_NAME.fullmatch(name) and name[-1] != "." for name in filled)
    if like_names and (usual > 1 or not may_be_note):
        return f"Columns found: {', '.join(filled) or 'none'}"
    return "Its first row does not look like the column names of notes: add a header row"
