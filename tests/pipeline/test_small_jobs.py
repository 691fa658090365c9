import subprocess
import sys

from tests.pipeline.archives import decisions, save, ward
from tests.pipeline.in_process import dedup

WITHOUT_RAY = """
import sys
from clinsts.cli.main import main

notes, result, page = sys.argv[1:]
assert main(["dedup", notes, "--out", result, "--exact-only"]) == 0
assert main(["export", result, "--to", page]) == 0
assert main(["erase", result, "--patient", "p40"]) == 0
assert "ray" not in sys.modules
"""


def test_a_small_job_never_imports_ray_and_gives_the_rows_of_many_workers(tmp_path, result):
    notes = save(tmp_path / "notes.jsonl", ward(41))
    command = [sys.executable, "-c", WITHOUT_RAY, notes, result, tmp_path / "trimmed.jsonl"]
    subprocess.run(command, check=True, capture_output=True)
    dedup(save(tmp_path / "rest.jsonl", ward(40)), tmp_path / "expected", exact_only=True)
    assert decisions(result) == decisions(tmp_path / "expected")
