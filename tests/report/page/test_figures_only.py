"""A report of figures only names no note, patient, day or small group."""

import csv
import re
from datetime import timedelta

import pytest

from clinsts.report.report import ReportOptions, write_audit
from tests.report.charts import START, chart, scan_of
from tests.report.page.ward import IDS, LOW, ward


def clinic(rare):
    """Twelve patients seen in one month. `rare` of them also had an unusual note, years before."""

    def notes(number):
        usual = {"text": LOW, "note_type": "Progress", "author": "Dr Many"}
        yield usual | {"encounter_id": f"visit{number % 2}"}
        if number < rare:
            unusual = {"note_type": f"Rare{number}", "author": f"Dr Few{number}"}
            unusual |= {"encounter_id": f"visit{number}x"}
            # Many notes of one patient are still a small group.
            yield from [
                unusual | {"text": "Ok.", "timestamp": START - timedelta(400 * (number + 1))}
            ] * 6

    return scan_of(*(chart(*notes(number), patient=IDS[number]) for number in range(12)))


def test_it_holds_no_note_text_patient_or_day(visit, write_report):
    report = write_report(ward(), figures_only=True)
    page = visit("patients", report)
    assert page.locator("#tabs a").all_text_contents() == ["Overview", "Audit"]
    assert f"pasted back: {len(IDS)}" in page.text_content("#outdated")
    assert not re.search(
        r"furosemide|onerror|mrn\d|2024-03-\d|Author&lt;", report.read_text("utf-8")
    )
    assert page.locator(".tick").all_text_contents() == ["2024-03"]


@pytest.mark.parametrize(("rare", "others"), [(1, []), (5, ["(all others)"])])
def test_small_groups_are_pooled_or_left_out(visit, write_report, rare, others):
    report = write_report(clinic(rare), figures_only=True, min_patients=1)
    page = visit("overview", report)
    assert page.locator(".bars th[scope=row]").all_text_contents() == ["Progress", *others]
    assert set(page.locator("#groups th[scope=row]").all_text_contents()) == {"Dr Many", *others}
    assert not re.search(r"Rare|Few|202[0-3]-|2019", report.read_text("utf-8"))


def test_a_higher_least_size_withholds_more(write_report):
    report = write_report(clinic(0), figures_only=True, min_patients=13)
    assert not re.search(r"Progress|Many|2024", report.read_text("utf-8"))


def test_encounter_ids_are_never_named_on_the_page_or_in_the_table(write_report, tmp_path):
    options = {"figures_only": True, "by": "Encounter ID"}
    assert not re.search(r"visit\d", write_report(clinic(2), **options).read_text("utf-8"))
    (path,) = write_audit(clinic(2), str(tmp_path / "audit.csv"), ReportOptions(**options))
    (row,) = csv.DictReader((tmp_path / "audit.csv").read_text("utf-8-sig").splitlines())
    assert (path[-9:], row["encounter_id"], row["notes"]) == ("audit.csv", "(all others)", "24")
