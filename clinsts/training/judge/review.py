"""Read a site's labelled pairs as the judge would have met them in the notes."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from clinsts.redundancy.copies import said_under
from clinsts.scoring.base import TextPair
from clinsts.scoring.pair_layouts import read_records
from clinsts.scoring.pairs import read_pairs, read_text
from clinsts.text.normalize.keys import copy_key
from clinsts.text.split import Splitter
from clinsts.training.evaluation_rates import is_review_sample
from clinsts.training.judge.examples import Example, from_pair


class Reviewed(NamedTuple):
    """`notes` are the two snippets under their headers, for the whole engine to decide."""

    example: Example
    notes: TextPair

    @property
    def texts(self) -> TextPair:
        return self.example.texts


def read_reviewed(path: str) -> Iterator[Reviewed]:
    """A word-for-word copy is left out: it never reaches the judge."""
    splitter, both_orders = Splitter(), not is_review_sample(Path(path))
    rows = [record.cells for _, record in read_records(read_text(path), path)]
    for pair, cells in zip(read_pairs(path), rows, strict=True):
        earlier, first = _in_place(splitter, cells.get("section1", ""), pair.s1)
        later, second = _in_place(splitter, cells.get("section2", ""), pair.s2)
        if copy_key(earlier) != copy_key(later):
            for example in from_pair(replace(pair, s1=earlier, s2=later), both_orders):
                yield Reviewed(
                    example, (first, second) if example.later == later else (second, first)
                )


def _in_place(splitter: Splitter, sections: str, text: str) -> tuple[str, str]:
    """What the judge reads of a snippet, and a note that holds it. "None." needs its header."""
    headers = "".join(f"{name}:\n" for name in sections.strip().split(" > ") if name)
    note = headers + text
    first = next((snippet for snippet in splitter.split(note) if not snippet.is_header), None)
    if first and first.start >= len(headers):
        return said_under(first.context.lead, note[first.body_start :]), note
    return _in_place(splitter, "", text) if headers else (text, text)
