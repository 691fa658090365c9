"""One patient's snippets and wordings as plain lists, and when each wording was last said."""

from collections import defaultdict
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clinsts.ontology.mesh import MeshIndex
from clinsts.redundancy.concepts import decode_mentions, decode_words
from clinsts.redundancy.copies import NONE, wordings_of
from clinsts.redundancy.reasons import Quoted, changes_between
from clinsts.redundancy.schema import Change
from clinsts.redundancy.veto import Exact
from clinsts.scoring.judge.reading import judged_words
from clinsts.text.occasions import DAY, is_one_occasion, occasions_of


class ChartState:
    def __init__(self, rows: pa.Table, mesh: MeshIndex, occasions: Path) -> None:
        self.rows, self.wordings, self.mesh = rows, wordings_of(rows), mesh
        self.wording_of: list[int] = rows["wording"].to_numpy().tolist()
        self.note_of: list[int] = rows["note"].to_numpy().tolist()
        self.said: list[str] = self.wordings["said"].to_pylist()
        self.last = [NONE] * len(self.said)  # a row for each wording
        self.said_in: defaultdict[int, set[int]] = defaultdict(set)
        for note, wording in zip(self.note_of, self.wording_of, strict=True):
            self.said_in[note].add(wording)
        self._times = rows["timestamp"].cast(pa.int64()).to_pylist()
        self._classifier = occasions
        self._exact: dict[int, Exact] = {}

    def of_wording(self, name: str, wording: int) -> str:
        return self.wordings[name][wording].as_py()

    def exact(self, wording: int) -> Exact:
        if wording not in self._exact:
            if "words" in self.wordings.column_names:
                words = decode_words(self.of_wording("words", wording))
                mentions = decode_mentions(self.of_wording("concepts", wording))
            else:
                words, mentions = judged_words(self.said[wording], self.mesh), []
            self._exact[wording] = Exact(words, mentions, self.mesh)
        return self._exact[wording]

    def changes(self, earlier: int, later: int) -> list[Change]:
        """Between two rows."""
        old, new = (
            Quoted(self.rows["body"][row].as_py(), self.exact(self.wording_of[row]))
            for row in (earlier, later)
        )
        return changes_between(old, new)

    def is_one_occasion(self, earlier: int, later: int) -> bool:
        if self.note_of[earlier] == self.note_of[later]:
            return True
        wording = self.wording_of[later]
        occasion = DAY if self._is_under_the_day[later] else self._occasions.get(wording)
        if occasion is None:
            occasion = _occasion(self.of_wording("body", wording), self._classifier)
        return is_one_occasion(occasion, self._times[earlier], self._times[later])

    @cached_property
    def _occasions(self) -> dict[int, str]:
        """Of the wordings that are said more than once, which cost less together."""
        repeated = np.flatnonzero(np.bincount(self.rows["wording"].to_numpy() + 1)[1:] > 1)
        texts = self.wordings["body"].take(repeated).to_pylist()
        return dict(zip(repeated.tolist(), occasions_of(texts, self._classifier), strict=True))

    @cached_property
    def _is_under_the_day(self) -> list[bool]:
        """Under a header such as OVERNIGHT EVENTS."""
        paths = pc.binary_join(self.rows["section_path"], " ").combine_chunks().dictionary_encode()
        days = [_occasion(path, self._classifier) == DAY for path in paths.dictionary.to_pylist()]
        return np.array(days)[paths.indices.to_numpy()].tolist()


@lru_cache(maxsize=5_000)
def _occasion(text: str, classifier: Path) -> str:
    return occasions_of([text], classifier)[0]
