"""The snippets of whole charts as arrays, and when each wording was last said.

Here a wording goes by the row in which it is first said, so no two charts share one.
"""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clinsts.ontology.mesh import MeshIndex
from clinsts.redundancy.arrays import NONE, column, first_alike
from clinsts.redundancy.concepts import decode_mentions, decode_words
from clinsts.redundancy.veto import Exact
from clinsts.scoring.judge.reading import judged_words
from clinsts.text.occasions import DAY, STANDING, is_one_occasion, occasions_of

_READINGS_KEPT = 2_000


class Charts:
    def __init__(self, table: pa.Table, mesh: MeshIndex) -> None:
        self.table, self.mesh = table, mesh
        self._columns = {name: column(table, name) for name in table.column_names}
        is_first = self._columns["said"].is_valid().to_numpy(zero_copy_only=False)
        self._firsts = np.append(np.flatnonzero(is_first), NONE)
        self._offsets = (np.cumsum(is_first) - is_first)[first_alike(table["chart"].to_numpy())]
        self.notes = table["note"].to_numpy()
        self.wordings = self.named(table["wording"].to_numpy(), slice(None))
        self.twins = self.named(table["twin"].to_numpy(), slice(None))
        self.before = _said_before(self.wordings)
        # The same as lists, which are quicker to read one row at a time.
        self.wording_of: list[int] = self.wordings.tolist()
        self.note_of: list[int] = self.notes.tolist()
        self.last = [NONE] * (len(table) + 1)  # by wording; the headers have the final place
        self._times = table["timestamp"].cast(pa.int64()).to_numpy().astype(float)
        self._occasions = np.full(len(table), STANDING, object)
        self._note_starts = np.searchsorted(self.notes, np.arange(self.notes[-1] + 2)).tolist()
        self._cells: dict[str, np.ndarray] = {}
        self._said_in: dict[int, set[int]] = {}
        self._exact: dict[int, Exact] = {}

    def named(self, numbers: np.ndarray, rows: np.ndarray | slice) -> np.ndarray:
        """The wordings that have these numbers in the charts of these rows."""
        return self._firsts[np.where(numbers == NONE, NONE, numbers + self._offsets[rows])]

    def cell(self, name: str, row: int) -> str:
        if name not in self._cells:
            self._cells[name] = self._columns[name].to_numpy(zero_copy_only=False)
        return self._cells[name][row]

    def said_in(self, note: int) -> set[int]:
        if note not in self._said_in:
            start, end = self._note_starts[note : note + 2]
            self._said_in[note] = set(self.wording_of[start:end])
        return self._said_in[note]

    def exact(self, wording: int) -> Exact:
        if wording not in self._exact:
            if len(self._exact) > _READINGS_KEPT:
                self._exact.clear()
            if "words" in self._columns:
                words = decode_words(self.cell("words", wording))
                mentions = decode_mentions(self.cell("concepts", wording))
            else:
                words, mentions = judged_words(self.cell("said", wording), self.mesh), []
            self._exact[wording] = Exact(words, mentions, self.mesh)
        return self._exact[wording]

    def read_occasions(self, rows: np.ndarray, classifier: Path) -> None:
        """Only these rows can then be the later of `is_one_occasion`."""
        own = occasions_of(self._columns["body"].take(self.wordings[rows]), classifier)
        paths = pc.binary_join(self._columns["section_path"].take(rows), " ")
        # Under a header such as OVERNIGHT EVENTS, anything is a report of the day.
        self._occasions[rows] = np.where(occasions_of(paths, classifier) == DAY, DAY, own)

    def is_one_occasion(self, earlier: Any, later: Any) -> Any:
        """Of two rows, or of two arrays of rows."""
        is_near = is_one_occasion(self._occasions[later], self._times[earlier], self._times[later])
        return is_near | (self.notes[earlier] == self.notes[later])


def _said_before(wordings: np.ndarray) -> np.ndarray:
    """For each row, the latest earlier one with its wording."""
    order = np.argsort(wordings, kind="stable")
    before = np.full(len(wordings), NONE)
    before[order[1:]] = order[:-1]
    return np.where((wordings == NONE) | (wordings == np.arange(len(wordings))), NONE, before)
