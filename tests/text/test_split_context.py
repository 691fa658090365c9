"""Headers, and the context that a snippet takes from where it stands."""

import pytest

from clinsts.text.split import Context, split


def find(note, words):
    at = note.rindex(words)
    return next(snippet for snippet in split(note) if snippet.start <= at < snippet.end)


def context(note, words):
    return find(note, words).context


# The last line is the same in both notes, and means something else.
FRAMED = [
    ("FAMILY HISTORY:", "PAST MEDICAL HISTORY:", "Adenocarcinoma of the colon, resected."),
    ("PMH", "Assessment", "Pneumonia"),
    ("Allergies", "Medications", "Penicillin 500 mg"),
    ("Stop\naspirin 81 mg\nContinue", "Continue\naspirin 81 mg\nStop", "warfarin 5 mg daily"),
    ("STOP", "CONTINUE", "warfarin 5 mg daily"),
    ("Stop taking these medications:", "Keep taking these medications:", "- Warfarin 5 mg"),
    ("STOP taking these medications\n", "CONTINUE these medications\n", "warfarin 5 mg tablet"),
    ("Discontinued medications\n", "Current medications\n", "Warfarin 5 mg"),
    ("Discontinued medications", "Current medications", "Warfarin 5 mg"),
    ("RIGHT LEG:\nPulses:", "LEFT LEG:\nPulses:", "Dorsalis pedis is absent."),
    ("Exam\nRight knee", "Exam\nLeft knee", "Small effusion."),
    ("03/02/2023", "04/19/2024", "Fell in the bathroom."),
    ("Events\nMarch 2, 2023", "Events\nApril 19, 2024", "Fell in the bathroom."),
    ("Blood culture drawn 2024-02-01:", "Blood culture drawn 2024-02-07:", "- Growing MRSA."),
    ("PART 1: LEFT BREAST CORE", "PART 1: RIGHT BREAST CORE", "A. DUCTAL CARCINOMA"),
    ("Lab  03/02  03/01", "Lab  03/03  03/02", "HGB  10.8*  11.0*"),
    ("Test | Admission | Discharge", "Test | Discharge | Admission", "Lactate | 4.1 | 1.2"),
    ("Drug\tTaking\tStopped", "Drug\tStopped\tTaking", "Metformin\tX"),
    ("ALLERGIES:", "COMPLICATIONS:", "None."),
    ("WARFARIN DOSE:", "LISINOPRIL DOSE:", "2.5 mg by mouth every evening"),
    ("g) Weapons in the home:", "g) Community resources:", "None"),
    ("Are restraints in use?", "Is the bed alarm on?", "Yes"),
    ("Asked about pain.", "Asked about fatigue.", "5/10"),
    ("Potassium is low.", "Magnesium is low.", "Will replete."),
    ("She took lisinopril.", "She took naproxen.", "It was stopped because of angioedema."),
    ("Warfarin 5 mg daily.", "Aspirin 81 mg daily.", "Held for the colonoscopy."),
    ("Her mother had asthma.", "The patient had asthma.", "She had a stroke at 60."),
    ("ASPIRIN 81MG TAB      ACTIVE", "GLYBURIDE 5MG TAB      ACTIVE", "  SIG: TAKE WITH FOOD"),
    ("[x] Start insulin", "[ ] Start insulin", "    Glargine 10 units nightly"),
]
UNDER_A_TOPIC = [
    ("PARKED ORDERS", "LIVE ORDERS", "heparin infusion"),
    ("PARKED", "ORDERS", "heparin infusion"),
    ("Parked orders", "Orders", "Heparin infusion"),
    ("Lungs:", "Abdomen:", "No guarding or rubs."),
    ("# Gout", "# Cellulitis", "- Swelling has gone down"),
    ("#Gout", "#Cellulitis", "-swelling has gone down"),
    ("# Gout: improving.", "# Cellulitis: improving.", "Walks to the door."),
    ("1. Gout", "1. Cellulitis", "   - Swelling has gone down"),
    ("HPI\n\nGout", "HPI\n\nAsthma", "No flares since March."),
    ("A/P\n\nGout\nAssessment", "A/P\n\nAsthma\nAssessment", "No flares since March."),
]
NEUTRAL = [
    "HPI:", "Assessment", "ASSESSMENT AND PLAN", "A/P", "O/E", "S:", "Interval", "24 hour events:",
    "Medications and follow-up", "Dear Dr. Okafor,", "Brief Hospital Course:", "## Plan",
    "**Exam:**", "CARDIOLOGY PROGRESS NOTE", "Nursing handover", "MEDICATIONS (as listed):",
    "Reason for visit", "CONTINUE these medications which have NOT CHANGED",
]  # fmt: skip
CONTENT = [
    "NPO", "NKDA", "DNR/DNI", "Full code", "NIHSS 14", "PE", "Wound care", "Physical therapy",
    "Continue home medications", "Hold home medications", "Seasonal allergies", "Diuretic ceased",
    "Discharge home today", "Allergies: penicillin", "FH: father had colon cancer",
    "Right knee pain", "Date of service: 03/02/2023", "Antibiotics discontinued",
    "L effusion on imaging",
]  # fmt: skip


@pytest.mark.parametrize(("one", "other", "line"), FRAMED)
def test_the_frame_differs_where_the_meaning_does(one, other, line):
    first, second = (context(f"{above}\n{line}", line.strip()) for above in (one, other))
    assert first.frame != second.frame and first.lead != second.lead


@pytest.mark.parametrize(("one", "other", "line"), UNDER_A_TOPIC)
def test_the_topic_differs_where_the_meaning_may(one, other, line):
    first, second = (context(f"{above}\n{line}", line.strip()) for above in (one, other))
    assert first.topic != second.topic and first.frame == second.frame == ""


@pytest.mark.parametrize("header", NEUTRAL)
def test_a_neutral_header_gives_no_context(header):
    note = f"FAMILY HISTORY:\nGout in an uncle.\n\n{header}\nAspirin 81 mg daily"
    assert find(note, header).is_header and context(note, "Aspirin") == Context()


@pytest.mark.parametrize("line", CONTENT)
def test_content_is_no_header_and_frames_nothing(line):
    note = f"PLAN\nWalks with a frame\n{line}\nAspirin 81 mg daily"
    assert not find(note, line[-2:] + "\nAspirin").is_header
    assert context(note, "Aspirin").frame == ""


def test_a_flattened_note_keeps_its_frames():
    assert (
        context("STOP  warfarin 5 mg daily  CONTINUE  aspirin 81 mg", "warfarin").frame == "stopped"
    )
    assert context("STOP  aspirin 81 mg  CONTINUE  warfarin 5 mg daily", "warfarin") == Context()


def test_spacing_alone_tells_which_column_is_ticked():
    titles = "Drug        Taking    Stopped\n"
    assert context(titles + "Metformin   X", "Metformin").lead == "Drug | Taking"
    assert context(titles + "Metformin             X", "Metformin").lead == "Drug | Stopped"


def test_a_tick_that_moves_under_no_titles_changes_the_frame():
    notes = "Home list  Metformin   X", "Home list  Metformin             X"
    assert len({context(note, "Metformin").frame for note in notes}) == 2


def test_a_label_governs_its_paragraph_and_what_is_indented_under_it():
    note = "ALLERGIES: Penicillin. Sulfa drugs give a rash.\n    Codeine\nAspirin 81 mg daily"
    frames = [snippet.context.frame for snippet in split(note)[1:]]
    assert frames == ["allergy", "allergy", "allergy", ""]


@pytest.mark.parametrize(
    "opening",
    [
        "PHYSICAL EXAM: Comfortable at rest.\nVS: BP 120/80\n",
        "PHYSICAL EXAM: Comfortable at rest.\n\nSkin: warm and dry\n\n",
        "PHYSICAL EXAM:\nGENERAL: Comfortable at rest.\nVITAL SIGNS: BP 120/80\n",
        "PHYSICAL EXAM: VITAL SIGNS: BP 120/80.\nGENERAL: Comfortable at rest.\n",
    ],
)
def test_an_examination_holds_its_systems_and_no_more(opening):
    note = f"{opening}HEENT: sclerae clear\nASSESSMENT: Viral illness.\nDiet: regular"
    assert find(note, "HEENT").section_path == ("PHYSICAL EXAM",)
    assert find(note, "Viral").section_path == ("ASSESSMENT",)
    assert find(note, "Diet").section_path == ()


@pytest.mark.parametrize(
    ("after", "frame"),
    [
        ("\n  Did the patient bring her walker to the clinic? Yes\n", ""),
        ("\nThe pharmacist will go through the list before she leaves.\n", ""),
        ("\n  SOCIAL HISTORY:", ""),
        ("--------\n\n-Current outpatient medications:", ""),
        ("", "allergy"),
        ("\n  Medications:", "allergy"),
        ("\n  Environmental triggers:", "allergy"),
        ("\nShe had a rash with the next one in her childhood.\n", "allergy"),
        ("\nShe was told by her last doctor to mention these.", "allergy"),
        ("\nCodeine made her very sick after her knee operation.\n", "allergy"),
        ("The list was checked with the patient at the bedside today.\n", "allergy"),
    ],
)
def test_a_list_of_allergies_ends_only_where_the_note_plainly_moves_on(after, frame):
    note = f"ALLERGIES:\nPenicillin, Latex\n{after}\nIbuprofen"
    assert context(note, "Latex").frame == "allergy" and context(note, "Ibuprofen").frame == frame


def test_capitals_make_no_header_in_a_note_of_capitals():
    note = "PLAN:\nBED REST\nWOUND CARE\nASPIRIN 81 MG DAILY"
    assert not find(note, "WOUND").is_header and context(note, "ASPIRIN") == Context()


def test_a_problem_holds_its_own_headers_and_no_more():
    note = "A/P\n\nGout\nAssessment\nNo flares.\nPlan\nCheck urate.\n\nAsthma\nPlan\nCheck FEV1."
    assert (context(note, "urate").topic, context(note, "FEV1").topic) == ("gout", "asthma")


def test_a_sentence_that_names_its_relative_needs_no_frame():
    assert context("FAMILY HISTORY:\nMother had breast cancer.", "Mother") == Context()


def test_a_date_at_the_head_of_a_letter_does_not_frame_it():
    assert context("03/02/2023\n\nDear Dr. Lee,\nShe has gout.", "She") == Context()


def test_a_snippet_knows_its_headers_and_its_parent():
    note = "EXAM:\nRight leg:\nNo edema.\n\nPLAN:\n1. Gout\n   - Start colchicine"
    assert find(note, "No edema").section_path == ("EXAM", "Right leg")
    assert find(note, "colchicine").section_path == ("PLAN",)
    assert find(note, "colchicine").parent_start == find(note, "Gout").start


def test_a_lead_stays_short_after_a_long_sentence():
    lent = context("Potassium " + "and so on " * 5000 + "is low. Will replete.", "Will")
    assert lent.lead.startswith("Potassium") and len(lent.lead) + len(lent.frame) < 200
