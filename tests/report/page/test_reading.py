"""What the page says about notes and lines."""

import pyarrow as pa
import pytest

from clinsts.errors import ClinstsError
from clinsts.report import survey
from clinsts.report.page.differences import differences
from clinsts.report.page.patient import MOST_NOTES
from tests.report.charts import change, chart, paraphrase, scan_of
from tests.report.page.ward import APIXABAN, COUGH, HIGH, LOW, ODD_ID, SPUTUM, texts, ward


def with_confidence(snippets, values):
    return pa.table(
        dict(zip(snippets.column_names, snippets.columns, strict=True)) | {"confidence": values}
    )


def test_notes_and_labels_are_shown_as_text(visit, write_report):
    page = visit("patients", write_report(ward(), patients=(ODD_ID,)))
    assert page.locator(".text").all_text_contents() == texts(ODD_ID)
    assert "<b>Author</b>" in page.text_content("#tab-audit")
    assert "onerror" in page.text_content("#templates")
    page.fill("#query", "<img")
    assert page.locator(".hit mark").all_text_contents() == ["<img"] * 2
    assert page.locator("img, i").count() == 0


def test_a_click_or_key_shows_the_source_and_what_differs(visit):
    page = visit("patients")
    page.locator("#notes .line.changed").first.click()
    assert page.locator("#detail .words").all_text_contents() == [LOW, HIGH]
    assert page.locator("#detail del, #detail ins").all_text_contents() == ["20", "40"]
    assert "dose: 20 mg → 40 mg" in page.text_content("#detail")
    page.locator("#notes .line.paraphrase").press("Enter")
    assert "4.60 of 5" in page.text_content("#detail")
    assert page.text_content("#notes .source") == COUGH


def test_a_kept_copy_has_its_true_reason(visit, write_report):
    def kept(kind, before=None, after=None):
        return {"match": "exact", "changes": [{"kind": kind, "before": before, "after": after}]}

    cases = {
        "Slept well.": (("new", "Slept well.", kept("occasion")), "a new day or event"),
        "Takes aspirin.": (("new", "Takes aspirin.", kept("context", "A", "B")), "another header"),
        "Walks alone.": (("new", "Walks alone.", kept("fragment")), "rest of its sentence"),
        "Eats well.": (("new", None, {}), "kept for their context or occasion"),
        LOW: (change(HIGH, "40", "20"), "a later line had outdated them"),
    }
    links = {("n3", text): link for text, (link, _) in cases.items()}
    text = "\n".join(cases)
    scan = scan_of(chart(text, HIGH, f"{text}\nSings.", links=links))
    page = visit("patients", write_report(scan))
    last_note = page.locator("#notes article").last
    for text, (_, reason) in cases.items():
        last_note.get_by_text(text).click()
        assert reason in page.text_content("#detail .reason")
        assert page.locator("#detail .words").first.text_content() == text
        assert "2024-03-01" in page.text_content("#detail")
    last_note.get_by_text("Sings.").click()
    assert "No earlier line" in page.text_content("#detail .reason")


def test_the_judges_confidence_is_shown_where_a_result_has_it(visit, write_report):
    links = {SPUTUM: paraphrase(COUGH), HIGH: change(LOW, "20", "40")}
    notes, snippets = chart(f"{COUGH} {LOW}", f"{SPUTUM} {HIGH}", links=links)
    judged = with_confidence(snippets, [None, None, 0.874, 0.9999])
    released = judged.drop_columns("confidence")
    said = []
    for table in (judged, released):
        page = visit("patients", write_report(scan_of((notes, table))))
        for line in page.locator("#notes .line").all()[1:]:
            line.press("Enter")
            said += page.locator(".confidence").all_text_contents()
    assert said == [
        "The judge was 87% sure that the earlier line says the same.",
        "The judge was over 99% sure that a fact differs.",
    ]


def test_the_panel_does_not_overstate(visit, write_report):
    links = {("n2", LOW): ("new", None, {}), ("n2", COUGH): ("copied", COUGH, {"redundant": False})}
    notes, snippets = chart(*[f"{LOW} {COUGH}"] * 2, links=links)
    scan = scan_of((notes, with_confidence(snippets, [1.0] * 4)))
    page = visit("patients", write_report(scan), note="n2", line=0)
    assert "may have outdated" in page.text_content("#detail .reason")
    page.keyboard.press("ArrowDown")
    assert page.text_content("#detail h2") == "Copied · kept, as your site keeps this section"


def test_the_timeline_has_what_each_note_changed_dropped_and_added(visit):
    page = visit("changes")
    latest, third, second, first = page.locator("#timeline article").all()
    assert latest.locator(".line.new").all_text_contents() == ["Went home."]
    assert third.locator(".line").all_text_contents() == [LOW, APIXABAN]
    assert HIGH in third.locator(".kind-changed .was").text_content()
    assert second.locator(".summary .tally").all_text_contents() == ["1 changed", "33 new"]
    assert first.locator(".line:visible").count() == 0
    first.get_by_role("button", name="First note").click()
    assert LOW in first.locator(".line:visible").all_text_contents()
    page.click("[data-kind=new]")
    page.reload()
    assert page.locator(".line:visible").all_text_contents() == [LOW, APIXABAN, HIGH]
    third.locator(".line.dropped").click()
    assert "Last listed · 2024-03-02" in page.text_content("#detail")
    page.click("text=Go to the earlier line")
    assert page.text_content("#notes .selected").endswith(APIXABAN)


def test_a_lines_earlier_values_are_listed(visit, write_report):
    most = "Takes furosemide 80 mg daily."
    links = {HIGH: change(LOW, "20", "40"), most: change(HIGH, "40", "80")}
    page = visit("changes", write_report(scan_of(chart(LOW, HIGH, HIGH, most, links=links))))
    page.keyboard.press("j")
    dated = [f"2024-03-0{day} 09:00 {text}" for day, text in ((1, LOW), (2, HIGH), (4, most))]
    assert page.locator(".versions li").all_text_contents() == dated


def test_the_switch_leaves_what_is_new_and_what_it_hangs_from(visit, write_report):
    problem = "1. Heart failure"
    notes = [f"{COUGH} {LOW}\n{problem}\n   - {plan}" for plan in ("diurese", "weigh daily")]
    page = visit("patients", write_report(scan_of(chart(*notes))))
    page.click("#only-new")
    second = page.locator(".text").nth(1)
    assert second.inner_text() == f"\n{problem}\n   - weigh daily"
    second.get_by_role("button", name="2 repeated").click()
    assert second.inner_text() == notes[1]


def test_the_overview_and_audit_give_the_results_figures(visit):
    page = visit("audit")
    snippets = ward().result.read("snippets").to_pylist()
    sizes = [(len(row["text"]), row["redundant"]) for row in snippets]
    share = sum(size for size, redundant in sizes if redundant) / sum(size for size, _ in sizes)
    assert page.text_content(".headline b") == f"{share:.1%}"
    assert page.locator(".column").count() == 4
    assert page.locator("#outdated :is(del, ins)").all_text_contents()[:2] == ["40", "20"]


def test_a_long_chart_shows_its_latest_notes_with_their_older_sources(visit, write_report):
    notes = [LOW, *(f"Visit {number}." for number in range(MOST_NOTES)), LOW]
    page = visit("patients", write_report(scan_of(chart(*notes))))
    assert page.locator("#notes article").count() == MOST_NOTES
    assert page.text_content("#notes .gap") == "2 notes not in this file"
    page.click("#notes .line.copied")
    assert "Earlier · 2024-03-01 09:00" in page.text_content("#detail")


def test_the_page_does_not_grow_with_the_patients(write_report, monkeypatch):
    monkeypatch.setattr(survey, "MOST_LEADS", 5)
    links = {HIGH: change(LOW, "20", "40")}
    sizes = []
    for count in (30, 90):
        ids = [f"p{number:03}" for number in range(count)]
        back = {(f"{patient}-3", LOW): change(HIGH, "40", "20", "exact") for patient in ids}
        tables = zip(
            *(chart(LOW, HIGH, LOW, patient=p, links=links | back) for p in ids), strict=True
        )
        scan = scan_of(tuple(map(pa.concat_tables, tables)))
        sizes.append(write_report(scan, sample_patients=2).stat().st_size)
    assert sizes[1] < 1.05 * sizes[0]


@pytest.mark.parametrize("patient", ["x", "p"])
def test_a_patient_with_no_standing_note_is_named(write_report, patient):
    scan = scan_of(chart({"text": LOW, "status": "retracted"}), chart(LOW, patient="q"))
    with pytest.raises(ClinstsError, match=f"no patient '{patient}'"):
        write_report(scan, patients=(patient,))


def test_a_difference_takes_in_the_whole_number():
    assert differences("Give .5 mg now", "give 5 mg") == (
        ["Give ", ".5", " mg ", "now", ""],
        ["give ", "5", " mg"],
    )
