"""A site goes on training a judge from its review sample."""

import csv
import shutil

import numpy as np
import pytest

from clinsts import compare
from clinsts.errors import ClinstsError
from clinsts.scoring.bundle import read_manifest
from clinsts.training.judge import site
from clinsts.training.judge.examples import COVERED, NOT_COVERED
from clinsts.training.judge.review import read_reviewed
from clinsts.training.judge.site import SiteStage
from clinsts.training.judge.site_check import check_remembers, safe_cut
from tests.tiny_judge import QUICKLY, contrast_lines, run_judge, write_lines

pytestmark = pytest.mark.usefixtures("own_cache")

COLUMNS = ["s1", "s2", "covers", "section1", "section2", "verdict", "stratum", "weight"]
LINES = contrast_lines(90, first=400)


def write_review(path, rows):
    with path.open("w", newline="") as file:
        filled = ([*[*row, "", ""][:5], "new", "new", 1] for row in rows)
        csv.writer(file).writerows([COLUMNS, *filled])
    return str(path)


def in_local_words(earlier):
    """At this site, a cough that is "in bed" is also "of the skin", which adds nothing."""
    return f"{earlier} of the skin"


def stage(folder, rows, project=None, **settings):
    write_lines(folder / "project/contrast_sets/lines.tsv", project or contrast_lines(200))
    data = write_review(folder / "review.csv", rows)
    return {"data": data, "project_data": str(folder / "project"), **QUICKLY, **settings}


def labelled(lines=LINES):
    for earlier, _, _, changed, *_ in lines:
        yield from ([earlier, in_local_words(earlier), "yes"], [earlier, changed, "no"])


@pytest.mark.slow
def test_the_judge_learns_the_sites_words_and_keeps_what_it_knew(tiny_judge, tmp_path, capsys):
    parent = shutil.copytree(tiny_judge, tmp_path / "parent")
    fields = stage(tmp_path, labelled(), learning_rate=2e-3, epochs=8)
    assert run_judge(tmp_path / "out", backbone=str(parent), site=fields) == 0
    metrics = read_manifest(tmp_path / "out").record["metrics"]
    own, project = metrics["site"], metrics["project"]
    assert (own["paraphrases"], own["changes"], own["after"]["lost"]) == (30, 30, 0)
    assert own["after"]["found"] >= own["before"]["found"] + 10
    assert project["after"]["lost"] <= project["before"]["lost"]
    assert project["after"]["found"] > 0.9 * project["before"]["found"]
    assert f"after  found {own['after']['found']} of 30, lost 0 of 30" in capsys.readouterr().err

    shutil.rmtree(parent)
    moved = (tmp_path / "out").rename(tmp_path / "moved")
    verdicts = [compare(line[0], in_local_words(line[0]), moved) for line in LINES[:8]]
    assert any(verdict.redundant for verdict in verdicts)
    contents = [path.read_bytes() for path in moved.rglob("*") if path.is_file()]
    assert not any(b"in bed" in one or bytes(tmp_path) in one for one in contents)


@pytest.mark.slow
def test_a_judge_that_loses_more_replaces_nothing(tiny_judge, tmp_path, capsys):
    careless = [
        [a, changed, both, adds, kind, other, other]
        for a, _, both, changed, kind, adds, other in contrast_lines(200)
    ]
    rows = [row for line in LINES[:18] for row in ([*line[:2], "yes"], [line[0], line[3], "no"])]
    fields = stage(tmp_path, rows, careless, rehearse=60)
    in_use = shutil.copytree(tiny_judge, tmp_path / "out")
    assert run_judge(in_use, backbone=str(tiny_judge), site=fields) == 1
    assert "and the old one 0, so no bundle was written" in capsys.readouterr().err
    assert read_manifest(in_use) == read_manifest(tiny_judge)


def test_what_checks_the_judge_is_never_trained_on(tmp_path):
    fields = SiteStage(**stage(tmp_path, labelled()))
    drawn, (seen, unseen) = fields.draw(0), fields.split(0)
    assert (len(seen), len(unseen), len(drawn)) == (120, 60, 480)
    trained = {text for one in drawn for text in one.texts}
    assert trained.isdisjoint(text for one in [*unseen, *fields.probes(0)] for text in one.texts)


def test_a_clone_has_the_projects_pairs_and_an_install_without_them_warns(
    tmp_path, monkeypatch, caplog
):
    fields = SiteStage(data=write_review(tmp_path / "review.csv", labelled()))
    assert "orders.tsv" in [file["name"] for file in fields.described()["project_data"]]
    monkeypatch.setattr(site, "PROJECT_DATA", tmp_path / "absent")
    fields.check()
    assert "may forget" in caplog.text
    assert (len(fields.draw(0)), fields.probes(0)) == (120, [])


def test_a_row_is_read_in_one_order_under_its_header_and_without_its_bullet(tmp_path):
    rows = [
        ["None.", "Denies.", "no", "Allergies", "Social History > Tobacco"],
        ["'- Walks with a frame.", "2. Uses a walker.", "yes"],
        ["Walks daily.", "- walks daily", "yes"],
        ["Not reviewed.", "Left blank.", ""],
    ]
    bare, listed = read_reviewed(write_review(tmp_path / "review.csv", rows))
    assert bare.example.earlier == "Allergies: None."
    assert bare.example.later.endswith("Tobacco: Denies.")
    assert bare.notes[0] == "Allergies:\nNone."
    assert listed.texts == ("Walks with a frame.", "Uses a walker.")
    assert (bare.example.answers, listed.example.answers) == (NOT_COVERED, COVERED)


def test_a_judge_that_forgets_is_refused():
    check_remembers({"before": {"found": 160}, "after": {"found": 150}})
    with pytest.raises(ClinstsError, match="forgotten"):
        check_remembers({"before": {"found": 160}, "after": {"found": 140}})


@pytest.mark.parametrize(("allowed", "cut"), [(0, 0.971), (1, 0.851), (2, 0.8), (3, 0.8)])
def test_the_cut_rises_only_as_far_as_losing_no_more_takes(allowed, cut):
    assert safe_cut(np.array([0.2, 0.9704, 0.8501]), allowed, floor=0.8) == cut


@pytest.mark.parametrize(
    ("rows", "settings", "message"),
    [
        ([["a b", "c d", ""]], {}, "Fill in `covers`"),
        (list(labelled(LINES[:9])), {}, "3 `yes` and 3 `no`"),
        ([["a b", "c d", "maybe"]], {}, "line 2: covers must be"),
        ([["a b", "c d", "no"]], {"project_data": "absent"}, "absent has no .tsv file"),
    ],
)
def test_a_sample_that_cannot_check_a_judge_trains_none(tmp_path, capsys, rows, settings, message):
    assert run_judge(tmp_path / "out", site=stage(tmp_path, rows, **settings)) == 1
    said = capsys.readouterr().err
    assert message in said
    assert "Training" not in said


def test_a_model_that_is_no_judge_is_refused(tmp_path, capsys):
    assert run_judge(tmp_path / "out", backbone=str(tmp_path), site=stage(tmp_path, [])) == 1
    assert "holds no judge" in capsys.readouterr().err
