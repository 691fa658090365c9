"""Lay pairs out in batches. A pair's own length fixes its padding, whatever its neighbours are."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from clinsts.scoring.judge.reading import Encoded


def batches(pairs: Sequence[Encoded], step: int, tokens: int) -> Iterator[tuple[list[int], int]]:
    """The places of each batch's pairs, and its width, which is a multiple of `step`."""
    by_width = defaultdict(list)
    for at, pair in enumerate(pairs):
        by_width[-(-len(pair.tokens) // step) * step].append(at)
    for width, members in by_width.items():
        size = max(1, tokens // width)
        yield from ((members[at : at + size], width) for at in range(0, len(members), size))


def block(pairs: Sequence[Encoded], width: int, rows: int = 0) -> np.ndarray:
    """Three tables, with a row for each pair: its tokens, its marks, and 1 where it is real."""
    tables = np.zeros((3, max(rows, len(pairs)), width), np.int64)
    for row, (tokens, marks, *_) in enumerate(pairs):
        length = len(tokens)
        tables[0, row, :length], tables[1, row, :length], tables[2, row, :length] = tokens, marks, 1
    return tables
