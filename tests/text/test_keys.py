import pytest

from clinsts.text.normalize.keys import copy_key, same_words

COPIES = [
    ("No chest pain.", "no  chest\r\npain"),
    ("No light-headedness", "No light-\n  headedness"),
    ("Liver is\\.br\\normal", "Liver is normal"),
    ("Liver is~normal", "Liver is normal"),
    ("Patient’s “pain” is 3–4", 'Patient\'s "pain" is 3-4'),
    ("Cafe\u0301 au lait", "Café au lait"),
    ("WEARS HEARING AIDS", "Wears hearing aids"),
]
OTHERS = [
    ("Dose is 5 MU weekly.", "Dose is 5 mU weekly."),
    ("5MU", "5mU"),
    ("AIDS", "aids"),
    ("History of ALL", "History of all"),
    ("Pancreatitis?", "Pancreatitis."),
    ("? Pancreatitis", "Pancreatitis"),
    ("Mass is ~5 cm", "Mass is 5 cm"),
    ("Balance - 2 L", "Balance -2 L"),
    ("[x] DNR", "[ ] DNR"),
    ("+", "-"),
]


@pytest.mark.parametrize(("one", "other"), COPIES)
def test_layout_and_case_do_not_change_the_key(one, other):
    assert copy_key(one) == copy_key(other) and same_words(one, other)


@pytest.mark.parametrize(("one", "other"), OTHERS)
def test_meaning_changes_the_key(one, other):
    assert copy_key(one) != copy_key(other) and not same_words(one, other)


def test_a_line_of_capitals_is_the_same_words_as_either_spelling():
    assert same_words("HISTORY OF AIDS", "History of AIDS")
    assert same_words("HISTORY OF AIDS", "history of aids")
