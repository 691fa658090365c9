"""Small array idioms that the stages share."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

NONE = -1


def column(table: pa.Table, name: str) -> pa.Array:
    """`combine_chunks` would copy even a single chunk."""
    return table[name].chunk(0) if table[name].num_chunks == 1 else table[name].combine_chunks()


def mapped(change: Callable[[str], str], texts: pa.Array) -> pa.Array:
    """`change` is called once for each distinct text."""
    distinct = texts.dictionary_encode()
    changed = map(change, distinct.dictionary.to_numpy(zero_copy_only=False).tolist())
    return pa.array(list(changed), pa.string()).take(distinct.indices)


def first_alike(*columns: pa.Array | np.ndarray) -> np.ndarray:
    """For each row, the first that has the same values. A NumPy column holds small numbers."""
    numbers = np.zeros(len(columns[0]), np.int64)
    for values in columns:
        codes = values if isinstance(values, np.ndarray) else _numbered(values)
        numbers = _numbered(pa.array(numbers << 32 | codes)).astype(np.int64)
    # Numbers are given in the order of first sight.
    return np.flatnonzero(np.diff(np.maximum.accumulate(numbers), prepend=-1))[numbers]


def spread(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The ranges that have these starts and lengths, one after another."""
    return np.repeat(starts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())


def is_among(values: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    return ordered.take(np.searchsorted(ordered, values), mode="clip") == values


def _numbered(values: pa.Array) -> np.ndarray:
    return values.dictionary_encode().indices.to_numpy()
