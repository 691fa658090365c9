"""Write the report as a page, or its audit as a table."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import pyarrow.compute as pc

from clinsts.errors import ClinstsError
from clinsts.export.forms import kept_columns
from clinsts.export.templates import DEFAULT_MIN_PATIENTS, find_templates
from clinsts.export.writers import new_file, write_tables
from clinsts.pipeline.scan import Scan
from clinsts.pipeline.store import Snapshot
from clinsts.report import audit
from clinsts.report.page.patient import patient_view
from clinsts.report.page.render import render
from clinsts.report.survey import all_outdated, survey

_TEMPLATES_SHOWN = 25
_GROUPS_SHOWN = 100
_BARS_SHOWN = 10


@dataclass(frozen=True)
class ReportOptions:
    by: str = "author"
    patients: tuple[str, ...] = ()
    sample_patients: int = 10
    min_patients: int = DEFAULT_MIN_PATIENTS
    figures_only: bool = False


def write_page(scan: Scan, uri: str, options: ReportOptions) -> None:
    by = _audit_column(scan, options)
    chosen = _patient_views(scan.result, list(dict.fromkeys(options.patients)))
    templates = find_templates(scan, options.min_patients)
    sample_size = 0 if chosen or options.figures_only else options.sample_patients
    found = survey(scan, by, templates, sample_size)
    groups = audit.audit_table(found.tally, by)
    largest = templates.sort_by([("characters", "descending"), ("text", "ascending")])
    page = render(
        options=options,
        by=by.replace("_", " "),
        run=scan.result.runs[-1],
        totals=sum(found.tally.values(), Counter[str]()) | found.figures.totals,
        overall=sum(found.figures.by("all").values(), Counter[str]()),
        periods=found.figures.over_time(),
        note_types=found.figures.largest("note_type", _BARS_SHOWN),
        sentence_types=found.figures.by("sentence_type"),
        templates=largest.slice(0, _TEMPLATES_SHOWN).to_pylist(),
        template_count=templates.num_rows,
        groups=groups.rename_columns({groups.column_names[0]: "group"})[:_GROUPS_SHOWN].to_pylist(),
        group_count=groups.num_rows,
        outdated=found.outdated,
        patients=chosen or _patient_views(scan.result, sorted(rank[-1] for rank in found.sample)),
    )
    with new_file(uri) as stream:
        stream.write(page.encode())


def write_audit(scan: Scan, uri: str, options: ReportOptions) -> list[str]:
    """Write the audit and, beside it, the outdated values. Returns the files written."""
    by = _audit_column(scan, options)
    found = survey(scan, by, find_templates(scan, options.min_patients), sample_size=0)
    write_tables(uri, [audit.audit_table(found.tally, by)], for_excel=True)
    if options.figures_only:
        return [uri]
    beside = re.sub(r"(?i)(\.\w+(\.gz)?)$", r"-outdated\1", uri, count=1)
    write_tables(beside, all_outdated(scan, by), for_excel=True)
    return [uri, beside]


def _audit_column(scan: Scan, options: ReportOptions) -> str:
    if not scan.result.rows("notes"):
        raise ClinstsError("this result holds no notes yet: add some with `clinsts dedup`")
    kept = () if options.by in audit.STORED_COLUMNS else kept_columns(scan)
    return audit.audit_column(options.by, kept)


def _patient_views(result: Snapshot, patients: list[str]) -> dict[str, dict[str, Any]]:
    notes, snippets = (result.read_patients(table, patients) for table in ("notes", "snippets"))
    if missing := set(patients) - set(notes["patient_id"].to_pylist()):
        raise ClinstsError(f"this result has no patient {min(missing)!r}: check --patient")
    views = {}
    for patient in patients:
        theirs = pc.field("patient_id") == patient
        views[patient] = patient_view(notes.filter(theirs), snippets.filter(theirs))
    return views
