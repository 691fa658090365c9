import os

import pytest

from clinsts.cli.main import main
from tests.pipeline.archives import SECOND, note, save, stored, summary_file, verdicts
from tests.pipeline.in_process import command, without_ray


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


@pytest.fixture
def nightly(inbox, result):
    return lambda *flags: command("nightly", inbox, "--out", result, "--exact-only", *flags)


def test_old_notes_need_not_be_supplied_again(nightly, inbox, result):
    monday = save(inbox / "monday.jsonl", [note("a")])
    assert nightly() == 0
    monday.unlink()
    save(inbox / "tuesday.jsonl", [note("b", day=2, text=SECOND)])
    assert nightly() == 0
    assert verdicts(result, "b") == ["new", "copied"]
    summary = summary_file(result)
    assert (summary["status"], summary["notes_decided"]) == ("complete", 1)
    assert (summary["snippets"]["copied"], summary["result_notes"]) == (1, 2)


def test_a_night_with_nothing_new_needs_no_workers(nightly, inbox, result):
    assert nightly() == 0
    save(inbox / "monday.jsonl", [note("a")])
    assert nightly() == 0
    save(inbox / "monday-again.jsonl", [note("a")])
    assert nightly() == 0
    with without_ray(object()):
        assert main(["nightly", str(inbox), "--out", str(result), "--exact-only"]) == 0
    assert (summary_file(result)["files_known"], summary_file(result)["files_read"]) == (2, 0)


def test_a_half_written_file_waits_for_the_next_run(nightly, inbox, result):
    save(inbox / "whole.jsonl", [note("a")])
    growing = save(inbox / "growing.jsonl", [note("b", day=2), note("c", day=3)])
    content = growing.read_bytes()
    growing.write_bytes(content[:-60])
    assert nightly() == 0
    assert stored(result, "notes", "note_id") == [("a",)]
    assert "growing.jsonl" in summary_file(result)["files_waiting"][0]
    growing.write_bytes(content)
    assert nightly() == 0
    assert stored(result, "notes", "note_id") == [("a",), ("b",), ("c",)]


def test_a_bad_file_fails_the_run_without_holding_up_the_others(nightly, inbox, result, capsys):
    save(inbox / "good.jsonl", [note("a")])
    save(inbox / "undated.jsonl", [note("b", timestamp="soon"), note("c")])
    (inbox / "labs.csv").write_text("test,value\nsodium,140\n")
    assert nightly("--max-reject-rate", "0.1") == 1
    assert stored(result, "notes", "note_id") == [("a",)]
    summary = summary_file(result)
    assert (summary["status"], len(summary["files_failed"])) == ("partial", 2)
    assert "labs.csv" in capsys.readouterr().err


def test_after_a_missed_night_the_later_file_wins(nightly, inbox, result):
    os.utime(save(inbox / "z.jsonl", [note("a", text=SECOND)]), (1000, 1000))
    save(inbox / "a.jsonl", [note("a", text="Amended.")])
    assert nightly() == 0
    assert stored(result, "notes", "text") == [("Amended.",)]


def test_a_refused_night_says_so_in_the_summary(nightly, inbox, result):
    save(inbox / "monday.jsonl", [note("a")])
    nightly()
    assert nightly("--scope", "note") == 1
    assert summary_file(result)["status"] == "failed"
    assert "clinsts rescore" in summary_file(result)["error"]
