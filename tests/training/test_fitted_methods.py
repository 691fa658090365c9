"""The lca, routed and shallow methods, trained and loaded as a user would."""

import json
import random
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml

from clinsts.cli.main import main
from clinsts.errors import ClinstsError
from clinsts.scoring.bundle import read_manifest
from clinsts.scoring.load import load_scorer
from clinsts.scoring.pairs import Pair
from clinsts.scoring.shallow.regressors import REGRESSORS
from clinsts.training.evaluation import pearson
from clinsts.training.lca import fit_line
from clinsts.training.routing import hold_contests
from clinsts.training.shallow.method import fit_shares
from clinsts.training.shallow.regressors import as_arrays, estimators
from tests.tiny_models import save_tiny_model, write_pairs

CLASSES = [
    ["metoprolol", "atenolol", "bisoprolol"],
    ["omeprazole", "lansoprazole", "pantoprazole"],
    ["simvastatin", "lovastatin"],
]
EXAM = ("There is mild tenderness over the left shoulder.", "The right knee is swollen and tender.")


def orders(count, first=0):
    """5 for one drug, 3 for one class, and 1 otherwise. No two pairs share a sentence."""
    rng, pairs = random.Random(first), []
    for dose in range(first + 1, first + count + 1):
        kinds = [rng.choice(CLASSES)] * 2 if dose % 3 else rng.sample(CLASSES, 2)
        one, two = map(rng.choice, kinds)
        texts = f"Continue {one} {dose} mg daily.", f"Takes {two} {dose} mg by mouth daily."
        pairs.append(Pair(*texts, 5 if one == two else 3 if dose % 3 else 1))
    return pairs


UNSEEN = orders(20, first=500)
TEXTS, GOLD = [pair.texts for pair in UNSEEN], np.array([pair.score for pair in UNSEEN])


@pytest.fixture(scope="module")
def folder(tmp_path_factory, own_cache):
    folder = tmp_path_factory.mktemp("fitted")
    write_pairs(folder / "pairs.csv", orders(40))
    return folder


@pytest.fixture(scope="module")
def noise(folder):
    return save_tiny_model(folder / "noise", labels=["score"])


def train(folder, name, **fields):
    config = {"output": str(folder / name), **fields}
    if "clinical" not in fields:
        config["data"] = str(folder / "pairs.csv")
    (folder / f"{name}.yaml").write_text(yaml.safe_dump(config))
    return folder / name if main(["train", str(folder / f"{name}.yaml")]) == 0 else None


def fine_tune(folder, name, backbone, validation):
    stage = {"data": str(folder / "pairs.csv"), "epochs": 1}
    here = {"resources": {"workers": 0}, "validation": validation}
    return str(train(folder, name, backbone=backbone, clinical=stage, **here))


@pytest.fixture(scope="module")
def tuned(folder, noise):
    return fine_tune(folder, "tuned", noise, validation=0.5)


@pytest.fixture(scope="module")
def shallow(folder, noise, tuned):
    encoder = save_tiny_model(folder / "encoder")
    fields = {"encoders": [encoder], "vectors": True, "models": [noise, tuned]}
    bundle = train(folder, "shallow", method="shallow", **fields)
    shutil.rmtree(encoder)  # The bundle must stand alone.
    return bundle


def assert_is_a_sound_scorer(scorer):
    scores = scorer.score(TEXTS)
    assert pearson(GOLD, scores) > 0.85
    assert scorer.score([(f" {b}", f"{a} ") for a, b in TEXTS]).tolist() == scores.tolist()
    assert [scorer.score([pair])[0] for pair in TEXTS[:3]] == scores[:3].tolist()
    assert scorer.score([]).shape == (0,)
    odd = scorer.score([("", "..."), ("aspirin 5 " * 2000, "é")])
    assert ((odd >= 0) & (odd <= 5)).all()


def test_lca_learns_the_scale(folder):
    assert_is_a_sound_scorer(load_scorer(train(folder, "lca", method="lca")))


def test_a_pair_without_concepts_gets_the_mean_of_its_like():
    line = fit_line("published", np.array([1, 2, np.nan, np.nan]), np.array([1.0, 3, 4, 5]))
    assert line.calibrate(np.array([1.5, np.nan, 9])) == pytest.approx([2, 4.5, 5])


def test_nearer_concepts_never_lower_a_score():
    assert fit_line("published", np.array([1.0, 2]), np.array([4.0, 2])).slope == 0


def test_medication_goes_to_lca_and_the_rest_to_the_model(folder, noise):
    scorer = load_scorer(train(folder, "routed", method="routed", model=noise))
    assert scorer.lca_types == ["MED"]
    assert_is_a_sound_scorer(scorer)
    unknown_drug = ("Continue zorbexa 5 mg daily.", "Takes zorbexa 5 mg by mouth daily.")
    rest = [EXAM, (EXAM[0], TEXTS[0][0]), unknown_drug]
    assert scorer.score(rest) == pytest.approx(load_scorer(noise).score(rest))


def test_lca_gets_a_type_only_by_erring_less_on_enough_pairs():
    types = np.array(["MED"] * 10 + ["DIAG"] * 10 + ["CON"] * 3)
    by_model = np.where(types == "DIAG", 0.5, 2)
    contests = hold_contests(types, np.zeros(23), np.ones(23), by_model)
    assert [name for name, contest in contests.items() if contest.lca_wins] == ["MED"]


def test_a_fine_tuned_model_is_judged_only_on_what_it_held_out(folder, tuned):
    bundle = train(folder, "routed-tuned", method="routed", model=tuned)
    assert read_manifest(bundle).record["metrics"]["routes"]["MED"]["pairs"] == 20


def test_a_model_that_saw_every_pair_is_refused(folder, noise, capsys):
    knows_all = fine_tune(folder, "knows-all", noise, validation=0)
    assert train(folder, "refused", method="shallow", models=[knows_all]) is None
    assert "`validation` share" in capsys.readouterr().err


@pytest.mark.slow
def test_the_shallow_ensemble_learns(shallow):
    assert_is_a_sound_scorer(load_scorer(shallow))


@pytest.mark.slow
def test_only_a_model_that_never_saw_the_pairs_is_a_feature(shallow, tuned):
    settings = json.loads((shallow / "similarity" / "shallow.json").read_text())
    assert len(settings["sources"]["models"]) == 1
    assert Path(tuned).name in read_manifest(shallow).record["metrics"]["blend"]


@pytest.mark.slow
def test_a_shallow_bundle_holds_no_pickle_and_no_sentence(shallow):
    files = [path for path in shallow.rglob("*") if path.is_file()]
    assert {path.suffix for path in files} <= {".json", ".safetensors", ".npz"}
    assert not any(b"metoprolol" in path.read_bytes() for path in files)


@pytest.mark.slow
def test_only_training_needs_the_extra(folder, shallow, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "xgboost", None)
    assert train(folder, "no-extra", method="shallow") is None
    assert 'pip install ".[shallow]"' in capsys.readouterr().err
    assert load_scorer(shallow).score(TEXTS[:1]).shape == (1,)


@pytest.mark.parametrize("lost", ["shallow.json", "regressors.safetensors"])
@pytest.mark.slow
def test_a_damaged_bundle_names_the_remedy(shallow, tmp_path, lost):
    copy = shutil.copytree(shallow, tmp_path / "copy")
    (copy / "similarity" / lost).write_text("")
    with pytest.raises(ClinstsError, match="whole bundle"):
        load_scorer(copy)


@pytest.mark.parametrize("name", REGRESSORS)
def test_stored_arrays_predict_as_the_library_does(name):
    rows = np.random.default_rng(0).normal(size=(120, 4)).astype(np.float32)
    rows[:, 0] = rows[:, 0].round()  # Ties put values exactly on XGBoost's thresholds.
    gold = rows[:, 0].astype(float) + np.sin(rows[:, 1]) + 2
    model = estimators(80, seed=0)[name].fit(rows[:80], gold[:80])
    stored = as_arrays(model, rows[:80], gold[:80])
    assert [stored.predict_one(row) for row in rows] == pytest.approx(model.predict(rows), abs=1e-4)


def test_shares_are_the_best_weighted_mean():
    gold = np.arange(5.0)
    assert fit_shares(np.c_[gold + 1, gold - 3], gold) == pytest.approx([0.75, 0.25])
    assert fit_shares(np.c_[gold + 1, gold + 3], gold) == pytest.approx([1, 0])
