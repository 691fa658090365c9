"""For each repeat, the lines said since it was last said that look opposed to it."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from clinsts.redundancy.arrays import NONE, column, is_among, spread
from clinsts.redundancy.chart import Charts
from clinsts.redundancy.near_lines.tags import DRUG, Tags

_FOLLOWED = 50  # for each term: this many first sayings, and as many repeats
_MOST_PAIRS = 200_000  # at once


def suspects(chart: Charts) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Some at a time, and by row: repeats, their suspects, and whether each swaps one term."""
    rows = _rows_that_matter(chart)
    wordings, numbers = np.unique(chart.wordings[rows], return_inverse=True)
    tags = Tags(column(chart.table, "said").take(wordings), chart.mesh)
    said_in = np.unique(chart.notes[rows].astype(np.int64) << 32 | numbers)
    before = np.where(chart.before[rows] == NONE, NONE, np.searchsorted(rows, chart.before[rows]))
    for at, others in _sharing_a_term(tags, numbers, before):
        then = chart.notes[rows[before[at]]].astype(np.int64)
        # Two lines that stood side by side are seldom an old and a new value.
        is_beside = (then != chart.notes[rows[at]]) & is_among(then << 32 | others, said_in)
        at, others = at[~is_beside], others[~is_beside]
        is_opposed, is_edit = tags.opposed(numbers[at], others)
        yield rows[at[is_opposed]], wordings[others[is_opposed]], is_edit[is_opposed]


def _rows_that_matter(chart: Charts) -> np.ndarray:
    """Those from one saying of any wording to its next."""
    repeats, size = np.flatnonzero(chart.before != NONE), len(chart.before) + 1
    edges = np.bincount(chart.before[repeats], None, size) - np.bincount(repeats + 1, None, size)
    return np.flatnonzero((np.cumsum(edges)[:-1] > 0) & (chart.wordings != NONE))


def _sharing_a_term(
    tags: Tags, wordings: np.ndarray, before: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Pairs of a repeat's row and a wording that was said between `before` and that row."""
    counts = tags.counts[wordings]
    starts, rows = np.cumsum(counts) - counts, np.repeat(np.arange(len(wordings)), counts)
    uses = tags.tags[spread(tags.starts[wordings], counts)]
    order = np.sort(uses << 32 | np.arange(len(uses))) & 0xFFFFFFFF  # by tag, and then by row
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    asking = np.flatnonzero((before[rows] != NONE) & (tags.sorts[uses] <= DRUG))
    at = rows[asking]
    since, until = places[asking - starts[at] + starts[before[at]]] + 1, places[asking]
    # A line that is copied every day must not crowd out one that was said once, so each has a list.
    is_first = before[rows[order]] == NONE
    said = wordings[rows[np.concatenate([order[is_first], order[~is_first]])]]
    firsts = np.concatenate([[0], np.cumsum(is_first)])
    low, high = (np.column_stack([firsts[p], firsts[-1] + p - firsts[p]]) for p in (since, until))
    lengths = np.minimum(high - low, _FOLLOWED)
    totals = lengths.sum(axis=1)
    cuts = np.flatnonzero(np.diff(np.cumsum(totals) // _MOST_PAIRS, prepend=-1))
    for a, b in pairwise([*cuts, len(at)]):
        others = said[spread((high[a:b] - lengths[a:b]).ravel(), lengths[a:b].ravel())]
        pairs = np.unique(np.repeat(at[a:b], totals[a:b]) << 32 | others)
        yield pairs >> 32, pairs & 0xFFFFFFFF
