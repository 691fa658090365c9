"""The `screen` section of a judge's config."""

import random

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from clinsts.scoring.bundle import read_manifest
from clinsts.scoring.judge.files import SCREEN, WEIGHTS, JudgeFiles
from clinsts.scoring.judge.model import Judge
from clinsts.scoring.judge.reading import Reader
from clinsts.training.judge.screen.mining import Editor
from tests.tiny_judge import QUICKLY, contrast_lines, run_judge, write_lines, write_notes

pytestmark = pytest.mark.usefixtures("own_cache")


def test_it_learns_the_networks_answers_and_leaves_the_network_alone(tiny_judge, screened_judge):
    files = JudgeFiles(screened_judge / "judge")
    reader, judge = Reader(files.base), Judge(files, "cpu", 1)
    texts = [(line[0], line[at]) for line in contrast_lines(40, first=500) for at in (1, 3, 5, 6)]
    pairs = [reader.encode(*map(reader.read, pair)) for pair in texts]
    small, large = (judge.values(pairs, part)[:, :2] > 0.5 for part in (SCREEN, WEIGHTS))
    assert large.any(0).all() and np.mean((small == large).all(1)) > 0.85
    assert files.path(WEIGHTS).read_bytes() == (tiny_judge / "judge" / WEIGHTS).read_bytes()
    assert read_manifest(screened_judge).record["data"]["screen"]["edits"] == 10
    assert b"in bed" not in files.path(SCREEN).read_bytes()


def test_a_network_that_is_trained_further_drops_its_screen(screened_judge, tmp_path):
    stage = {"contrasts": write_lines(tmp_path / "lines.tsv", contrast_lines(3)), **QUICKLY}
    assert run_judge(tmp_path / "out", backbone=str(screened_judge), clinical=stage) == 0
    assert JudgeFiles(tmp_path / "out" / "judge").parts == [WEIGHTS]


@pytest.mark.parametrize("fault", ["no Parquet", "no column", "all skipped"])
def test_notes_that_cannot_be_read_are_named(tmp_path, capsys, fault):
    write_notes(notes := tmp_path / "notes.parquet")
    if fault == "no Parquet":
        notes.write_text("text\nsecret\n")
    elif fault == "no column":
        pq.write_table(pa.table({"body": ["secret"]}), notes)
    screen = {"notes": str(notes), "skip": 40 * (fault == "all skipped")}
    assert run_judge(tmp_path / "out", screen=screen) == 1
    said = capsys.readouterr().err
    assert f"No note was read from {notes}" in said and "secret" not in said


def test_an_edit_puts_in_words_that_the_notes_have_in_such_a_place():
    sentences = ["Pain in the left knee.", "Pain in the right knee."]
    pairs = Editor(sentences, random.Random(0)).pairs(200)
    assert tuple(sentences) in pairs
    assert all(first != second and {first, second} & {*sentences} for first, second in pairs)
