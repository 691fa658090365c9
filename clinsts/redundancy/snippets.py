"""Turn a table of notes into a table of snippets, in the order in which they are decided."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from hashlib import blake2b
from itertools import count, pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clinsts.notes.order import in_order
from clinsts.redundancy.policy import Policy
from clinsts.redundancy.schema import SNIPPET_SCHEMA
from clinsts.text.split import Context, Snippet, Splitter

_CONTEXT = pa.struct(dict.fromkeys(Context._fields, pa.string()))
_EMPTY_HASH = blake2b(digest_size=8)


def split_notes(notes: pa.Table, policy: Policy, splitter: Splitter | None = None) -> pa.Table:
    """A note marked `settled` is only a source: its stored verdicts still hold.

    A `splitter` has split the earlier notes of the first chart, and goes on with these.
    """
    if "status" in notes.column_names:
        notes = notes.filter(pc.fill_null(pc.not_equal(notes["status"], "retracted"), True))
    notes = in_order(notes)
    texts = [text or "" for text in notes["text"].to_pylist()]
    charts = np.arange(len(notes)) if policy.scope == "note" else _numbered(notes["patient_id"])
    fields: list[Any] = []  # flat, so that the garbage collector has no snippets to go through
    counts, width = np.zeros(len(texts), np.int64), len(Snippet._fields)
    for note, snippets in enumerate(_split(texts, charts, policy.site.headers, splitter)):
        counts[note] = len(snippets)
        for snippet in snippets:
            fields += snippet
    of_note = np.repeat(np.arange(len(texts)), counts)
    start, end, body, is_header, path, parent, context, is_tail = (
        fields[at::width] for at in range(width)
    )
    starts, ends, body_starts = (pa.array(places, pa.int32()) for places in (start, end, body))
    del texts, fields, start, end, body  # most of a long chart's peak
    whole, bodies = _substrings(notes["text"], of_note, ends, starts, body_starts)
    columns = {
        name: notes[name].cast(SNIPPET_SCHEMA.field(name).type).take(of_note)
        for name in ("note_id", "patient_id", "timestamp")
    }
    settled = notes["settled"] if "settled" in notes.column_names else pa.repeat(False, len(notes))
    contexts = _repetitive(context, _CONTEXT)
    return pa.table(
        columns
        | {name: contexts.field(name) for name in Context._fields}
        | {
            "start": starts,
            "end": ends,
            "text": whole,
            "text_hash": _hashes(whole),
            "section_path": _repetitive(path, pa.list_(pa.string())),
            "parent_start": pa.array(parent, pa.int32()),
            "sentence_type": pa.nulls(len(of_note), pa.string()),
            "body": bodies,
            "is_header": pa.array(is_header, pa.bool_()),
            "is_tail": pa.array(is_tail, pa.bool_()),
            "settled": settled.take(of_note),
            "note": of_note,
            "chart": charts[of_note],
        }
    )


def charts_of(table: pa.Table) -> Iterator[pa.Table]:
    """The rows that are compared with each other: a patient's, or with `--scope note` a note's."""
    starts = np.flatnonzero(np.diff(table["chart"].to_numpy(), prepend=-1))
    return (table.slice(start, end - start) for start, end in pairwise([*starts, len(table)]))


def _split(
    texts: list[str], charts: np.ndarray, headers: frozenset[str], splitter: Splitter | None
) -> Iterator[list[Snippet]]:
    for text, opens_chart in zip(texts, np.diff(charts, prepend=0), strict=True):
        if opens_chart or splitter is None:
            splitter = Splitter(headers)
        yield splitter.split(text)


def _substrings(
    texts: pa.ChunkedArray, of_text: np.ndarray, ends: pa.Array, *starts: pa.Array
) -> Iterator[pa.Array]:
    """For each array of starts, the characters from there to `ends`, cut from Arrow's own bytes."""
    filled = texts.cast(pa.large_string()).fill_null("").combine_chunks()
    data, lengths = filled.buffers()[2], pc.utf8_length(filled).to_numpy()
    first_byte = np.frombuffer(filled.buffers()[1], np.int64)[filled.offset]
    origins = (np.cumsum(lengths) - lengths)[of_text]
    # The bytes that carry a character on, each by the number of the character after it.
    extra = np.flatnonzero(np.frombuffer(data, np.int8)[first_byte:] < -64)
    extra -= np.arange(len(extra))
    for start in starts:
        edges = np.column_stack([origins + start.to_numpy(), origins + ends.to_numpy()]).ravel()
        edges = np.append(0, edges + np.searchsorted(extra, edges, "right")) + first_byte
        with_gaps = pa.LargeStringArray.from_buffers(len(edges) - 1, pa.py_buffer(edges), data)
        yield with_gaps.take(np.arange(1, len(with_gaps), 2)).cast(pa.string())


def _hashes(texts: pa.Array) -> pa.Array:
    distinct = texts.cast(pa.binary()).dictionary_encode()
    hashes = []
    for text in distinct.dictionary.to_pylist():
        state = _EMPTY_HASH.copy()  # half the cost of a new one
        state.update(text)
        hashes.append(state.hexdigest())
    return pa.array(hashes, pa.string()).take(distinct.indices)


def _repetitive(values: Sequence[Hashable], kind: pa.DataType) -> pa.Array:
    """Nested values are slow to convert, so each is converted once."""
    numbers: defaultdict[Hashable, int] = defaultdict(count().__next__)
    places = np.fromiter(map(numbers.__getitem__, values), np.int32, len(values))
    return pa.array(list(numbers), kind).take(places)


def _numbered(column: pa.ChunkedArray) -> np.ndarray:
    return pc.dictionary_encode(column.combine_chunks(), "encode").indices.to_numpy()
