"""A stratified sample of decided pairs, for a site to label."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.export.sources import with_source_text

REVIEW_SCHEMA = pa.schema(
    [
        ("s1", pa.string()),
        ("s2", pa.string()),
        ("score", pa.float64()),
        ("covers", pa.string()),
        ("section1", pa.string()),
        ("section2", pa.string()),
        ("verdict", pa.string()),
        ("model_score", pa.float64()),
        ("stratum", pa.string()),
        ("weight", pa.float64()),
        ("type2", pa.string()),
        ("note_id", pa.string()),
        ("start", pa.int64()),
    ]
)
# Most pairs are exact copies, and reading them teaches the least.
_EXACT = "copied, exact"
_EXACT_SHARE = 0.25
_HIGH_SCORE = 4.5
_NEW = "new"

Draw = tuple[list[dict], Counter[str]]


def draw(snippets: pa.Table, chosen: pa.Table, size: int) -> Draw:
    """One bucket's first `size` pairs of each stratum in a fixed random order, and the counts."""
    # Old words that are new for their occasion cannot be judged as a bare pair.
    unmatched = (pc.field("verdict") == _NEW) & pc.field("match").is_null()
    pairs = chosen.filter(pc.field("source_note_id").is_valid() | unmatched)
    names = ("note_id", "start", "verdict", "match", "score")
    rows = zip(*(pairs[name].to_pylist() for name in names), strict=True)
    ranked = sorted(
        (_rank(note_id, start), _stratum(*outcome), index)
        for index, (note_id, start, *outcome) in enumerate(rows)
    )
    counts: Counter[str] = Counter()
    drawn = []
    for _, stratum, index in ranked:
        counts[stratum] += 1
        if counts[stratum] <= size:
            drawn.append(index)
    sample = with_source_text(pairs.take(pa.array(drawn, pa.int64())), snippets)
    return [_review_row(row) for row in sample.to_pylist()], counts


def merge(draws: Iterable[Draw], size: int, nearest: Callable[[dict], dict | None]) -> pa.Table:
    """The sample in random order. A row's weight is the number of pairs that it stands for."""
    rows: list[dict] = []
    counts: Counter[str] = Counter()
    for drawn, counted in draws:
        counts += counted
        rows = _first_of_each([*rows, *drawn], dict.fromkeys(counts, size))
    rows, population = _pair_new(rows, counts, nearest)
    quotas = _allocate(Counter(row["stratum"] for row in rows), size)
    sample = _first_of_each(rows, quotas)
    # In order of rank, the rare strata would all come last.
    sample.sort(key=lambda row: _rank(row["note_id"], row["start"])[::-1])
    for row in sample:
        row["weight"] = round(population[row["stratum"]] / quotas[row["stratum"]], 6)
    return pa.Table.from_pylist(sample, REVIEW_SCHEMA)


def _pair_new(
    rows: list[dict], counts: Counter[str], nearest: Callable[[dict], dict | None]
) -> tuple[list[dict], dict[str, float]]:
    """Keep the new snippets that are like earlier text, and estimate how many the result has."""
    new = [row for row in rows if row["stratum"] == _NEW]
    paired = [
        row | {"s1": earlier["text"], "section1": _section(earlier["section_path"])}
        for row in new
        if (earlier := nearest(row))
    ]
    estimate = counts[_NEW] * len(paired) / max(len(new), 1)
    return [row for row in rows if row["stratum"] != _NEW] + paired, {**counts, _NEW: estimate}


def _section(path: list[str] | None) -> str:
    return " > ".join(path or ())


def _rank(note_id: str, start: int) -> bytes:
    return hashlib.blake2b(f"{start} {note_id}".encode(), digest_size=16).digest()


def _stratum(verdict: str, match: str | None, score: float | None) -> str:
    if verdict == "copied":
        return f"copied, {match}"
    if score is None or verdict != "paraphrase":
        return verdict
    return f"{verdict}, score {'from' if score >= _HIGH_SCORE else 'under'} {_HIGH_SCORE}"


def _review_row(row: dict) -> dict:
    return {
        "s1": row["source_text"],
        "s2": row["text"],
        "section1": _section(row["source_section_path"]),
        "section2": _section(row["section_path"]),
        "model_score": None if row["score"] is None else round(row["score"], 3),
        "stratum": _stratum(row["verdict"], row["match"], row["score"]),
        "type2": row["sentence_type"],
    } | {name: row[name] for name in ("verdict", "patient_id", "note_id", "start")}


def _first_of_each(rows: list[dict], quotas: dict[str, int]) -> list[dict]:
    room = dict(quotas)
    first = []
    for row in sorted(rows, key=lambda row: _rank(row["note_id"], row["start"])):
        if room[row["stratum"]]:
            room[row["stratum"]] -= 1
            first.append(row)
    return first


def _allocate(counts: Counter[str], size: int) -> dict[str, int]:
    """Even shares, with at least one row each. What a small stratum leaves goes to the others."""
    quotas = dict.fromkeys(sorted(counts), 1)
    for _ in range(min(size, counts.total()) - len(quotas)):
        unfilled = (name for name in quotas if quotas[name] < counts[name])
        neediest = min(unfilled, key=lambda s: quotas[s] / (_EXACT_SHARE if s == _EXACT else 1))
        quotas[neediest] += 1
    return quotas
