"""Where snippets begin and end."""

import random

import pytest

from clinsts.text.split import split

# A broken bar marks where a snippet ends.
SENTENCES = [
    "Seen at [**Hospital 12**].¦ Ultrasound was normal.¦",
    "Seen by ___.¦ Ultrasound was normal.¦",
    "Take 0.5 mg p.o. b.i.d. with food.¦ Dr. Lee agrees.¦",
    "Low in vitamin D.¦ Will replete.¦",
    "Seen with Jane M. Doe today.¦ She agrees.¦",
    "Urine grew E. Coli.¦ Stool negative for C. Diff toxin.¦",
    "Blood loss est. 200 mL.¦ Return in 6 mo. for review.¦",
    "? Pancreatitis¦",
    "Epigastric pain, ? Pancreatitis.¦ Lipase sent.¦",
    "Falls?¦ 2.¦ Both at night.¦",
    "Plan CT +/- contrast.¦",
    "Take 1 1/2 tablets.¦ Clonazepam 0,5 mg nightly.¦",
    "he slept well.¦ no fever overnight.¦",
    "Dose is ~5 mg, or 5~10 drops.¦",
    "ALLERGIES:¦ None.¦",
    "hpi:¦ cough for 3 days.¦ allergies:¦ none.¦",
    "History of Present Illness:¦ Cough for a week.¦",
    "PLAN:¦ 1. Start heparin.¦ 2. Admit.¦",
    "Lungs: clear.¦ Heart: regular.¦",
    "[x] Full code [ ] DNR¦",
    "[ ] Consent signed. Copy given to the patient.¦",
]
LINES = [
    "- aspirin 81 mg daily¦\n- atorvastatin 40 mg nightly¦",
    "1. Heart failure.¦\n2. Gout.¦",
    "1.No pleural effusion.¦\n2.Stable hiatal hernia.¦",
    "Afebrile overnight¦\n \nTolerating diet¦",
    "Afebrile overnight¦\nTolerating diet¦\nBP 120/80¦\neGFR 38¦\n2 drains on suction¦",
    "sertraline 50 mg daily¦\nlisinopril 10 mg daily¦",
    "She was admitted with worsening\nshortness of breath.¦",
    "She was started on oxygen and\nLasix.¦",
    "warfarin 5 mg\nheld since Monday¦",
    "Metformin\n500 mg twice daily¦",
    "Estrogen Receptor: positive, H-score: 100¦\nProgesterone Receptor: positive, H-score: 45¦",
    "Report ID.....................8,doc8¦\nRecord Type...................NOTE¦",
    "[ ] Hemoptysis¦\n[x] Night sweats¦",
    "Recent Labs¦\nLab  03/02  03/01¦\nHGB  10.8*  11.0*¦\nWBC  11.9*  14.2*¦",
]
WRAPPED = [
    "He was seen again in the clinic this morning with a potassium level of\n"
    "4. He feels well, and is walking his dog every day without having to\n"
    "stop.",
    "The pain began on Monday and has not eased. She has taken some extra\n"
    "Tylenol without relief. She lives alone in a small flat above a bakery\n"
    "near the harbour.",
    "The wound was infiltrated with an equal mixture of lidocaine and 0.5%\n"
    "Marcaine at the end of the case. It was then closed in two layers with\n"
    "absorbable sutures.",
]
FLAT = [
    "Aspirin  81 mg  daily¦  Senna  2 tablets¦",
    "warfarin 5 mg  twice daily¦  Tolerating diet¦",
    "STOP¦  warfarin 5 mg daily¦  CONTINUE¦  aspirin 81 mg daily¦",
    "1.  Gout¦  2.  Asthma¦",
    "Pulse:  67¦  Weight:  80 kg¦",
    "[x]  Hemoptysis¦",
    "Lab  03/02/24  0412  03/01/24  0500¦  WBC  11.9*  14.2*¦  NA  140  138¦",
    "Sleeps~well¦  Walks daily¦  Eats well¦  Reads¦  Gardens¦  Drives a car¦",
    "Li 0.8¦  Na 148¦",
    "MEDICATIONS¦ sertraline 50 mg daily¦ SOCIAL HISTORY¦ Retired welder¦",
    "Aspirin 81 mg¦ ALLERGIES:¦ none¦",
    "Please review the HOME MEDICATIONS with her.¦",
]
PIECES = [
    "HPI:", "PLAN:", "1.", "2)", "-", "#", "Dr.", "b.i.d.", "0.5", "mg", "No", "fever", "é", "😷",
    "[**Name 1**]", "Left leg:", ".", "?", ":", "(", " ", "  ", "\t", "\n", "\n\n", "\r\n", "\xa0",
    "\x0c", "\u2028", "2024-01-01:", "|", "[x]", "=====", "Lab", "03/02", "and", "STOP", "It", "##",
    "**", "a long line of prose that goes on until it has to be wrapped", "\x1c", "\r", ",", "Plan",
]  # fmt: skip


def pieces(note):
    return [note[snippet.start : snippet.end] for snippet in split(note)]


def assert_cut(marked, separator=" "):
    expected = [
        part.replace(separator, "\0").strip("\0 \n\r").replace("\0", separator)
        for part in marked.split("¦")[:-1]
    ]
    assert pieces(marked.replace("¦", "")) == expected


@pytest.mark.parametrize("marked", SENTENCES + FLAT)
def test_one_line_is_cut_where_a_reader_would_stop(marked):
    assert_cut(marked)


@pytest.mark.parametrize("marked", LINES)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\\.br\\", "  "])
def test_lines_are_cut_alike_whatever_stands_for_a_break(marked, newline):
    assert_cut(marked.replace("\n", newline), newline)


def test_a_tilde_between_lines_is_a_break():
    note = "FINDINGS:~Liver is normal.~Spleen is ~11 cm~~1. No ascites"
    assert pieces(note) == ["FINDINGS:", "Liver is normal.", "Spleen is ~11 cm", "1. No ascites"]


@pytest.mark.parametrize("note", WRAPPED)
def test_wrapping_moves_no_boundary(note):
    assert [piece.replace("\n", " ") for piece in pieces(note)] == pieces(note.replace("\n", " "))


def test_justified_prose_is_no_table():
    note = (
        "After  consent was  obtained,  the  patient was  prepped and  draped in\n"
        "sterile fashion.  Three large  mesh plugs  were used to  plug the  wide\n"
        "defect."
    )
    assert [piece.split()[-1] for piece in pieces(note)] == ["fashion.", "defect."]


def test_long_items_in_lower_case_are_not_taken_for_wrapping():
    items = [
        "metoprolol succinate (TOPROL-XL) 50 mg tablet, one by mouth daily",
        "lisinopril (ZESTRIL) 10 mg tablet, one by mouth every morning",
        "atorvastatin (LIPITOR) 40 mg tablet, one by mouth at bedtime",
    ]
    assert pieces("\n".join(items)) == items


def test_a_row_that_wraps_in_its_cell_is_one_snippet():
    rows = [
        "1)   ASPIRIN 81MG EC TAB TAKE ONE TABLET BY MOUTH EVERY     ACTIVE\n       DAY",
        "2)   GLYBURIDE 2.5MG TAB TAKE ONE TABLET BY MOUTH AT LUNCH  ACTIVE\n       AND SUPPER",
    ]
    assert pieces("\n".join(rows)) == rows


@pytest.mark.parametrize(
    ("note", "body"),
    [
        ("- Gout", "Gout"),
        ("12) Gout", "Gout"),
        ("1.No effusion.", "No effusion."),
        ("2.5 mg daily", "2.5 mg daily"),
        ("-ve for MRSA", "-ve for MRSA"),
        ("-Fever", "-Fever"),
        ("-Continue aspirin daily", "Continue aspirin daily"),
        ("-2 L overnight", "-2 L overnight"),
        ("- [x] Gout", "[x] Gout"),
    ],
)
def test_the_body_leaves_out_a_list_marker_and_nothing_else(note, body):
    assert note[split(note)[-1].body_start :] == body


@pytest.mark.parametrize("note", ["", " \n\t", "\ufeff"])
def test_a_blank_note_has_no_snippets(note):
    assert split(note) == []


@pytest.mark.parametrize("seed", range(4))
def test_snippets_are_in_order_and_hold_every_visible_character(seed):
    rng = random.Random(seed)
    for _ in range(500):
        note = "".join(rng.choice(PIECES) + rng.choice(["", " "]) for _ in range(rng.randrange(40)))
        snippets, reached = split(note), 0
        for snippet in snippets:
            assert reached <= snippet.start <= snippet.body_start < snippet.end <= len(note)
            assert not note[reached : snippet.start].strip()
            assert snippet.parent_start in {None, *(s.start for s in snippets if s.end <= reached)}
            assert bool(snippet.context.lead) == bool(
                snippet.context.frame or snippet.context.topic
            )
            reached = snippet.end
        assert not note[reached:].strip()
