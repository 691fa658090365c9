"""Fourteen patients with the same story, which is more than a report shows whole."""

from tests.report.charts import change, chart, paraphrase, scan_of

LOW, HIGH = "Takes furosemide 20 mg daily.", "Takes furosemide 40 mg daily."
COUGH, SPUTUM = "Productive cough for three days.", "Brings up phlegm for three days."
APIXABAN = "Apixaban 5 mg twice daily"
MARKUP = '</script><!--<script><img src="x.png" onerror="document.title=1"> & {{ 7 * 7 }}'
ODD_ID = "</b>a&b=c #1+é%"
IDS = [*(f"mrn{number:02}" for number in range(13)), ODD_ID]

_PLAN = "PLAN:\n- Daily weights\n- Low salt diet"
_ROUNDS = "\n".join(f"Seen on round {number}." for number in range(30))


def texts(patient):
    pet = f"pet{IDS.index(patient):02}"
    return [
        f"Smiling 😀 today. {COUGH} {LOW}\nKeeps a {pet} at the café.\n\n{MARKUP}",
        f"Smiling 😀 today. {SPUTUM} {HIGH}\n{_ROUNDS}\n\n{_PLAN}\n- {APIXABAN}",
        f"{_ROUNDS}\n{LOW}\n\n{_PLAN}",
        "Went home.",
    ]


def one_chart(patient):
    links = {SPUTUM: paraphrase(COUGH), HIGH: change(LOW, "20 mg", "40 mg")}
    links[f"{patient}-3", LOW] = change(HIGH, "40 mg", "20 mg", "exact")
    author = "<b>Author</b>" if patient == ODD_ID else "resident"
    notes = ({"text": text, "author": author, "note_type": "<i>"} for text in texts(patient))
    return chart(*notes, patient=patient, links=links)


def ward():
    return scan_of(*map(one_chart, IDS))
