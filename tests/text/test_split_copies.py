"""The same words come out as the same snippets, however they are laid out."""

import copy
import random
import textwrap

import pytest

from clinsts.text.normalize.keys import copy_key
from clinsts.text.split import Splitter

PROSE = [
    "She was admitted on Monday with three days of fever and a cough productive of green sputum.",
    "Dr. Osei started Augmentin 875 mg BID after the CXR showed a right lower lobe infiltrate.",
    "Her potassium on arrival was 3.",
    "Urine grew E. Coli, which is sensitive to Macrobid and to Bactrim DS.",
    "She has had no light-headedness, chest pain or palpitations since the last visit.",
    "Weight is down from 84 kg to 79 kg.",
    "No fever overnight.",
    "The wound VAC was changed by the Plastic Surgery team on 3/14 without any difficulty.",
]
ITEMS = [
    "Metoprolol succinate 50 mg by mouth every morning, hold for SBP below 100 or HR below 55",
    "Apixaban 5 mg BID",
    "Repeat BMP and CBC in 2 days, then follow up with Nephrology and Cardiology in 4 weeks",
    "lisinopril 10 mg daily",
    "Physical therapy to assess stairs before discharge",
    "Prednisone 40 mg for 5 days.",
]
RESTS = [
    "held since Monday", "Held since Monday", "twice daily", "HELD", "paused for surgery",
    "(on hold)", "x 3 days", "family to supply", "through 5/27", "starting 3/2", "goal 2-3",
    "2 mg on dialysis days", "UNTIL THE BIOPSY", "with silver dressings",
]  # fmt: skip
MARKERS = ["- ", "* ", "• ", "{}. ", "{}) "]


def lay_out(prose, items, rng=None):
    width = rng.choice([45, 60, 72, 80, 100, 999]) if rng else 999
    marker = rng.choice(MARKERS) if rng else "- "
    hang = " " * rng.choice([0, 3]) if rng else ""
    listed = [
        textwrap.fill(marker.format(number) + item, width, subsequent_indent=hang)
        for number, item in enumerate(items, 1)
    ]
    history = textwrap.fill(" ".join(prose), width)
    lines = ["HPI:", history, "", "ALLERGIES:", "Sulfa (hives)", "", "PLAN:", *listed]
    breaks = ["\n", "\r\n", "\\.br\\", "  "] if not hang else ["\n", "\r\n"]
    return "\n".join(lines).replace("\n", rng.choice(breaks) if rng else "\n")


def read(splitter, note):
    found = splitter.split(note)
    return sorted((copy_key(note[s.body_start : s.end]), s.context, s.is_tail) for s in found)


@pytest.mark.parametrize("seed", range(8))
def test_rewrapping_renumbering_and_other_bullets_leave_every_copy_a_copy(seed):
    rng = random.Random(seed)
    for _ in range(40):
        prose, items, splitter = rng.sample(PROSE, 6), rng.sample(ITEMS, 4), Splitter()
        original = read(splitter, lay_out(prose, items))
        rng.shuffle(items)
        note = lay_out(prose, items, rng)
        assert read(splitter, note) == original, note


@pytest.mark.parametrize("head", ["warfarin 5 mg", "Warfarin", "Wound care"])
@pytest.mark.parametrize("rest", RESTS)
@pytest.mark.parametrize("separator", ["\n", "  "])
def test_a_known_head_is_not_cut_loose_from_a_changed_rest(head, rest, separator):
    splitter = Splitter()
    splitter.split(f"Aspirin 81 mg\n{head}")
    found = splitter.split(f"Aspirin 81 mg{separator}{head}{separator}{rest}")
    assert len(found) == 2 or found[2].is_tail


def test_earlier_snippets_settle_a_doubtful_boundary():
    note, splitter = "hypertension\ngout", Splitter()
    assert splitter.split(note)[1].is_tail
    assert not splitter.split(note)[1].is_tail


def test_lines_that_were_run_together_are_found_again():
    splitter = Splitter()
    splitter.split("Afebrile overnight\nTolerating diet\nBP 120/80\nChest pain")
    note = "Afebrile overnight Tolerating diet BP 120/80 No Chest pain"
    found = [(note[s.start : s.end], s.is_tail) for s in splitter.split(note)]
    assert found[:2] == [("Afebrile overnight", False), ("Tolerating diet", False)]
    assert ("Chest pain", False) not in found


@pytest.mark.parametrize("clone", [Splitter.copy, copy.deepcopy])
def test_a_copy_of_a_splitter_learns_nothing_for_the_original(clone):
    note, splitter = "hypertension\ngout", Splitter()
    clone(splitter).split(note)
    assert splitter.split(note)[1].is_tail
    assert not clone(splitter).split(note)[1].is_tail
