import contextlib
import csv
import json
import subprocess
import sys

import psutil
import pytest
import yaml

from clinsts.cli.main import main
from clinsts.scoring.bundle import read_manifest
from tests.tiny_models import made_up_pairs, save_tiny_model, write_pairs


def write_config(folder):
    pairs = [type(p)(p.s1, p.s2, p.score) for p in made_up_pairs(120)]
    stage = {"data": write_pairs(folder / "pairs.csv", pairs), "batch_size": 8}
    config = {
        "output": str(folder / "out"),
        "backbone": save_tiny_model(folder / "bert"),
        "general": stage | {"epochs": 1},
        "clinical": stage | {"epochs": 5},
        "resources": {"workers": 0},
        "folds": 3,
        "search": {
            "general.learning_rate": [1e-5, 1e-6],
            "clinical.learning_rate": [3e-3, 2e-3, 1e-9, 2e-9, 3e-9, 4e-9],
        },
    }
    (folder / "sweep.yaml").write_text(yaml.safe_dump(config))
    return str(folder / "sweep.yaml")


def kill_during_clinical_search(job, config):
    """Returns the folds that the job had reported when it and its Ray were killed."""
    reported = []
    with subprocess.Popen([sys.executable, job, config], stderr=subprocess.PIPE, text=True) as run:
        for line in run.stderr:
            reported += [line.strip()] if line.startswith("fold") else []
            if sum("clinical" in fold for fold in reported) == 2:
                family = psutil.Process(run.pid).children(recursive=True)
                run.kill()
                break
        else:
            pytest.fail("The sweep ended before it could be killed.")
    for process in family:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
    return reported


@pytest.mark.slow
def test_a_killed_sweep_resumes_and_refits_the_best(tmp_path, ray_cluster, capsys, pytestconfig):
    config = write_config(tmp_path)
    before = kill_during_clinical_search(pytestconfig.rootpath / "jobs" / "sweep.py", config)
    assert not (tmp_path / "out").exists()

    assert main(["sweep", config]) == 0
    said = capsys.readouterr().err
    assert "Searching general: 0 of 2 trials to run" in said
    assert "Training the general stage" not in said
    assert not set(before) & set(said.splitlines())
    assert "Training the clinical stage on 120 pairs" in said

    with (tmp_path / "out" / "leaderboard.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["stage"] == "clinical"]
    assert len(rows) == 6
    assert float(rows[0]["mean_r"]) > 0.9 > float(rows[0]["sd_r"])
    assert rows[-1]["status"] == "stopped early"
    record = read_manifest(tmp_path / "out").record
    best = json.loads(rows[0]["settings"])["clinical.learning_rate"]
    assert record["settings"]["clinical"]["learning_rate"] == best > 1e-3
    assert record["metrics"]["similarity"]["held_out_pairs"] == 120
    assert (tmp_path / "out" / "leaderboard.png").read_bytes().startswith(b"\x89PNG")
    assert len(list((tmp_path / "out.work").rglob("*.safetensors"))) == 1
