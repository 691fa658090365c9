"""Read files of sentence pairs, with every score rescaled to 0-5."""

import math
import re
from dataclasses import dataclass, replace
from pathlib import Path

from clinsts.errors import ClinstsError
from clinsts.scoring.base import MAX_SCORE
from clinsts.scoring.pair_layouts import Record, read_records, to_number

COVERS = ("both", "1", "2", "no")
# A review sample asks only whether s1 covers s2.
COVERS_SYNONYMS = {"yes": "1", "true": "1", "0": "no", "false": "no"}
# Exports put this apostrophe before text that a spreadsheet would run as a formula.
FORMULA_GUARD = re.compile(r"^'(?='*[=+\-@\t\r])")


@dataclass(frozen=True)
class Pair:
    """`covers` names the sentence that says all the other does: both, 1, 2 or no."""

    s1: str
    s2: str
    score: float | None = None
    covers: str | None = None
    type1: str | None = None
    type2: str | None = None

    @property
    def texts(self) -> tuple[str, str]:
        return self.s1, self.s2


def read_pairs(path: str | Path, gold: str | Path | None = None) -> list[Pair]:
    """Read our CSV, n2c2, STS Benchmark, SemEval, SICK or BIOSSES; `gold` has a score a line."""
    pairs = []
    for line, record in read_records(read_text(path), str(path)):
        try:
            pairs.append(_to_pair(record))
        except ValueError as error:
            raise ClinstsError(f"{path}, line {line}: {error}.") from None
    if not pairs:
        raise ClinstsError(f"{path} holds no pairs. Give a CSV file with the columns s1 and s2.")
    return pairs if gold is None else _with_gold(pairs, gold)


def read_text(path: str | Path) -> str:
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ClinstsError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise ClinstsError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def _to_pair(record: Record) -> Pair:
    cells = {name: FORMULA_GUARD.sub("", cell).strip() for name, cell in record.cells.items()}
    if not (cells.get("s1") and cells.get("s2")):
        raise ValueError("a sentence is missing. Fill it in or remove the row")
    ratings = [_rescale(cell, record.scale) for cell in record.ratings if cell.strip()]
    return Pair(
        s1=cells["s1"],
        s2=cells["s2"],
        score=math.fsum(ratings) / len(ratings) if ratings else None,
        covers=_covers(cells.get("covers", "")),
        type1=_sentence_type(cells.get("type1", "")),
        type2=_sentence_type(cells.get("type2", "")),
    )


def _rescale(cell: str, scale: tuple[float, float]) -> float:
    low, high = scale
    rating = to_number(cell)
    if rating is None or not low <= rating <= high:
        raise ValueError(f"the score is not a number from {low:g} to {high:g}. Correct it")
    return (rating - low) * (MAX_SCORE / (high - low))


def _covers(cell: str) -> str | None:
    label = cell.lower().removesuffix(".0")  # A spreadsheet takes 1 and 2 for numbers.
    label = COVERS_SYNONYMS.get(label, label)
    if label in ("", "disputed"):
        return None
    if label not in COVERS:
        raise ValueError(f"covers must be one of {', '.join(COVERS)}, disputed or empty")
    return label


def _with_gold(pairs: list[Pair], gold: str | Path) -> list[Pair]:
    scores = []
    for line, cell in enumerate(read_text(gold).split("\n"), 1):
        try:
            scores += [_rescale(cell, (0, MAX_SCORE))] if cell.strip() else []
        except ValueError as error:
            raise ClinstsError(f"{gold}, line {line}: {error}.") from None
    if len(scores) != len(pairs):
        raise ClinstsError(
            f"{gold} has {len(scores)} scores for {len(pairs)} pairs. Give one score a line."
        )
    return [replace(pair, score=score) for pair, score in zip(pairs, scores, strict=True)]


def _sentence_type(cell: str) -> str | None:
    return None if cell.lower() in ("", "disputed") else cell.upper()
