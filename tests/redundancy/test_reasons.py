import pytest

from tests.redundancy.engine import last

NAMED = [
    ("Metoprolol 25 mg twice daily.", "Lopressor 50mg BID.", ("dose", "25 mg", "50mg")),
    ("Levothyroxine 50 mcg daily.", "Levothyroxine 50 mg daily.", ("unit", "50 mcg", "50 mg")),
    ("Furosemide 40 mg PO daily.", "Furosemide 40 mg IV daily.", ("route", "PO", "IV")),
    ("Gabapentin 300 mg BID.", "Gabapentin 300 mg TID.", ("frequency", "BID", "TID")),
    ("Creatinine 1.4.", "Cr 1.9.", ("value", "1.4", "1.9")),
    ("Echo on 3/14/2024.", "Echo on 3/15/2024.", ("date", "3/14/2024", "3/15/2024")),
    ("Pain in the L knee.", "Pain in the right knee.", ("side", "L", "right")),
    ("Swelling of the left knee.", "Swelling of the left ankle.", ("site", "knee", "ankle")),
    ("Denies chest pain.", "Reports chest pain.", ("negation", "Denies", "Reports")),
    ("Continue warfarin 5 mg daily.", "Hold warfarin 5 mg daily.", ("action", "Continue", "Hold")),
    ("Soft systolic murmur.", "Soft diastolic murmur.", ("finding", "systolic", "diastolic")),
]


@pytest.mark.parametrize(("earlier", "later", "change"), NAMED)
def test_a_change_is_named_in_the_notes_own_words(earlier, later, change):
    row = last(earlier, later)
    assert row["verdict"] == "changed"
    assert [tuple(found.values()) for found in row["changes"]] == [change]


def test_a_changed_medication_has_its_lca_score():
    row = last("Lisinopril 10 mg daily.", "Lisinopril was replaced by losartan 50 mg daily.")
    assert (row["verdict"], row["scorer"]) == ("changed", "lca")
    assert 0 < row["score"] < 5


@pytest.mark.parametrize(
    ("earlier", "later", "change"),
    [
        ("No events overnight.", "No events overnight.", ("occasion", None, None)),
        ("ALLERGIES: None.", "COMPLICATIONS: None.", ("context", "ALLERGIES", "COMPLICATIONS")),
    ],
)
def test_a_kept_copy_names_its_source_and_why(earlier, later, change):
    row = last(earlier, later)
    assert (row["verdict"], row["match"], row["source_note_id"]) == ("new", "exact", "ann-0")
    assert [tuple(found.values()) for found in row["changes"]] == [change]
