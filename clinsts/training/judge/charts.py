"""Read training pairs from whole labelled charts: those that retrieval really returns.

training_data/README.md gives the format.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from clinsts.errors import ClinstsError
from clinsts.ontology.hierarchy import hierarchy_of
from clinsts.ontology.mesh import load_mesh
from clinsts.redundancy.copies import said_under
from clinsts.scoring.judge.files import RETRIEVER, SHIPPED
from clinsts.scoring.judge.model import reader_of
from clinsts.scoring.judge.reading import Reader
from clinsts.scoring.judge.retriever import Retriever
from clinsts.scoring.judge.search import Saying, Search
from clinsts.scoring.pairs import read_text
from clinsts.text.normalize.keys import copy_key
from clinsts.text.split import Splitter
from clinsts.training.judge.examples import (
    CHANGED,
    COVERED,
    NEW,
    NOT_CHANGED,
    NOT_COVERED,
    Example,
)

_LINE = re.compile(r"([HNCPD])\|([^|]+)(?:\|(\S+:\d+))?")
_FLOOR = 0.005


class _Line(NamedTuple):
    place: str  # NOTE:NUMBER
    note: int
    label: str
    key: str
    said: str
    source: str | None


class LabelledChart:
    """`labels` and `texts` are those of each wording, where it is first said."""

    def __init__(self, path: str) -> None:
        lines = {line.place: line for line in _read_lines(path)}
        numbers: dict[str, int] = {}
        wording = {p: numbers.setdefault(copy_key(x.said), len(numbers)) for p, x in lines.items()}
        self.sayings = [Saying(wording[place], line.note) for place, line in lines.items()]
        firsts = {wording[place]: line for place, line in reversed(lines.items())}
        self.firsts = [firsts[number] for number in range(len(firsts))]
        self.sources: dict[int, int] = {}
        self._thread = list(range(len(firsts)))
        seen: dict[str, int] = {}
        for number, line in enumerate(self.firsts):
            source = wording.get(line.source or "", number)
            if line.key in seen:
                self._thread[number] = self._thread[seen[line.key]]
            elif source < number:
                self._thread[number] = self._thread[source]
            if source < number:
                self.sources[number] = source
            seen[line.key] = number

    def is_source(self, earlier: int, later: int) -> bool:
        return self.sources.get(max(earlier, later)) == min(earlier, later)

    def share_a_thread(self, earlier: int, later: int) -> bool:
        return self._thread[earlier] == self._thread[later]

    def search(self, reader: Reader, retriever: Retriever) -> Search:
        sketches = [retriever.sketch(reader.read(line.said)) for line in self.firsts]
        return Search(retriever, sketches, self.sayings)


def from_chart(path: str) -> Iterator[Example]:
    chart = LabelledChart(path)
    for later, earlier in chart.sources.items():
        old, new = chart.firsts[earlier], chart.firsts[later]
        if new.label in "CP":
            yield Example(old.said, new.said, COVERED)
        elif new.label == "D" and old.key != new.key:
            yield Example(old.said, new.said, CHANGED)
    for one in chart.search(*_shipped()).chosen(_FLOOR):
        old, new = (chart.firsts[at] for at in sorted((one.earlier, one.later)))
        if not chart.share_a_thread(one.earlier, one.later):
            # A line names one source, though it may also repeat or change another.
            answers = {"N": NEW, "D": NOT_COVERED}.get(new.label, NOT_CHANGED)
            yield Example(old.said, new.said, answers, 1.0 if answers is NEW else 0.4)


@cache
def _shipped() -> tuple[Reader, Retriever]:
    mesh = load_mesh()
    retriever = Retriever.open(SHIPPED.folder / RETRIEVER, hierarchy_of(mesh))
    return reader_of(SHIPPED.base, mesh), retriever


def _read_lines(path: str) -> Iterator[_Line]:
    splitter = Splitter()
    for note, block in enumerate(read_text(path).split("@note ")[1:]):
        head, *body = block.strip().splitlines() or [""]
        rows = [row for line in body if (row := _LINE.fullmatch(line.strip()))]
        if len(rows) != sum(bool(line.strip()) for line in body):
            raise ClinstsError(f"{path}, note {note + 1}: write each line as LABEL|text[|ID:N].")
        text = "\n".join(row[2] for row in rows)
        snippets = [snippet for snippet in splitter.split(text) if not snippet.is_header]
        starts = accumulate((len(row[2]) + 1 for row in rows), initial=0)
        for number, (row, start) in enumerate(zip(rows, starts, strict=False), 1):
            end = start + len(row[2])
            first = next((one for one in snippets if start <= one.start < end), None)
            if first and row[1] != "H":
                said = said_under(first.context.lead, text[first.body_start : end])
                key = copy_key(text[first.body_start : end])
                yield _Line(f"{head.split()[0]}:{number}", note, row[1], key, said, row[3])
