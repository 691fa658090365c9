import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from clinsts.notes.columns import NO_TEXT
from tests.notes.exports import NAMES, ndjson

NOBODY = ["null", "None", "NaN", "NA", "n/a", "<NA>", "(null)", "unknown", "-", "#REF!", "#DIV/0!"]
ROUNDED = ["1.23457e+11", "1,23457E+11", "1E+15", "1.2345E11", "12345678901234568.0"]


def of_patients(*patients):
    rows = ([f"n{n}", patient, "2024-03-04", "Well."] for n, patient in enumerate(patients))
    return "".join("|".join(row) + "\n" for row in (NAMES, *rows))


def test_an_id_that_many_patients_could_share_is_a_reject(read, write):
    real = ["007", "1E5", "1.10", "Nan", "0", "#12"]
    found = read(write("a.psv", of_patients(*NOBODY, *ROUNDED, *real)))
    assert found.column("patient_id") == real
    assert len(found.rejects) == len(NOBODY + ROUNDED)


def test_7_and_7_point_0_are_one_patient(read, write):
    assert read(write("a.psv", of_patients("7", "7.0", "7.00"))).column("patient_id") == ["7"] * 3
    line = '{"id": 1.0, "patient_id": 7.0, "date": "2024-03-04", "text": "Well."}\n'
    (note,) = read(write("a.jsonl", line)).notes
    assert (note["note_id"], note["patient_id"]) == ("1", "7")


@pytest.mark.parametrize(("kind", "large"), [(pa.float64(), 2.0**60), (pa.float32(), 2.0**25)])
def test_a_float_too_large_to_be_exact_is_a_reject(read, tmp_path, kind, large):
    columns = [["a", "b"], pa.array([7.0, large], kind), ["2024-03-04"] * 2, ["Well."] * 2]
    pq.write_table(pa.table(columns, NAMES), tmp_path / "a.parquet")
    found = read(tmp_path)
    assert found.column("patient_id") == ["7"]
    assert "rounded" in found.reasons[0][1]


def test_json_lines_may_vary_in_their_names(read, write):
    common = {"id": "n", "date": "2024-03-04"}
    records = [
        common | {"patient_id": "p", "text": "One."},
        common | {"subject_id": "p", "NOTE_TEXT": "Two."},
        common | {"patient_id": "p", "text": None, "note_text": "Three."},
        common | {"patient_id": "p", "body": "Four."},
        common | {"patient_id": "p", "text": "Five.", "Text": "Six."},
    ]
    found = read(write("a.jsonl", ndjson(*records)))
    assert found.column("text") == ["One.", "Two.", "Three."]
    assert found.reasons == [(4, NO_TEXT), (5, "two of its fields have one name")]


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
@pytest.mark.parametrize("first", ["[oops", "{oops", "[1]"])
def test_a_bad_first_line_of_json_costs_only_itself(read, write, name, first):
    line = json.dumps(dict(zip(NAMES, ["n", "p", "2024-03-04", "Well."], strict=True)))
    found = read(write(name, f"{first}\n{line}\n\ufeff{line}\n2 rows selected.\x1a"))
    assert (len(found.notes), len(found.rejects), sum(found.passed_over.values())) == (2, 1, 1)
