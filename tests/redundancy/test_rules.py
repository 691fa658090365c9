"""The seven rules of docs/verdicts.md."""

import random
from types import SimpleNamespace

import pytest

from clinsts.scoring.load import Models, load_models
from tests.redundancy.engine import DAY, chart, decide, decide_table, last, with_models_that_say

LINES = [
    "PLAN:", "ALLERGIES:", "STOP:", "None.", "Lasix 20 mg PO daily.", "Furosemide 40 mg daily.",
    "Furosemide 20 mg by mouth once a day.", "Hold Lasix.", "Denies SOB.", "No dyspnea.",
    "Reports dyspnea.", "Transfused 2 units today.", "Mother has gout.", "- Gout", "Lungs clear.",
    "Crackles at the left base.", "She has left knee pain and swelling.", "Left knee pain.",
]  # fmt: skip


def random_archive(rng):
    return [
        note
        for patient in ("ann", "bob", "cy")
        for note in chart(
            *("\n".join(rng.choices(LINES, k=rng.randint(1, 7))) for _ in range(5)), patient=patient
        )
    ]


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("exact_only", [False, True])
def test_1_verdicts_depend_only_on_the_patients_earlier_text(seed, exact_only):
    rng = random.Random(seed)
    notes = random_archive(rng)
    whole = decide(notes, exact_only=exact_only)
    assert decide(rng.sample(notes, len(notes)), exact_only=exact_only) == whole
    kept = [note for note in notes if note["patient_id"] == "bob"][: rng.randint(1, 5)]
    ids = {note["note_id"] for note in kept}
    assert decide(kept, exact_only=exact_only) == [row for row in whole if row["note_id"] in ids]


def test_1_a_night_asks_the_judge_only_about_new_pairs():
    notes, judge, asked = random_archive(random.Random(0))[:5], load_models(None, "cpu").judge, []

    def answers(pairs):
        asked.extend(pairs)
        return judge.answers(pairs)

    counting = Models(SimpleNamespace(name=judge.name, files=judge.files, answers=answers))
    stored = decide_table(notes[:4], counting)
    night = [note | {"settled": note is not notes[4]} for note in notes]
    rows = decide_table(night, counting, stored).drop_columns("judged").to_pylist()
    in_two_runs, asked[:] = len(asked), []
    assert rows == [row for row in decide(notes, counting) if row["note_id"] == "ann-4"]
    assert in_two_runs == len(asked) > 0


def test_2_redundancy_has_a_direction():
    short, long = "She has left knee pain.", "She has left knee pain and swelling."
    assert last(long, short)["redundant"] and not last(short, long)["redundant"]


@pytest.mark.parametrize("seed", range(12))
def test_3_offsets_hold_and_sources_lead_back_to_a_kept_snippet(seed):
    notes = random_archive(random.Random(seed))
    texts, seen = {note["note_id"]: note["text"] for note in notes}, {}
    for row in decide(notes):
        assert texts[row["note_id"]][row["start"] : row["end"]] == row["text"]
        root = row
        while root["redundant"]:
            root = seen[root["source_note_id"], root["source_start"]]
        assert root["patient_id"] == row["patient_id"]
        assert root["verdict"] != "header" or root is row
        assert root["origin_note_id"] == row["origin_note_id"]
        seen[row["note_id"], row["start"]] = row


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("HPI:\nShe fell from a ladder.", "HOSPITAL COURSE:\nShe fell from a ladder."),
        ("1. Heart failure.\n2. Gout.", "1. Asthma.\n2. Heart failure.\n3. Gout."),
        ("She was admitted with worsening\ndyspnea.", "She was admitted with\nworsening dyspnea."),
        ("ALLERGIES: None.", "Allergies:\nnone"),
        ("# UTI\n- Ceftriaxone 1 g IV daily", "# Sepsis\n- Ceftriaxone 1 g IV daily"),
        ("She ran a bakery for years.", "GETTING TO KNOW HER:\nShe ran a bakery for years."),
    ],
)
def test_4_text_that_only_moves_is_copied(earlier, later):
    assert last(earlier, later)["verdict"] == "copied"


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("ALLERGIES: None.", "COMPLICATIONS: None."),
        ("CONTINUE:\n- Aspirin 81 mg daily", "STOP:\n- Aspirin 81 mg daily"),
        ("FAMILY HISTORY:\nColon cancer.", "PAST MEDICAL HISTORY:\nColon cancer."),
        (
            "# Left heel ulcer\n- Wound bed is pink now",
            "# Right heel ulcer\n- Wound bed is pink now",
        ),
        ("# Medications\n- Codeine 30 mg at night", "# Allergies\n- Codeine 30 mg at night"),
        ("RUNNING NOW\nheparin infusion", "PARKED ORDERS\nheparin infusion"),
        ("Potassium is low. Will replete.", "Magnesium is low. Will replete."),
        ("2024-01-01:\nTransfused 2 units.", "2024-01-02:\nTransfused 2 units."),
    ],
)
def test_4_context_that_changes_the_meaning_counts(earlier, later):
    assert not last(earlier, later)["redundant"]


NEAR = [
    ("Furosemide 20 mg daily.", "Furosemide 40 mg daily."),
    ("Furosemide 20 mg daily.", "Lasix was stopped."),
    ("Denies chest pain.", "Chest pain on the stairs."),
]
FAR = [
    ("NKDA.", "Now allergic to penicillin."),
    ("Full code.", "Now DNR."),
    ("Furosemide 20 mg daily.", "We doubled the Lasix."),
    ("Continue warfarin.", "Anticoagulation held for bleeding."),
    ("Wound is clean and dry.", "Wound is red with purulent drainage."),
    ("Lungs clear.", "Crackles at the bases."),
    ("Afebrile.", "Tmax 39.1 overnight."),
    ("Lives alone.", "Moved in with her daughter."),
]


@pytest.mark.parametrize(
    ("standing", "since", "exact_only"),
    [(*pair, False) for pair in NEAR + FAR] + [(*pair, True) for pair in NEAR],
)
def test_5_only_what_still_stands_can_be_repeated(standing, since, exact_only):
    row = last(standing, since, standing, exact_only=exact_only)
    assert (row["verdict"], row["match"]) == ("changed", "exact")
    assert (row["source_note_id"], row["origin_note_id"]) == ("ann-1", "ann-0")


@pytest.mark.parametrize(
    ("standing", "since"),
    [
        ("Lungs clear.", "Albuterol as needed for wheezing."),
        ("Continue vancomycin.", "Stop cefepime."),
        ("NKDA.", "No known drug allergies."),
    ],
)
def test_5_what_agrees_with_a_statement_leaves_it_standing(standing, since):
    assert last(standing, since, standing)["verdict"] == "copied"


@pytest.mark.parametrize(
    "since",
    [
        ["Warfarin was stopped.", *["Warfarin leaflet is in her folder."] * 120],
        ["Warfarin 2 mg daily.", "Warfarin 5 mg daily.", *["Warfarin 2 mg daily."] * 120],
    ],
    ids=["said once", "pasted back"],
)
def test_5_a_change_is_not_crowded_out_by_months_of_copies(since):
    old = "Warfarin 5 mg daily."
    assert last(old, *since, old, exact_only=True)["verdict"] == "changed"


def test_6_a_new_occasion_is_new():
    line = "Transfused 2 units today."
    assert last(line, line)["verdict"] == "new"
    assert last(f"{line}\n{line}")["verdict"] == "copied"


@pytest.mark.parametrize(
    ("line", "verdict"),
    [("No events overnight.", "new"), ("Influenza vaccine was given.", "copied")],
)
def test_6_with_no_time_only_a_report_of_the_day_is_new(line, verdict):
    first, second = chart(line, line)
    assert decide([first | {"timestamp": None}, second], exact_only=True)[-1]["verdict"] == verdict


@pytest.mark.parametrize(("days", "verdict"), [(3, "copied"), (365, "new")])
def test_6_an_event_told_again_much_later_has_happened_again(days, verdict):
    first, second = chart(*["Influenza vaccine was given."] * 2)
    assert decide([first, second | {"timestamp": days * DAY}])[-1]["verdict"] == verdict


def test_7_text_that_patients_share_is_not_redundant():
    notes = [chart("Return precautions were reviewed.", patient=name)[0] for name in "abcdefgh"]
    assert {row["verdict"] for row in decide(notes)} == {"new"}


@pytest.mark.parametrize(
    ("score", "coverage", "verdict"), [(2.9, 1, "new"), (5, 0, "new"), (4, 1, "paraphrase")]
)
def test_a_bundles_other_models_must_agree_with_the_judge(score, coverage, verdict):
    pair = "Allergic to PCN.", "Penicillin allergy."
    assert last(*pair, models=with_models_that_say(score, coverage))["verdict"] == verdict


def test_a_paraphrase_must_reach_the_threshold():
    pair = "She has left knee pain and swelling.", "Her left knee hurts."
    assert last(*pair)["redundant"] and not last(*pair, threshold=4.9)["redundant"]


def test_a_snippet_that_only_adds_is_new():
    assert last("She has knee pain.", "She has knee pain and a rash.")["verdict"] == "new"


def test_like_lines_that_stand_together_do_not_outdate_each_other():
    note = "Estrogen Receptor: positive, H-score: 100\nProgesterone Receptor: positive, H-score: 45"
    for exact_only in (False, True):
        rows = decide(chart(note, note, note), exact_only=exact_only)
        assert {row["verdict"] for row in rows if row["note_id"] != "ann-0"} <= {"copied", "header"}


def test_the_latest_of_many_values_is_the_one_that_is_changed():
    values = [f"Potassium {3 + tenth / 10:.1f}." for tenth in range(15)]
    rows = decide(chart(*values, values[-2]))
    assert [row["source_note_id"] for row in rows[1:]] == [row["note_id"] for row in rows[:-1]]
    assert {row["verdict"] for row in rows[1:]} == {"changed"}


def test_two_entries_of_one_list_are_not_a_change():
    rows = decide(chart("LABS:\n- Total cholesterol 174 mg/dL\n- HDL cholesterol 73 mg/dL"))
    assert [row["verdict"] for row in rows] == ["header", "new", "new"]


def test_with_scope_note_no_note_sees_another():
    rows = decide(chart("Walks daily. Walks daily.", "Walks daily."), scope="note")
    assert [row["verdict"] for row in rows] == ["new", "copied", "new"]


@pytest.mark.parametrize(
    "text",
    [
        "Stop. [" + " ".join(map(str, range(5000))) + "]",
        "<div " + "a " * 20_000,
        "no " * 20_000,
        "x" * 1_000_000,
    ],
    ids=["numbers", "unclosed tag", "denials", "no break"],
)
def test_a_huge_line_is_copied_like_any_other(text):
    assert last(text, text)["verdict"] == "copied"
    assert not last(text, text + " 7 mg")["redundant"]
