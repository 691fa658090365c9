import pytest

from clinsts.ontology.reading import model_text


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
