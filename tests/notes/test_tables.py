import csv
import gzip
import io
import json
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from clinsts.errors import ClinstsError
from clinsts.notes.files import IncompleteFile
from clinsts.notes.schema import MAX_NOTE_CHARS

HEADER = "note_id,patient_id,timestamp,text\n"
ROWS = [
    ["007", "0042", "2024-03-04 09:30", 'Says "better", eats;\nwalks. 38 °C.'],
    ["NA", "0042", "2024-03-05", "Afebrile."],
]
NAMES = HEADER.strip().split(",")
RECORDS = [dict(zip(NAMES, row, strict=True)) for row in ROWS]


def table(rows=ROWS, names=NAMES, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows([names, *rows])
    return text.getvalue()


def parquet(columns):
    buffer = io.BytesIO()
    pq.write_table(columns, buffer)
    return buffer.getvalue()


LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
PARQUET = parquet(pa.Table.from_pylist(RECORDS))
SAVED = {
    "clean.csv": table(),
    "tabs.tsv": table(delimiter="\t"),
    "from-excel.txt": table(delimiter="\t"),
    "semicolons.CSV": "sep=;\n" + table(delimiter=";"),
    "pipes.csv": table(delimiter="|", quoting=csv.QUOTE_ALL),
    "windows.csv": "\ufeff" + table().replace("\n", "\r\n"),
    "title.csv": "Notes, March\nExported by,someone,,\n\n" + table() + ",,,\n \n",
    "headings.csv": table(names=[" Note ID", "PatientID ", "TIMESTAMP", "Text"]),
    "padded.csv": table(delimiter="\a", quoting=csv.QUOTE_ALL).replace("\a", ", "),
    "packed.csv.gz": gzip.compress(table().encode()),
    "lines.jsonl": "\ufeff" + LINES + "\n",
    "lines.json": LINES.strip(),
    "list.json": json.dumps(RECORDS, indent=2),
    "packed.ndjson.gz": gzip.compress(LINES.encode()),
    "columns.parquet": PARQUET,
    "packed.parquet.gz": gzip.compress(PARQUET),
}


def test_our_layout_is_read_exactly(read, write):
    first, second = read(write("notes.csv", table())).notes
    assert (first["note_id"], first["patient_id"], first["text"]) == ("007", "0042", ROWS[0][3])
    assert first["timestamp"] == datetime(2024, 3, 4, 9, 30, tzinfo=UTC)
    assert second["timestamp"] == datetime(2024, 3, 5, 23, 59, 59, 999_999, tzinfo=UTC)
    assert (second["note_id"], second["status"], second["source_row"]) == ("NA", "current", 3)


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_notes(read, write, name):
    clean = read(write("reference.csv", table()))
    saved = read(write(name, SAVED[name]))
    assert saved.column("content_hash") == clean.column("content_hash")
    assert not saved.rejects


def test_the_content_hash_stays_what_results_have_stored(read, write):
    first, _ = read(write("notes.csv", table())).column("content_hash")
    assert first == "b151fb3cee03f9bd0b92ec459911fb1e"


def test_mimic_iii_falls_back_to_the_date_and_retracts_errors(read, write):
    found = read(
        write(
            "NOTEEVENTS.csv",
            "ROW_ID,SUBJECT_ID,HADM_ID,CHARTDATE,CHARTTIME,STORETIME,CATEGORY,DESCRIPTION,CGID,"
            "ISERROR,TEXT\n1,9,70,2151-08-04,,,Discharge summary,Report,,,Home.\n"
            "2,9,70,2151-08-04,2151-08-04 06:00:00,,Nursing,Report,15,1.0,Wrong chart.\n",
        )
    )
    assert [time.hour for time in found.column("timestamp")] == [23, 6]
    assert found.column("status") == ["current", "retracted"]
    assert found.column("note_type") == ["Discharge summary", "Nursing"]
    assert (found.column("author"), found.column("encounter_id")) == ([None, "15"], ["70", "70"])


@pytest.mark.parametrize(
    "content",
    [
        "note_id,subject_id,hadm_id,note_type,note_seq,charttime,storetime,text\n"
        "n1,9,70,DS,21,2024-03-04 06:00:00,2024-03-09 00:00:00,Well.\n",
        "note_id,person_id,note_date,note_datetime,note_title,note_text,visit_occurrence_id\n"
        "n1,9,2024-03-04,2024-03-04T06:00:00,DS,Well.,70\n",
    ],
    ids=["mimic-iv", "omop"],
)
def test_known_layouts_need_no_flags(read, write, content):
    (note,) = read(write("notes.csv", content)).notes
    names = ("note_id", "patient_id", "note_type", "encounter_id", "text")
    assert [note[name] for name in names] == ["n1", "9", "DS", "70", "Well."]
    assert note["timestamp"] == datetime(2024, 3, 4, 6, tzinfo=UTC)


def test_flags_name_other_columns_and_keep_more(read, write):
    path = write("a.csv", "Doc,MRN,When,Body,Dept,State,Rev\nd,m,2024-03-04,Hi.,ICU,Deleted,2.0\n")
    flags = {"note_id": "doc", "patient": "MRN", "time": "When", "text": "Body"}
    flags |= {"status": "State", "version": "Rev"}
    columns = {f"{field}_column": name for field, name in flags.items()}
    (note,) = read(path, keep_columns=("Dept",), **columns).notes
    assert (note["kept"], note["status"], note["version"]) == ([("Dept", "ICU")], "retracted", 2)


def test_typed_parquet_columns_read_like_text(read, write):
    columns = {
        "note_id": pa.array([1, 2]),
        "person_id": pa.array([12345678901.0, float("nan")]),
        "note_datetime": pa.array([None, None], pa.timestamp("ns")),
        "note_date": pa.array([datetime(2024, 3, 4).date()] * 2),
        "note_text": pa.array(["a", "b"]).dictionary_encode(),
        "embedding": pa.array([[0.5], [0.5]]),
    }
    found = read(write("note.parquet", parquet(pa.table(columns))))
    assert found.column("patient_id") == ["12345678901"]
    assert found.notes[0]["timestamp"].hour == 23
    assert found.reasons == [(2, "no patient")]


def test_a_parquet_time_zone_wins_over_the_flag(read, write):
    moment = datetime(2024, 3, 4, 9, tzinfo=UTC)
    times = pa.array([moment], pa.timestamp("ns", "America/New_York"))
    columns = pa.table({"note_id": ["n"], "patient_id": ["p"], "timestamp": times, "text": ["a"]})
    found = read(write("a.parquet", parquet(columns)), timezone="Asia/Tokyo")
    assert found.column("timestamp") == [moment]


def test_a_missing_column_lists_the_columns_and_the_flags(read, write):
    path = write("notes.csv", "note_id,mrn,timestamp,body\n1,2,2024-03-04,Secret.\n")
    with pytest.raises(ClinstsError) as error:
        read(path)
    for part in ("--patient-column", "--scope note", "--text-column", "note_id, mrn, timestamp"):
        assert part in str(error.value)
    assert read(path, scope="note", text_column="body").column("patient_id") == ["1"]


def test_a_file_without_a_header_does_not_show_its_first_note(read, write):
    with pytest.raises(ClinstsError, match="add a header row") as error:
        read(write("notes.csv", "n1,p1,2024-03-04,Has lymphoma\n"))
    assert "lymphoma" not in str(error.value)
    with pytest.raises(ClinstsError, match="add a header row") as error:
        read(write("notes.csv", "ann,Patient has lymphoma\n"))
    assert "lymphoma" not in str(error.value)


def test_two_columns_of_one_name_are_refused(read, write):
    with pytest.raises(ClinstsError, match="two columns named 'text'"):
        read(write("notes.csv", HEADER.replace("text", "text,Text")))


def test_bad_rows_are_set_aside_and_the_rest_are_read(read, write):
    rows = [
        ",p,2024-03-04,a",
        "n3,NULL,2024-03-04,a",
        "n4,p,,a",
        "n5,p,last Tuesday,a",
        "n6,p,2024-03-04,a, b",
        '"n7",p,2024-03-04,"a"b',
        "n8,1.23457E+11,2024-03-04,a",
        "n9,Has lymphoma.",
        "n10,p,2024-03-04," + "a" * (MAX_NOTE_CHARS + 1),
        "n11,p,2024-03-04,",
    ]
    found = read(write("notes.csv", HEADER + "\n".join(rows) + "\n"))
    expected = ["no note id", "no patient", "no time", "not readable", "more cells", "quotes"]
    expected += ["rounded", "fewer cells", "longer than"]
    assert [row for row, _ in found.reasons] == list(range(2, 11))
    assert all(word in reason for word, (_, reason) in zip(expected, found.reasons, strict=True))
    assert "lymphoma" not in str(found.rejects)
    assert found.column("text") == [""]


def test_a_bad_json_line_is_set_aside(read, write):
    found = read(write("notes.jsonl", LINES + "{oops\n" + LINES))
    assert (len(found.notes), found.reasons) == (4, [(3, "not a valid JSON object")])


def test_half_an_emoji_in_json_is_replaced(read, write):
    found = read(write("notes.jsonl", json.dumps(RECORDS[0] | {"text": "a\ud83d"})))
    assert found.column("text") == ["a\ufffd"]


def test_another_encoding_must_be_named(read, write):
    for encoding in ("cp1252", "utf-16"):
        path = write("notes.csv", table().encode(encoding))
        with pytest.raises(ClinstsError, match="--encoding"):
            read(path)
        assert read(path, encoding=encoding).notes[0]["text"] == ROWS[0][3]


def test_a_large_file_comes_in_batches_with_every_quoted_crlf(read, write):
    rows = [[f"n{i}", "p", "2024-03-04", "line\r\n" * (150 + i % 7)] for i in range(9000)]
    found = read(write("notes.csv", table(rows)))
    assert found.batches > 2
    assert found.column("text") == [row[3] for row in rows]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", ""),
        ("a.csv", HEADER + 'n,p,2024-03-04,"Stop warf'),
        ("a.csv", HEADER + "n,p,2024-0"),
        ("a.csv", (HEADER + "n,p,2024-03-04,38 °").encode()[:-1]),
        ("a.csv.gz", SAVED["packed.csv.gz"][:-12]),
        ("a.jsonl", LINES[:-9]),
        ("a.json", SAVED["list.json"][:-12]),
        ("a.parquet", PARQUET[:-20]),
        ("a.parquet", b""),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_half_written_file_is_known(read, write, name, content):
    with pytest.raises(IncompleteFile):
        read(write(name, content))
