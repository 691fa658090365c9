"""Find the snippets that have the same words.

Those that also have the same context are one wording. Every later step works on wordings, which
are numbered within a chart in the order in which they are first said.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clinsts.redundancy.arrays import NONE, column, first_alike, mapped
from clinsts.redundancy.policy import Policy
from clinsts.text.normalize.keys import folded_line, one_line, same_words
from clinsts.text.site import Site, section_name

_CONTEXT = ("frame", "topic", "lead")
_SENTENCE = 4  # words, and more
_CONTEXTS_KEPT = 50  # of one text; only a form's bare answer has more


def find_copies(table: pa.Table, policy: Policy) -> pa.Table:
    """Add `wording`, `twin` and `said`.

    `twin` is an earlier wording with the same words in another context. `said` is what a model
    reads: the text behind its lead. Both stand only where a wording is first said.
    """
    is_text = ~column(table, "is_header").to_numpy(zero_copy_only=False)
    texts = table.select(["chart", "body", *_CONTEXT]).filter(is_text)
    texts = _without_known_headers(texts, policy.site.headers)
    lines = mapped(one_line, column(texts, "body"))
    first, twin = _first_sayings(texts, lines)
    is_first = first == np.arange(len(first))
    charts, before = texts["chart"].to_numpy(), np.cumsum(is_first) - is_first
    numbers = before - before[first_alike(charts)]
    wordings, twins = np.full((2, len(table)), NONE, np.int32)
    wordings[is_text] = numbers[first]
    twins[is_text] = np.where(twin == NONE, NONE, numbers[twin])
    places = np.full(len(table), NONE)
    places[is_text] = np.where(is_first, before, NONE)
    said = _said(column(texts, "lead").filter(is_first), lines.filter(is_first), policy.site)
    table = table.append_column("wording", pa.array(wordings))
    table = table.append_column("twin", pa.array(twins))
    return table.append_column("said", said.take(pa.array(places, mask=places == NONE)))


def wordings_of(chart: pa.Table) -> pa.Table:
    """The row in which each wording is first said."""
    return chart.filter(chart["said"].is_valid())


def said_under(lead: str, body: str) -> str:
    return _opening(lead) + one_line(body)


def _first_sayings(texts: pa.Table, lines: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the one that first has its wording, and for those the row of any twin.

    Most words only ever stand in one spelling and one context, and so leave nothing to weigh.
    """
    alike = first_alike(texts["chart"].to_numpy(), mapped(folded_line, lines))
    first = first_alike(alike, lines, *(column(texts, name) for name in _CONTEXT))
    twin = np.full(len(first), NONE)
    mixed = np.flatnonzero(np.isin(alike, alike[first != alike]))
    same = mixed[first_alike(first[mixed], column(texts, "body").take(mixed))]
    rows = np.unique(same)
    fields = (texts[name].take(rows).to_pylist() for name in ("body", "frame", "topic"))
    for row, *found in _weigh(zip(rows.tolist(), alike[rows].tolist(), *fields, strict=True)):
        first[row], twin[row] = found
    first[mixed] = first[same]
    return first, twin


def _weigh(rows: Iterable[tuple]) -> Iterator[tuple[int, int, int]]:
    """Each row, the first that has its wording, and its twin."""
    by_words: defaultdict[int, list[tuple[str, str, str, int]]] = defaultdict(list)
    for row, words, body, frame, topic in rows:
        alike, twin = by_words[words], NONE
        for text, its_frame, its_topic, first in alike:
            if text == body or same_words(text, body):
                if its_frame == frame and (
                    its_topic == topic or _moves_freely(body, its_topic, topic)
                ):
                    yield row, first, NONE
                    break
                twin = first if twin == NONE or its_frame == frame else twin
        else:
            alike[:] = (body, frame, topic, row), *alike[:_CONTEXTS_KEPT]
            yield row, row, twin


def _moves_freely(body: str, *topics: str) -> bool:
    """A whole sentence that is no order or value means the same under a header as under none."""
    is_sentence = body.endswith(".") and len(body.split(None, _SENTENCE)) > _SENTENCE
    return is_sentence and not all(topics) and not any(map(str.isdigit, body))


def _without_known_headers(texts: pa.Table, headers: frozenset[str]) -> pa.Table:
    """A header that the site names is a plain section, and so no topic."""
    if not headers:
        return texts
    is_known = pc.is_in(mapped(section_name, column(texts, "lead")), pa.array(sorted(headers)))
    is_topic = pc.and_(pc.not_equal(texts["topic"], ""), pc.equal(texts["frame"], ""))
    for name in ("topic", "lead"):
        plain = pc.if_else(pc.and_(is_known, is_topic), "", texts[name])
        texts = texts.drop_columns(name).append_column(name, plain)
    return texts


def _said(leads: pa.Array, lines: pa.Array, site: Site) -> pa.Array:
    said = pc.binary_join_element_wise(mapped(_opening, leads), lines, "")
    return mapped(site.expand, said) if site.abbreviations else said


def _opening(lead: str) -> str:
    return f"{lead.rstrip(':. ')}: " if lead else ""
