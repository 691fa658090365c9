from datetime import timedelta

import pytest

from clinsts.report.leads import find_leads
from tests.report.charts import START, change, chart

LOW, HIGH = "Takes furosemide 20 mg daily.", "Takes furosemide 40 mg daily."
VITALS = "T 37.1, HR 78, BP 128/76, RR 16, SpO2 97% RA."
FINDINGS = (
    "Neck veins are up to the jaw.\nCrackles at both lung bases, no wheezing.\n"
    "Soft systolic murmur at the apex.\nPitting edema to the knees."
)


def leads(*notes, links=None):
    rows = find_leads(*chart(*notes, links=links)).to_pylist()
    return [(row["kind"], row["note_id"], row["origin_note_id"]) for row in rows]


def returns(old, newer):
    return {newer: change(old, "a", "b"), ("n3", old): change(newer, "b", "a", "exact")}


@pytest.mark.parametrize(
    ("old", "newer"),
    [
        (LOW, HIGH),
        ("Denies any nausea or vomiting.", "Reports nausea and vomiting."),
        ("Acute suicide risk is assessed as low.", "Acute suicide risk is assessed as high."),
    ],
)
def test_old_text_pasted_over_a_change(old, newer):
    assert leads(old, newer, old, links=returns(old, newer)) == [("outdated", "n3", "n1")]


@pytest.mark.parametrize(
    ("old", "newer"),
    [
        ("Location: left hand", "Location: right hand"),
        ("Has she fallen in 2 days?", "Has she fallen in 7 days?"),
        ("Fall risk score is 45.", "Fall risk score is 35."),
        ("Pulse: 78 (02/26/2013)", "Pulse: 65 (02/23/2013)"),
        ("LISINOPRIL 20MG TAB DAILY ACTIVE", "LISINOPRIL 20MG TAB DAILY PENDING"),
        (LOW, "Takes lisinopril 40 mg daily."),
        (LOW, "Walks 40 feet with a frame."),
        (LOW, "Takes furosemide 20 mg daily with breakfast."),
    ],
)
def test_a_verdict_alone_is_no_lead(old, newer):
    assert leads(old, newer, old, links=returns(old, newer)) == []


def test_a_lead_never_rests_on_its_own_note_or_on_one_that_says_both():
    links = {HIGH: change(LOW, "20", "40"), ("n2", LOW): change(HIGH, "40", "20", "exact")}
    assert leads(LOW, f"{HIGH} {LOW}", links=links) == []
    assert leads(LOW, f"{LOW} {HIGH}", LOW, links=returns(LOW, HIGH)) == []


@pytest.mark.parametrize(
    "text",
    [
        "Foley placed today.",
        "Ceftriaxone, day 1 of 5.",
        "POD#2 after right hemicolectomy.",
        "She is postoperative day 3.",
        "Extubated\nthis morning.",
    ],
)
def test_a_relative_time_pasted_on_later_days(text):
    assert leads(text, text, text) == [("relative_time", f"n{n}", "n1") for n in (2, 3)]
    assert leads(text, {"text": text, "timestamp": START + timedelta(hours=8)}) == []
    assert leads(text, {"text": text, "timestamp": START + timedelta(days=365)}) == []


@pytest.mark.parametrize(
    "text",
    [
        "Feels well today.",
        "No lines placed overnight.",
        "Foley was removed on POD 1.",
        "Foley placed today, 3/1/2024.",
        "Carboplatin is given on day 1 of 21.",
    ],
)
def test_what_stays_true_is_no_lead(text):
    assert leads(text, text) == []


def test_a_full_set_of_vitals_in_any_layout():
    column = "Temp: 37.1\nPulse: 78\nBlood pressure: 128/76\nResp: 16\nO2 sat 97%"
    assert leads(VITALS, column) == [("cloned_vitals", "n2", "n1")]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (VITALS, VITALS.replace("78", "80")),
        ("HR 78, BP 128/76.", "HR 78, BP 128/76."),
        (VITALS, f"On admission, {VITALS}"),
        (VITALS, f"Vitals of 3/1/2024: {VITALS}"),
    ],
)
def test_fresh_few_or_quoted_vitals_are_no_lead(first, second):
    assert leads(first, second) == []


def test_a_whole_examination_even_under_fresh_vitals():
    first = f"EXAM:\n{VITALS}\n{FINDINGS}"
    assert leads(first, first.replace("78", "90")) == [("cloned_exam", "n2", "n1")]
    assert leads(f"EXAM:\n{FINDINGS}", f"EXAM:\n{FINDINGS}".replace("knees", "shins")) == []
    assert leads(f"EXAM:\n{FINDINGS}", f"ADMISSION EXAM:\n{FINDINGS}") == []
    assert leads(f"HISTORY:\n{FINDINGS}", f"HISTORY:\n{FINDINGS}") == []
