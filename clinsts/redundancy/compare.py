"""The verdict for one pair of texts, by the rules that decide an archive."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from clinsts.errors import ClinstsError
from clinsts.redundancy.policy import Policy
from clinsts.redundancy.schema import CHANGED, COPIED, HEADER, NEW, PARAPHRASE, Change
from clinsts.redundancy.stages import decide_notes
from clinsts.scoring.base import MAX_SCORE
from clinsts.scoring.load import Models, load_models
from clinsts.text.site import read_site

_Row = dict[str, Any]


@dataclass(frozen=True)
class Comparison:
    """What the later text is to the earlier. `score` is their similarity, from 0 to 5."""

    verdict: str
    redundant: bool
    score: float
    changes: tuple[Change, ...]
    reasons: tuple[str, ...]
    confidence: float | None = None


def compare(
    earlier: str,
    later: str,
    model: str | Path | None = None,
    threshold: float | None = None,
    site: str | Path | None = None,
) -> Comparison:
    """Decide whether `later` repeats or changes `earlier`, as if both were written on one day."""
    if not (earlier.strip() and later.strip()):
        raise ClinstsError("One of the two texts is empty. Give the earlier text, then the later.")
    if threshold is not None and not 0 <= threshold <= MAX_SCORE:
        raise ClinstsError(f"The threshold is {threshold}. Give a score from 0 to 5.")
    policy = Policy(threshold=threshold, site=read_site(site))
    return compare_pairs([(earlier, later)], load_models(model), policy)[0]


def compare_pairs(
    pairs: Sequence[tuple[str, str]], models: Models, policy: Policy
) -> list[Comparison]:
    if not pairs:
        return []
    notes = {
        "patient_id": [str(number) for number in range(len(pairs)) for _ in "ab"],
        "note_id": [f"{number}{turn}" for number in range(len(pairs)) for turn in "ab"],
        "timestamp": [0] * 2 * len(pairs),
        "text": [text for pair in pairs for text in pair],
    }
    by_note: defaultdict[str, list[_Row]] = defaultdict(list)
    for row in decide_notes(pa.table(notes), policy, models).to_pylist():
        if row["verdict"] != HEADER:
            by_note[row["note_id"]].append(row)
    scores = (models.similarity or models.judge).score(pairs)
    return [_summarize(by_note[f"{n}b"], float(score)) for n, score in enumerate(scores)]


def _summarize(rows: list[_Row], score: float) -> Comparison:
    """A text of several sentences is redundant only if each of them is."""
    verdicts = {row["verdict"] for row in rows}
    verdict = next((v for v in (CHANGED, NEW, PARAPHRASE, COPIED) if v in verdicts), HEADER)
    changes = tuple(Change(**change) for row in rows for change in row["changes"])
    reasons = [_describe(change) for change in changes]
    reasons += [_reason(row) for row in rows if row["verdict"] == verdict != CHANGED]
    if len(rows) == 1 and verdict == PARAPHRASE:
        score = rows[0]["score"]
    score = MAX_SCORE if verdict == COPIED and rows else score
    known = (row["confidence"] for row in rows if row["verdict"] == verdict)
    sure = min((value for value in known if value is not None), default=None)
    redundant = verdict in (COPIED, PARAPHRASE)
    return Comparison(verdict, redundant, score, changes, tuple(dict.fromkeys(reasons)), sure)


def _describe(change: Change) -> str:
    if change.before is change.after is None:
        return f"kept for its {change.kind}"
    if change.before is None:
        return f"{change.kind} added: {change.after}"
    if change.after is None:
        return f"{change.kind} dropped: {change.before}"
    return f"{change.kind}: {change.before} -> {change.after}"


def _reason(row: _Row) -> str:
    if row["verdict"] == COPIED:
        return "the same words"
    if row["verdict"] == NEW:
        return "the earlier text was not found to say all of this"
    if row["scorer"] == "normalizer":
        return "the same words once shorthand, brands and synonyms are spelled alike"
    return "the judge finds that the earlier text says all of this, and no exact fact differs"
