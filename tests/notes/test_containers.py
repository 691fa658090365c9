"""Workbooks, archives, and folders that hold more than notes."""

import gzip
from datetime import UTC, date, datetime, time

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from clinsts.errors import ClinstsError
from clinsts.notes.files import IncompleteFile
from tests.notes.exports import NAMES, unquoted, workbook, zipped


def test_a_workbook_reads_as_its_csv(read, write):
    rows = [
        [1, 42.0, datetime(2024, 3, 4, 9, 30), "One._x000D_\nTwo."],
        [2, "007", date(2024, 3, 5), "Three."],
    ]
    book = workbook(
        About=[["Made in March"]],
        Notes=[["Title"], [], NAMES, rows[0]],
        More=[NAMES, rows[1]],
        Empty=[],
    )
    saved = read(write("a.xlsx", book))
    clean = read(
        write(
            "a.csv",
            f'{",".join(NAMES)}\n1,42,2024-03-04 09:30,"One.\r\nTwo."\n2,007,2024-03-05,Three.\n',
        )
    )
    assert saved.column("content_hash") == clean.column("content_hash")
    assert (saved.column("source_row"), saved.passed_over) == ([4, 2], {"sheets with no notes": 1})


def test_what_excel_has_spoilt_is_set_aside(read, write):
    day, clock = datetime(2024, 3, 4), time(9, 30)
    rows = [[1, 1.2345678901234567e17, day, clock, "a"], [2, "p", day, clock, "a" * 32_767]]
    rows += [[3, "p", day, clock, "#NAME?"], [4, "p", day, clock, "Well."]]
    found = read(write("a.xlsx", workbook(A=[["id", "patient_id", "date", "time", "text"], *rows])))
    assert found.column("timestamp") == [datetime(2024, 3, 4, 9, 30, tzinfo=UTC)]
    words = ("rounded", "cut", "formula")
    assert all(word in reason for word, (_, reason) in zip(words, found.reasons, strict=True))


@pytest.mark.parametrize("wrapper", ["", "march/"])
def test_a_zip_reads_as_its_folder(read, write, tmp_path, wrapper):
    files = {
        "alice/1.txt": "One.",
        "bob/1.txt": "Two.",
        "a.csv.gz": gzip.compress(unquoted("Three.").encode()),
    }
    files |= {"b.xlsx": workbook(A=[NAMES, ["x", "p", "2024-03-04", "Four."]]), "scan.png": ""}
    for name, content in files.items():
        write(f"march/{name}", content)
    members = {wrapper + name: content for name, content in files.items()}
    packed = read(
        write(
            "march.zip",
            zipped(members | {"__MACOSX/._a": "", "more.zip": ""} if not wrapper else members),
        )
    )
    assert packed.column("content_hash") == read(tmp_path / "march").column("content_hash")
    assert packed.column("text") == ["Three.", "Four.", "One.", "Two."]
    assert packed.passed_over["files of other kinds"] == 1


def test_a_zip_of_one_patient_keeps_their_name(read, write, tmp_path):
    write("alice.zip", zipped({"alice/2023/1.txt": "One.", "alice/2024/1.txt": "Two."}))
    write("bob/old.zip", zipped({"1.txt": "Three."}))
    assert read(tmp_path).column("patient_id") == ["alice", "alice", "bob"]


@pytest.mark.parametrize("name", ["a.zip", "a.xlsx"])
def test_a_half_written_archive_waits(read, write, name):
    with pytest.raises(IncompleteFile):
        read(write(name, workbook(A=[NAMES])[:-40]))
    with pytest.raises(ClinstsError, match="extension of its format"):
        read(write(name, unquoted("Well.")))


def test_empty_shards_and_side_tables_are_counted(read, write, tmp_path):
    write("2.2/note/discharge.csv.gz", gzip.compress(unquoted("Well.").encode()))
    detail = b"note_id,subject_id,field_name,field_value,field_ordinal\nn1,p1,author,A,1\n"
    write("2.2/note/discharge_detail.csv.gz", gzip.compress(detail))
    for name in (
        "a.csv",
        "b.parquet",
        "OperationOutcome.ndjson",
        "c.json",
        "2.2/LICENSE.txt",
        "2.2/index.html",
        "a.pdf",
        "_SUCCESS",
    ):
        write(name, "")
    write("d.csv.gz", gzip.compress(b"\n"))
    pq.write_table(pa.table({}), tmp_path / "e.parquet")
    found = read(tmp_path)
    assert (found.column("text"), found.rejects) == (["Well."], [])
    assert found.passed_over == {
        "empty files": 5,
        "side tables with no text column": 1,
        "README, licence and manifest files": 2,
        ".pdf files": 1,
        "hidden files": 1,
    }
    assert read(*(tmp_path / "2.2/note").iterdir()).column("text") == ["Well."]


def test_one_invalid_byte_in_parquet_costs_its_row(read, tmp_path):
    texts = pa.array([b"Well.", b"38 \xb0C"]).view(pa.string())
    columns = [["a", "b"], ["p", "p"], ["2024-03-04"] * 2, texts]
    pq.write_table(pa.table(columns, NAMES), tmp_path / "a.parquet")
    found = read(tmp_path)
    assert (found.column("text"), found.reasons) == (
        ["Well."],
        [(2, "it holds bytes that are not UTF-8")],
    )


def test_an_endless_line_is_refused_by_its_limit(read, write):
    with pytest.raises(ClinstsError, match="limit of 64 MB"):
        read(write("a.csv.gz", gzip.compress(b"a" * (1 << 20)) * 3000))
