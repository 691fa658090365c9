import subprocess
import sys

import psutil
import pytest

from clinsts import ClinstsError
from tests.pipeline.archives import decisions, save, summary_file, ward
from tests.pipeline.faults import spoil
from tests.pipeline.in_process import dedup

STALLS_AFTER_A_WAVE = """
import sys
from clinsts.cli.main import main
from clinsts.pipeline import run

def save_and_stall(writer, *arguments, save=run.Writer.save_draft):
    save(writer, *arguments)
    if writer.visible.rows("snippets"):
        print("committed", flush=True)
        sys.stdin.read()

run.WAVE_SECONDS, run.Writer.save_draft = (0, 0), save_and_stall
main(sys.argv[1:])
"""


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.slow
def test_it_barred_a_second_run_leaves_no_process_and_is_resumed_without_its_input(
    tmp_path, result
):
    archive = save(tmp_path / "archive.jsonl", ward(64))
    dedup(archive, tmp_path / "expected", exact_only=True)
    expected = decisions(tmp_path / "expected")
    flags = ["dedup", archive, "--out", result, "--exact-only", "--workers", "2"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with psutil.Popen([sys.executable, "-c", STALLS_AFTER_A_WAVE, *flags], **pipes) as driver:
        try:
            assert driver.stdout.readline() == "committed\n"
            with pytest.raises(ClinstsError, match="another run is writing"):
                dedup(archive, result, exact_only=True)
            family = driver.children(recursive=True)
        finally:
            driver.kill()
    part = decisions(result)
    patients = {row["patient_id"] for row in part}
    assert 0 < len(patients) < 64
    assert part == [row for row in expected if row["patient_id"] in patients]
    assert summary_file(result)["status"] == "running"

    spoil(archive)
    assert dedup(archive, result, exact_only=True).notes_decided == 128 - 2 * len(patients)
    assert decisions(result) == expected

    # Left to themselves, Ray's agents wait a minute.
    _, alive = psutil.wait_procs(family, timeout=40)
    assert len(family) > 4 and [p.cmdline() for p in alive if not is_gone(p)] == []
