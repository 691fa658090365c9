"""How many of the audit's leads are sound.

python benchmarks/audit_leads.py CHARTS_DIR|NOTES.jsonl... [--show]

In labelled charts, a pasted-back lead is sound if its line is labelled D, and only totals are
printed. Other notes have their leads labelled in data/audit_leads.tsv; --show lists those it lacks.
"""

import argparse
import csv
from collections import Counter
from pathlib import Path

from briefs import read, words

import clinsts
from clinsts.report.leads import find_leads

LABELS = Path(__file__).parent / "data" / "audit_leads.tsv"


def pasted_back(chart: Path) -> list[tuple[str, str]]:
    """The note id and words of each D line that repeats an earlier line."""
    seen, found = set(), []
    for block in chart.read_text("utf-8").split("@note ")[1:]:
        head, *body = filter(str.strip, block.splitlines())
        for label, text, *_ in (line.split("|") for line in body):
            if label == "D" and words(text) in seen:
                found.append((head.split()[0], words(text)))
            seen.add(words(text))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", type=Path)
    parser.add_argument("--show", action="store_true")
    args = parser.parse_args()
    with LABELS.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t")
        labels = {(row["note_id"], int(row["start"]), row["kind"]): row["label"] for row in rows}
    for source in args.sources:
        counts: Counter[str] = Counter()
        for notes, _ in read(source):
            chart = clinsts.Chart(notes)
            stale = pasted_back(source / f"{notes[0]['patient_id']}.txt") if source.is_dir() else []
            counts["lines labelled as pasted back"] += len(stale)
            for lead in find_leads(chart.notes, chart.snippets).to_pylist():
                label = labels.get((lead["note_id"], lead["start"], lead["kind"]), "unlabelled")
                if source.is_dir() and lead["kind"] == "outdated":
                    is_stale = any(
                        note == lead["note_id"] and words(lead["text"]) in line
                        for note, line in stale
                    )
                    label = "sound" if is_stale else "unsound"
                elif label == "unlabelled" and args.show and not source.is_dir():
                    print(lead)
                counts[f"{lead['kind']} {label}"] += 1
        print(f"{source.name}: {dict(sorted((+counts).items()))}", flush=True)


if __name__ == "__main__":
    main()
