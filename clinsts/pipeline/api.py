"""The Python functions of the main job. Importing them does not import Ray."""

import os
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.errors import ClinstsError
from clinsts.notes.options import ReadOptions
from clinsts.notes.order import in_order
from clinsts.pipeline.store import open_result
from clinsts.pipeline.store.folder import Folder, is_any
from clinsts.pipeline.store.schemas import SNIPPETS
from clinsts.pipeline.summary import VERDICTS, Summary

Location = str | os.PathLike[str]


def dedup(
    inputs: Location | Sequence[Location],
    out: Location,
    *,
    exact_only: bool = False,
    model: Location | None = None,
    threshold: float | None = None,
    scope: str = "patient",
    mesh: Location | None = None,
    site: Location | None = None,
    device: str = "auto",
    workers: int | None = None,
    sample_patients: int | None = None,
    max_reject_rate: float | None = None,
    **read_options: Any,
) -> Summary:
    """Decide every snippet of the notes in `inputs`, and add them to the result at `out`.

    Each keyword is the flag of `clinsts dedup` with that name, such as `text_column`, `timezone`
    or `keep_columns`. A Ray that is already initialised is used, and left running.
    """
    from clinsts.pipeline.launch import launch
    from clinsts.pipeline.request import Job
    from clinsts.pipeline.settings import Settings

    paths = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    read_options["keep_columns"] = tuple(_many(read_options.get("keep_columns", ())))
    job = Job(
        "dedup",
        Folder.at(out),
        Settings(exact_only, scope, threshold, _name(model), _name(mesh), _name(site)),
        tuple(os.fspath(path) for path in paths),
        ReadOptions(scope=scope, **read_options),
        device,
        workers,
        sample_patients,
        max_reject_rate,
    )
    return launch(job)


def read_snippets(
    result: Location,
    *,
    patient_id: str | Sequence[str] | None = None,
    note_id: str | Sequence[str] | None = None,
    verdict: str | Sequence[str] | None = None,
    redundant: bool | None = None,
    columns: Sequence[str] | None = None,
) -> pa.Table:
    """The snippets that pass every filter, ordered by patient, time, note and offset.

    A filter takes one value or several. Only `patient_id` avoids reading the whole result.
    """
    names = [name for name in SNIPPETS.names if name not in ("bucket", "judged")]
    _check_choices("column", columns or (), names)
    _check_choices("verdict", _many(verdict or ()), VERDICTS)
    where = pc.scalar(True) if redundant is None else pc.field("redundant") == redundant
    for name, values in (("note_id", note_id), ("verdict", verdict)):
        if values is not None:
            where &= is_any(name, _many(values))
    order = ["patient_id", "timestamp", "note_id", "start"]
    wanted, snapshot = list(columns or names), open_result(result)
    needed = list(dict.fromkeys(wanted + order))
    if patient_id is None:
        rows = snapshot.read("snippets", None, needed, where)
    else:
        rows = snapshot.read_patients("snippets", _many(patient_id), needed, where)
    return in_order(rows, "start").select(wanted)


def _name(location: Location | None) -> str | None:
    return None if location is None else os.fspath(location)


def _many(values: str | Sequence[str]) -> list[str]:
    return [values] if isinstance(values, str) else list(values)


def _check_choices(what: str, given: Sequence[str], known: Sequence[str]) -> None:
    if unknown := [value for value in given if value not in known]:
        raise ClinstsError(f"no {what} {unknown[0]!r}: choose from {', '.join(known)}")
