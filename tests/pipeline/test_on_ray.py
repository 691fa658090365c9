"""The job on a real local Ray, and what it makes of faults there."""

import errno
import os
import signal
import sys
from pathlib import Path

import pyarrow as pa
import pytest

import clinsts
from clinsts.cli.main import main
from clinsts.pipeline.executor.choice import Executors
from tests.pipeline import in_process
from tests.pipeline.archives import decisions, note, save, stored, summary_file, ward
from tests.pipeline.faults import extra_step

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("ray_cluster")]


@pytest.fixture
def archive(tmp_path):
    return save(tmp_path / "archive.jsonl", ward(32))


@pytest.fixture
def expected(tmp_path, archive):
    in_process.dedup(archive, tmp_path / "expected", exact_only=True)
    return decisions(tmp_path / "expected")


def test_the_default_models_give_the_same_rows_on_ray_as_in_one_process(tmp_path, result, capsys):
    reworded = [
        note("a", text="The patient has no chest pain and no shortness of breath."),
        note("b", day=2, text="She does not have chest pain or shortness of breath."),
    ]
    archive = save(tmp_path / "archive.jsonl", [*ward(32), *reworded])
    assert main(["dedup", str(archive), "--out", str(result)]) == 0
    printed = capsys.readouterr()
    in_process.dedup(archive, tmp_path / "expected")
    assert decisions(result) == decisions(tmp_path / "expected")
    assert "Decided 66 notes" in printed.out and "Dataset" not in printed.err


def test_a_killed_worker_leaves_no_row_missing_or_twice(tmp_path, archive, result, expected):
    killed = tmp_path / "killed"

    def die_once(work):
        if not killed.exists():
            killed.touch()
            os.kill(os.getpid(), signal.SIGKILL)

    with extra_step(die_once, at=99):
        assert clinsts.dedup(archive, result, exact_only=True).rejects == 0
    assert killed.exists()
    assert decisions(result) == expected


def test_a_note_that_raises_is_set_aside_by_id(archive, result, expected):
    def choke(work):
        if work.table and "n7-2" in work.table["note_id"].to_pylist():
            raise KeyError("n7-2")

    with extra_step(choke, at=1):
        summary = clinsts.dedup(archive, result, exact_only=True)
    assert (summary.status, summary.result_notes) == ("complete", 64)
    assert stored(result, "rejects", "note_id") == [("n7-2",)]
    assert decisions(result) == [row for row in expected if row["note_id"] != "n7-2"]


def test_a_note_that_kills_every_worker_is_set_aside_too(tmp_path, result, monkeypatch):
    def die(work):
        if work.table and "b" in work.table["note_id"].to_pylist():
            os.kill(os.getpid(), signal.SIGKILL)

    monkeypatch.setattr("clinsts.pipeline.executor.on_ray._RETRIES", 0)
    archive = save(tmp_path / "archive.jsonl", [note("a"), note("b", day=2)])
    with extra_step(die, at=1):
        assert clinsts.dedup(archive, result, exact_only=True).notes_decided == 1
    ((note_id, reason),) = stored(result, "rejects", "note_id", "reason")
    assert note_id == "b" and "death" in reason


def test_a_worker_waits_out_a_passing_storage_error(tmp_path, archive, result, expected):
    failed = tmp_path / "failed"

    def next_write_fails(work):
        from clinsts.pipeline.store.folder import Folder

        def stale(folder):
            Folder.filesystem = sound
            failed.touch()
            raise OSError(errno.ESTALE, "Stale file handle")

        sound, Folder.filesystem = Folder.filesystem, property(stale)

    with extra_step(next_write_fails, at=-1):
        clinsts.dedup(archive, result, exact_only=True)
    assert failed.exists()
    assert decisions(result) == expected


def test_a_full_disk_keeps_the_last_result_and_a_rerun_completes(
    archive, deliver, result, expected
):
    deliver(ward(5))
    before = decisions(result)

    def fill_disk(work):
        Path("/dev/full").write_text("one byte too many")

    with extra_step(fill_disk, at=-1), pytest.raises(clinsts.ClinstsError, match="No space left"):
        clinsts.dedup(archive, result, exact_only=True)
    assert (decisions(result), summary_file(result)["status"]) == (before, "failed")
    in_process.dedup(archive, result, exact_only=True)
    assert decisions(result) == expected


def test_a_crash_in_a_step_names_the_place_and_not_the_note():
    def read_dose(text):
        return int(text)

    secret = "Known pheochromocytoma."
    with Executors() as executors, pytest.raises(RuntimeError, match="ValueError") as crash:
        list(executors.choose(is_small=True).map(read_dose, [secret]))
    assert "read_dose" in str(crash.value) and secret not in str(crash.value)


def test_map_keeps_the_order_and_tables_of_any_shape():
    rows = pa.table({"path": [["a"], None], "kind": pa.array(["x", "x"]).dictionary_encode()})
    items = [rows, rows[1:], rows[:0], (pa.concat_tables([rows, rows]), rows), None]
    with Executors() as executors:
        assert list(executors.choose(is_small=True).map(lambda item: item, items)) == items


def test_workers_import_the_module_that_gives_them_their_home():
    with Executors() as executors:
        loaded = executors.choose(is_small=True).map(lambda m: m in sys.modules, ["clinsts_worker"])
        assert list(loaded) == [True]
