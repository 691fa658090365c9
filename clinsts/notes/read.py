"""Read a source as a stream of notes and rejects."""

from collections.abc import Iterator
from dataclasses import replace

import pyarrow as pa

from clinsts.errors import ClinstsError
from clinsts.notes.batch import Batch, batched
from clinsts.notes.fields import NO_PATIENT, time_strings, to_tables
from clinsts.notes.findings import Findings, StoredIds
from clinsts.notes.formats import delimited, folder, json_records, parquet
from clinsts.notes.lines import check_unsplit, join_lines
from clinsts.notes.options import ReadOptions
from clinsts.notes.sources import Source
from clinsts.notes.times import TimeReader

_FILES_CHECKED = 50


def read_source(
    source: Source,
    options: ReadOptions,
    findings: Findings | None = None,
    stored_ids: StoredIds | None = None,
) -> Iterator[tuple[pa.Table, pa.Table]]:
    """Tables of NOTE_SCHEMA and REJECT_SCHEMA, a few thousand rows at a time."""
    times = _time_reader(source, options)
    if options.line_column and source.format != "folder":
        batches = batched(join_lines(lambda: _batches(source, options), options))
    else:
        batches = _batches(source, options)
    for batch in batches:
        yield to_tables(batch, options, times, findings or Findings())


def check_source(source: Source, options: ReadOptions) -> None:
    """Raise what reading would, as far as the first rows can tell."""
    start = replace(source, files=source.files[:_FILES_CHECKED])
    batch = next(_batches(start, options), None)
    if batch is None:
        return
    notes, rejects = to_tables(batch, options, _time_reader(source, options), Findings())
    if source.format == "folder" and not notes.num_rows:
        _check_folder(source, set(rejects["reason"].to_pylist()))


def _check_folder(source: Source, reasons: set[str]) -> None:
    if reasons == {NO_PATIENT}:
        raise ClinstsError(
            f"the notes in {source.uri} name no patient: give the folder that has a subfolder for "
            "each patient, set --patient-column for JSON, or use --scope note to compare within "
            "each note"
        )
    if reasons == {folder.NO_TEXT}:
        raise ClinstsError(f"the JSON in {source.uri} has {folder.NO_TEXT}")


def _batches(source: Source, options: ReadOptions) -> Iterator[Batch]:
    if source.format == "folder":
        batches = batched(folder.read_rows(source.files, options))
    elif source.format == "parquet":
        batches = parquet.read_batches(source.uri, options, source.part)
    else:
        reader = delimited if source.format == "delimited" else json_records
        batches = batched(reader.read_rows(source.uri, options))
    for batch in batches:
        if not options.line_column:
            check_unsplit(source.uri, batch, options)
        yield batch


def _time_reader(source: Source, options: ReadOptions) -> TimeReader:
    def all_times() -> Iterator[list[str]]:
        for batch in _batches(replace(source, part=None), options):
            yield time_strings(batch, options).drop_null().to_pylist()

    return TimeReader(source.uri, options, all_times)
