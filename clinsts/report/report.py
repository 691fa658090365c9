"""Write the report as a page, or its audit as a table."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from clinsts.errors import ClinstsError
from clinsts.export.forms import kept_columns
from clinsts.export.selection import standing
from clinsts.export.templates import DEFAULT_MIN_PATIENTS, find_templates
from clinsts.export.writers import new_file, write_tables
from clinsts.pipeline.scan import Scan
from clinsts.pipeline.store import Snapshot
from clinsts.report import audit
from clinsts.report.crowds import LEAST_PATIENTS
from clinsts.report.page.lines import Row
from clinsts.report.page.patient import patient_view
from clinsts.report.page.render import render
from clinsts.report.survey import Questions, all_outdated, survey

_TEMPLATES_SHOWN = 25
_GROUPS_SHOWN = 100
_BARS_SHOWN = 10
_CITED = ("note_id", "replaced_note_id", "origin_note_id")


@dataclass(frozen=True)
class ReportOptions:
    by: str = "author"
    patients: tuple[str, ...] = ()
    sample_patients: int = 10
    min_patients: int = DEFAULT_MIN_PATIENTS
    figures_only: bool = False


def write_page(scan: Scan, uri: str, options: ReportOptions) -> None:
    questions = _questions(scan, options)
    _check_patients(scan.result, options.patients)
    templates = find_templates(scan, options.min_patients)
    found = survey(scan, templates, questions)
    groups = found.groups(questions.by)
    largest = templates.sort_by([("characters", "descending"), ("text", "ascending")])
    shown = list(dict.fromkeys(options.patients)) or sorted(rank[-1] for rank in found.sample)
    page = render(
        options=options,
        by=questions.by.replace("_", " "),
        least_patients=questions.least_patients,
        run=scan.result.runs[-1],
        totals=sum(found.tally.values(), Counter[str]()) | found.figures.totals,
        overall=found.figures.overall(),
        periods=found.figures.over_time(),
        note_types=found.figures.largest("note_type", _BARS_SHOWN),
        sentence_types=found.figures.largest("sentence_type", _BARS_SHOWN),
        templates=largest.slice(0, _TEMPLATES_SHOWN).to_pylist(),
        template_count=templates.num_rows,
        groups=groups.rename_columns({groups.column_names[0]: "group"})[:_GROUPS_SHOWN].to_pylist(),
        group_count=groups.num_rows,
        leads=found.leads,
        patients=list(_patient_views(scan.result, shown, found.leads)),
    )
    with new_file(uri) as stream:
        stream.write(page.encode())


def write_audit(scan: Scan, uri: str, options: ReportOptions) -> list[str]:
    """Write the audit and, beside it, the outdated values. Returns the files written."""
    questions = _questions(scan, options)
    found = survey(scan, find_templates(scan, options.min_patients), questions)
    write_tables(uri, [found.groups(questions.by)], for_excel=True)
    if options.figures_only:
        return [uri]
    beside = re.sub(r"(?i)(\.\w+(\.gz)?)$", r"-outdated\1", uri, count=1)
    write_tables(beside, all_outdated(scan, questions.by), for_excel=True)
    return [uri, beside]


def _questions(scan: Scan, options: ReportOptions) -> Questions:
    if not scan.result.rows("notes"):
        raise ClinstsError("this result holds no notes yet: add some with `clinsts dedup`")
    kept = () if options.by in audit.STORED_COLUMNS else kept_columns(scan)
    by = audit.audit_column(options.by, kept)
    if options.figures_only:
        least = max(options.min_patients, LEAST_PATIENTS)
        return Questions(by, listed=frozenset(), least_patients=least)
    if options.patients:
        return Questions(by, listed=frozenset(options.patients))
    return Questions(by, options.sample_patients)


def _check_patients(result: Snapshot, patients: tuple[str, ...]) -> None:
    notes = standing(result.read_patients("notes", patients, ["patient_id", "status"]))
    if missing := set(patients) - set(notes["patient_id"].to_pylist()):
        raise ClinstsError(f"this result has no patient {min(missing)!r}: check --patient")


def _patient_views(result: Snapshot, shown: list[str], leads: list[Row]) -> Iterator[Row]:
    """Those `shown`, then the others whom the audit lists, so that each of its rows opens."""
    cited: dict[str, set[str]] = defaultdict(set)
    for lead in leads:
        cited[lead["patient_id"]] |= {lead[name] for name in _CITED if lead[name]}
    within_note = result.settings.get("scope") == "note"
    for patient in [*shown, *sorted(cited.keys() - set(shown))]:
        notes, snippets = (result.read_patients(name, [patient]) for name in ("notes", "snippets"))
        yield patient_view(notes, snippets, cited[patient], patient in shown, within_note)
