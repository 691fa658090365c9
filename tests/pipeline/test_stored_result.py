"""Every release must open what an earlier one stored. Add to `stored/`; never replace a file."""

import shutil
from pathlib import Path

import polars
import pytest

from clinsts import read_snippets
from clinsts.pipeline.store.schemas import SNIPPETS
from tests.pipeline.archives import FIRST, note, save, stored, verdicts
from tests.pipeline.in_process import command

STORED = Path(__file__).with_name("stored")


@pytest.fixture(params=sorted(path.stem for path in STORED.glob("*.zip")))
def old(request, result):
    shutil.unpack_archive(STORED / f"{request.param}.zip", result)
    return result


def test_it_opens_whole(old):
    rows = read_snippets(old, note_id="a2").to_pylist()
    assert [row["verdict"] for row in rows] == [
        "header",
        "paraphrase",
        "header",
        "changed",
        "copied",
    ]
    assert (rows[1]["source_note_id"], rows[1]["score"]) == ("a1", 5)
    assert rows[3]["changes"] == [{"kind": "dose", "before": "25 mg", "after": "50 mg"}]
    assert stored(old, "notes", "note_id", "patient_id") == [
        ("a1", "ann"),
        ("a2", "ann"),
        ("b1", "007"),
    ]
    assert stored(old, "rejects", "note_id") == [("bad",)]


def test_a_nightly_run_goes_on_from_it_and_its_erased_patient_stays_erased(old, tmp_path):
    save(tmp_path / "inbox" / "night.jsonl", [note("a3", day=3, text=FIRST), note("c2", "gone")])
    assert command("nightly", tmp_path / "inbox", "--out", old) == 0
    assert verdicts(old, "a3") == ["changed", "copied"]
    assert verdicts(old, "c2") == []


def test_it_can_be_exported_and_reported(old, tmp_path):
    assert command("export", old, "--to", tmp_path / "trimmed.jsonl") == 0
    assert "[repeats note a1]" in (tmp_path / "trimmed.jsonl").read_text()
    assert command("report", old, "--to", tmp_path / "report.html") == 0
    assert "Furosemide" in (tmp_path / "report.html").read_text()


def test_an_update_finds_a_note_that_moves_and_publishes_every_column(old, tmp_path):
    save(tmp_path / "inbox" / "night.jsonl", [note("b1", "bob")])
    assert command("rescore", old, "--exact-only") == 0
    assert command("nightly", tmp_path / "inbox", "--out", old, "--exact-only") == 0
    save(tmp_path / "inbox" / "next.jsonl", [note("a1", "bob")])
    assert command("nightly", tmp_path / "inbox", "--out", old, "--exact-only") == 0
    assert stored(old, "notes", "note_id", "patient_id") == [
        ("a1", "bob"),
        ("a2", "ann"),
        ("b1", "bob"),
    ]
    assert set(polars.read_delta(old / "snippets").columns) == set(SNIPPETS.names)


@pytest.mark.parametrize("old", ["format-1"], indirect=True)
def test_a_touched_patient_is_decided_again_by_one_engine(old, tmp_path):
    save(tmp_path / "inbox" / "night.jsonl", [note("a3", day=3, text=FIRST)])
    assert command("nightly", tmp_path / "inbox", "--out", old) == 0
    assert len(read_snippets(old, patient_id="ann")["run_id"].unique()) == 1
    assert read_snippets(old, patient_id="007")["confidence"].is_null().to_numpy().all()
