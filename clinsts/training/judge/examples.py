"""Read the judge's training pairs from contrast sets, updates, entailment files and scored pairs.

training_data/README.md gives the formats.
"""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from clinsts.errors import ClinstsError
from clinsts.scoring.pairs import Pair, read_text

# The answers that count as right: covered, changed, new.
Answers = tuple[bool, bool, bool]
COVERED: Answers = (True, False, False)
CHANGED: Answers = (False, True, False)
NEW: Answers = (False, False, True)
NOT_COVERED: Answers = (False, True, True)
NOT_CHANGED: Answers = (True, False, True)
ANY: Answers = (True, True, True)
_NLI = {"entailment": COVERED, "contradiction": CHANGED, "neutral": NEW}
# A pair with no score of its own is nudged towards the one that its kind would get.
_NUDGE = 0.1
_SAME, _NEARLY, _DIFFERS, _APART = 4.9, 3.8, 3.1, 1.8


class Example(NamedTuple):
    """`share` is how often it is drawn: the pairs of one line overlap, and some are easy."""

    earlier: str
    later: str
    answers: Answers
    share: float = 1.0
    score: float = 0.0
    score_weight: float = 0.0

    @property
    def texts(self) -> tuple[str, str]:
        return self.earlier, self.later


def from_contrasts(path: str) -> Iterator[Example]:
    for earlier, same, both, changed, _, adds, other in read_lines(path, 7):
        if both not in ("0", "1"):
            raise ClinstsError(
                f"{path} has a line whose third field is not 0 or 1. Give no header, and no quotes."
            )
        is_equal = both == "1"
        alike = _SAME if is_equal else _NEARLY
        yield Example(earlier, same, COVERED, 1.0, alike, _NUDGE)
        yield Example(same, earlier, COVERED if is_equal else NEW, 0.8, alike, _NUDGE)
        yield Example(adds, same, COVERED, 0.2, _NEARLY, _NUDGE)
        yield Example(earlier, changed, CHANGED, 1.0, _DIFFERS, _NUDGE)
        yield Example(same, changed, CHANGED, 0.3, _DIFFERS, _NUDGE)
        yield Example(changed, same, CHANGED, 0.2, _DIFFERS, _NUDGE)
        yield Example(earlier, adds, NEW, 0.8, _NEARLY, _NUDGE)
        yield Example(same, adds, NEW, 0.15, _NEARLY, _NUDGE)
        yield Example(earlier, other, NEW, 0.35, _APART, _NUDGE)
        if is_equal:
            yield Example(adds, earlier, COVERED, 0.25, _NEARLY, _NUDGE)
            yield Example(changed, earlier, CHANGED, 0.35, _DIFFERS, _NUDGE)


def from_updates(path: str) -> Iterator[Example]:
    for earlier, update, beside, part, nearly, _ in read_lines(path, 6):
        yield Example(earlier, update, CHANGED, 0.9)
        yield Example(update, earlier, CHANGED, 0.2)
        yield Example(earlier, beside, NEW, 0.6)
        yield Example(beside, earlier, NEW, 0.1)
        yield Example(earlier, part, COVERED)
        yield Example(earlier, nearly, NOT_COVERED)


def related_pairs(contrasts: Sequence[str], updates: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Pairs in which the later text repeats or changes the earlier."""
    for earlier, same, _, changed, *_ in (line for f in contrasts for line in read_lines(f, 7)):
        yield from ((earlier, same), (earlier, changed))
    for earlier, update, _, part, *_ in (line for f in updates for line in read_lines(f, 6)):
        yield from ((earlier, update), (earlier, update), (earlier, part))


def from_entailments(path: str) -> Iterator[Example]:
    rows = csv.DictReader(read_text(path).splitlines(), delimiter="\t")
    if not {"premise", "hypothesis", "label"} <= set(rows.fieldnames or ()):
        raise ClinstsError(f"{path} needs the tab-separated columns premise, hypothesis and label.")
    for row in rows:
        if row["label"] in _NLI:
            yield Example(row["premise"], row["hypothesis"], _NLI[row["label"]])


def from_pair(pair: Pair, both_orders: bool) -> Iterator[Example]:
    """A review sample labels one order only, so `both_orders` is false for it."""
    score, weight = pair.score or 0.0, float(pair.score is not None)
    for first, texts in (("1", pair.texts), ("2", pair.texts[::-1]))[: 1 + both_orders]:
        if pair.covers is not None:
            # What the later text covers, it only adds to.
            kept = NOT_COVERED if pair.covers == "no" else NEW
            answers = COVERED if pair.covers in ("both", first) else kept
            yield Example(*texts, answers, 1.0, score, weight)
        elif weight:
            yield Example(*texts, ANY, 0.5, score, weight)


def read_lines(path: str, width: int) -> Iterator[list[str]]:
    for number, line in enumerate(read_text(path).splitlines(), 1):
        fields = [field.strip() for field in line.rstrip().split("\t")]
        if any(fields) and (len(fields) != width or not all(fields)):
            raise ClinstsError(
                f"{Path(path)}, line {number}: give {width} tab-separated fields, none empty."
            )
        if any(fields):
            yield fields
