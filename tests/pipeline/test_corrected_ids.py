"""What an earlier release stored under one spelling is neither doubled nor left behind."""

from unittest.mock import patch

from tests.notes.exports import document, ndjson
from tests.pipeline.archives import note, stored, verdicts
from tests.pipeline.in_process import dedup


def test_ids_that_were_stored_as_floats_keep_their_spelling(deliver, result):
    with patch("clinsts.notes.ids.whole", lambda values: values):
        deliver([note("1.0", "7.0")])
    deliver([note("1.0", "7.0"), note("2.0", "7.0", day=2), note("3.0", "8.0")])
    assert stored(result, "notes", "note_id", "patient_id") == [
        ("1.0", "7.0"),
        ("2", "7.0"),
        ("3", "8"),
    ]
    assert verdicts(result, "2") == ["copied", "copied"]


def test_a_corrected_patient_folder_moves_its_notes(tmp_path, result):
    for patient in ("alice", "bob"):
        (folder := tmp_path / "notes" / "2024" / patient).mkdir(parents=True)
        (folder / "1.txt").write_text("Afebrile.")
    for level in (1, 2):
        dedup(tmp_path / "notes", result, exact_only=True, patient_folder=level)
    assert stored(result, "notes", "patient_id") == [("alice",), ("bob",)]


def test_a_later_fhir_export_supersedes_and_deletes(tmp_path, result):
    replaces = [{"code": "replaces", "target": {"reference": "DocumentReference/a"}}]
    deletion = {"request": {"method": "DELETE", "url": "DocumentReference/b"}}
    nights = [
        [document(id="a"), document(id="b")],
        [document(id="c", relatesTo=replaces), {"resourceType": "Bundle", "entry": [deletion]}],
    ]
    for night, resources in enumerate(nights):
        (file := tmp_path / f"{night}.ndjson").write_text(ndjson(*resources))
        dedup(file, result, exact_only=True)
    assert stored(result, "notes", "note_id", "status") == [
        ("a", "superseded"),
        ("b", "retracted"),
        ("c", "current"),
    ]
