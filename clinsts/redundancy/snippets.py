"""Turn a table of notes into a table of snippets, in the order in which they are decided."""

from collections.abc import Hashable, Iterator, Sequence
from hashlib import blake2b
from itertools import chain, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clinsts.notes.order import in_order
from clinsts.redundancy.policy import Policy
from clinsts.redundancy.schema import SNIPPET_SCHEMA
from clinsts.text.split import Context, Snippet, Splitter

_CONTEXT = pa.struct(dict.fromkeys(Context._fields, pa.string()))


def split_notes(notes: pa.Table, policy: Policy) -> pa.Table:
    """A note marked `settled` is only a source: its stored verdicts still hold."""
    if "status" in notes.column_names:
        notes = notes.filter(pc.fill_null(pc.not_equal(notes["status"], "retracted"), True))
    notes = in_order(notes)
    texts = [text or "" for text in notes["text"].to_pylist()]
    charts = np.arange(len(notes)) if policy.scope == "note" else _numbered(notes["patient_id"])
    found = list(_split(texts, charts, policy.site.headers))
    of_note = np.repeat(np.arange(len(texts)), np.array(list(map(len, found)), np.int64))
    fields = zip(*chain.from_iterable(found), strict=True) if len(of_note) else [()] * 8
    start, end, body_start, is_header, path, parent, context, is_tail = fields
    whole = [text[s[0] : s[1]] for text, some in zip(texts, found, strict=True) for s in some]
    bodies = [text[b - s :] for text, s, b in zip(whole, start, body_start, strict=True)]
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
            "start": pa.array(start, pa.int32()),
            "end": pa.array(end, pa.int32()),
            "text": pa.array(whole, pa.string()),
            "text_hash": _hashes(whole),
            "section_path": _repetitive(path, pa.list_(pa.string())),
            "parent_start": pa.array(parent, pa.int32()),
            "sentence_type": pa.nulls(len(of_note), pa.string()),
            "body": pa.array(bodies, pa.string()),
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
    texts: list[str], charts: np.ndarray, headers: frozenset[str]
) -> Iterator[list[Snippet]]:
    for text, opens_chart in zip(texts, np.diff(charts, prepend=-1), strict=True):
        if opens_chart:
            splitter = Splitter(headers)
        yield splitter.split(text)


def _hashes(texts: list[str]) -> pa.Array:
    known = {text: blake2b(text.encode(), digest_size=8).hexdigest() for text in set(texts)}
    return pa.array(list(map(known.__getitem__, texts)), pa.string())


def _repetitive(values: Sequence[Hashable], kind: pa.DataType) -> pa.Array:
    """Nested values are slow to convert, so each is converted once."""
    numbers = {value: number for number, value in enumerate(set(values))}
    places = pa.array(list(map(numbers.__getitem__, values)), pa.int32())
    return pa.array(list(numbers), kind).take(places)


def _numbered(column: pa.ChunkedArray) -> np.ndarray:
    return pc.dictionary_encode(column.combine_chunks(), "encode").indices.to_numpy()
