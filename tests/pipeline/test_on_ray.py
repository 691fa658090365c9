import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import pytest

import clinsts
from clinsts.cli.main import main
from clinsts.pipeline.executor.base import Step
from clinsts.pipeline.executor.on_ray import RayRunner, open_runner
from tests.pipeline import in_process
from tests.pipeline.archives import decisions, note, save, summary_file, ward

pytestmark = pytest.mark.usefixtures("ray_cluster")

STALLS_AFTER_A_WAVE = """
import sys
from clinsts.cli.main import main
from clinsts.pipeline import run

def save_and_stall(*arguments, save=run.Writer.save_draft, **options):
    save(*arguments, **options)
    print("committed", flush=True)
    sys.stdin.read()

run.WAVE_SECONDS, run.Writer.save_draft = (0, 0), save_and_stall
main(sys.argv[1:])
"""


@pytest.fixture
def archive(tmp_path):
    return save(tmp_path / "archive.jsonl", ward(64))


@pytest.fixture
def expected(tmp_path, archive):
    in_process.dedup(archive, tmp_path / "expected", exact_only=True)
    return decisions(tmp_path / "expected")


@contextmanager
def after_each_piece(fault):
    """Run `fault` on the worker, once a piece's files are written but not yet reported."""
    stream = RayRunner.stream

    def with_fault(self, steps, items, threads=1):
        extra = [Step("fault", fault)] if steps[0].name == "find_copies" else []
        return stream(self, [*steps, *extra], items, threads)

    with patch.object(RayRunner, "stream", with_fault):
        yield


def test_the_default_models_give_the_same_rows_on_ray_as_in_one_process(tmp_path, result, capsys):
    reworded = [
        note("a", text="The patient has no chest pain and no shortness of breath."),
        note("b", day=2, text="She does not have chest pain or shortness of breath."),
    ]
    archive = save(tmp_path / "archive.jsonl", [*ward(32), *reworded])
    assert main(["dedup", str(archive), "--out", str(result)]) == 0
    in_process.dedup(archive, tmp_path / "expected")
    assert decisions(result) == decisions(tmp_path / "expected")
    printed = capsys.readouterr()
    assert "Decided 66 notes" in printed.out and "transformer" in printed.out
    assert "Dataset" not in printed.err


def test_a_killed_worker_leaves_no_row_missing_or_twice(tmp_path, archive, result, expected):
    killed = tmp_path / "killed"

    def die_once(work):
        if not killed.exists():
            killed.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return work

    with after_each_piece(die_once):
        clinsts.dedup(archive, result, exact_only=True)
    assert killed.exists()
    assert decisions(result) == expected


def test_a_full_disk_keeps_the_last_result_and_a_rerun_completes(
    archive, deliver, result, expected
):
    deliver(ward(5))
    before = decisions(result)

    def fill_disk(work):
        Path("/dev/full").write_text("one byte too many")

    with after_each_piece(fill_disk), pytest.raises(clinsts.ClinstsError, match="No space left"):
        clinsts.dedup(archive, result, exact_only=True)
    assert (decisions(result), summary_file(result)["status"]) == (before, "failed")
    clinsts.dedup(archive, result, exact_only=True)
    assert decisions(result) == expected


def test_a_run_bars_a_second_and_after_its_driver_is_killed_a_rerun_resumes(
    archive, result, expected
):
    flags = ["dedup", archive, "--out", result, "--exact-only", "--workers", "1"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", STALLS_AFTER_A_WAVE, *flags], **pipes) as driver:
        try:
            assert driver.stdout.readline() == "committed\n"
            with pytest.raises(clinsts.ClinstsError, match="another run is writing"):
                clinsts.dedup(archive, result, exact_only=True)
        finally:
            driver.kill()
    part = decisions(result)
    patients = {row["patient_id"] for row in part}
    assert 0 < len(patients) < 64
    assert part == [row for row in expected if row["patient_id"] in patients]
    assert summary_file(result)["status"] == "running"
    summary = clinsts.dedup(archive, result, exact_only=True)
    assert summary.notes_decided == 128 - 2 * len(patients)
    assert decisions(result) == expected


def test_a_crash_in_a_step_names_the_place_and_not_the_note():
    def read_dose(text):
        return int(text)

    secret = "Known pheochromocytoma."
    with open_runner() as runner, pytest.raises(RuntimeError, match="ValueError") as crash:
        list(runner.map(read_dose, [secret]))
    assert "read_dose" in str(crash.value) and secret not in str(crash.value)
