"""`clinsts.trim` gives what `clinsts export` writes."""

import json

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import clinsts
from tests.pipeline.in_process import command

COUGH, WALKS = "Productive cough with green sputum.", "Walks in the corridor without help."
NOTES = [
    {"id": 10 * patient + day, "mrn": f"00{patient}", "date": f"2024-03-0{day}", "unit": "ICU"}
    | {"text": f"<p>{COUGH}</p><p>{WALKS * (patient == 1)}</p><p>Day {day} of {patient}.</p>"}
    for patient in (1, 2)
    for day in (3, 1, 2)
]
COLUMNS = {"patient_column": "mrn", "keep_columns": "unit"}


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trim")
    (folder / "notes.jsonl").write_text("".join(json.dumps(note) + "\n" for note in NOTES))
    flags = "--exact-only", "--patient-column", "mrn", "--keep-column", "unit"
    assert command("dedup", folder / "notes.jsonl", "--out", folder / "result", *flags) == 0
    return folder / "result"


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("", {}),
        ("--drop --since 2024-03-02", {"drop": True, "since": "2024-03-02"}),
        ("--within encounter", {"within": "encounter"}),
        ("--strip-templates --min-patients 2", {"strip_templates": True, "min_patients": 2}),
    ],
)
def test_the_rows_are_those_of_the_command(result, tmp_path, flags, options):
    assert command("export", result, "--to", tmp_path / "a.parquet", *flags.split()) == 0
    trimmed = clinsts.trim(NOTES, clinsts.read_snippets(result), **options, **COLUMNS)
    written = pq.read_table(tmp_path / "a.parquet").sort_by("note_id")
    assert trimmed.to_pylist() == written.to_pylist()


@pytest.mark.parametrize("convert", [pa.Table.to_pandas, pl.from_arrow, pa.Table.to_pylist])
def test_any_kind_of_table_will_do(result, convert):
    notes, snippets = pa.Table.from_pylist(NOTES), clinsts.read_snippets(result)
    expected = clinsts.trim(notes, snippets, **COLUMNS)
    assert "[repeats note 11]" in expected["text"][1].as_py()
    assert clinsts.trim(convert(notes), convert(snippets), **COLUMNS) == expected


@pytest.mark.parametrize(
    ("notes", "message"),
    [
        ([NOTES[0] | {"text": f"Amended. {COUGH}"}], "not the text that its snippets came from"),
        ([NOTES[0] | {"id": 99}], "no snippet belongs to these notes"),
        ([NOTES[0], NOTES[1] | {"mrn": None}], "row 2 of the table of notes: no patient"),
        ([NOTES[0], NOTES[0] | {"text": COUGH}], "no higher version"),
        ("notes.csv", "give a pandas or Polars frame"),
    ],
)
def test_the_wrong_notes_are_refused_without_quoting_them(result, notes, message):
    with pytest.raises(clinsts.ClinstsError, match=message) as error:
        clinsts.trim(notes, clinsts.read_snippets(result), **COLUMNS)
    assert "cough" not in str(error.value)


def test_the_notes_that_stand_are_those_of_decide():
    amended = [NOTES[0] | {"version": 2, "text": WALKS}, NOTES[0] | {"version": 1}]
    notes = [*amended, NOTES[1], {"id": NOTES[1]["id"], "status": "retracted"}]
    trimmed = clinsts.trim(notes, clinsts.decide(notes, exact_only=True, **COLUMNS), **COLUMNS)
    assert trimmed["text"].to_pylist() == [WALKS]


def test_the_command_writes_the_brief_that_python_returns(result, tmp_path, capsys):
    capsys.readouterr()
    assert command("brief", result, "--patient", "001") == 0
    assert command("brief", result, "--patient", "001", "--to", tmp_path / "brief.txt") == 0
    text = clinsts.brief(result, "001")
    assert capsys.readouterr().out == (tmp_path / "brief.txt").read_text("utf-8") == text
    assert text.count(COUGH) == 1 and "== 2024-03-01, note 11\n" in text
    assert command("brief", result, "--patient", "1") == 1
    assert "no notes of patient '1'" in capsys.readouterr().err
