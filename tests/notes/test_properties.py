"""The four rules that hold for every reader."""

import json
import random

import pytest

from tests.notes.exports import ndjson, read_inputs
from tests.notes.random_exports import FORMS, damaged, flags_for, random_export, words
from tests.pipeline.archives import stored
from tests.pipeline.in_process import command

SEEDS = range(6)


def saved(files, folder):
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return folder


@pytest.fixture(scope="module", params=FORMS)
def readings(request, tmp_path_factory):
    form = request.param
    exports = [random_export(form, random.Random(seed)) for seed in SEEDS]
    folders = [saved(export.files, tmp_path_factory.mktemp("export")) for export in exports]
    return [(e, read_inputs(f, **flags_for(form))) for e, f in zip(exports, folders, strict=True)]


def check_rows_and_words(export, found):
    assert len(found.notes) + len(found.rejects) == len(export.rows)
    written = [words(row["text"]) for row in export.rows]
    assert all(words(text) in written for text in found.column("text"))


def check_patients_apart(export, found):
    owners = {word: row["patient_id"] for row in export.rows for word in words(row["text"])}
    for note in found.notes:
        assert {owners[word] for word in words(note["text"])} == {note["patient_id"]}
        assert note["patient_id"].isdigit()


def check_good_rows_are_read(export, found):
    assert {row["note_id"] for row in export.good} <= set(found.column("note_id"))


def test_every_row_is_one_whole_note_or_one_reject(readings):
    for export, found in readings:
        check_rows_and_words(export, found)


def test_two_patients_are_never_merged(readings):
    for export, found in readings:
        check_patients_apart(export, found)


def test_no_text_reaches_a_reject(readings):
    assert any(found.rejects for _, found in readings)
    assert not any(words([found.rejects, found.passed_over]) for _, found in readings)


def test_a_bad_row_never_fails_its_file(readings):
    for export, found in readings:
        check_good_rows_are_read(export, found)


def test_damaged_files_neither_fail_the_night_nor_leave_text_behind(tmp_path, capsys, caplog):
    rng, inbox, result = random.Random(0), tmp_path / "inbox", tmp_path / "result"
    good = random_export("json lines", rng)
    files = {
        "good.jsonl": ndjson(
            *(row | {"note_id": f"good{n}"} for n, row in enumerate(good.good))
        ).encode(),
        "scan.png": b"",
    }
    for number, form in enumerate([form for form in FORMS if form != "folder"] * 2):
        ((name, content),) = random_export(form, rng).files.items()
        files[f"{number}-{name}"] = damaged(damaged(content, rng), rng)
    caplog.set_level("INFO")
    command("nightly", saved(files, inbox), "--out", result, "--exact-only")
    summary = json.loads((result / "summary.json").read_text())
    accounted = (
        summary["files_read"]
        + summary["files_known"]
        + summary["passed_over"]["files of other kinds"]
    )
    accounted += summary["passed_over"].get("empty files", 0)
    assert accounted + len(summary["files_waiting"] + summary["files_failed"]) == len(files)
    names = [name for (name,) in stored(result, "notes", "note_id")]
    assert sum(name.startswith("good") for name in names) == len(good.good)
    rejects = stored(result, "rejects", "note_id", "patient_id", "reason")
    assert rejects and not words([rejects, summary, capsys.readouterr(), caplog.text])
