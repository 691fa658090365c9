"""The review loop does not flatter."""

import numpy as np
import pytest

from clinsts.cli.main import main
from clinsts.scoring.bundle import file_digest, write_manifest
from clinsts.training.evaluate import evaluate
from clinsts.training.evaluation_rates import Cases
from clinsts.training.evaluation_report import difference_lines

BEFORE = {"found": 10, "lost": 1}


@pytest.mark.parametrize(
    ("metrics", "words", "is_offered"),
    [
        ({"thresholds": {"lost": 0.2, "changes": 50}}, "Do not use it to hide text", False),
        ({"thresholds": {"lost": 0.0, "changes": 50}}, "0.0% of the 50 changes", True),
        ({"thresholds": {}}, "Nothing has measured", True),
        ({"site": {"before": BEFORE, "after": BEFORE}}, "keep the judge that you have", False),
        ({"site": {"before": BEFORE, "after": BEFORE | {"lost": 0}}}, "did better", True),
    ],
)
@pytest.mark.parametrize("command", ["train", "sweep"])
def test_only_a_bundle_that_held_up_is_offered(
    tmp_path, monkeypatch, capsys, command, metrics, words, is_offered
):
    write_manifest(tmp_path, {}, {"metrics": metrics, "settings": {"max_lost": 0.01}})
    monkeypatch.setattr(f"clinsts.training.api.{command}", lambda config, out: tmp_path)
    assert main([command, "config.yaml"]) == 0
    printed = capsys.readouterr().out
    assert words in printed and ("--model" in printed) == is_offered


def test_the_training_file_gets_a_warning_under_any_name_and_once_edited(tmp_path):
    def first_line(name, verdict):
        rows = f"s1,s2,covers,verdict,stratum,weight\na,b,yes,{verdict},any,1\n"
        (tmp_path / name).write_text(rows)
        learned = {"name": "review.csv", "sha256": file_digest(tmp_path / "review.csv")}
        if not (tmp_path / "manifest.json").exists():
            write_manifest(tmp_path, {}, {"data": {"site": {"data": [learned]}}})
        return next(evaluate(tmp_path / name, [str(tmp_path)]))

    assert "was trained on review.csv" in first_line("review.csv", "new")
    assert "was trained on copy.csv" in first_line("copy.csv", "new")
    assert "another file named review.csv" in first_line("review.csv", "copied")
    assert "WARNING" not in first_line("other.csv", "copied")


def test_a_share_that_rises_while_the_count_falls_is_called_worse():
    heavy = np.arange(12) == 0
    cases = Cases([], np.ones(12, dtype=bool), np.where(heavy, 100.0, 1.0))
    text = "\n".join(difference_lines(cases, {"new": heavy, "old": ~heavy}))
    assert "found hides 1 more and 11 fewer: worse" in text
    assert "The share rises while the count falls" in text
    assert "lost  hides 0 more and 0 fewer: no clear difference" in text
