"""A failure at each write in turn, in one process. test_on_ray.py has the real kills."""

import errno
import shutil
from contextlib import contextmanager
from itertools import count

import pytest
from deltalake import DeltaTable

from clinsts import ClinstsError
from clinsts.pipeline.store import open_result
from clinsts.pipeline.store.delta import DeltaLog
from clinsts.pipeline.store.folder import Folder
from clinsts.pipeline.store.writer import Writer
from tests.pipeline.archives import decisions, note, save, stored, ward
from tests.pipeline.in_process import command, dedup

pytestmark = pytest.mark.usefixtures("every_piece_is_a_wave")


@contextmanager
def disk_full_after(writes, methods=((Folder, "write_parquet"), (DeltaLog, "replace_files"))):
    """Nor is anything tidied up, as it would not be after a kill."""
    calls = count()

    def failing(original):
        def write(*arguments, **options):
            if next(calls) >= writes:
                raise OSError(errno.ENOSPC, "No space left on device")
            return original(*arguments, **options)

        return write

    with pytest.MonkeyPatch.context() as patch:
        for owner, name in methods:
            patch.setattr(owner, name, failing(getattr(owner, name)))
        patch.setattr(Writer, "clear_own_leftovers", lambda self: None)
        yield


def test_readers_see_a_later_run_whole_or_not_at_all(tmp_path, deliver, result):
    deliver(ward(12))
    moved = [note(f"n{n}-1", f"p{n + 1}", day=3) for n in range(11)]
    night = save(tmp_path / "night.jsonl", [*moved, note("bad", timestamp="soon")])
    before, start = decisions(result), shutil.copytree(result, tmp_path / "start")
    dedup(night, result, exact_only=True)
    after, seen = decisions(result), []
    for writes in count():
        copy = shutil.copytree(start, tmp_path / f"copy-{writes}")
        with disk_full_after(writes):
            if command("dedup", night, "--out", copy, "--exact-only") == 0:
                break
        seen.append([before, after].index(decisions(copy)))
        dedup(night, copy, exact_only=True)
        assert decisions(copy) == after
        assert stored(copy, "rejects", "note_id") == [("bad",)]
        assert DeltaTable(copy / "snippets").count() == len(after)
        assert not list((copy / "_staging").iterdir())
    assert seen == sorted(seen) and set(seen) == {0, 1}


def test_an_interrupted_rescore_shows_nothing_and_resumes(deliver, result, capsys):
    deliver(ward(40))
    before = decisions(result)
    with disk_full_after(2, [(Writer, "save_draft")]):
        assert command("rescore", result, "--scope", "note") == 1
    assert "No space left" in capsys.readouterr().err
    assert (decisions(result), open_result(result).settings["scope"]) == (before, "patient")
    assert command("rescore", result, "--scope", "note") == 0
    runs = open_result(result).runs
    assert [run["status"] for run in runs] == ["complete", "interrupted", "complete"]
    assert 0 < runs[-1]["summary"]["notes_decided"] < 80
    assert [row["verdict"] for row in decisions(result)] == ["new"] * 160


def test_another_job_discards_the_draft_of_an_interrupted_one(deliver, result):
    deliver(ward(40))
    with disk_full_after(4, [(Writer, "save_draft")]), pytest.raises(ClinstsError):
        deliver([note(f"x{n}", f"p{n}", day=3) for n in range(40)])
    assert deliver([note("a")]).result_notes == 81
