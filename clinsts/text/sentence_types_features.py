"""Hashed features of sentences, so that weights fitted to them hold no text."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clinsts.text.normalize.codes import WordCodes

_BITS = 17
DIMENSIONS = 2**_BITS
_MAX_CHARACTERS = 2_000
_TOKEN = re.compile(r"[^\W\d_]+|\d+|[:/%]")
_HASHES_PER_WORD = 4


class Features(NamedTuple):
    """A sparse matrix with a row of unit length for each sentence, sorted by row."""

    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray


def hashed_features(texts: Sequence[str] | pa.Array) -> Features:
    """Words, their beginnings and endings, and pairs of words."""
    clipped = pc.utf8_slice_codeunits(pa.array(texts, pa.string()), 0, _MAX_CHARACTERS)
    codes, counts = _HASHES.of(clipped)
    words = counts // _HASHES_PER_WORD
    ends = np.cumsum(words)
    hashes = np.insert(codes.reshape(-1, _HASHES_PER_WORD), ends - words, _word_hashes("^"), axis=0)
    following = np.roll(hashes[:, 0], -1)
    following[ends + np.arange(len(ends))] = 0
    bigrams = (hashes[:, 0] * 1_000_003 + following) >> 3
    cells = np.column_stack([hashes, bigrams]) & (DIMENSIONS - 1)
    cells |= np.repeat(np.arange(len(words)) << _BITS, words + 1)[:, None]
    cells = np.unique(cells)
    rows = cells >> _BITS
    return Features(rows, cells & (DIMENSIONS - 1), (np.bincount(rows) ** -0.5)[rows])


def _word_hashes(word: str) -> list[int]:
    word = "0" if word.isdigit() else word
    # A short word is its own affix, and so counts once.
    parts = [word, f"{word[:4]}-", f"{word[:6]}-", f"-{word[-3:]}"] if len(word) > 4 else [word] * 4
    return [crc32(part.encode()) for part in parts]


def _written_hashes(written: str) -> list[int]:
    return [one for word in _TOKEN.findall(written.lower()) for one in _word_hashes(word)]


_HASHES = WordCodes(_written_hashes, ".,;")
