"""Crashes, storage errors and killed drivers, where Ray is not what is being tested."""

import errno
import os
from itertools import count
from types import SimpleNamespace

import pytest
from pyarrow.fs import LocalFileSystem

import clinsts
from clinsts import ClinstsError
from clinsts.pipeline.executor.in_process import InProcess
from clinsts.pipeline.ingest import delivery
from clinsts.pipeline.store.folder import Folder
from clinsts.pipeline.store.retry import is_passing
from tests.pipeline.archives import FIRST, decisions, note, save, stored, summary_file, ward
from tests.pipeline.faults import extra_step, spoil
from tests.pipeline.in_process import command, dedup, without_ray

WORD = "pheochromocytoma"


def choke(work):
    if work.table and any(WORD in text for text in work.table["text"].to_pylist()):
        raise KeyError(WORD)


@pytest.fixture
def choking(tmp_path, result):
    numbers = count()

    def run(notes, fault=choke):
        file = save(tmp_path / f"choking-{next(numbers)}.jsonl", notes)
        with without_ray(InProcess()), extra_step(fault, at=1):
            return clinsts.dedup(file, result, exact_only=True)

    return run


def test_notes_that_crash_are_kept_and_named_and_their_text_is_not_logged(
    choking, result, tmp_path, caplog
):
    bad = [note("x", "p1", day=3, text=f"Known {WORD}."), note("y", "p4", text=WORD)]
    summary = choking([*ward(6), *bad])
    assert (summary.status, summary.result_notes, summary.notes_decided) == ("complete", 14, 12)
    assert stored(result, "rejects", "note_id", "source_row") == [("x", 13), ("y", 14)]
    assert "KeyError in the step 'fault'" in next(iter(summary.reject_reasons))
    assert "choke" in caplog.text and WORD not in caplog.text + summary.to_json()
    dedup(save(tmp_path / "sound.jsonl", ward(6)), tmp_path / "sound", exact_only=True)
    assert decisions(result) == decisions(tmp_path / "sound")
    assert command("export", result, "--to", tmp_path / "trimmed.jsonl") == 0
    assert f"Known {WORD}." in (tmp_path / "trimmed.jsonl").read_text()


def test_a_note_set_aside_troubles_no_later_night_and_a_rescore_takes_it_up(choking, result):
    choking([note("a"), note("x", day=2, text=WORD)])
    summary = choking([note("b", day=3)])
    assert (summary.rejects, summary.snippets["copied"]) == (0, 2)
    assert command("rescore", result) == 0
    assert ("x",) in stored(result, "snippets", "note_id")


@pytest.mark.parametrize("patients", [1, 10])
def test_a_step_that_crashes_on_every_note_fails_the_run(choking, result, patients):
    with pytest.raises(RuntimeError, match="KeyError in the step 'fault'"):
        choking([row | {"text": WORD} for row in ward(patients)])
    assert (summary_file(result)["status"], stored(result, "notes", "note_id")) == ("failed", [])


def test_a_crash_that_passes_convicts_no_note(choking):
    calls = count()
    assert choking(ward(3), lambda work: 1 / next(calls)).notes_decided == 6


def test_passing_errors_of_the_input_and_the_result_are_waited_out(deliver, result, monkeypatch):
    def every_other_fails(sound):
        calls = count()

        def flaky(*arguments):
            if next(calls) % 2 == 0:
                raise OSError(errno.EIO, "Input/output error")
            return sound(*arguments)

        return flaky

    flaky = SimpleNamespace(
        open_output_stream=every_other_fails(LocalFileSystem().open_output_stream)
    )
    write = Folder.write_bytes

    def write_flakily(folder, path, content):
        with monkeypatch.context() as patch:
            patch.setattr(Folder, "filesystem", flaky)
            write(folder, path, content)

    monkeypatch.setattr("tenacity.nap.time.sleep", lambda seconds: None)
    monkeypatch.setattr(Folder, "write_bytes", write_flakily)
    monkeypatch.setattr(delivery, "fingerprint", every_other_fails(delivery.fingerprint))
    assert deliver(ward(3)).result_snippets == 12


def test_only_errors_that_may_pass_are_retried():
    assert is_passing(OSError("When reading: AWS Error SLOW_DOWN during GetObject operation"))
    assert not is_passing(OSError("AWS Error ACCESS_DENIED during PutObject operation"))
    assert not is_passing(OSError(errno.ENOSPC, "No space left on device"))


@pytest.mark.usefixtures("every_piece_is_a_wave")
def test_a_rerun_opens_no_file_that_was_read_and_decides_no_piece_twice(tmp_path, result):
    rows = [*ward(40), note("bad", timestamp="soon"), note("n0-1", "p9", text=FIRST)]
    files = [save(tmp_path / "in" / f"{n}.jsonl", rows[n::2]) for n in range(2)]
    dedup(files, tmp_path / "expected", exact_only=True)
    pieces = count()

    def interrupt(work):
        if next(pieces) == 3:
            raise KeyboardInterrupt

    with extra_step(interrupt, at=1), pytest.raises(KeyboardInterrupt):
        dedup(files, result, exact_only=True)
    done = len(stored(result, "notes", "note_id"))
    for file in files:
        spoil(file)
    summary = dedup(files, result, exact_only=True)
    assert 0 < done == 80 - summary.notes_decided
    assert decisions(result) == decisions(tmp_path / "expected")
    assert stored(result, "rejects", "note_id") == [("bad",), ("n0-1",)]
    assert not [*result.glob("_staging*/*"), *result.glob("_checkpoint/*")]


def test_a_disk_with_no_room_for_a_new_file_still_gets_its_summary(deliver, result, monkeypatch):
    def no_room(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    def fill_disk(work):
        monkeypatch.setattr(Folder, "write_bytes", no_room)

    with extra_step(fill_disk, at=1), pytest.raises(ClinstsError, match="No space left"):
        deliver(ward(2))
    assert summary_file(result)["status"] == "failed"
    assert "No space left" in summary_file(result)["error"]


def test_a_file_system_with_no_hard_links_is_refused_before_any_work(deliver, result, monkeypatch):
    def refuse(*arguments):
        raise OSError(errno.EOPNOTSUPP, "Operation not supported")

    monkeypatch.setattr(os, "link", refuse)
    with pytest.raises(ClinstsError, match=r"no hard links.*NFS or S3"):
        deliver(ward(2))
    assert {path.name for path in result.iterdir()} <= {"_lock"}
