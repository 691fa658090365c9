"""Which of the screen's answers stand, and which pairs go on to the network."""

import numpy as np
import pytest

from clinsts.scoring.judge.doubt import is_clear
from clinsts.scoring.judge.files import SCREEN, SETTINGS, WEIGHTS, Cuts, JudgeFiles
from clinsts.scoring.judge.model import Judge
from clinsts.scoring.judge.reading import EVEN, Encoded


def stands(covered, changed, /, related=EVEN, **cuts):
    return is_clear(np.array([[covered, changed, 0]]), np.array([related]), Cuts(**cuts))[0]


@pytest.mark.parametrize(("covered", "changed"), [(0.01, 0.01), (0.01, 0.98)])
def test_an_answer_that_is_plainly_new_or_changed_stands(covered, changed):
    assert stands(covered, changed)


@pytest.mark.parametrize(("covered", "changed"), [(1, 0), (0.2, 0), (0.01, 0.5), (0.01, 0.7)])
def test_a_cover_or_a_doubt_does_not(covered, changed):
    assert not stands(covered, changed)


def test_the_retriever_can_settle_a_doubt():
    assert stands(0.01, 0.5, related=0.15)


@pytest.mark.parametrize(("covered", "cuts"), [(0.6, {}), (0.3, {"covered": 0.2})])
def test_no_cut_lets_the_screen_hide_a_snippet(covered, cuts):
    assert not stands(covered, 0, related=0.15, early=0, **cuts)


def test_the_network_has_the_last_word_on_doubts_covers_and_copies(monkeypatch, tmp_path):
    (tmp_path / SETTINGS).write_text('{"base": "none", "has_screen": true}')
    told = {
        SCREEN: [(0, 0, 1), (0.5, 0.5, 2), (1, 0, 5), (0, 0, 1)],
        WEIGHTS: [None, (1, 0, 4), (0, 1, 3), (0, 1, 2)],
    }
    pairs, seen = [Encoded([at], [0], True, is_repeat=at == 3) for at in range(4)], {}

    def values(_, pairs, part):
        seen[part] = [pair.tokens[0] for pair in pairs]
        return np.array([told[part][at] for at in seen[part]], np.float32)

    monkeypatch.setattr(Judge, "values", values)
    answers = Judge(JudgeFiles(tmp_path), "cpu").answers(pairs)
    assert seen[WEIGHTS] == [1, 2, 3]
    assert answers == [(0, 0, 1), (1, 0, 4), (0, 1, 3), (0, 1, 2)]
