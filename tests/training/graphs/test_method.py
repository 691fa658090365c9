import csv
import shutil
import sys
from itertools import product

import numpy as np
import pytest

from clinsts import read_snippets
from clinsts.errors import ClinstsError
from clinsts.scoring.bundle import read_manifest
from clinsts.scoring.load import load_scorer
from clinsts.scoring.pairs import Pair
from clinsts.training.folds import hold_out
from clinsts.training.graphs.examples import Lesson
from clinsts.training.graphs.settings import GraphConfig
from clinsts.training.graphs.steps import prepare
from tests.made_up_umls import write_umls
from tests.pipeline.in_process import dedup
from tests.tiny_models import made_up_pairs, write_pairs

CONCEPT_OF = {"weak heart": 1, "heart failure": 1, "tight chest": 3, "angina": 3}
AWKWARD = [("", ""), ("See above.", "Angina."), ("Gout and asthma.", "Lasix, gout, women. " * 300)]


def concept_pairs(beds):
    """The score says whether the two sentences name one concept."""
    return [
        Pair(f"{a} at {bed}{n}", f"{b} by {bed}{n}", 4.5 if CONCEPT_OF[a] == CONCEPT_OF[b] else 0.5)
        for bed in beds
        for n, (a, b) in enumerate(product(CONCEPT_OF, repeat=2))
    ]


@pytest.fixture
def graphs_alone(tmp_path):
    """The text's learning rate is too low to learn, so whatever is learnt is the GCN's."""
    data = write_pairs(tmp_path / "concepts.csv", concept_pairs(range(10, 16)))
    clinical = {"data": data, "learning_rate": 1e-12}
    return {"umls": str(write_umls(tmp_path / "META")), "clinical": clinical}


def mean_error(bundle, pairs):
    scores = load_scorer(bundle, "cpu", 1).score([pair.texts for pair in pairs])
    return np.abs(scores - [pair.score for pair in pairs]).mean()


@pytest.mark.parametrize("features", ["random", "trained", "vectors.csv"])
@pytest.mark.slow
def test_the_gcn_learns_at_its_own_rate(tiny, graphs_alone, tmp_path, monkeypatch, features):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "vectors.csv").write_text('"","V1","V2"\n"C9000001",1,0\n"C9000003",0,1\n')
    bundle = tiny("gcn", gcn={"features": features, "learning_rate": 1e-2}, **graphs_alone)
    shutil.rmtree(tmp_path / "META")  # The bundle stands alone.
    assert mean_error(bundle, concept_pairs([99])) < 0.3


@pytest.mark.slow
def test_a_sweep_finds_the_gcn_rate_that_learns(tiny, graphs_alone, ray_cluster):
    search = {"gcn.learning_rate": [1e-12, 1e-2]}
    bundle = tiny(
        "swept", "sweep", gcn={"features": "random"}, search=search, folds=2, **graphs_alone
    )
    assert read_manifest(bundle).record["settings"]["gcn"]["learning_rate"] == 1e-2
    assert mean_error(bundle, concept_pairs([99])) < 0.3


@pytest.fixture(scope="module")
def joint(tiny):
    return tiny("joint", augment=True, gcn={"features": "random"})


@pytest.mark.slow
def test_a_joint_model_over_mesh_learns_and_its_bundle_holds_no_sentence(joint):
    _, unseen = hold_out(made_up_pairs(120), 0.2)
    scores = load_scorer(joint, "cpu", 1).score([pair.texts for pair in unseen])
    r = np.corrcoef(scores, [pair.score for pair in unseen])[0, 1]
    assert r > 0.85
    in_training = read_manifest(joint).record["metrics"]["similarity"]["pearson"]
    assert r == pytest.approx(in_training, abs=0.01)
    files = [path for path in joint.rglob("*") if path.is_file()]
    assert {path.suffix for path in files} == {".json", ".safetensors", ".parquet"}
    assert not any(b"in bed" in path.read_bytes() for path in files)


@pytest.mark.slow
def test_a_score_ignores_order_spaces_and_neighbours(joint):
    scorer = load_scorer(joint, "cpu", 1)
    pairs = [*AWKWARD, *(pair.texts for pair in made_up_pairs(10))]
    together = scorer.score(pairs)
    assert together.tolist() == [scorer.score([(f" {b}", f"{a} ")])[0] for a, b in pairs]
    assert ((together >= 0) & (together <= 5)).all()
    assert len(scorer.score([])) == 0


@pytest.mark.slow
def test_dedup_takes_a_joint_bundle(joint, tmp_path, judge_hides_all):
    earlier, later = "She has a severe cough at night.", "At night her cough is severe."
    rows = [("note_id", "patient_id", "timestamp", "text")]
    rows += [("a", "p", "2024-01-01", earlier), ("b", "p", "2024-01-02", later)]
    with (tmp_path / "notes.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    dedup(tmp_path / "notes.csv", tmp_path / "result", model=str(joint), threshold=0)
    (snippet,) = read_snippets(tmp_path / "result", note_id="b").to_pylist()
    assert "graph@" in snippet["scorer"]
    assert snippet["score"] == pytest.approx(
        load_scorer(joint).score([(earlier, later)])[0], abs=1e-3
    )


def test_augmentation_names_the_concepts_and_gives_both_orders():
    config = GraphConfig(output="unused", clinical={"data": __file__}, augment=True)
    fit, _ = prepare(config, [Lesson(("Gout.", "On Lasix."), 1.0)], [])
    first, second = "on furosemide. furosemide chemical", "gout. gout disease"
    assert [example.texts for example in fit.examples] == [(first, second), (second, first)]


@pytest.mark.slow
def test_a_missing_extra_is_explained_in_training_and_scoring(tiny, joint, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "torch_geometric", None)
    assert not tiny("no-extra", gcn={}, status=1).exists()
    assert 'pip install ".[graph]"' in capsys.readouterr().err
    with pytest.raises(ClinstsError, match="optional extra 'graph'"):
        load_scorer(joint)


@pytest.mark.parametrize(
    "part", ["gcn.safetensors", "terminology/terms.parquet", "text/config.json"]
)
@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_text("{")])
@pytest.mark.slow
def test_a_damaged_bundle_is_explained(joint, tmp_path, part, damage):
    damage(shutil.copytree(joint, tmp_path / "copy") / "similarity" / part)
    with pytest.raises(ClinstsError, match="Copy"):
        load_scorer(tmp_path / "copy", "cpu", 1)
