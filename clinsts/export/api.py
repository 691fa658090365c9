"""The Python functions that trim notes and write briefs."""

import os
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.errors import ClinstsError
from clinsts.export.brief.text import compose
from clinsts.export.hiding import TrimRules
from clinsts.export.pieces import SNIPPET_COLUMNS
from clinsts.export.selection import Selection, moment, standing
from clinsts.export.templates import DEFAULT_MIN_PATIENTS, shared_wordings
from clinsts.export.tokens import token_counter
from clinsts.export.trim import trim_notes
from clinsts.notes.findings import Findings
from clinsts.notes.frames import as_table, read_frame
from clinsts.notes.options import ReadOptions
from clinsts.pipeline.memory.standing import standing_notes
from clinsts.pipeline.store import open_result
from clinsts.pipeline.store.schemas import SNIPPETS

_SNIPPETS = pa.schema(map(SNIPPETS.field, (*SNIPPET_COLUMNS, "patient_id")))


def trim(
    notes: Any,
    snippets: Any,
    *,
    drop: bool = False,
    copies_only: bool = False,
    threshold: float | None = None,
    within: str = "patient",
    keep_sections: str | Iterable[str] | None = None,
    since: str | date | None = None,
    strip_templates: bool = False,
    min_patients: int = DEFAULT_MIN_PATIENTS,
    **column_options: Any,
) -> pa.Table:
    """The notes with their redundant text marked or dropped, as `clinsts export` writes them.

    Give the notes and column options that the snippets were decided from. Each other keyword is
    the flag of `clinsts export` with that name.
    """
    rules = TrimRules.from_options(drop, copies_only, threshold, within, keep_sections)
    options, findings = ReadOptions.of(**column_options), Findings()
    decided = _snippet_table(snippets)
    read = standing_notes(read_frame(notes, options, findings), findings)
    _check_as_decided(standing(read), decided)
    if strip_templates:
        rules = replace(rules, templates=shared_wordings(decided, min_patients))
    selection = Selection(since=None if since is None else moment(since))
    return trim_notes(read, decided, selection, rules, tuple(sorted(options.keep_columns)))[0]


def brief(
    result_or_chart: Any,
    patient: str | None = None,
    *,
    since: str | date | None = None,
    max_tokens: int | None = None,
    tokenizer: str | os.PathLike[str] | None = None,
) -> str:
    """One patient as plain text: the latest note whole, after what only earlier ones say.

    Give a `Chart`, or the folder of a result and a patient's id. `since` gives only the news from
    that day or time on. `max_tokens` cuts the least important lines, and says so. It counts words
    and marks, unless `tokenizer` names a Hugging Face tokenizer.
    """
    if tokenizer is not None and max_tokens is None:
        raise ClinstsError("--tokenizer only counts a budget: give --max-tokens too")
    start = None if since is None else moment(since)
    composed = compose(*_patient_tables(result_or_chart, patient), start)
    if max_tokens is None:
        return composed.text()
    name = None if tokenizer is None else os.fspath(tokenizer)
    return composed.within(max_tokens, token_counter(name))


def _patient_tables(source: Any, patient: str | None) -> tuple[pa.Table, pa.Table]:
    if isinstance(source, str | os.PathLike):
        if patient is None:
            raise ClinstsError("a brief is of one patient: give the patient's id")
        result = open_result(source)
        notes, snippets = (result.read_patients(t, [str(patient)]) for t in ("notes", "snippets"))
        if not standing(notes).num_rows:
            raise ClinstsError(f"this result has no notes of patient {patient!r}: check --patient")
        return notes, snippets
    if not all(isinstance(getattr(source, t, None), pa.Table) for t in ("notes", "snippets")):
        raise ClinstsError("a brief needs the folder of a result, or a clinsts.Chart of the notes")
    notes = standing(source.notes)
    if not notes.num_rows:
        raise ClinstsError("this chart has no notes yet: add one")
    if patient is not None and str(patient) != notes["patient_id"][0].as_py():
        raise ClinstsError(f"this chart is not that of patient {patient!r}")
    return notes, source.snippets


def _snippet_table(snippets: Any) -> pa.Table:
    table = as_table(snippets, "the table of snippets")
    if not table.num_rows:
        return _SNIPPETS.empty_table()
    if absent := [name for name in _SNIPPETS.names if name not in table.column_names]:
        raise ClinstsError(f"the snippets have no column {absent[0]!r}: give them as decided")
    return table.select(_SNIPPETS.names).cast(_SNIPPETS)


def _check_as_decided(notes: pa.Table, snippets: pa.Table) -> None:
    """The offsets of another text would garble a note."""
    texts = dict(zip(notes["note_id"].to_pylist(), notes["text"].to_pylist(), strict=True))
    given = snippets.filter(pc.is_in(snippets["note_id"], notes["note_id"].combine_chunks()))
    columns = (given[name].to_pylist() for name in ("note_id", "start", "end", "text"))
    for note_id, start, end, text in zip(*columns, strict=True):
        if texts[note_id][start:end] != text:
            raise ClinstsError(
                f"note {note_id!r} is not the text that its snippets came from: decide it again"
            )
    if snippets.num_rows and notes.num_rows and not given.num_rows:
        raise ClinstsError("no snippet belongs to these notes: check note_id_column")
