"""`clinsts.decide` gives the rows of the batch job, and `dedup` takes what it takes."""

import base64
import re
import shutil
import subprocess
import sys
from datetime import UTC, date, datetime
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import clinsts
from tests.pipeline.archives import FIRST, SECOND, decisions, note, save, stored, ward
from tests.pipeline.in_process import dedup, without_ray
from tests.pipeline.memory.tangle import TANGLE

EXAMPLES = Path(__file__).parents[3] / "examples" / "notes.csv"
FORMS = {
    "records": list,
    "pandas": pd.DataFrame,
    "pandas with an index": lambda rows: pd.DataFrame(rows).set_index("note_id"),
    "pandas categories": lambda rows: pd.DataFrame(rows).astype({"patient_id": "category"}),
    "polars": pl.DataFrame,
    "polars categories": lambda rows: pl.DataFrame(rows).cast({"patient_id": pl.Categorical}),
    "arrow": lambda rows: pl.DataFrame(rows).to_arrow(),
}


def decide(notes, **options):
    return clinsts.decide(notes, exact_only=True, **options)


def test_with_the_judge_the_table_is_that_of_the_batch_job(tmp_path, result, monkeypatch):
    monkeypatch.setattr("clinsts.pipeline.memory.decider._NOTES_AT_ONCE", 1)
    notes = pd.concat([pd.read_csv(EXAMPLES)[:2], pd.DataFrame(ward(2))])
    notes.to_csv(tmp_path / "notes.csv", index=False)
    dedup(tmp_path / "notes.csv", result)
    snippets = clinsts.decide(notes)
    assert snippets == clinsts.read_snippets(result).drop_columns("run_id")
    assert "judge" in snippets["scorer"].to_pylist() and "judged" not in snippets.column_names


@pytest.mark.parametrize("form", FORMS)
def test_versions_and_retractions_are_read_as_in_a_file(form, deliver, result, tmp_path):
    deliver(TANGLE)
    expected = decisions(result)
    assert {row["note_id"] for row in expected} == {"9", "10", "amended", "moved", "html"}
    assert decide(FORMS[form](TANGLE)).to_pylist() == expected
    dedup(FORMS[form](TANGLE), tmp_path / "from-memory", exact_only=True)
    assert decisions(tmp_path / "from-memory") == expected


def test_options_are_those_of_the_batch_job(tmp_path, result):
    lines = [
        {"Doc": 7.0, "MRN": "007", "When": "03/04/2024 09:00", "Part": part, "Body": text}
        for part, text in ((2, "No fever."), (1, "No fever."))
    ]
    options = {"note_id_column": "doc", "patient_column": "mrn", "time_column": "when"}
    options |= {"text_column": "body", "line_column": "part", "scope": "note"}
    options |= {"date_order": "dmy", "timezone": "Europe/London"}
    dedup(save(tmp_path / "lines.jsonl", lines), result, exact_only=True, **options)
    snippets = decide(pd.DataFrame(lines), **options).to_pylist()
    assert snippets == decisions(result)
    assert [(row["note_id"], row["verdict"]) for row in snippets] == [("7", "new"), ("7", "copied")]
    assert snippets[0]["timestamp"] == datetime(2024, 4, 3, 8, tzinfo=UTC)


@pytest.mark.parametrize("form", [list, pd.DataFrame])
def test_each_cell_of_a_mixed_column_keeps_its_meaning(form):
    times = date(2024, 3, 1), datetime(2024, 3, 2, 9), datetime(2024, 3, 3, 9, tzinfo=UTC)
    rows = [
        {"note_id": name, "patient_id": 7, "timestamp": time, "text": "No fever.", "other": other}
        for name, time, other in zip((1, "b", 3.0), times, (object(), 1, "a"), strict=True)
    ]
    blank = rows[0] | {"note_id": 4, "text": float("nan")}
    snippets = decide(form([*rows, blank]), timezone="America/Chicago")
    assert snippets["note_id"].to_pylist() == ["1", "b", "3"]
    hours = [f"{time:%d %H:%M}" for time in snippets["timestamp"].to_pylist()]
    assert hours == ["02 05:59", "02 15:00", "03 09:00"]


def test_a_record_may_be_a_fhir_resource():
    attachment = {"contentType": "text/plain", "data": base64.b64encode(FIRST.encode()).decode()}
    document = {"resourceType": "DocumentReference", "id": "n1", "date": "2024-03-01T09:00:00Z"}
    document |= {"subject": {"reference": "Patient/ann"}, "content": [{"attachment": attachment}]}
    with pytest.warns(UserWarning, match="passed over"):
        snippets = decide([document, {"resourceType": "Patient", "id": "ann"}])
    assert snippets["text"].to_pylist() == FIRST.splitlines()


@pytest.mark.parametrize(
    ("notes", "message"),
    [
        ([note("a"), note("b", None), note("c", None)], r"row 2 .*no patient \(note 'b'\); 1 more"),
        ([note("a", timestamp="soon")], "row 1 .*time is not readable"),
        ([note("a", timestamp="03/04/2024")], "date-order"),
        ([note("a"), note("a", text=SECOND)], "note 'a'.*no higher version"),
        ([note("a"), note("a", "bob")], "note 'a'.*no higher version"),
        ([note("a", line=1), note("a", line=2, text=SECOND)], "line-column"),
        (pd.DataFrame({"id": [1], "body": [FIRST]}), "no text column.*Columns found: id, body"),
        (FIRST, "cannot read a str as notes: give a pandas"),
        (note("a"), "cannot read a dict as notes"),
    ],
)
def test_a_row_that_cannot_be_used_is_an_error_that_quotes_no_note(notes, message):
    with pytest.raises(clinsts.ClinstsError, match=message) as error:
        decide(notes)
    assert "Metoprolol" not in str(error.value)


def test_a_patient_with_too_many_notes_is_an_error(monkeypatch):
    monkeypatch.setattr("clinsts.pipeline.memory.standing.MAX_NOTES_PER_PATIENT", 1)
    with pytest.raises(clinsts.ClinstsError, match="check the patient column"):
        decide(ward(1))


def test_a_retraction_that_finds_no_note_is_a_warning():
    with pytest.warns(UserWarning, match=r"retractions .*\(1\)"):
        assert decide([note("a"), {"note_id": "b", "status": "retracted"}]).num_rows == 2


@pytest.mark.parametrize("notes", [[], pd.DataFrame(), [note("a", text=" ")]])
def test_no_text_gives_an_empty_table_with_the_columns(notes):
    assert decide(notes) == decide([note("a")]).schema.empty_table()


def test_dedup_sets_bad_rows_aside_and_knows_a_frame_again(result):
    notes = pd.DataFrame([*ward(2), note("x", None)])
    assert dedup(notes, result, exact_only=True).notes_stored == 4
    assert stored(result, "rejects", "source_row", "reason") == [(5, "no patient")]
    assert dedup(notes, result, exact_only=True).files_known == 1
    notes.loc[0, "text"] = "Amended."
    assert dedup(notes, result, exact_only=True).notes_stored == 1


def test_a_frame_longer_than_a_batch_counts_its_rows_through(monkeypatch):
    monkeypatch.setattr("clinsts.notes.formats.frames.BATCH_ROWS", 3)
    assert decide(pa.Table.from_pylist(ward(4))) == decide(ward(4))
    with pytest.raises(clinsts.ClinstsError, match="row 9 "):
        decide(pa.Table.from_pylist([*ward(4), note("x", None)]))


def test_ray_is_not_imported():
    program = f"import clinsts, sys; clinsts.decide({ward(1)}, exact_only=True)"
    subprocess.run([sys.executable, "-c", f"{program}; sys.exit('ray' in sys.modules)"], check=True)


def test_the_page_runs_as_written(tmp_path, monkeypatch, capsys):
    shutil.copytree(EXAMPLES.parent, tmp_path / "examples")
    page = (EXAMPLES.parents[1] / "docs" / "python.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    names = {}
    for program in re.findall(r"```python\n(.*?)```", page, re.S):
        if "ray.data" not in program and "pyspark" not in program:
            with without_ray():
                exec(program, names)
    printed = capsys.readouterr().out
    assert "[repeats" in printed and "Warfarin 2 mg daily." in printed
