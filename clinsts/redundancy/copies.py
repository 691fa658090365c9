"""Find the snippets that have the same words.

Those that also have the same context are one wording. Every later step works on wordings, which
are numbered within a chart in the order in which they are first said.
"""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from clinsts.redundancy.policy import Policy
from clinsts.redundancy.snippets import charts_of
from clinsts.text.normalize.keys import folded_key, one_line, same_words
from clinsts.text.site import Site, section_name

NONE = -1
_SENTENCE = 4  # words, and more
_CONTEXTS_KEPT = 50  # of one text; only a form's bare answer has more


def find_copies(table: pa.Table, policy: Policy) -> pa.Table:
    """Add `wording`, `twin` and `said`.

    `twin` is an earlier wording with the same words in another context. `said` is what a model
    reads: the text behind its lead. Both stand only where a wording is first said.
    """
    parts = [_Wordings(policy.site).number(chart) for chart in charts_of(table)]
    numbers = np.array([number for part in parts for number in part.numbers], np.int32)
    firsts = [first for part in parts for first in part.firsts]
    place = np.full(len(table), len(firsts))
    place[_first_rows(numbers, table["chart"].to_numpy())] = np.arange(len(firsts))
    twins, said = zip(*firsts, (NONE, None), strict=True)
    table = table.append_column("wording", pa.array(numbers))
    table = table.append_column("twin", pa.array(twins, pa.int32()).take(place))
    return table.append_column("said", pa.array(said, pa.string()).take(place))


def wordings_of(chart: pa.Table) -> pa.Table:
    """The row in which each wording is first said."""
    return chart.filter(chart["said"].is_valid())


def _first_rows(numbers: np.ndarray, charts: np.ndarray) -> np.ndarray:
    rows = np.flatnonzero(numbers != NONE)
    return rows[np.unique(charts[rows].astype(np.int64) << 32 | numbers[rows], True)[1]]


class _Wordings:
    def __init__(self, site: Site) -> None:
        self.numbers: list[int] = []
        self.firsts: list[tuple[int, str]] = []  # twin and said
        self._site = site
        self._by_key: dict[str, list[tuple[str, str, str, int]]] = {}

    def number(self, chart: pa.Table) -> "_Wordings":
        known: dict[tuple[bool, str, str, str, str], int] = {}
        for row in _rows(chart, "is_header", "body", "frame", "topic", "lead"):
            if (number := known.get(row)) is None:
                number = known[row] = NONE if row[0] else self._number(*row[1:])
            self.numbers.append(number)
        return self

    def _number(self, body: str, frame: str, topic: str, lead: str) -> int:
        if topic and not frame and section_name(lead) in self._site.headers:
            topic = lead = ""
        alike, twin = self._by_key.setdefault(folded_key(body), []), NONE
        for text, its_frame, its_topic, number in alike:
            if text == body or same_words(text, body):
                if its_frame == frame and (
                    its_topic == topic or _moves_freely(body, its_topic, topic)
                ):
                    return number
                twin = number if twin == NONE or its_frame == frame else twin
        alike[:] = (body, frame, topic, len(self.firsts)), *alike[:_CONTEXTS_KEPT]
        self.firsts.append((twin, self._site.expand(said_under(lead, body))))
        return len(self.firsts) - 1


def _moves_freely(body: str, *topics: str) -> bool:
    """A whole sentence that is no order or value means the same under a header as under none."""
    is_sentence = body.endswith(".") and len(body.split(None, _SENTENCE)) > _SENTENCE
    return is_sentence and not all(topics) and not any(map(str.isdigit, body))


def said_under(lead: str, body: str) -> str:
    return f"{lead.rstrip(':. ')}: {one_line(body)}" if lead else one_line(body)


def _rows(chart: pa.Table, *names: str) -> Iterator[tuple]:
    return zip(*(chart[name].to_pylist() for name in names), strict=True)
