"""What the path of a note says of it: its patient, and its id."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import cache, lru_cache
from importlib.resources import files as package_files
from pathlib import PurePosixPath

import yaml

from clinsts.notes.columns import key
from clinsts.notes.files import File, suffix
from clinsts.notes.options import ReadOptions

# Folders with these names are never a patient. Stored ids leave them out, so the set is fixed.
_GROUPING = {"notes", "clinicalnotes", "documents", "records", "patients", "data", "export"}
_YEAR = re.compile(r"(19|20)\d\d(\d\d(\d\d)?)?")
_DATE = re.compile(r"(19|20)\d\d[-_.]([01]\d|[qQ][1-4])(\D.*)?|\d\d[-_.]\d\d[-_.](19|20)\d\d")
_CALLED_PATIENT = re.compile(r"(p|pt|pat|patient|mrn|subject|person)(id)?\d+")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def name_and_patient(file: File, options: ReadOptions) -> tuple[str, str | None]:
    """The name ignores --patient-folder, so that correcting the flag doubles no note."""
    path = PurePosixPath(re.sub(r"(?i)\.gz$", "", file.relative)).with_suffix("")
    folders = path.parent.parts
    patient = next((name for name in folders if key(name) not in _GROUPING), None)
    if folders and not patient and not file.unpack and key(file.root_name) not in _GROUPING:
        # The user named one patient's folder, as in alice/clinical_notes/1.json.
        patient, path = file.root_name, file.root_name / path
    name = "/".join(path.parts[path.parts.index(patient) if patient else 0 :])
    if level := options.patient_folder:
        return name, folders[level - 1] if len(folders) >= level else None
    return name, None if file.unclear_patient else patient


def mark_unclear(notes: list[File]) -> list[File]:
    """Flag the notes whose first folder may hold several patients, as in 2024/alice/."""
    below: dict[str, set[str]] = defaultdict(set)
    for file in notes:
        if names := _folders(file):
            below[names[0]].update(name for name in names[1:] if not _is_part(name))
    unclear = {top for top, others in below.items() if _may_hold_patients(top, others)}
    return [
        replace(file, unclear_patient=True) if unclear.intersection(_folders(file)[:1]) else file
        for file in notes
    ]


def without_wrapper(members: list[File], archive: str) -> list[File]:
    """Zipping the folder `march` puts it all under march/. One patient's folder stays."""
    wrapper = PurePosixPath(archive).stem + "/"
    inside = [
        replace(file, relative=file.relative.removeprefix(wrapper))
        for file in members
        if file.relative.startswith(wrapper)
    ]
    notes = [file for file in inside if suffix(file.uri) in (".txt", ".json", ".html", ".rtf")]
    beside = [file for file in members if not file.relative.startswith(wrapper)]
    holds_patients = sum(not all(map(_is_part, _folders(file))) for file in notes) > len(notes) / 2
    if holds_patients and all(file.relative.startswith(("_", ".")) for file in beside):
        return inside + beside
    return members


def _folders(file: File) -> list[str]:
    return [name for name in file.relative.split("/")[:-1] if key(name) not in _GROUPING]


def _may_hold_patients(top: str, others: set[str]) -> bool:
    """`others` are its subfolders that are not named as the parts of one record are."""
    words = _words(top)
    generic = bool(words) and words <= _vocabulary("groups") | _vocabulary("parts")
    if generic or _DATE.fullmatch(top):
        return True
    if any(_CALLED_PATIENT.fullmatch(key(name)) for name in others):
        return True
    if _CALLED_PATIENT.fullmatch(key(top)):
        return False
    is_group = _YEAR.fullmatch(top) or words & _vocabulary("groups")
    return len(others) > (0 if is_group else 1)


@lru_cache(maxsize=4096)
def _is_part(name: str) -> bool:
    is_time = _DATE.fullmatch(name) or (len(name) == 4 and _YEAR.fullmatch(name))
    return bool(is_time or _words(name) & _vocabulary("parts"))


def _words(name: str) -> set[str]:
    return {word.lower() for word in _WORD.findall(name) if len(word) > 1}


@cache
def _vocabulary(kind: str) -> set[str]:
    table = package_files("clinsts.notes").joinpath("folder_words.yaml").read_text("utf-8")
    return {word + ending for word in yaml.safe_load(table)[kind] for ending in ("", "s")}
