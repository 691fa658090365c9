import json
from datetime import UTC, datetime

import pytest

from clinsts.notes.files import IncompleteFile
from clinsts.notes.options import ReadOptions
from clinsts.notes.read import read_source
from clinsts.notes.sources import find_sources
from tests.notes.exports import attachment, binary, document, ndjson


def test_a_bulk_export_is_read_and_its_other_resources_skipped(read, write):
    write("Patient.ndjson", ndjson({"resourceType": "Patient", "id": "p1"}))
    path = write("DocumentReference.ndjson", ndjson(document(meta={"versionId": "3"})))
    found = read(path.parent, keep_columns=("custodian",))
    (note,) = found.notes
    names = ("note_id", "patient_id", "note_type", "author", "encounter_id", "version", "text")
    expected = ["d1", "p1", "Progress note", "Author A", "e1", 3, "Afebrile."]
    assert [note[name] for name in names] == expected
    assert note["timestamp"] == datetime(2024, 3, 4, 14, tzinfo=UTC)
    assert (note["kept"], found.rejects) == ([("custodian", "Ward 4")], [])


def test_a_bundle_is_read(read, write):
    bundle = {"resourceType": "Bundle", "entry": [{"resource": document()}]}
    assert read(write("bundle.json", json.dumps(bundle, indent=1))).column("note_id") == ["d1"]


def test_every_form_of_reference_gives_one_patient(read, write):
    forms = ("Patient/p1", "https://ehr.example/fhir/Patient/p1/_history/2", "urn:uuid:p1")
    path = write("a.ndjson", ndjson(*(document(subject={"reference": form}) for form in forms)))
    assert read(path).column("patient_id") == ["p1"] * 3


def test_an_error_retracts_even_without_text(read, write):
    documents = [
        document(status="superseded"),
        document(status="entered-in-error", content=[]),
        document(docStatus="entered-in-error"),
    ]
    statuses = read(write("a.ndjson", ndjson(*documents))).column("status")
    assert statuses == ["superseded", "retracted", "retracted"]


def test_the_plainest_attachment_is_decoded(read, write):
    pdf = attachment("%PDF-1.7", "application/pdf")
    contents = [
        [pdf, attachment("<p>plain</p>", "text/html"), attachment("plain")],
        [pdf, attachment("K &lt; 3", "text/html")],
        [attachment("38 °C", "text/plain; charset=ISO-8859-1", "latin-1")],
    ]
    path = write("a.ndjson", ndjson(*(document(content=content) for content in contents)))
    assert read(path).column("text") == ["plain", "K < 3", "38 °C"]


def test_what_is_not_inline_text_is_set_aside(read, write):
    documents = [
        document(content=[attachment("%PDF-1.7", "application/pdf")]),
        document(content=[{"attachment": {"url": "Binary/1"}}]),
        document(content=[attachment("38 °C", encoding="latin-1")]),
        document(content="nonsense"),
        document(subject=None),
    ]
    found = read(write("a.ndjson", ndjson(*documents)))
    words = ["application/pdf", "URL", "utf-8", "no attachment", "no patient"]
    assert all(word in reason for word, (_, reason) in zip(words, found.reasons, strict=True))
    assert {reject["note_id"] for reject in found.rejects} == {"d1"}


def test_the_time_of_care_comes_before_the_time_of_indexing(read, write):
    created = attachment("Well.")
    created["attachment"]["creation"] = "2024-02-02T08:00:00Z"
    starts = ("2024-01-05T08:00:00Z", "2023-02", "2022")
    documents = [document(context={"period": {"start": start}}) for start in starts]
    found = read(write("a.ndjson", ndjson(*documents, document(content=[created]))))
    days = [str(time.date()) for time in found.column("timestamp")]
    assert days == ["2024-01-05", "2023-02-28", "2022-12-31", "2024-02-02"]


def test_the_notes_of_one_stay_keep_the_order_of_their_dates(read, write):
    stay = {"period": {"start": "2024-03-01"}}
    documents = [document(context=stay, date=f"2024-03-0{day}T09:00:00Z") for day in (3, 2)]
    later, earlier = read(write("a.ndjson", ndjson(*documents))).column("sequence")
    assert earlier < later


def test_patients_who_share_only_a_local_name_stay_apart(read, write):
    def inner(name, **patient):
        patient |= {"resourceType": "Patient", "id": "pat"}
        return document(id=name, subject={"reference": "#pat"}, contained=[patient])

    north, south = ({"system": system, "value": "1"} for system in ("urn:north", "urn:south"))
    documents = [inner("a"), inner("b"), inner("c", identifier=[north])]
    documents += [document(subject={"identifier": identifier}) for identifier in (north, south)]
    references = ("https://a.example/Patient/1", "https://b.example/Patient/1", "Patient/")
    documents += [document(subject={"reference": reference}) for reference in references]
    found = read(write("a.ndjson", ndjson(*documents)))
    assert found.column("patient_id") == [
        "a#pat",
        "b#pat",
        "urn:north|1",
        "urn:north|1",
        "urn:south|1",
        "1",
    ]
    assert len(found.rejects) == 2


def test_deletions_retract_and_replacements_supersede(read, write, tmp_path):
    urls = ("DocumentReference/a", "DiagnosticReport/a", "Observation/a")
    entries = [{"request": {"method": "DELETE", "url": url}} for url in urls]
    write("deleted/Bundle.ndjson", ndjson({"resourceType": "Bundle", "entry": entries}))
    relations = [
        {"code": code, "target": {"reference": f"DocumentReference/{name}"}}
        for code, name in (("replaces", "a"), ("replaces", "b"), ("appends", "c"))
    ]
    write("DocumentReference.ndjson", ndjson(document(relatesTo=relations)))
    write("OperationOutcome.ndjson", "")
    found = read(tmp_path)
    assert found.statuses == {
        "a": "retracted",
        "DiagnosticReport/a": "retracted",
        "b": "superseded",
    }
    assert (found.rejects, sum(found.passed_over.values())) == ([], 2)


def pointing(url):
    return document(content=[{"attachment": {"contentType": "text/html", "url": url}}])


@pytest.mark.parametrize(
    ("notes", "binaries"),
    [
        ("DocumentReference.ndjson", "Binary.000.ndjson"),
        ("e1.ndjson", "e2.ndjson"),
        ("DocumentReference/0.ndjson", "Binary/0.ndjson"),
    ],
)
def test_a_binary_is_read_from_the_same_export(read, write, tmp_path, notes, binaries):
    for site in ("north", "south"):
        urls = ("Binary/1", "https://ehr.example/fhir/Binary/1/_history/2", "Binary/2")
        write(f"{site}/{notes}", ndjson(*map(pointing, urls)))
        write(f"{site}/{binaries}", ndjson(binary("1", f"<p>{site}</p>", "text/html")))
    found = read(tmp_path)
    assert found.column("text") == ["north", "north", "south", "south"]
    assert ["the export lacks" in reason for _, reason in found.reasons] == [True] * 2


def test_a_binary_may_be_contained_or_bundled(read, write):
    inner = pointing("#b") | {"contained": [binary("b", "One.")]}
    entries = [{"resource": inner}, {"resource": pointing("urn:uuid:9")}]
    entries += [{"fullUrl": "urn:uuid:9", "resource": binary("x", "Two.")}]
    bundle = {"resourceType": "Bundle", "entry": entries}
    assert read(write("a.json", json.dumps(bundle, indent=1))).column("text") == ["One.", "Two."]


def test_notes_wait_for_binaries_that_are_half_written(write, tmp_path):
    write("a.ndjson", ndjson(pointing("Binary/2")))
    write("binary.ndjson", ndjson(binary("1", "One."), binary("2", "Two."))[:-9])
    (notes, _), options = find_sources([tmp_path], ReadOptions()), ReadOptions()
    with pytest.raises(IncompleteFile):
        list(read_source(notes, options))


CDA = """<?xml version="1.0" encoding="ISO-8859-1"?>
<ClinicalDocument xmlns="urn:hl7-org:v3"><title>Summary</title>
<recordTarget><name>Ann</name></recordTarget><component><structuredBody><component><section>
<title>Plan</title><text><paragraph>38 °C, K &lt;3.<br/>Give <content revised="delete">50</content>
25 mg</paragraph><table><caption>Labs</caption><tbody><tr><td>Na</td><td>140</td></tr></tbody>
</table></text><entry><value>12345</value></entry></section></component></structuredBody></component>
</ClinicalDocument>"""


def test_all_the_text_of_the_attachments_is_read(read, write):
    contents = [
        [attachment("Fever."), attachment("<p>No fever.</p>", "text/html"), attachment("Fever.")],
        [attachment("38 °C", 'text/plain;charset="UTF-16"', "utf-16")],
        [attachment('<meta charset="windows-1252"><p>38 °C</p>', "text/html", "cp1252")],
        [attachment(CDA, "application/xml", "latin-1")],
        [
            attachment("Page one."),
            {"attachment": {"contentType": "text/plain", "data": "not base64!"}},
        ],
    ]
    found = read(write("a.ndjson", ndjson(*(document(content=content) for content in contents))))
    *texts, cda = found.column("text")
    assert texts == ["Fever.\n\nNo fever.", "38 °C", "38 °C"]
    assert (
        " ".join(cda.split()) == "Summary Plan 38 °C, K <3. Give [struck out: 50] 25 mg Labs Na 140"
    )
    assert found.reasons == [(5, "the attachment is not base64")]


def test_a_report_with_prose_is_a_note(read, write):
    report = {"resourceType": "DiagnosticReport", "id": "d1", "subject": {"reference": "Patient/p"}}
    report |= {"effectiveDateTime": "2024-03-04", "code": {"text": "CT"}}
    form = {"presentedForm": [attachment("Lungs clear.")["attachment"]], "conclusion": "Normal."}
    found = read(write("a.ndjson", ndjson(report | form, report)))
    (note,) = found.notes
    assert (note["note_id"], note["note_type"]) == ("DiagnosticReport/d1", "CT")
    assert (note["text"], sum(found.passed_over.values())) == ("Lungs clear.\n\nNormal.", 1)
