"""What a night leaves behind, and what it need not look at."""

import os
from datetime import timedelta

import polars
import pytest

from clinsts.pipeline.store import open_result
from clinsts.pipeline.store.delta import DeltaLog
from clinsts.pipeline.store.folder import FILE_ROWS, Folder
from clinsts.pipeline.store.manifest import Manifest
from tests.pipeline.archives import note, ward
from tests.pipeline.faults import extra_step


def unnamed_files(result):
    named = Manifest.read(DeltaLog.load(Folder.at(result), "manifest")).paths()
    present = {f"{path.parent.name}/{path.name}" for path in result.glob("*/*.parquet")}
    return {path for path in present - named if not path.startswith("manifest/")}


def test_neither_files_nor_log_entries_pile_up(deliver, result, monkeypatch):
    monkeypatch.setattr("clinsts.pipeline.store.writer._KEEP_RETIRED", timedelta(0))
    deliver(ward(8))
    for night in range(16):
        for entry in result.glob("*/_delta_log/0*"):
            os.utime(entry, (0, 0))
        # A large night parts the files of small ones, and then replaces some of the parts.
        patients = range(1 if night % 4 else 20)
        deliver([note(f"x{night}-{n}", f"p{n}", day=20 - night) for n in patients])
        assert not unnamed_files(result)
    tables = [path.parent for path in result.glob("*/_delta_log")]
    assert max(len(list(table.glob("_delta_log/*.json"))) for table in tables) <= 10
    assert max(len(list(table.glob("*.parquet"))) for table in tables) <= 16
    assert polars.read_delta(result / "notes").height == open_result(result).rows("notes") == 108


def test_a_night_lists_no_large_table_and_opens_no_log_that_it_leaves_alone(deliver, monkeypatch):
    deliver(ward(2))
    listed, opened, entries, load = set(), set(), Folder.entries, DeltaLog.load
    monkeypatch.setattr(Folder, "entries", lambda f, name="": listed.add(name) or entries(f, name))
    monkeypatch.setattr(DeltaLog, "load", lambda f, name: opened.add(name) or load(f, name))
    deliver([note("a")])
    assert "_staging" in listed and listed.isdisjoint(FILE_ROWS)
    assert opened == {"manifest", "notes", "snippets", "runs", "files"}


@pytest.mark.parametrize("cause", ["a week", "a run that did not end"])
def test_a_stray_file_is_swept_away_after(deliver, result, monkeypatch, cause):
    def interrupt(work):
        raise KeyboardInterrupt

    deliver(ward(2))
    if cause == "a week":
        monkeypatch.setattr("clinsts.pipeline.store.sweep._BETWEEN_SWEEPS", timedelta(0))
    else:
        with extra_step(interrupt, at=1), pytest.raises(KeyboardInterrupt):
            deliver([note("a")])
    (result / "notes" / "of-a-killed-worker.parquet").touch()
    deliver([note("b")])
    assert not unnamed_files(result)
