"""The `judge` method, through `clinsts train` and `clinsts sweep`."""

import csv
import json
import shutil

import numpy as np
import pytest

from clinsts import compare
from clinsts.pipeline.settings import Settings, pin
from clinsts.scoring.bundle import read_manifest
from clinsts.scoring.judge.files import OCCASIONS, RETRIEVER, SHIPPED, WEIGHTS, JudgeFiles
from clinsts.scoring.judge.model import Judge
from clinsts.scoring.judge.reading import Reader
from clinsts.training.judge.stages import Stage
from clinsts.training.sweep.judge import judge_splits
from tests.tiny_judge import QUICKLY, contrast_lines, run_judge, save_tiny_deberta, write_lines
from tests.tiny_models import made_up_pairs, save_tiny_model, write_pairs

pytestmark = pytest.mark.usefixtures("own_cache")

UNSEEN = contrast_lines(40, first=500)
LINE = "\t".join(UNSEEN[0])


def stage(folder, count=10, **settings):
    lines = write_lines(folder / "lines.tsv", contrast_lines(count))
    return {"contrasts": lines, **QUICKLY, **settings}


@pytest.mark.slow
def test_it_learns_all_three_answers_and_the_score(tiny_judge):
    files = JudgeFiles(tiny_judge / "judge")
    reader, judge = Reader(files.base), Judge(files, "cpu", 1)
    for field, expected in ((1, 0), (3, 1), (5, 2), (6, 2)):
        pairs = [reader.encode(reader.read(line[0]), reader.read(line[field])) for line in UNSEEN]
        chances = [(c, d, 1 - c - d) for c, d, _ in judge.answers(pairs)]
        assert np.mean(np.argmax(chances, 1) == expected) >= 0.9
    same, other = (judge.score([(line[0], line[at]) for line in UNSEEN]) for at in (1, 6))
    assert same.mean() > 4 > 3 > other.mean()


@pytest.mark.slow
def test_the_engine_decides_with_the_bundle(tiny_judge):
    earlier, same, _, changed, *_ = UNSEEN[0]
    verdicts = [compare(earlier, later, tiny_judge).verdict for later in (same, changed)]
    assert verdicts == ["paraphrase", "changed"]


@pytest.mark.slow
def test_a_bundle_holds_no_pickle_no_sentence_and_no_path(tiny_judge):
    files = [path for path in tiny_judge.rglob("*") if path.is_file()]
    assert {path.suffix for path in files} == {".json", ".safetensors", ".npz"}
    for secret in ("in bed", str(tiny_judge.parent)):
        assert not any(secret.encode() in path.read_bytes() for path in files)
    (source,) = read_manifest(tiny_judge).record["data"]["clinical"]["contrasts"]
    assert source["name"] == "lines.tsv"


@pytest.mark.slow
def test_going_on_from_a_bundle_keeps_what_is_not_given(tiny_judge, tmp_path):
    parent, child = shutil.copytree(tiny_judge, tmp_path / "parent"), tmp_path / "child"
    fields = {"backbone": str(parent), "clinical": stage(tmp_path)}
    assert run_judge(parent, cuts={"changed": 0.6}, **fields) == 0  # In place.
    assert run_judge(child, cuts={"covered": 0.9}, **fields) == 0
    ids = {pin(Settings(model=str(one)), "cuda")[0].model_id for one in (parent, child)}
    assert len(ids - {None}) == 2
    shutil.rmtree(parent)
    files = JudgeFiles(child / "judge")
    assert (files.settings.cuts.covered, files.settings.cuts.changed) == (0.9, 0.6)
    assert files.base.is_relative_to(child)
    assert (files.folder / RETRIEVER).read_bytes() == (SHIPPED.folder / RETRIEVER).read_bytes()


@pytest.mark.slow
def test_a_second_run_trains_only_from_the_stage_that_changed(tmp_path, capsys):
    def trained(**changes):
        assert run_judge(tmp_path / "out", **fields | changes) == 0
        said = capsys.readouterr().err.splitlines()
        return [line.split()[2] for line in said if line.startswith("Training the")]

    (tmp_path / "nli.tsv").write_text("premise\thypothesis\tlabel\nmild cough\tcough\tentailment\n")
    fields = {
        "backbone": save_tiny_deberta(tmp_path / "base"),
        "general": {"entailments": str(tmp_path / "nli.tsv")},
        "clinical": stage(tmp_path, 3),
        "rounds": [{"data": write_pairs(tmp_path / "pairs.csv", made_up_pairs(5))}],
    }
    assert trained() == ["general", "clinical", "round"]
    weights = (tmp_path / "out" / "judge" / WEIGHTS).read_bytes()
    assert trained(cuts={"covered": 0.9}) == []
    assert (tmp_path / "out" / "judge" / WEIGHTS).read_bytes() == weights
    assert trained(clinical=stage(tmp_path, 4)) == ["clinical", "round"]
    save_tiny_deberta(tmp_path / "base", spread=0.2)
    assert trained() == ["general", "clinical", "round"]


@pytest.mark.slow
def test_the_retriever_and_the_occasions_can_be_fitted_too(tiny_judge, tmp_path, pytestconfig):
    chart = str(pytestconfig.rootpath / "training_data" / "charts" / "ward_dka.txt")
    updates = [
        [earlier, new, other, same, adds, "0"] for earlier, same, _, new, _, adds, other in UNSEEN
    ]
    data = {
        "contrasts": stage(tmp_path)["contrasts"],
        "updates": write_lines(tmp_path / "updates.tsv", updates),
        "charts": chart,
    }
    occasions = [["mild cough", "day"], ["severe nausea", "episode"], ["back pain", "standing"]]
    fields = {
        "clinical": data,
        "retrieval": data | {"encoder": save_tiny_model(tmp_path / "encoder")},
        "occasions": write_lines(tmp_path / "occasions.tsv", occasions),
    }
    assert run_judge(tmp_path / "out", backbone=str(tiny_judge), **fields) == 0
    for name in (RETRIEVER, OCCASIONS):
        assert (tmp_path / "out/judge" / name).read_bytes() != (SHIPPED.folder / name).read_bytes()
    assert compare("Mild cough.", "Mild cough.", tmp_path / "out").redundant


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("contrasts", f"{LINE}\n\nsecret\tline\n", "line 3: give 7"),
        ("contrasts", LINE.replace("\t1\t", "\tboth\t"), "not 0 or 1"),
        ("contrasts", "", "no labelled pair"),
        ("updates", LINE, "line 1: give 6"),
        ("entailments", "a\tb\tc\n", "premise, hypothesis and label"),
        ("data", "s1,s2,covers\nsecret,line,\n", "no labelled pair"),
        ("charts", "@note a 2024-01-01 Note\nsecret line\n", "note 1"),
        ("charts", "@note ", "no labelled pair"),
    ],
)
def test_a_bad_file_is_named_before_any_stage_trains(tmp_path, capsys, kind, text, message):
    (tmp_path / "bad").write_text(text)
    fields = {"general": stage(tmp_path), "clinical": {kind: str(tmp_path / "bad")}}
    assert run_judge(tmp_path / "out", **fields) == 1
    said = capsys.readouterr().err
    assert str(tmp_path / "bad") in said
    assert message in said
    assert "secret" not in said.replace(str(tmp_path), "")
    assert "Training" not in said


@pytest.mark.parametrize(
    ("command", "fields", "message"),
    [
        ("train", {"clinical": None}, "give the stage `clinical`"),
        ("train", {"general": {}}, "give files under"),
        ("train", {"general": {"data": __file__, "shares": {"a.tsv": 1}}}, "shares names a.tsv"),
        ("train", {"site": {"data": __file__}}, "no other stage"),
        ("train", {"cuts": {"covered": 80}}, "covered is a probability"),
        ("sweep", {"search": {"cuts.covered": [0.5]}}, "cuts.covered cannot be searched"),
        ("sweep", {"search": {"clinical.updates": [__file__]}}, "cannot be searched"),
        ("sweep", {"clinical": None, "site": {"data": __file__}}, "no `clinical` stage"),
    ],
)
def test_a_bad_config_is_explained(tmp_path, capsys, command, fields, message):
    assert run_judge(tmp_path / "out", command, **{"clinical": stage(tmp_path)} | fields) == 1
    assert message in capsys.readouterr().err


def test_a_line_is_in_one_fold_and_gold_is_whether_a_pair_is_covered(tmp_path):
    scored = [type(pair)(*pair.texts, pair.score) for pair in made_up_pairs(9, first=900)]
    fields = stage(tmp_path, 12, data=write_pairs(tmp_path / "scores.csv", scored))
    splits = judge_splits(Stage(**fields), 3, seed=0)
    bed = {text: at for at, line in enumerate(contrast_lines(12)) for text in line}
    for split in splits:
        asked = {bed[one.later] for one in split.held_out}
        assert asked.isdisjoint(bed.get(one.example.later) for one in split.train)
        assert (len(split.gold), sum(split.gold)) == (11 * len(asked), 4 * len(asked))
    assert sum(len(split.gold) for split in splits) == 11 * 12


@pytest.mark.slow
def test_a_sweep_trains_the_general_stage_once_and_refits_the_best(tmp_path, ray_cluster, capsys):
    fields = {
        "backbone": save_tiny_deberta(tmp_path / "base"),
        "general": stage(tmp_path / "general", 5),
        "clinical": stage(tmp_path, 80, epochs=3),
        "folds": 2,
        "search": {"clinical.learning_rate": [1e-9, 3e-3]},
    }
    assert run_judge(tmp_path / "out", "sweep", **fields) == 0
    assert capsys.readouterr().err.count("Training the general stage") == 1
    with (tmp_path / "out" / "leaderboard.csv").open() as file:
        best, worst = csv.DictReader(file)
    assert json.loads(best["settings"]) == {"clinical.learning_rate": 3e-3}
    assert float(best["mean_r"]) > float(worst["mean_r"]) + 0.1
    assert read_manifest(tmp_path / "out").record["data"]["clinical"]["learning_rate"] == 3e-3
