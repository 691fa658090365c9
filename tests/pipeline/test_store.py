import json
import pickle
from datetime import timedelta

import duckdb
import polars
import pyarrow as pa
import pytest
from deltalake import DeltaTable

from clinsts import ClinstsError, read_snippets
from clinsts.pipeline.store import open_result, schemas
from clinsts.pipeline.store.buckets import bucket_of
from clinsts.pipeline.store.folder import Folder
from tests.pipeline.archives import FIRST, SECOND, note, ward


def test_buckets_never_change():
    assert [bucket_of(patient) for patient in ("007", "7", "é")] == [25247, 30978, 19097]


def test_other_tools_read_the_tables_as_we_do(deliver, result):
    deliver(ward(30))
    deliver([note("n3-1", "p3", text=SECOND)])
    ours = read_snippets(result)
    theirs = polars.read_delta(result / "snippets").sort("patient_id", "timestamp", "start")
    for column in ("note_id", "text", "verdict", "changes", "section_path"):
        assert theirs[column].to_list() == ours[column].to_pylist()
    for table in schemas.TABLES:
        assert polars.read_delta(result / table).height == open_result(result).rows(table)
    files = DeltaTable(result / "notes").file_uris()
    counted = duckdb.read_parquet(files).aggregate("count(*), count(distinct note_id)")
    assert counted.fetchall() == [(60, 60)]


def test_a_column_that_a_release_adds_reaches_other_tools(deliver, result, monkeypatch):
    deliver([note("a")])
    monkeypatch.setitem(schemas.TABLES, "notes", schemas.NOTES.append(pa.field("ward", "string")))
    deliver([note("b")])
    assert polars.read_delta(result / "notes")["ward"].to_list() == [None, None]


def test_the_delta_logs_hold_neither_text_nor_ids(deliver, result):
    deliver([note("DOC-55210", "MRN-90417")])
    logs = "".join(path.read_text() for path in result.glob("*/_delta_log/*.json"))
    assert "numRecords" in logs
    assert not any(secret in logs for secret in ("DOC-", "MRN-", "Metoprolol"))


def test_a_snapshot_outlasts_later_runs_until_its_files_expire(deliver, result, monkeypatch):
    deliver([note("a")])
    snapshot = pickle.loads(pickle.dumps(open_result(result)))
    deliver([note("a", text=SECOND)])
    deliver([note("b")])
    assert snapshot.read("notes")["text"].to_pylist() == [FIRST]
    monkeypatch.setattr("clinsts.pipeline.store.writer._KEEP_RETIRED", timedelta(0))
    deliver([note("c")])
    with pytest.raises(ClinstsError, match="try again"):
        snapshot.read("notes")


def test_read_snippets_filters(deliver, result):
    deliver(ward(30))
    rows = read_snippets(result, patient_id="p4", redundant=True, columns=["source_note_id"])
    assert rows.to_pylist() == [{"source_note_id": "n4-1"}]
    assert read_snippets(result, verdict=["paraphrase", "copied"]).num_rows == 30
    assert read_snippets(result, patient_id="nobody").num_rows == 0
    with pytest.raises(ClinstsError, match="no verdict 'copy'"):
        read_snippets(result, verdict="copy")


def test_a_newer_format_is_refused(deliver, result):
    deliver([note("a")])
    (result / "clinsts.json").write_text(json.dumps({"format_version": schemas.FORMAT_VERSION + 1}))
    for use in (lambda: read_snippets(result), lambda: deliver([note("b")])):
        with pytest.raises(ClinstsError, match="upgrade clinsts"):
            use()


def test_a_folder_of_other_files_is_left_alone(deliver, result):
    (result / "notes").mkdir(parents=True)
    (result / "notes" / "mine.parquet").write_text("precious")
    with pytest.raises(ClinstsError, match="holds other files"):
        deliver([note("a")])
    assert [path.name for path in result.rglob("*")] == ["notes", "mine.parquet"]


def test_a_worker_that_cannot_see_the_result_writes_nothing(tmp_path):
    with pytest.raises(ClinstsError, match="every node mounts"):
        Folder.at(tmp_path / "unmounted").write("erased", schemas.ERASED.empty_table(), "run")
