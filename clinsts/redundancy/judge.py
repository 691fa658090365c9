"""Put the retrieved pairs to the judge, as few of them as will do."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clinsts.redundancy.arrays import column
from clinsts.redundancy.retrieve import rough
from clinsts.redundancy.schema import JUDGED
from clinsts.scoring.base import MAX_SCORE
from clinsts.scoring.judge.model import Answer
from clinsts.scoring.judge.reading import Encoded
from clinsts.scoring.load import Models

SAME_WORDS = Answer(1.0, 0.0, MAX_SCORE)
OTHER_NUMBERS = Answer(0.0, 1.0, math.nan)
_ASKED_AT_ONCE = 4096  # enough to fill a GPU's batches


def judge_pairs(table: pa.Table, models: Models, stored: pa.Table | None = None) -> pa.Table:
    """Replace `pairs` by `between`, which names and weighs each, and `judged`, the answers.

    Rows are independent here, so the table may be any slice. What the snippets of `stored` were
    told is not asked again.
    """
    lists = column(table, "pairs")
    pairs, rows = lists.flatten(), pc.list_parent_indices(lists).to_numpy()
    keys, said = (pairs.field(name).to_numpy() for name in ("key", "said"))
    known = _stored_answers(stored)
    likeliest = np.flatnonzero(np.diff(rows, prepend=-1))
    _ask(pairs, likeliest, models, known)
    # Once a snippet is covered, only what was said after its source can matter.
    first = likeliest[np.searchsorted(rows[likeliest], rows)]
    covered = np.array([known[key].covered for key in keys[first].tolist()])
    is_first = ~pairs.field("is_repeat").to_numpy(zero_copy_only=False)
    is_covered = is_first & (covered >= models.judge.files.settings.cuts.covered)
    needed = ~is_covered | (said >= said[first])
    _ask(pairs, np.flatnonzero(needed), models, known)
    offsets = np.searchsorted(rows[needed], np.arange(len(table) + 1)).astype(np.int32)
    answers = pa.array([(key, *known[key]) for key in keys[needed].tolist()], JUDGED.value_type)
    between = pa.StructArray.from_arrays(pairs.flatten()[:3], ["earlier", "later", "related"])
    between = between.filter(needed)
    table = table.drop_columns("pairs")
    for name, values in (("between", between), ("judged", answers)):
        table = table.append_column(name, pa.ListArray.from_arrays(offsets, values))
    return table


def _stored_answers(stored: pa.Table | None) -> dict[int, Answer]:
    if stored is None:
        return {}
    fields = stored["judged"].combine_chunks().flatten().flatten()
    keys, *values = (field.to_pylist() for field in fields)
    return dict(zip(keys, map(Answer, *values), strict=True))


def _ask(pairs: pa.StructArray, rows: np.ndarray, models: Models, known: dict[int, Answer]) -> None:
    keys, firsts = np.unique(pairs.field("key").to_numpy()[rows], return_index=True)
    rows = np.sort(rows[firsts[[key not in known for key in keys.tolist()]]])
    for start in range(0, len(rows), _ASKED_AT_ONCE):
        _ask_some(pairs.take(rows[start : start + _ASKED_AT_ONCE]).to_pylist(), models, known)


def _ask_some(fresh: list[dict[str, Any]], models: Models, known: dict[int, Answer]) -> None:
    plain = (pair for pair in fresh if not pair["tokens"])
    known |= {pair["key"]: SAME_WORDS if pair["is_whole"] else OTHER_NUMBERS for pair in plain}
    fresh = [pair for pair in fresh if pair["tokens"]]
    encoded = [
        Encoded(p["tokens"], p["marks"], p["is_whole"], rough(p["related"]), p["is_repeat"])
        for p in fresh
    ]
    known |= zip(_keys(fresh), models.judge.answers(encoded), strict=True)
    cut = models.judge.files.settings.cuts.covered
    _second_opinion([pair for pair in fresh if known[pair["key"]].covered >= cut], models, known)


def _second_opinion(pairs: list[dict[str, Any]], models: Models, known: dict[int, Answer]) -> None:
    """A bundle's other models see what the judge would hide."""
    texts = [tuple(pair["texts"]) for pair in pairs]
    if models.similarity and pairs:
        for key, score in zip(_keys(pairs), models.similarity.score(texts), strict=True):
            known[key] = known[key]._replace(score=float(score))
    if models.coverage and pairs:
        for key, chance in zip(_keys(pairs), models.coverage.covers(texts), strict=True):
            if chance < models.coverage_threshold:
                known[key] = known[key]._replace(covered=min(float(chance), 0.49), score=math.nan)


def _keys(pairs: list[dict[str, Any]]) -> Iterable[int]:
    return (pair["key"] for pair in pairs)
