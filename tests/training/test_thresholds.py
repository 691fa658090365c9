import numpy as np

from clinsts.scoring.pairs import Pair
from clinsts.training.thresholds import choose_thresholds, fit_thresholds

COVERS = {"coverage": np.array([0.97, 0.92, 0.65, 0.87, 0.1])}
COVERED = np.array([True, True, True, False, False])
ALL, NONE = np.ones(5, dtype=bool), np.zeros(5, dtype=bool)


def test_the_threshold_stops_above_the_first_lost_change():
    assert choose_thresholds(COVERS, COVERED, ALL, NONE, 0)[0] == {"coverage": 0.9}
    assert choose_thresholds(COVERS, COVERED, ALL, NONE, 0.5)[0] == {"coverage": 0.6}


def test_a_change_that_the_fact_check_stops_does_not_raise_the_threshold():
    assert choose_thresholds(COVERS, COVERED, COVERED, NONE, 0)[0] == {"coverage": 0.6}


def test_either_role_may_be_the_one_that_stops_a_change():
    values = COVERS | {"similarity": np.array([4.8, 4.6, 4.3, 3.9, 4.9])}
    thresholds, hidden = choose_thresholds(values, COVERED, ALL, NONE, 0)
    assert thresholds == {"coverage": 0.6, "similarity": 4.25}
    assert hidden.tolist() == COVERED.tolist()


def test_a_model_that_approves_everything_still_hides_no_changed_dose(judge_hides_all):
    same = [Pair(f"Cough is mild on day {n}.", f"Mild cough on day {n}.", 5, "both") for n in "345"]
    doses = [Pair(f"Warfarin {n} mg daily.", "Warfarin 1 mg daily.", 3, "no") for n in "345"]
    texts = [pair.texts for pair in same + doses]
    predicted = {
        "similarity": dict.fromkeys(texts, 5.0),
        "coverage": dict.fromkeys(texts + [text[::-1] for text in texts], 1.0),
    }
    _, rates = fit_thresholds(same + doses, predicted, 0)
    assert (rates["found"], rates["lost"]) == (1, 0)
