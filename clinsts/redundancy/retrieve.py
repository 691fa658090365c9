"""List the pairs of wordings that the judge should see, and make them ready for it."""

import re
from functools import lru_cache
from hashlib import blake2b
from itertools import starmap

import numpy as np
import pyarrow as pa

from clinsts.ontology.hierarchy import hierarchy_of
from clinsts.ontology.mesh import MeshIndex
from clinsts.redundancy.concepts import decode_mentions, decode_words
from clinsts.redundancy.copies import NONE, wordings_of
from clinsts.redundancy.snippets import charts_of
from clinsts.scoring.judge.files import RETRIEVER, JudgeFiles
from clinsts.scoring.judge.model import reader_of
from clinsts.scoring.judge.reading import Encoded, Reading, word_key
from clinsts.scoring.judge.retriever import Retriever, Sketch
from clinsts.scoring.judge.search import Saying, Search
from clinsts.text.facts.quantities import is_number

PAIR = pa.struct(
    {
        "earlier": pa.int32(),
        "later": pa.int32(),
        "related": pa.float32(),
        "key": pa.int64(),
        "said": pa.int32(),  # of two pairs, the greater has the wording that was said more lately
        "is_repeat": pa.bool_(),  # asked by a copy of the later wording
        "texts": pa.list_(pa.string()),
        "tokens": pa.list_(pa.int32()),  # none where the judge is not needed
        "marks": pa.list_(pa.int8()),
        "is_whole": pa.bool_(),  # with no tokens: the same words, and not other numbers
    }
)
_ROWS_AT_ONCE = 4096
_FIGURES = re.compile(r"[\d.]*\d")


def retrieve(table: pa.Table, judge: JudgeFiles, mesh: MeshIndex) -> pa.Table:
    """Add `pairs`: for each snippet, those that it is the first to need, likeliest first."""
    finder = _finder(judge, judge.version, mesh)
    parts = [part for chart in charts_of(table) for part in finder.pairs(chart)[0]]
    return table.append_column("pairs", pa.chunked_array(parts, pa.list_(PAIR)))


def retrieve_rest(
    chart: pa.Table, judge: JudgeFiles, mesh: MeshIndex, done: Search | None
) -> tuple[pa.Table, Search | None]:
    """The same for one chart that grows. The snippets that `done` searched get no pairs again."""
    pairs, search = _finder(judge, judge.version, mesh).pairs(chart, done)
    return chart.append_column("pairs", pa.chunked_array(pairs, pa.list_(PAIR))), search


class _Finder:
    def __init__(self, judge: JudgeFiles, mesh: MeshIndex) -> None:
        self._reader, self._floor = reader_of(judge.base, mesh), judge.settings.cuts.related
        self._retriever = Retriever.open(judge.folder / RETRIEVER, hierarchy_of(mesh))
        self._read = lru_cache(maxsize=10_000)(self._read_wording)

    def pairs(
        self, chart: pa.Table, done: Search | None = None
    ) -> tuple[list[pa.Array], Search | None]:
        """The column, in parts: as Python's objects, a long chart's pairs would be far larger."""
        wordings, numbers = wordings_of(chart), chart["wording"].to_numpy()
        if len(wordings) < 2:
            return [pa.array([[]] * len(chart), pa.list_(PAIR))], None
        said, words, concepts = (wordings[n].to_pylist() for n in ("said", "words", "concepts"))
        readings, sketches = zip(*map(self._read, words, concepts), strict=True)
        rows = np.flatnonzero(numbers != NONE)
        sayings = list(map(Saying, numbers[rows].tolist(), chart["note"].to_numpy()[rows].tolist()))
        firsts = np.unique(numbers[rows], True)[1].tolist()
        wanted = _certain(words, wordings["twin"].to_pylist(), firsts)
        search = Search(self._retriever, sketches, sayings)
        if done:
            search.go_on_from(done)
        for one in search.chosen(self._floor):
            wanted.setdefault((one.earlier, one.later), (one.saying, one.said, one.related))
        asked: list[list[tuple]] = [[] for _ in range(len(chart))]
        for (old, new), (saying, when, related) in wanted.items():
            if saying >= search.start:
                asked[rows[saying]].append((old, new, related, when, saying != firsts[new]))

        def ready(old: int, new: int, related: float, when: int, is_repeat: bool) -> tuple:
            texts = said[old], said[new]
            key = _key(*texts, concepts[old], concepts[new], f"{rough(related)} {is_repeat}")
            encoded = self._encode(readings[old], readings[new])[:3]
            return old, new, related, key, when, is_repeat, texts, *encoded

        parts = (asked[at : at + _ROWS_AT_ONCE] for at in range(0, len(asked), _ROWS_AT_ONCE))
        lists = ([list(starmap(ready, own)) for own in part] for part in parts)
        return [pa.array(part, pa.list_(PAIR)) for part in lists], search

    def _encode(self, old: Reading, new: Reading) -> Encoded:
        if old.words and len(old.words) == len(new.words):
            differing = [(a, b) for a, b in zip(old.words, new.words, strict=True) if a != b]
            if all(
                is_number(a) and is_number(b) and word_key(a) != word_key(b) for a, b in differing
            ):
                return Encoded([], [], not differing)
        return self._reader.encode(old, new)

    def _read_wording(self, words: str, concepts: str) -> tuple[Reading, Sketch]:
        reading = self._reader.read_words(decode_words(words), decode_mentions(concepts))
        return reading, self._retriever.sketch(reading)


@lru_cache(maxsize=2)
def _finder(judge: JudgeFiles, version: str, mesh: MeshIndex) -> _Finder:
    return _Finder(judge, mesh)


def _certain(
    words: list[str], twins: list[int], firsts: list[int]
) -> dict[tuple[int, int], tuple[int, int, float]]:
    """Pairs that need no search: the same normalised words, numbers aside, or another context."""
    pairs = {}
    latest: dict[str, int] = {}
    for new, (normal, twin, saying) in enumerate(zip(words, twins, firsts, strict=True)):
        form = _FIGURES.sub("#", normal)
        for old in (latest.get(normal, NONE), latest.get(form, NONE), twin):
            if old != NONE:
                pairs[old, new] = saying, firsts[old], 1.0
        latest[normal] = latest[form] = new
    return pairs


def rough(related: float) -> float:
    """The judge is told only this much, so that the same pair seldom gets another key."""
    return (min(int(float(np.float32(related)) * 10), 9) + 0.5) / 10


def _key(*parts: str) -> int:
    digest = blake2b("\0".join(parts).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "big", signed=True)
