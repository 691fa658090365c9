"""What is kept whatever the judge says, and what the veto leaves to the judge."""

import pytest

from tests.redundancy.engine import CREDULOUS, last

EXACT = [
    ("Metoprolol 25 mg twice daily.", "Metoprolol 50 mg twice daily."),
    ("Metoprolol twice daily.", "Metoprolol 50 mg twice daily."),
    ("Haloperidol 5 mg nightly.", "Haloperidol .5 mg nightly."),
    ("Levothyroxine 50 mg.", "Levothyroxine 50 mcg."),
    ("Cefazolin 1 g.", "Cefazolin 1 mg."),
    ("Return in 2 weeks.", "Return in 2 months."),
    ("Interferon 5 MU weekly.", "Interferon 5 mU weekly."),
    ("Start hydralazine.", "Start hydroxyzine."),
    ("On a beta blocker.", "On metoprolol."),
    ("Pain in the left knee.", "Pain in the right knee."),
    ("Knee pain.", "Left knee pain."),
    ("Left pleural effusion.", "Bilateral pleural effusions."),
    ("Saturation >90.", "Saturation <90."),
    ("Base excess 4.", "Base excess -4."),
    ("Strength 4/5.", "Strength 4+/5."),
    ("Tumor is ER+.", "Tumor is ER-."),
    ("[ ] Consent signed", "[x] Consent signed"),
    ("☒ Full code ☐ DNR", "☐ Full code ☒ DNR"),
]
FOR_THE_JUDGE = [
    ("Tylenol 1 g every 6 hours.", "Acetaminophen 1000 mg q6h."),
    ("Repeat mammogram in 1 year.", "Repeat the mammogram in 12 months."),
    ("Lasix 40 daily.", "Takes furosemide 40 mg every day."),
    ("On metoprolol.", "Takes a beta blocker."),
    ("Left and right knees ache.", "Both knees ache."),
    ("Na 134, K 4.20.", "Potassium is 4.2."),
]


@pytest.mark.parametrize("pair", EXACT)
def test_no_model_can_hide_an_exact_difference(pair):
    assert not last(*pair, models=CREDULOUS)["redundant"]


@pytest.mark.parametrize("pair", EXACT)
def test_nor_is_one_a_copy(pair):
    for earlier, later in (pair, pair[::-1]):
        assert not last(earlier, later, exact_only=True)["redundant"]


@pytest.mark.parametrize("pair", FOR_THE_JUDGE)
def test_the_same_exact_facts_pass(pair):
    assert last(*pair, models=CREDULOUS)["verdict"] == "paraphrase"
