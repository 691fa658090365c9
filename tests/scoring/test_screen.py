"""Which of the screen's answers stand, and which pairs go on to the network."""

import numpy as np
import pytest

from clinsts.scoring.judge.doubt import is_clear
from clinsts.scoring.judge.files import SCREEN, SETTINGS, WEIGHTS, Cuts, JudgeFiles
from clinsts.scoring.judge.model import Judge
from clinsts.scoring.judge.reading import EVEN, Encoded


def stands(covered, changed, /, related=EVEN, **cuts):
    return is_clear(np.array([[covered, changed, 0]]), np.array([related]), Cuts(**cuts))[0]


@pytest.mark.parametrize(("covered", "changed"), [(0.99, 0), (0.01, 0.01), (0.01, 0.98)])
def test_an_answer_far_from_every_cut_stands(covered, changed):
    assert stands(covered, changed)


@pytest.mark.parametrize(("covered", "changed"), [(0.9, 0), (0.5, 0), (0.01, 0.4), (0.01, 0.8)])
def test_an_answer_at_a_cut_does_not(covered, changed):
    assert not stands(covered, changed)


def test_the_retriever_can_help_to_keep_a_snippet_but_never_to_hide_one():
    assert stands(0.01, 0.4, related=0.15)
    assert not stands(0.9, 0, related=0.99)


@pytest.mark.parametrize("cut", ["covered", "screened"])
def test_raising_either_cut_stops_the_screen_from_hiding(cut):
    assert not stands(0.99, 0, **{cut: 0.995})


def test_the_network_sees_only_the_doubtful_pairs_and_its_answer_is_final(monkeypatch, tmp_path):
    (tmp_path / SETTINGS).write_text('{"base": "none", "has_screen": true}')
    told = {SCREEN: [(0, 0, 1), (0.5, 0.5, 2), (1, 0, 5)], WEIGHTS: [None, (0, 1, 3), None]}
    pairs, seen = [Encoded([at], [0], True) for at in range(3)], {}

    def values(_, pairs, part):
        seen[part] = [pair.tokens[0] for pair in pairs]
        return np.array([told[part][at] for at in seen[part]], np.float32)

    monkeypatch.setattr(Judge, "values", values)
    answers = Judge(JudgeFiles(tmp_path), "cpu").answers(pairs)
    assert seen == {SCREEN: [0, 1, 2], WEIGHTS: [1]}
    assert answers == [(0, 0, 1), (0, 1, 3), (1, 0, 5)]
