import csv
import shutil

import numpy as np
import pytest

from clinsts.scoring.bundle import read_manifest
from clinsts.scoring.load import load_scorer
from clinsts.training.graphs.selection import pick_members
from tests.tiny_models import made_up_pairs, save_tiny_model

UNSEEN = made_up_pairs(40, first=500)
TEXTS, GOLD = [pair.texts for pair in UNSEEN], [pair.score for pair in UNSEEN]


def scores(bundle):
    return load_scorer(bundle, "cpu", 1).score(TEXTS)


def test_a_member_that_cancels_errors_is_preferred_to_a_better_copy():
    gold, noise = np.arange(6.0), np.array([1, -1, 1, -1, 1, -1])
    candidates = np.array([gold - 1.2 * noise, gold + noise / 2, gold + noise / 2, -gold])
    assert pick_members(candidates, gold, 2) == [1, 0]
    assert pick_members(candidates, gold, 10) == [1, 0, 2, 3]


def test_a_member_that_learnt_nothing_comes_last():
    gold, noise = np.arange(6.0), np.array([1, -1, 1, -1, 1, -1])
    assert pick_members(np.array([np.full(6, 2.5), gold, gold + noise]), gold, 3) == [1, 2, 0]


@pytest.fixture(scope="module")
def teacher(tiny, tmp_path_factory):
    home = tmp_path_factory.mktemp("backbones")
    backbones = [save_tiny_model(home / name, name) for name in ("bert", "roberta")]
    vary = {"backbone": backbones, "clinical.learning_rate": [1e-12, 3e-3]}
    return tiny("teacher", method="ensemble", vary=vary, size=2)


@pytest.mark.slow
def test_validation_picks_the_members_that_learnt_and_their_scores_are_averaged(teacher):
    candidates = read_manifest(teacher).record["metrics"]["candidates"]
    assert [one["picked"] for one in candidates] == [False, True, False, True]
    members = [scores(teacher / "similarity" / f"member-{number}") for number in (1, 2)]
    assert scores(teacher) == pytest.approx(np.mean(members, axis=0))
    assert np.abs(scores(teacher) - GOLD).mean() < 0.5
    assert not list(teacher.with_name("teacher.work").glob("joint-*"))


@pytest.mark.slow
def test_existing_bundles_are_copied_in(tiny, teacher, tmp_path):
    member = shutil.copytree(teacher / "similarity" / "member-1", tmp_path / "member")
    expected = scores(member)
    bundle = tiny("taken", method="ensemble", models=str(member))
    shutil.rmtree(member)
    assert scores(bundle).tolist() == expected.tolist()


@pytest.mark.slow
def test_a_student_learns_from_notes_with_no_label_at_all(tiny, teacher, tmp_path):
    with (tmp_path / "notes.csv").open("w", newline="") as file:
        notes = enumerate("\n\n".join(pair.texts) for pair in made_up_pairs(150))
        csv.writer(file).writerows([("note_id", "body"), *notes])
    distill = {"teacher": str(teacher), "notes": str(tmp_path / "notes.csv"), "pairs": 300}
    distill["read"] = {"scope": "note", "text_column": "body"}
    student = tiny("student", distill=distill, clinical={"data": [], "batch_size": 16})
    assert np.corrcoef(scores(student), GOLD)[0, 1] > 0.9
    manifest = read_manifest(student)
    assert manifest.roles["similarity"].kind == "transformer"
    assert manifest.record["metrics"]["teacher"]["held_out_pairs"] == 15


@pytest.mark.slow
def test_an_ensemble_of_students_asks_its_teacher_once(tiny, teacher, capsys):
    vary = {"distill.margin": [0, 0.5]}
    students = tiny("students", method="ensemble", vary=vary, distill={"teacher": str(teacher)})
    assert capsys.readouterr().err.count("The teacher scores") == 1
    assert np.abs(scores(students) - GOLD).mean() < 0.5


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, "give models to choose from"),
        ({"vary": {"validation": [0.1]}}, "validation cannot vary"),
        ({"vary": {"clinical.lerning_rate": [0.1]}}, "clinical.lerning_rate: unknown key"),
        ({"vary": {"seed": [0]}, "validation": 0}, "validation"),
    ],
)
def test_a_bad_config_is_explained(tiny, capsys, fields, message):
    assert not tiny("bad", method="ensemble", status=1, **fields).exists()
    assert message in capsys.readouterr().err
