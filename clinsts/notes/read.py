"""Read a source as a stream of notes and rejects."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import pyarrow as pa

from clinsts.errors import ClinstsError
from clinsts.notes.batch import UNDECODABLE, Batch, batched
from clinsts.notes.columns import NO_TEXT
from clinsts.notes.fields import to_tables
from clinsts.notes.files import wrong_encoding
from clinsts.notes.findings import Findings, StoredIds
from clinsts.notes.formats import delimited, folder, json_records, parquet, workbook
from clinsts.notes.formats.fhir.binaries import Binaries
from clinsts.notes.formats.frames import Frame
from clinsts.notes.lines import check_unsplit, join_lines
from clinsts.notes.moments import time_strings
from clinsts.notes.options import ReadOptions
from clinsts.notes.parts import WHOLE
from clinsts.notes.rejects import NO_PATIENT
from clinsts.notes.sources import Source, unpacked
from clinsts.notes.times import TimeReader

_FILES_CHECKED = 50


def read_source(
    source: Source,
    options: ReadOptions,
    findings: Findings | None = None,
    stored_ids: StoredIds | None = None,
) -> Iterator[tuple[pa.Table, pa.Table]]:
    """Tables of NOTE_SCHEMA and REJECT_SCHEMA, a few thousand rows at a time."""
    findings = findings or Findings()
    with _contained(source), unpacked(source, options, findings) as parts:
        for part in parts:
            times = _time_reader(part, options)
            for batch in _whole_notes(part, options, findings):
                yield to_tables(batch, options, times, findings, stored_ids)


def check_source(source: Source, options: ReadOptions) -> None:
    """Raise what reading would, as far as the first rows can tell."""
    with _contained(source), unpacked(source, options, Findings()) as parts:
        for part in parts[:_FILES_CHECKED]:
            start = replace(part, files=part.files[:_FILES_CHECKED])
            if batch := next(_batches(start, options), None):
                notes, rejects = to_tables(batch, options, _time_reader(part, options))
                if part.format == "folder" and not notes.num_rows:
                    _check_folder(part, set(rejects["reason"].to_pylist()), options)


@contextmanager
def _contained(source: Source) -> Iterator[None]:
    """A library's fault on one file is that file's alone, and its message may quote a note."""
    try:
        yield
    except (ClinstsError, OSError):
        raise
    except Exception as error:
        raise ClinstsError(
            f"cannot read {source.uri} ({type(error).__name__}): export it again, or in parts"
        ) from None


def _check_folder(source: Source, reasons: set[str], options: ReadOptions) -> None:
    if reasons == {NO_PATIENT}:
        raise ClinstsError(
            f"the notes in {source.uri} name no patient: give the folder that has a subfolder for "
            "each patient, set --patient-column for JSON, or use --scope note to compare within "
            "each note"
        )
    if reasons == {folder.UNCLEAR_PATIENT}:
        raise ClinstsError(f"in {source.uri}, {folder.UNCLEAR_PATIENT}")
    if reasons == {NO_TEXT}:
        raise ClinstsError(f"the JSON in {source.uri} has {NO_TEXT}")
    if reasons == {UNDECODABLE}:
        raise wrong_encoding(source.uri, options)


def _whole_notes(source: Source, options: ReadOptions, findings: Findings) -> Iterator[Batch]:
    batches = _batches(source, options, findings)
    if not options.line_column or source.format == "folder":
        return batches
    rows = join_lines(_batches(source, options), batches, options)
    return batched(rows, may_shift=source.format == "delimited")


def _batches(
    source: Source, options: ReadOptions, findings: Findings | None = None
) -> Iterator[Batch]:
    """Without `findings` this is a look ahead, which counts nothing and seeks no attachment."""
    binaries = Binaries(source.companions, lambda f: json_records.resources(f, options))
    with binaries:
        reading = json_records.Reading(
            options, findings or Findings(), binaries if findings else None
        )
        for number, batch in enumerate(_format_batches(source, reading)):
            if not options.line_column:
                check_unsplit(source.uri, batch, options)
            if number == 0 and not source.part.start and source.format != "folder":
                _check_encoding(source, batch, options)
            yield batch


def _format_batches(source: Source, reading: json_records.Reading) -> Iterator[Batch]:
    file, options, findings = source.files[0], reading.options, reading.findings
    if isinstance(source, Frame):
        return source.batches(reading)
    match source.format:
        case "folder":
            return batched(folder.read_rows(source.files, reading))
        case "parquet":
            return parquet.read_batches(file, options, source.part)
        case "workbook":
            return batched(workbook.read_rows(file, options, findings))
        case "json":
            return batched(json_records.read_rows(file, reading, source.part), aligned=True)
    rows = delimited.read_rows(file, options, findings, source.part)
    return batched(rows, may_shift=True, aligned=True)


def _check_encoding(source: Source, batch: Batch, options: ReadOptions) -> None:
    """A stray bad byte costs its row. Many mean that the flag is wrong."""
    if batch.problems.count(UNDECODABLE) >= min(len(batch) / 2, max(2, len(batch) / 10)):
        raise wrong_encoding(source.uri, options)


def _time_reader(source: Source, options: ReadOptions) -> TimeReader:
    def all_times() -> Iterator[list[str]]:
        for batch in _batches(replace(source, part=WHOLE), options):
            yield time_strings(batch, options).drop_null().to_pylist()

    return TimeReader(source.uri, options, all_times)
