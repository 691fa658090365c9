from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from clinsts import compare
from clinsts.errors import ClinstsError
from clinsts.scoring.bundle import read_manifest
from clinsts.scoring.load import load_models, load_scorer
from clinsts.training.two_stage import method as two_stage
from clinsts.training.two_stage.method import Config, train
from clinsts.training.two_stage.stages import StageFit
from tests.tiny_models import ARCHITECTURES, made_up_pairs, save_tiny_model, write_pairs

UNSEEN = made_up_pairs(40, first=500)
TEXTS = [pair.texts for pair in UNSEEN]

pytestmark = pytest.mark.usefixtures("own_cache", "judge_hides_all")


def stage(tmp_path, covers=False, **settings):
    pairs = [p if covers else type(p)(p.s1, p.s2, p.score) for p in made_up_pairs(120)]
    data = write_pairs(tmp_path / "pairs.csv", pairs)
    return {"data": data, "learning_rate": 3e-3, "batch_size": 8, "epochs": 5} | settings


def config(tmp_path, architecture="bert", **fields):
    backbone = tmp_path / architecture
    if not backbone.exists():
        save_tiny_model(backbone, architecture)
    usual = {"output": str(tmp_path / "out"), "resources": {"workers": 0}}
    return Config(backbone=str(backbone), **usual | fields)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
@pytest.mark.slow
def test_each_architecture_learns_and_runs_on_the_fast_path(tmp_path, architecture):
    train(config(tmp_path, architecture, general=stage(tmp_path), clinical=stage(tmp_path)))
    errors = load_scorer(tmp_path / "out", "cpu", 1).score(TEXTS) - [p.score for p in UNSEEN]
    assert np.abs(errors).mean() < 0.5


@pytest.mark.slow
def test_a_bundle_fills_both_roles_with_thresholds_and_holds_no_sentence(tmp_path):
    clinical = stage(tmp_path, covers=True)
    train(config(tmp_path, clinical=clinical, coverage=clinical | {"backbone": f"{tmp_path}/bert"}))
    models = load_models(tmp_path / "out", "cpu", 1)
    hidden = models.coverage.covers(TEXTS) >= models.coverage_threshold
    assert np.mean(hidden == [pair.covers == "both" for pair in UNSEEN]) > 0.9
    assert 3 <= models.similarity_threshold <= 4.5
    record = read_manifest(tmp_path / "out").record
    assert record["metrics"]["thresholds"]["lost"] == 0
    assert record["metrics"]["similarity"]["held_out_pairs"] == 24
    files = [path for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert {path.suffix for path in files} == {".json", ".safetensors"}
    for secret in (b"in bed", bytes(tmp_path)):
        assert not any(secret in path.read_bytes() for path in files)

    # The judge would hide both. The bundle's models see only that, and give the score.
    approved, doubted = (next(p for p in UNSEEN if p.covers == label) for label in ("both", "no"))
    found = compare(*approved.texts, tmp_path / "out")
    assert found.score == pytest.approx(models.similarity.score([approved.texts])[0], abs=1e-3)
    assert found.redundant
    assert compare(*doubted.texts).redundant
    assert not compare(*doubted.texts, tmp_path / "out", threshold=0).redundant


def test_finished_stages_survive_a_failure_and_the_general_one_is_reused(tmp_path, monkeypatch):
    fitted, fit_save = [], StageFit.fit_save
    monkeypatch.setattr(StageFit, "fit_save", lambda *a: fitted.append(a[0].name) or fit_save(*a))
    brief = stage(tmp_path, epochs=1)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(two_stage, "calibrate", lambda *_: 1 / 0)
        train(config(tmp_path, general=brief, clinical=brief))
    train(config(tmp_path, general=brief, clinical=brief))
    train(config(tmp_path, general=brief, clinical=brief | {"batch_size": 30}))
    assert fitted == ["general", "clinical", "clinical"]


def test_frozen_layers_stay_as_they_were(tmp_path):
    train(config(tmp_path, general=stage(tmp_path, epochs=1, frozen_layers=1)))
    before = load_file(tmp_path / "bert" / "model.safetensors")
    after = load_file(tmp_path / "out" / "similarity" / "model.safetensors")
    names = [f"encoder.layer.{at}.output.dense.weight" for at in (0, 1)]
    assert [torch.equal(before[name], after[f"bert.{name}"]) for name in names] == [True, False]


@pytest.mark.slow
def test_two_ray_workers_learn_together(tmp_path, ray_cluster, caplog):
    caplog.set_level("INFO", "clinsts.training")
    uneven = stage(tmp_path, batch_size=19, epochs=16)  # The last batch has a single pair.
    train(config(tmp_path, clinical=uneven, resources={"workers": 2}))
    assert read_manifest(tmp_path / "out").record["metrics"]["similarity"]["pearson"] > 0.9
    assert "epoch 16 of 16" in caplog.text
    assert not list(Path(tmp_path, "out.work").iterdir())


@pytest.mark.slow
def test_more_workers_than_a_local_ray_has_is_an_error_and_not_a_hang(tmp_path, ray_cluster):
    with pytest.raises(ClinstsError, match="needs 3 CPU"):
        train(config(tmp_path, clinical=stage(tmp_path), resources={"workers": 3}))
