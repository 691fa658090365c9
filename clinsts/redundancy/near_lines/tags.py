"""The terms and facts of wordings, read word by word, and which two look opposed by them."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import pyarrow as pa

from clinsts.ontology.mesh import MeshIndex
from clinsts.redundancy.arrays import is_among, spread
from clinsts.text.facts import lexicon
from clinsts.text.facts.items import read_items
from clinsts.text.facts.quantities import is_unit
from clinsts.text.normalize.codes import WordCodes
from clinsts.text.normalize.stems import stem
from clinsts.text.normalize.words import normal_words

# A tag is a hash of its name, with its sort in the two lowest bits.
_SORTS = TERM, DRUG, FACT, DENIAL = range(4)
_TELLING = ("side", "route", "action", "trend", "status", "severity", "state", "value", "frequency")


class Tags:
    """The tags of wording `w` are `tags[starts[w]:][:counts[w]]`, numbered from 0."""

    def __init__(self, said: pa.Array, mesh: MeshIndex) -> None:
        codes, counts = _vocabulary(mesh).of(said)
        distinct = pa.array(codes).dictionary_encode()
        self.sorts = distinct.dictionary.to_numpy() & 3
        owners = np.repeat(np.arange(len(said)), counts)
        self._held = np.unique(owners << 32 | distinct.indices.to_numpy())
        owners, self.tags = self._held >> 32, self._held & 0xFFFFFFFF
        self.counts = np.bincount(owners, minlength=len(said))
        self.starts = np.cumsum(self.counts) - self.counts
        self._totals = self._tally(owners, self.tags, len(said))

    def opposed(self, own: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of pairs: whether `other` may oppose `own`, and whether it swaps one term."""
        ours, theirs = self._totals[:, own], self._totals[:, other]
        both = self._shared(own, other)
        our_terms, their_terms, shared = (
            tally[TERM] + tally[DRUG] for tally in (ours, theirs, both)
        )
        is_near = 2 * shared >= np.minimum(our_terms, their_terms)
        is_near = (both[DRUG] > 0) | (is_near & (ours[DRUG] * theirs[DRUG] == 0))
        is_edit = (our_terms == shared + 1) & (their_terms == shared + 1) & (shared > 1)
        has_news = (theirs[FACT] > both[FACT]) | (theirs[DENIAL] != ours[DENIAL])
        return is_near & (is_edit | has_news), is_edit

    def _shared(self, own: np.ndarray, other: np.ndarray) -> np.ndarray:
        short = np.where(self.counts[own] < self.counts[other], own, other)
        counts = self.counts[short]
        pairs = np.repeat(np.arange(len(own)), counts)
        tags = self.tags[spread(self.starts[short], counts)]
        is_shared = is_among((own + other - short)[pairs] << 32 | tags, self._held)
        return self._tally(pairs[is_shared], tags[is_shared], len(own))

    def _tally(self, owners: np.ndarray, tags: np.ndarray, size: int) -> np.ndarray:
        """How many tags of each sort each owner has."""
        cells = np.bincount(self.sorts[tags] * size + owners, minlength=len(_SORTS) * size)
        return cells.reshape(len(_SORTS), size)


@lru_cache(maxsize=2)
def _vocabulary(mesh: MeshIndex) -> WordCodes:
    def codes(word: str) -> list[int]:
        return [hash(name) & ~3 | sort for sort, name in _read(word, mesh)]

    return WordCodes(codes, ".,;:")


def _read(word: str, mesh: MeshIndex) -> Iterator[tuple[int, str]]:
    for item in read_items(normal_words(word, mesh.brands()), mesh.drug_names()):
        if item.kind in lexicon.SUBJECT_KINDS and not is_unit(item.text):
            sort = DRUG if item.kind == lexicon.DRUG else TERM
            yield from ((sort, stem(part)) for part in item.key.split())
        elif item.kind in (lexicon.NEGATION, lexicon.NEGATED):
            yield DENIAL, "no"
        elif item.quantity:
            yield from ((FACT, "number"), (FACT, item.quantity.amount))
        elif item.kind.startswith(_TELLING) and item.key != "continue":
            yield FACT, item.key
            if item.kind.startswith("state"):
                yield TERM, item.kind
