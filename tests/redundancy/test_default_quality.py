"""The shipped judge on the pairs and charts that the project ships."""

import json
import runpy
from pathlib import Path

import pyarrow.json
import pytest

import clinsts
from clinsts.cli.main import main
from tests.redundancy.engine import chart, decide

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
SIMILAR_IS_NOT_REDUNDANT = [
    ("Metoprolol 25 mg by mouth twice daily.", "Metoprolol 50 mg by mouth twice daily.", "changed"),
    ("Continue warfarin 5 mg daily.", "Hold warfarin 5 mg daily.", "changed"),
    (
        "Start hydralazine 25 mg three times a day.",
        "Start hydroxyzine 25 mg three times a day.",
        "changed",
    ),
    ("Lasix 40 mg PO BID.", "Furosemide 40 mg by mouth twice a day.", "paraphrase"),
    ("Pt denies SOB or CP.", "The patient denies shortness of breath or chest pain.", "paraphrase"),
]


@pytest.mark.parametrize(("earlier", "later", "verdict"), SIMILAR_IS_NOT_REDUNDANT)
def test_similar_is_not_redundant(earlier, later, verdict):
    assert clinsts.compare(earlier, later).verdict == verdict


def test_the_compare_command_gives_the_verdict_and_its_reason(capsys):
    assert main(["compare", *SIMILAR_IS_NOT_REDUNDANT[0][:2]]) == 0
    printed = capsys.readouterr().out
    assert "changed" in printed and "dose: 25 mg -> 50 mg" in printed
    assert main(["compare", "Gout.", " "]) == 1
    assert "empty" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("charts", "least"),
    [("hard_cases", {"C": 1.0}), ("timelines", {"C": 0.98, "P": 0.33, "X": 0.85})],
)
def test_labelled_charts_lose_nothing(tmp_path, charts, least):
    gold = runpy.run_path(str(BENCHMARKS / "gold.py"))
    gold["make"](BENCHMARKS / "data" / charts, tmp_path)
    notes = pyarrow.json.read_json(tmp_path / "notes.jsonl").to_pylist()
    hidden, total, _ = gold["grade"](tmp_path, decide(notes))
    assert hidden["D"] == hidden["N"] == 0
    assert all(hidden[label] >= share * total[label] for label, share in least.items())


@pytest.mark.parametrize("line", (BENCHMARKS / "data/small_cases.jsonl").read_text().splitlines())
def test_small_cases(line):
    case = json.loads(line)
    rows = decide(chart(*case["notes"]))
    for expected in case["expect"]:
        own = (row for row in rows if row["note_id"] == f"ann-{expected['note']}")
        holding = [row["redundant"] for row in own if expected["text"] in row["text"]]
        assert holding and set(holding) == {expected["redundant"]}
