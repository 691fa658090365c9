import json

import pytest

from clinsts.errors import ClinstsError


def test_subfolders_are_patients_and_names_give_the_order(read, write, tmp_path):
    for name in ("b/note1.txt", "a/note10.txt", "a/Note2.TXT", "a/old/x.txt", "README.txt"):
        write(name, "\ufeffWell.")
    write("a/._note2.txt", b"\xff")
    notes = sorted(read(tmp_path).notes, key=lambda note: note["sequence"])
    assert [note["note_id"] for note in notes] == ["a/Note2", "a/note10", "a/old/x", "b/note1"]
    assert [note["patient_id"] for note in notes] == ["a", "a", "a", "b"]
    assert {(note["text"], note["timestamp"]) for note in notes} == {("Well.", None)}


def test_a_late_file_changes_no_other_note(read, write, tmp_path):
    write("a/3.txt", "Third.")
    (before,) = read(tmp_path).column("content_hash")
    write("a/2.txt", "Second.")
    assert read(tmp_path).column("content_hash")[1] == before


def test_one_patients_folder_reads_the_same_alone_or_among_others(read, write, tmp_path):
    note = {"date": "2024-03-04", "note_type": "PET", "text": "Stable."}
    for patient in ("p1", "p2"):
        write(f"{patient}/clinical_notes/n.json", json.dumps(note, indent=2))
    together, apart = read(tmp_path), read(tmp_path / "p1", tmp_path / "p2")
    assert together.column("patient_id") == ["p1", "p2"]
    assert together.column("content_hash") == apart.column("content_hash")
    assert together.notes[0]["timestamp"].day == 4


def test_loose_notes_are_never_taken_for_one_patient(read, write, tmp_path):
    write("1.txt", "One.")
    write("2.txt", "Two.")
    with pytest.raises(ClinstsError, match=r"subfolder.*--scope note"):
        read(tmp_path)
    assert read(tmp_path, scope="note").column("patient_id") == ["1", "2"]


def test_fields_in_a_json_note_win_over_its_path(read, write, tmp_path):
    write("x/1.json", json.dumps({"id": 7, "patient_id": "p", "text": "One."}))
    (note,) = read(tmp_path).notes
    assert (note["note_id"], note["patient_id"]) == ("7", "p")


def test_a_bad_file_does_not_hold_up_the_folder(read, write, tmp_path):
    write("a/1.txt", "")
    write("a/2.json", '{"text": "Stop warf')
    write("a/3.json", '{"text": oops}')
    write("a/4.pdf", "%PDF-1.7")
    write("a/5.json", '{"body": "Well."}')
    found = read(tmp_path)
    assert found.column("text") == [""]
    assert [reject["note_id"] for reject in found.rejects] == ["a/2", "a/3", "a/4", "a/5"]


@pytest.mark.parametrize(
    "folders",
    [
        ["2024/alice", "2024/bob"],
        ["2023/alice", "2024/bob"],
        ["2024-03-01/alice"],
        ["north/alice", "north/bob"],
        ["site_north/1001"],
        ["radiology/alice"],
        ["p10/p10000032"],
    ],
    ids=str,
)
def test_a_folder_that_may_hold_patients_needs_the_flag(read, write, tmp_path, folders):
    for folder in folders:
        write(f"{folder}/1.txt", "Well.")
    with pytest.raises(ClinstsError, match="--patient-folder 2"):
        read(tmp_path)
    right, wrong = read(tmp_path, patient_folder=2), read(tmp_path, patient_folder=1)
    assert right.column("patient_id") == [folder.split("/")[1] for folder in folders]
    assert right.column("note_id") == wrong.column("note_id")


def test_the_parts_of_one_record_need_no_flag(read, write, tmp_path):
    parts = ["alice/2023", "alice/2024-03", "alice/visit_2", "alice/Radiology", "2024/notes"]
    for folder in (*parts, "patient_7/E1", "patient_7/E2"):
        write(f"{folder}/1.txt", "Well.")
    assert read(tmp_path).column("patient_id") == ["2024"] + ["alice"] * 4 + ["patient_7"] * 2


def test_a_patients_notice_is_a_note(read, write, tmp_path):
    write("alice/notice.txt", "Discharged.")
    write("NOTICE.txt", "Terms.")
    found = read(tmp_path)
    assert (found.column("text"), sum(found.passed_over.values())) == (["Discharged."], 1)


def test_a_table_or_damaged_file_among_notes_is_set_aside(read, write, tmp_path):
    write("a/1.txt", "Well.")
    write("a/2.txt", "note_id|patient_id|date|text\n1|ann|2024-03-04|a\n2|bob|2024-03-04|b\n")
    write("a/3.txt", b"38 \xb0C")
    write("a/4.txt.gz", "not gzip")
    found = read(tmp_path)
    assert found.column("text") == ["Well."]
    words = ("a table", "--encoding", "does not unpack")
    assert all(word in reason for word, (_, reason) in zip(words, found.reasons, strict=True))
