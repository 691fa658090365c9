"""Turn many texts into numbers at once, with Python's work done once for each distinct word."""

from array import array
from collections.abc import Callable, Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clinsts.text.memo import Memo


class WordCodes:
    """`read` gives the integers for a word as it stands between spaces, punctuation included."""

    def __init__(self, read: Callable[[str], Iterable[int]], closers: str) -> None:
        """One of `closers` after a word of letters makes no difference to it."""
        self._read, self._closers, self._packed = read, closers, Memo(self._pack)

    def of(self, texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
        """The codes of all the texts in order, and how many each text has."""
        split = pc.ascii_split_whitespace(texts)
        words = split.flatten().dictionary_encode()
        distinct = map(self._packed.__getitem__, words.dictionary.to_numpy(zero_copy_only=False))
        packed = pa.array(list(distinct), pa.large_binary()).take(words.indices)
        ends = np.frombuffer(packed.buffers()[1], np.int64, len(packed) + 1) // 8
        codes = np.frombuffer(packed.buffers()[2], np.int64, ends[-1])
        return codes, np.diff(ends[split.offsets.to_numpy()])

    def _pack(self, word: str) -> bytes:
        if word[:-1].isalpha() and word[-1] in self._closers:
            return self._packed[word[:-1]]
        return array("q", self._read(word)).tobytes()
