import random
from datetime import timedelta

import pytest

from clinsts.export.hiding import TrimRules
from clinsts.export.selection import Selection
from clinsts.export.trim import trim_notes
from tests.report.charts import START, change, chart, paraphrase

COUGH = "Productive cough for three days."
SPUTUM = "Brings up phlegm, three days now."
WALKS = "Walks in the corridor without help."
LOW, HIGH = "Takes furosemide 20 mg daily.", "Takes furosemide 40 mg daily."
EVERYTHING = Selection()


def trim(tables, selection=EVERYTHING, **rules):
    return trim_notes(*tables, selection, TrimRules(**rules))[0]["text"].to_pylist()


def test_a_run_becomes_one_marker_that_names_where_the_text_stays():
    first = f"{COUGH}\r\n{WALKS}"
    notes = chart(first, first, f"  Better. 😀\r\n\r\n{first}  Eats.\r\n")
    assert trim(notes) == [
        first,
        "[repeats note n1]",
        "  Better. 😀\r\n\r\n[repeats note n1]  Eats.\r\n",
    ]


def test_a_marker_names_each_source_and_the_note_itself():
    notes = chart(COUGH, f"{WALKS} Eats. {COUGH} {WALKS}")
    assert trim(notes)[1] == f"{WALKS} Eats. [repeats note n1, text above]"


def test_text_shorter_than_its_marker_stays():
    assert trim(chart("Afebrile.", "Afebrile.")) == ["Afebrile.", "Afebrile."]


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        (f"{COUGH} Eats.", "Eats."),
        (f"Eats. {COUGH}\n", "Eats.\n"),
        (f"Eats. {COUGH}\n\nSleeps.", "Eats.\n\nSleeps."),
        (f"Eats.\n\n{COUGH} Sleeps.", "Eats.\n\nSleeps."),
        (COUGH, ""),
    ],
)
def test_dropping_leaves_the_stronger_break(later, expected):
    assert trim(chart(COUGH, later), drop=True)[1] == expected


def test_a_header_goes_only_when_emptied_and_seen_before():
    first = f"HPI:\n{COUGH}\nPLAN:\n{WALKS}"
    notes = chart(first, f"{first}\nEats.\nHOSPITAL COURSE:\n{COUGH}")
    assert trim(notes, drop=True)[1] == "PLAN:\nEats.\nHOSPITAL COURSE:"


def test_a_repeated_parent_stays_with_its_new_child():
    problem = "1. Heart failure with reduced ejection fraction"
    notes = chart(f"{problem}\n   - diurese", f"{problem}\n   - weigh daily")
    assert trim(notes)[1] == f"{problem}\n   - weigh daily"


@pytest.mark.parametrize(
    "opening",
    [
        "MEDICATIONS:\n",
        "Home meds:\n",
        "# Allergies\n",
        "ALL: ",
        "Code status: ",
        "PROCEDURE PERFORMED: ",
        "The patient was prescribed the following medications:\n",
    ],
)
def test_lists_that_can_lose_an_item_stay_whole(opening):
    text = f"{opening}- apixaban 5 mg by mouth twice daily"
    assert trim(chart(text, text))[1] == text
    assert "apixaban" not in trim(chart(text, text), keep_sections=())[1]


def test_the_user_names_other_sections():
    text = f"PHYSICAL EXAM:\n{WALKS}"
    assert trim(chart(text, text), keep_sections=("exam",))[1] == text
    assert trim(chart(text, text))[1] == "PHYSICAL EXAM:\n[repeats note n1]"


def test_paraphrases_stay_on_request_and_then_are_the_source():
    notes = chart(COUGH, SPUTUM, SPUTUM, links={SPUTUM: paraphrase(COUGH, 4.2)})
    assert trim(notes, threshold=4.2)[1:] == ["[repeats note n1]"] * 2
    assert trim(notes, threshold=4.3)[1:] == [SPUTUM, "[repeats note n2]"]
    assert trim(notes, copies_only=True)[1:] == [SPUTUM, "[repeats note n2]"]


def test_an_export_since_a_date_stands_alone():
    since = Selection(since=START + timedelta(days=1))
    assert trim(chart(COUGH, COUGH, COUGH), since) == [COUGH, "[repeats note n2]"]


def test_a_paraphrase_does_not_stand_in_for_the_fuller_text():
    notes = chart(COUGH, SPUTUM, COUGH, links={SPUTUM: paraphrase(COUGH)})
    assert trim(notes, Selection(note_ids=frozenset({"n2", "n3"}))) == [SPUTUM, COUGH]


def test_a_dose_that_returned_is_not_hidden_behind_its_first_use():
    links = {HIGH: change(LOW, "20", "40"), ("n3", LOW): change(HIGH, "40", "20", "exact")}
    notes = chart(LOW, HIGH, LOW, LOW, links=links)
    assert trim(notes, Selection(note_ids=frozenset({"n1", "n2", "n4"}))) == [LOW, HIGH, LOW]


def test_each_encounter_stands_alone():
    notes = chart(*({"text": COUGH, "encounter_id": e} for e in ("a", "b", "a", None, None)))
    assert trim(notes, within_encounter=True) == [COUGH, COUGH, "[repeats note n1]", COUGH, COUGH]


def test_a_feed_has_the_changed_notes_and_the_retractions():
    retracted = {"text": WALKS, "status": "retracted", "run_id": "r2", "timestamp": None}
    notes = chart(COUGH, {"text": COUGH, "run_id": "r2"}, retracted)
    assert trim(notes) == [COUGH, "[repeats note n1]"]
    assert trim(notes, Selection(START, later_runs=frozenset({"r2"}))) == ["", "[repeats note n1]"]


def test_savings_and_kept_columns():
    notes = chart(COUGH, {"text": COUGH, "kept": [("unit", "ICU")]})
    table, sizes = trim_notes(*notes, EVERYTHING, TrimRules(drop=True), ("unit",))
    assert table["unit"].to_pylist() == [None, "ICU"]
    assert (sizes["characters_before"], sizes["characters_after"]) == (2 * len(COUGH), len(COUGH))
    assert (sizes["tokens_before"], sizes["tokens_after"]) == (12, 6)


@pytest.mark.parametrize("seed", range(25))
def test_no_export_loses_a_sentence_or_holds_one_twice(seed):
    rng = random.Random(seed)
    lines = [f"Finding number {number} was seen on the ward round." for number in range(8)]
    texts = [rng.choice("\n ").join(rng.choices(lines, k=5)) for _ in range(8)]
    chosen = sorted(rng.sample(range(8), 4))
    selection = Selection(note_ids=frozenset(f"n{index + 1}" for index in chosen))
    exported = "".join(trim(chart(*texts), selection, drop=seed % 2 == 0))
    for line in lines:
        assert exported.count(line) == any(line in texts[index] for index in chosen)


APIXABAN = "- Apixaban 5 mg twice daily"
PLAN = f"PLAN:\n- {COUGH}\n- {WALKS}\n- {LOW}"


def test_a_marker_names_what_its_list_lost_for_as_long_as_it_cites_the_fuller_one():
    marked = "PLAN:\n[repeats note n1; not listed here: Apixaban 5 mg twice daily]"
    assert trim(chart(f"{PLAN}\n{APIXABAN}", PLAN, PLAN))[1:] == [marked, marked]


def test_a_marker_names_an_item_that_came_and_went():
    assert trim(chart(PLAN, f"{PLAN}\n{APIXABAN}", PLAN, PLAN))[2:] == [
        "PLAN:\n[repeats note n1; not listed here: Apixaban 5 mg twice daily]",
        "PLAN:\n[repeats note n1]",
    ]


def test_a_list_that_lost_an_item_stays_whole_where_that_is_shorter_or_there_are_no_markers():
    short = f"PLAN:\n- {WALKS}"
    assert trim(chart(f"{short}\n{APIXABAN}", short))[1] == short
    assert trim(chart(f"{PLAN}\n{APIXABAN}", PLAN), drop=True)[1] == PLAN


def test_a_marker_quotes_no_note_outside_the_export():
    notes = chart(PLAN, f"{PLAN}\n{APIXABAN}", PLAN)
    assert trim(notes, Selection(note_ids=frozenset({"n1", "n3"})))[1] == "PLAN:\n[repeats note n1]"


def test_a_section_that_repeats_only_some_of_its_source_says_so():
    notes = chart(f"EXAM:\n{WALKS}\nLoud systolic murmur.", f"EXAM:\n{WALKS}")
    assert trim(notes)[1] == "EXAM:\n[repeats note n1 in part]"


def test_stripped_templates_leave_no_marker_and_are_never_cited():
    allergies = f"ALLERGIES:\n{COUGH}"
    texts = f"{WALKS} {COUGH} Eats.", f"{WALKS} {COUGH}", SPUTUM, allergies
    notes = chart(*texts, links={SPUTUM: paraphrase(COUGH)})
    assert trim(notes, templates=frozenset({"productive cough for three days"})) == [
        f"{WALKS} Eats.",
        "[repeats note n1]",
        SPUTUM,
        allergies,
    ]
