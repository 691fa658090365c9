"""Delimited files that break the rules of CSV, as database clients write them."""

import csv
import io

import pytest

from clinsts.notes.files import IncompleteFile
from clinsts.notes.formats.delimited.quotes import AMBIGUOUS
from clinsts.notes.formats.delimited.run_ons import FURNITURE, MORE_CELLS, NO_ROW
from tests.notes.exports import NAMES, unquoted


@pytest.mark.parametrize("separator", "|\t,;")
@pytest.mark.parametrize(
    "texts",
    [
        ['"I feel dizzy', "Afebrile.", "Height 5'10\"", "Well."],
        ["Well.", '"Never closed', "Afebrile."],
        ['"Better" per wife.', 'A 2" cut', '"Worse" today'],
        ['"Dizzy\nand weak', "Afebrile.\nEating.", 'Wound is 2"'],
    ],
    ids=["closed later", "never closed", "within a line", "with run-on lines"],
)
def test_a_stray_quote_is_text(read, write, separator, texts):
    found = read(write("a.csv", unquoted(*texts, separator=separator)))
    assert (found.column("text"), found.rejects) == (texts, [])
    assert found.column("patient_id") == [f"p{n + 1}" for n in range(len(texts))]


def test_a_stray_quote_in_the_last_row_of_an_unquoted_file_does_not_wait(read, write):
    assert read(write("a.psv", unquoted("Well.", '"Dizzy'))).column("text") == ["Well.", '"Dizzy']


def test_lines_that_may_or_may_not_be_rows_are_set_aside(read, write):
    found = read(write("a.psv", unquoted('"Dizzy\nbob|two|2024-03-05|5\'10"', "Well.")))
    assert found.column("text") == ["Well."]
    assert [reason for _, reason in found.reasons] == [AMBIGUOUS] * 2


def test_a_file_that_quotes_may_hold_what_looks_like_a_row(read, write):
    texts = ["Well, mostly.", "Pasted:\nn9,p9,2024-03-05,Afebrile.", "Na,140,2024-03-01,ok\nDone."]
    saved = io.StringIO()
    rows = ([f"n{n}", "p", "2024-03-04", text] for n, text in enumerate(texts))
    csv.writer(saved).writerows([NAMES, *rows])
    assert read(write("a.csv", saved.getvalue())).column("text") == texts


def test_a_lost_closing_quote_costs_one_row(read, write):
    texts = ['"One, two"', '"Cut\nshort', "Plain", '"Three\nfour"']
    found = read(write("a.csv", unquoted(*texts, separator=",")))
    assert found.column("text") == ["One, two", "Plain", "Three\nfour"]
    assert [(r["note_id"], r["patient_id"]) for r in found.rejects] == [("n2", "p2")]


def test_quotes_escaped_as_spark_does(read, write):
    found = read(write("a.csv", unquoted(r'"Says \"no\", twice"', r'"5\" cut"', separator=",")))
    assert found.column("text") == ['Says "no", twice', '5" cut']


@pytest.mark.parametrize("last", ["", "author"])
def test_a_separator_in_unquoted_text_does_not_cut_it_short(read, write, last):
    rows = (
        f"{'|'.join(NAMES)}|{last}\nn1|p|2024-03-04|Hold if INR|over 3|\nn2|p|2024-03-04|Well.|\n"
    )
    found = read(write("a.psv", rows))
    assert (found.column("text"), found.reasons) == (["Well."], [(2, MORE_CELLS)])


@pytest.mark.parametrize(
    "layout", ["{n}|{p}|{t}|{text}", "{n}|{text}|{p}|{t}", "{n}|{p}|{t}|{text}|{a}"]
)
def test_an_unquoted_note_that_runs_on_is_joined(read, write, layout):
    texts = ["Plan:\n\n1. Hold warfarin\n-----\nB12, folate normal", "Well."]
    rows = [layout.format(n="id", p="patient_id", t="date", text="text", a="author")]
    rows += [layout.format(n=n, p="p", t="2024-03-04", text=t, a="A") for n, t in enumerate(texts)]
    found = read(write("a.psv", "\n".join(rows) + "\n"))
    assert (found.column("text"), found.rejects) == (texts, [])


@pytest.mark.parametrize(
    "rest",
    ["lymphoma, staged, biopsy, pending", "lymphoma,staged,biopsy,pending", "lymphoma,staged"],
)
def test_the_words_of_a_run_on_line_are_not_stored_as_ids(read, write, rest):
    found = read(write("a.csv", unquoted(f"Has\n{rest}", "Well.", separator=",")))
    assert found.rejects and "Well." in found.column("text")
    assert not any(word in str(found.rejects) for word in ("lymphoma", "staged"))


def test_a_damaged_row_is_not_joined_to_the_note_above(read, write):
    found = read(write("a.psv", unquoted("Well.") + "n2;p2;2024-03-04;Gout.\nn3|Gout.\n"))
    assert (found.column("text"), len(found.rejects)) == (["Well."], 2)


def test_where_the_text_comes_first_its_end_is_not_read_alone(read, write):
    rows = "text|id|patient_id|date\nWell.|1|p|2024-03-04\nDo not\ngive aspirin|2|p|2024-03-04\n"
    found = read(write("a.psv", rows))
    assert found.column("text") == ["Well."]
    assert {reason for _, reason in found.reasons} == {NO_ROW}


@pytest.mark.parametrize(
    "end",
    [
        "\n2 rows selected.",
        "(2 rows)\n",
        "\n(2 rows affected)\n\nCompletion time: 2024-03-05T09:00:00.1-05:00",
        "  2 record(s) selected.\n",
        "note_id|patient_id|timestamp|text\n---|---|---|---\n",
    ],
)
def test_what_a_client_prints_under_the_rows_is_counted(read, write, end):
    found = read(write("a.psv", unquoted("One.", "Two.") + end))
    assert (found.column("text"), found.rejects) == (["One.", "Two."], [])
    assert found.passed_over[FURNITURE] >= 1


@pytest.mark.parametrize("end", ["\x1a", "\n\x1a", "\n\x1a\n"])
def test_ctrl_z_ends_a_file(read, write, end):
    for text in ("Two.", '"Two."', '"Two.\nMore."'):
        found = read(write("a.psv", unquoted("One.", text).rstrip() + end))
        assert (found.column("text"), found.rejects) == (["One.", text.strip('"')], [])


def test_an_unknown_footer_is_not_added_to_the_last_note(read, write):
    found = read(write("a.psv", unquoted("Well.") + "\nEnd of report"))
    assert (found.column("text"), found.reasons) == (["Well."], [(4, NO_ROW)])


@pytest.mark.parametrize("end", ["n", "n2|p2", "n2|p2|2024-03-04 09:"])
def test_a_row_that_was_cut_still_waits(read, write, end):
    with pytest.raises(IncompleteFile):
        read(write("a.psv", unquoted("Well.") + end))


def test_one_bad_byte_costs_its_row(read, write):
    found = read(write("a.psv", unquoted("One.", "38 °C", "Three.").encode("cp1252")))
    assert found.column("text") == ["One.", "Three."]
    assert "--encoding" in found.reasons[0][1]


@pytest.mark.parametrize("start", ["|p9|2024-03-05", "n9|p9|soon", "n9|p9|"])
def test_a_stray_quote_does_not_swallow_a_bad_row(read, write, start):
    found = read(write("a.psv", unquoted(f'"Dizzy\n{start}|Gout.\nWound is 2"')))
    assert (found.column("text"), len(found.rejects)) == (['"Dizzy'], 1)
