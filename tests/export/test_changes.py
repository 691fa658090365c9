import random
from datetime import timedelta

import pytest

from clinsts.export.changes import find_changes
from tests.report.charts import START, change, chart, paraphrase

APIXABAN, STATIN = "Apixaban 5 mg twice daily", "Atorvastatin 80 mg nightly"
WEIGHTS, WALK = "Daily weights on the standing scale", "Walk with physiotherapy"


def listed(header, *items):
    return "\n".join([f"{header}:", *(f"- {item}" for item in items)]) + "\n"


def plan(*items, **fields):
    return {"text": listed("PLAN", *items)} | fields


def dropped(*notes, links=None):
    rows = find_changes(*chart(*notes, links=links)).to_pylist()
    return [(row["note_id"], row["text"]) for row in rows if row["kind"] == "dropped"]


def test_a_row_for_each_kind_in_the_order_of_the_chart():
    lower = "Atorvastatin 40 mg nightly"
    first = listed("PLAN", APIXABAN, STATIN, WEIGHTS)
    links = {f"- {lower}": change(f"- {STATIN}", "80 mg", "40 mg")}
    rows = find_changes(*chart(first, plan(lower, WEIGHTS, WALK), links=links)).to_pylist()
    assert [row["kind"] for row in rows] == ["new"] * 3 + ["changed", "new", "dropped"]
    changed, _, gone = rows[3:]
    assert (changed["source_text"], changed["changes"][0]["after"]) == (f"- {STATIN}", "40 mg")
    assert (gone["note_id"], gone["source_note_id"], gone["start"]) == ("n2", "n1", None)
    assert first[gone["source_start"] : gone["source_end"]] == gone["text"] == APIXABAN
    assert {row["list"] for row in rows} == {"plan"}


@pytest.mark.parametrize(
    ("before", "after", "lost"),
    [
        (listed("A/P", APIXABAN, STATIN), listed("Assessment and Plan", STATIN), APIXABAN),
        (listed("MEDICATIONS", APIXABAN, STATIN), listed("Current meds", STATIN), APIXABAN),
        (listed("HOME MEDICATIONS", APIXABAN, STATIN), listed("MEDICATIONS", STATIN), APIXABAN),
        (listed("MEDICATIONS", APIXABAN), "MEDICATIONS:\nNone.", APIXABAN),
        (listed("PLAN", APIXABAN), listed("PLAN", WALK), APIXABAN),
        (listed("PROBLEM LIST", "Gout", "Asthma"), listed("PROBLEM LIST", "Asthma"), "Gout"),
        ("Lines: R IJ CVC, Foley, radial A-line", "Lines: R IJ CVC, radial A-line", "Foley"),
        (f"Meds: {STATIN}, {APIXABAN}, with food", f"Meds: {STATIN}", f"{APIXABAN}, with food"),
        (
            listed("DRAINS", "Left chest tube", "Right chest tube"),
            listed("DRAINS", "Right chest tube"),
            "Left chest tube",
        ),
    ],
)
def test_an_item_that_left_a_list(before, after, lost):
    assert dropped(before, after) == [("n2", lost)]


@pytest.mark.parametrize(
    "after",
    [
        f"PLAN:\n1. {WEIGHTS}\n2. {APIXABAN.upper()}.",
        listed("PLAN", "Eliquis 2.5 mg BID", "Weigh daily, standing scale"),
        listed("PLAN", "HOLD apixaban", WEIGHTS),
        listed("MEDICATIONS", APIXABAN) + listed("PLAN", WEIGHTS),
        "PLAN:\nUnchanged, see above.",
        "Slept well.",
    ],
)
def test_what_is_reworded_changed_moved_or_not_listed_at_all_is_not_dropped(after):
    assert dropped(plan(APIXABAN, WEIGHTS), after) == []


def test_a_rewording_is_followed_through_its_source():
    links = {"- Keep anticoagulating": paraphrase(f"- {APIXABAN}")}
    assert dropped(plan(APIXABAN, WALK), plan("Keep anticoagulating", WALK), links=links) == []


def test_a_paraphrase_that_leaves_out_a_drug_drops_it():
    links = {"- Continue aspirin": paraphrase("- Continue aspirin and apixaban")}
    notes = plan("Continue aspirin and apixaban"), plan("Continue aspirin")
    assert dropped(*notes, links=links) == [("n2", "apixaban")]


@pytest.mark.parametrize(
    "beside", ["HPI:\nHas atrial fibrillation, on apixaban.\n", listed("HOME MEDS", APIXABAN)]
)
def test_a_mention_elsewhere_does_not_keep_a_drug_on_the_list(beside):
    notes = (beside + listed("MEDICATIONS", *drugs) for drugs in ([APIXABAN, STATIN], [STATIN]))
    assert dropped(*notes) == [("n2", APIXABAN)]


def test_a_consultants_plan_neither_drops_nor_hides_the_wards_items():
    notes = (
        plan(APIXABAN, STATIN, WEIGHTS, note_type="Progress"),
        plan("Patch test in clinic", "Emollient", WEIGHTS, note_type="Dermatology"),
        plan(STATIN, WEIGHTS, note_type="Progress"),
    )
    assert dropped(*notes) == [("n3", APIXABAN)]


def test_another_type_of_note_that_carries_the_list_on_is_comparable():
    notes = plan(APIXABAN, STATIN, note_type="H&P"), plan(STATIN, note_type="Progress")
    assert dropped(*notes) == [("n2", APIXABAN)]


def test_another_authors_own_plan_is_not_comparable():
    assert dropped(plan(APIXABAN, author="a"), plan(WALK, author="b")) == []


def test_an_item_drops_once_even_past_a_note_that_defers():
    notes = plan(APIXABAN, WALK), "PLAN:\nAs above.", plan(WALK), plan(WALK)
    assert dropped(*notes) == [("n3", APIXABAN)]


def test_what_is_over_and_done_is_no_item():
    first = plan("Stop heparin", "Foley removed", WALK)["text"] + "\nShe is keen to go home."
    assert dropped(first, plan(WALK)) == []


def test_patients_and_retracted_notes_are_kept_apart():
    retracted = plan(APIXABAN, WALK, status="retracted", timestamp=START - timedelta(days=1))
    notes, snippets = chart(retracted, plan(WALK), plan(STATIN, patient_id="q"))
    assert find_changes(notes, snippets)["kind"].to_pylist() == ["new", "new"]


@pytest.mark.parametrize("seed", range(10))
def test_the_drops_are_the_differences_of_successive_lists(seed):
    rng = random.Random(seed)
    drugs = ["warfarin", "digoxin", "lisinopril", "metformin", "sertraline", "omeprazole"]
    lists = [[f"{drug} 10 mg daily" for drug in rng.sample(drugs, 4)] for _ in range(6)]
    assert dropped(*(listed("MEDICATIONS", *items) for items in lists)) == [
        (f"n{number + 2}", item)
        for number in range(5)
        for item in lists[number]
        if item not in lists[number + 1]
    ]


def test_a_drug_that_was_listed_twice_stays_while_one_line_names_it():
    notes = listed("MEDICATIONS", APIXABAN, "ELIQUIS 5MG TAB"), listed("MEDICATIONS", APIXABAN)
    assert dropped(*notes) == []
