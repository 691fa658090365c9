"""Tokens that a brief saves, and the lines that it keeps, beside keeping the end of the chart.

python benchmarks/briefs.py CHARTS_DIR|NOTES.jsonl... [--tokenizer NAME]

It prints only totals. In labelled charts it looks for the N and D lines; in notes with no labels,
for each distinct line. A line is kept if its words stand in the text, in order and together.
"standing" is the N and D lines that no later line changes, in their own words or a P line's.
"""

import argparse
import json
import re
import tempfile
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gold

import clinsts
from clinsts.export.tokens import token_counter

Row = dict[str, Any]
Count = Callable[[str], int]
# A label, and the wordings of which any will do.
Wanted = tuple[str, list[str]]

SHARES = (0.5, 0.25)
MARK = re.compile(r"\[(?:outdated|dropped)[^\]]*\]")


def read(source: Path) -> Iterator[tuple[list[Row], list[Wanted]]]:
    """Each patient's notes in order, and the lines to look for."""
    with tempfile.TemporaryDirectory() as scratch:
        if source.is_dir():
            gold.make(source, Path(scratch))
        notes = rows(Path(scratch, "notes.jsonl") if source.is_dir() else source)
    patients = defaultdict(list)
    for note in sorted(notes, key=lambda note: note["timestamp"]):
        patients[note["patient_id"]].append(note)
    for patient, chart in patients.items():
        if source.is_dir():
            yield chart, labelled_lines(source / f"{patient}.txt")
        else:
            distinct = {words(line) for note in chart for line in note["text"].splitlines()}
            yield chart, [("distinct", [line]) for line in distinct if line.strip()]


def labelled_lines(chart: Path) -> list[Wanted]:
    wanted, first, standing = [], {}, {}
    for block in chart.read_text("utf-8").split("@note ")[1:]:
        head, *body = filter(str.strip, block.splitlines())
        for number, line in enumerate(body, 1):
            label, text, *source = line.split("|")
            place, origin = f"{head.split()[0]}:{number}", first.get("".join(source).strip())
            first[place] = origin if label in "CP" else place
            if label in "ND":
                wanted.append((label, [text]))
                standing[place] = [text]
                standing.pop(origin if label == "D" else None, None)
            elif label == "P" and origin in standing:
                standing[origin].append(text)
    return wanted + [("standing", forms) for forms in standing.values()]


def rows(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def words(text: str) -> str:
    bare = re.sub(r"(?m)^\s*\d{1,2}[.)]\s", " ", MARK.sub(" ", text))
    return " " + " ".join(re.findall(r"[^\W_]+", bare.casefold())) + " "


def longest_end(parts: list[str], budget: int, count: Count) -> str:
    places = range(len(parts))
    start = bisect_left(places, True, key=lambda at: count("".join(parts[at:])) <= budget)
    return "".join(parts[start:])


def texts(notes: list[Row], tokenizer: str | None) -> Iterator[tuple[str, str, str]]:
    """(budget, method, text). Whole notes get the heading that a brief gives them."""
    count, chart = token_counter(tokenizer), clinsts.Chart(notes)
    whole = [
        f"== {note['timestamp'][:16].replace('T', ' ')}, {note['note_type']}, note "
        f"{note['note_id']}\n" + "\n".join(note["text"].strip().splitlines()) + "\n\n"
        for note in notes
    ]
    yield "none", "every note", "".join(whole)
    budgets = {"the brief's size": count(clinsts.brief(chart))}
    budgets |= {f"{share:.0%}": int(share * count("".join(whole))) for share in SHARES}
    for name, budget in budgets.items():
        yield name, "brief", clinsts.brief(chart, max_tokens=budget, tokenizer=tokenizer)
        yield name, "last notes", longest_end(whole, budget, count)
        yield name, "last lines", longest_end("".join(whole).splitlines(True), budget, count)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", type=Path)
    parser.add_argument("--tokenizer", default="openai-community/gpt2")
    args = parser.parse_args()
    for source in args.sources:
        totals: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        wanted: Counter[str] = Counter()
        for notes, lines in read(source):
            wanted.update(label for label, _ in lines)
            for budget, method, text in texts(notes, args.tokenizer):
                held = words(text)
                kept = (name for name, forms in lines if any(words(f) in held for f in forms))
                totals[budget, method].update(kept)
                totals[budget, method]["tokens"] += token_counter(args.tokenizer)(text)
        every = totals["none", "every note"]["tokens"]
        print(f"{source.name}: {every:,} tokens; lines {dict(wanted)}")
        for (budget, method), found in totals.items():
            shares = ", ".join(f"{k} {found[k] / n:.1%}" for k, n in sorted(wanted.items()))
            print(f"  {budget:<17}{method:<11}saved {1 - found['tokens'] / every:5.1%}; {shares}")


if __name__ == "__main__":
    main()
