import pytest

from clinsts.ontology.reading import model_text
from clinsts.text.normalize.tokens import tokenize


@pytest.mark.parametrize(
    ("short", "long"),
    [
        ("Lasix 40 mg PO BID.", "Furosemide 40 mg by mouth twice daily."),
        ("Pt denies SOB.", "She denies dyspnea."),
        ("Eliquis 5 mg q12h", "apixaban 5 mg every twelve hours"),
        ("Tylenol p.r.n.", "acetaminophen when needed"),
        ("71 y/o M", "71-year-old male"),
        ("ER+", "estrogen receptor positive"),
    ],
)
def test_two_spellings_of_one_thing_read_alike(short, long):
    assert model_text(short) == model_text(long)


@pytest.mark.parametrize(
    ("text", "sense"),
    [
        ("SpO2 95% on RA.", "room air"),
        ("RA treated with methotrexate.", "rheumatoid arthritis"),
        ("No CVA tenderness.", "costovertebral"),
    ],
)
def test_context_settles_ambiguous_shorthand(text, sense):
    assert sense in model_text(text)


def test_shorthand_that_nothing_settles_is_left_alone():
    assert model_text("Discussed MS.") == "discussed MS."


GLUED = {
    "5,000": "5000", "2,5 mg": "2.5 mg", "1 1/2": "1.5", "K=4": "K : 4", "Q.6 hrs": "every 6 hours",
    "71 y/o F": "71 year old woman", "71M, fell": "71 year old man , fell",
    "2x/day": "2 times a day", "A&Ox3": "A & O x 3", "T2aN0M0": "T2a N0 M0", "cT2": "clinical T2",
    "G2 P1": "gravida 2 para 1", "32w 3d": "32 weeks 3 days", "C2D8": "cycle 2 day 8",
    "on D3": "on day 3", "3:30 PM": "1530", "at 08:15": "at 0815", "POD#2": "POD 2",
    "2nd": "second", "12th": "12", "2024-01-05": "01/05/2024", "1 - .5": "1 to .5",
}  # fmt: skip


def test_shorthand_that_is_glued_to_a_number_is_spelled_out():
    assert {short: " ".join(tokenize(short)) for short in GLUED} == GLUED
