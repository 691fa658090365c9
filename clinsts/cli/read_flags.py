"""The flags that describe input files, shared by the commands that read notes."""

import argparse

from clinsts.notes.options import COLUMN_OPTIONS, DATE_ORDERS, SCOPES, ReadOptions, column_flag

_HOLDS = {
    "note_id": "the note's id",
    "patient_id": "the patient's id",
    "timestamp": "the note's date or time",
    "text": "the note's text",
    "note_type": "the kind of note",
    "author": "the author",
    "encounter_id": "the visit or admission",
    "status": "the status, such as entered-in-error",
    "version": "the version number",
    "line": "the line number, where a note is split over rows",
}


def add_read_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "input", "Our own layout, MIMIC, OMOP, FHIR and folders of notes need no column flags."
    )
    group.add_argument(
        "--scope",
        choices=SCOPES,
        default="patient",
        help="look for repeats in all of a patient's notes (default), or within each note",
    )
    for field, holds in _HOLDS.items():
        group.add_argument(column_flag(field), metavar="NAME", help=f"the column with {holds}")
    group.add_argument(
        "--keep-column",
        action="append",
        default=[],
        metavar="NAME",
        help="store this column too, for exports and audits (may be repeated)",
    )
    group.add_argument(
        "--patient-folder",
        type=int,
        metavar="LEVEL",
        help="in a folder of notes, the level that names the patient: 2 for 2024/alice/note.txt",
    )
    group.add_argument("--encoding", default="utf-8", help="of text files (default: utf-8)")
    group.add_argument(
        "--timezone", default="UTC", help="of times that name none, such as America/Chicago"
    )
    group.add_argument(
        "--date-order", choices=DATE_ORDERS, help="read 03/04/2024 as month first or day first"
    )


def read_options(args: argparse.Namespace) -> ReadOptions:
    return ReadOptions(
        **{option: getattr(args, option) for option in COLUMN_OPTIONS.values()},
        keep_columns=tuple(args.keep_column),
        encoding=args.encoding,
        timezone=args.timezone,
        date_order=args.date_order,
        scope=args.scope,
        patient_folder=args.patient_folder,
    )
