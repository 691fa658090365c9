import csv
import gzip
import json
import random
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from clinsts.errors import ClinstsError
from clinsts.export import forms
from clinsts.export.selection import Selection
from clinsts.export.templates import find_templates
from clinsts.export.writers import write_tables
from clinsts.report.report import ReportOptions, write_audit
from clinsts.scoring.pairs import read_pairs
from tests.report.charts import change, chart, paraphrase, scan_of

LOW, HIGH = "Takes furosemide 20 mg daily.", "Takes furosemide 40 mg daily."
FORM = "All questions were answered."


def rows_of(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_formulas_stay_text_in_csv_only(tmp_path):
    texts = ["=1+1", "+x", "- aspirin", "@x", "\t=x", "'=x", "'tis", "a;=b\n=c", None]
    table = pa.table({"text": texts, "score": [-1] * len(texts)})
    for name in ("a.csv", "a.jsonl.gz", "a.parquet"):
        assert write_tables(str(tmp_path / name), [table[:4], table[4:]]) == len(texts)
    cells = [row["text"] for row in rows_of(tmp_path / "a.csv")]
    assert cells == [*("'" + text for text in texts[:6]), "'tis", "a;=b\n=c", ""]
    assert (tmp_path / "a.csv").read_bytes().endswith(b'"a;=b\n=c",-1\r\n,-1\r\n')
    with gzip.open(tmp_path / "a.jsonl.gz") as lines:
        assert [json.loads(line) for line in lines] == table.to_pylist()
    assert pq.read_table(tmp_path / "a.parquet") == table


def test_a_failed_export_leaves_the_earlier_file(tmp_path):
    def tables():
        yield pa.table({"text": ["new"]})
        raise ClinstsError("gone")

    (path := tmp_path / "a.csv").write_text("old")
    with pytest.raises(ClinstsError):
        write_tables(str(path), tables())
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_note_nlp_rows_fit_the_model(tmp_path):
    long = "Word " * 80 + "end."
    first = chart({"text": f"PLAN: {long}", "note_id": "11"}, {"text": long, "note_id": "12"})
    scan = scan_of(first, chart({"text": LOW, "note_id": "13"}, patient="q"))
    forms.export_omop(scan, str(tmp_path / "a.parquet"), Selection())
    rows = pq.read_table(tmp_path / "a.parquet").to_pylist()
    assert [(row["note_nlp_id"], row["note_id"], row["offset"]) for row in rows] == [
        (1, 11, "6"),
        (2, 12, "0"),
        (3, 13, "0"),
    ]
    assert len(rows[1]) == 14 and len(rows[1]["lexical_variant"]) <= 250
    assert str(rows[1]["nlp_date"]) == "2024-03-01"
    assert rows[1]["term_modifiers"].startswith(
        "verdict=copied;redundant=true;match=exact;end=404;source_note_id=11;source_start=6"
    )


@pytest.mark.parametrize("least", [1, 3, 9])
def test_template_counts_equal_a_plain_count(least):
    rng = random.Random(least)
    lines = [f"Standard phrase {number}." for number in range(40)]
    said = [[rng.choices(lines, range(40), k=4) for _ in range(2)] for _ in range(20)]
    charts = (
        chart(*("PLAN:\n" + "\n".join(note) for note in notes), patient=f"p{number}")
        for number, notes in enumerate(said)
    )
    patients = Counter(line for first, second in said for line in {*first, *second})
    uses = Counter(line for first, second in said for line in first + second)
    found = find_templates(scan_of(*charts), least).to_pylist()
    expected = {line: (count, uses[line]) for line, count in patients.items() if count >= least}
    assert {row["text"]: (row["patients"], row["snippets"]) for row in found} == expected


def test_the_audit_sets_templates_apart_and_lists_old_values(tmp_path):
    def note(text, unit):
        return {"text": text, "kept": [("Unit", unit)]}

    links = {HIGH: change(LOW, "20 mg", "40 mg")}
    links |= {("n4", LOW): change(HIGH, "40 mg", "20 mg", "exact")}
    notes = [f"{LOW} {FORM}", f"{LOW} {FORM}", f"{HIGH} {HIGH}", LOW]
    patient = chart(*map(note, notes, ["ED", "=ICU", "ED", "=ICU"]), links=links)
    scan = scan_of(patient, chart(FORM, patient="q"))
    write_audit(scan, str(tmp_path / "audit.csv"), ReportOptions(by="unit", min_patients=2))
    icu, unnamed, ed = rows_of(tmp_path / "audit.csv")
    assert (icu["Unit"], icu["notes"], icu["outdated_snippets"]) == ("'=ICU", "2", "1")
    assert (int(icu["copied_characters"]), int(icu["template_characters"])) == (len(LOW), len(FORM))
    assert (ed["copied_characters"], ed["outdated_snippets"]) == ("0", "0")
    assert (unnamed["Unit"], float(unnamed["template_share"])) == ("(none)", 1)
    (old,) = rows_of(tmp_path / "audit-outdated.csv")
    assert (old["text"], old["replaced_text"], old["changes"]) == (
        LOW,
        HIGH,
        "dose: 40 mg -> 20 mg",
    )
    with pytest.raises(ClinstsError, match=r"Unit.*--keep-column"):
        write_audit(scan, str(tmp_path / "audit.csv"), ReportOptions(by="ward"))


def test_a_review_sample_is_a_weighted_pairs_file(tmp_path):
    links = {HIGH: change(LOW, "20", "40"), "- Nothing was left unanswered.": paraphrase(FORM)}
    notes = [f"{LOW} {FORM}", *[FORM] * 9, f"{HIGH}\n- Nothing was left unanswered."]
    charts = [chart(*notes, patient=f"p{number}", links=links) for number in range(12)]
    path = tmp_path / "review.csv"
    assert forms.export_review(scan_of(*charts), str(path), Selection(), 18) == 18
    rows = rows_of(path)
    weights = Counter()
    for row in rows:
        weights[row["verdict"]] += float(row["weight"])
    assert weights == pytest.approx({"copied": 108, "changed": 12, "paraphrase": 12})
    assert Counter(row["verdict"] for row in rows)["copied"] < 4
    assert {(row["score"], row["covers"]) for row in rows} == {("", "")}
    assert (FORM, "- Nothing was left unanswered.") in [pair.texts for pair in read_pairs(path)]
    forms.export_review(scan_of(*reversed(charts)), str(path), Selection(), 18)
    assert rows_of(path) == rows


def test_a_review_sample_pairs_new_text_so_that_missed_paraphrases_count(tmp_path):
    missed = "Short of breath climbing stairs."
    notes = ["Gets breathless climbing the stairs. Eats well.", f"{missed} Sleeps badly."]
    forms.export_review(scan_of(chart(*notes)), str(tmp_path / "review.csv"), Selection(), 10)
    (row,) = rows_of(tmp_path / "review.csv")
    assert (row["s1"], row["s2"]) == ("Gets breathless climbing the stairs.", missed)
    assert (row["verdict"], float(row["weight"])) == ("new", 1)


def test_a_template_is_the_same_in_any_place_of_a_list():
    spellings = (f"1. {FORM}", f"- {FORM.lower()}", FORM)
    charts = (chart(text, patient=f"p{number}") for number, text in enumerate(spellings))
    assert find_templates(scan_of(*charts), 3)["patients"].to_pylist() == [3]
