"""Turn a table of notes into a table of snippets, in the order in which they are decided."""

from hashlib import blake2b

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clinsts.notes.order import in_order
from clinsts.redundancy.policy import Policy
from clinsts.redundancy.schema import SNIPPET_SCHEMA
from clinsts.text.split import split


def split_notes(notes: pa.Table, policy: Policy) -> pa.Table:
    """A note marked `settled` is only a source: its stored verdicts still hold."""
    notes = _in_order(notes)
    texts = [text or "" for text in notes["text"].to_pylist()]
    found = [split(text) for text in texts]
    counts = np.array([len(snippets) for snippets in found], dtype=np.int64)
    of_note = np.repeat(np.arange(len(texts)), counts)
    rows = [snippet for snippets in found for snippet in snippets]
    start, end, body_start, is_header, path, parent = zip(*rows, strict=True) if rows else [()] * 6
    whole = [
        text[s[0] : s[1]] for text, snippets in zip(texts, found, strict=True) for s in snippets
    ]
    bodies = [text[b - s :] for text, s, b in zip(whole, start, body_start, strict=True)]
    columns = {
        name: notes[name].cast(SNIPPET_SCHEMA.field(name).type).take(of_note)
        for name in ("note_id", "patient_id", "timestamp")
    }
    settled = notes["settled"] if "settled" in notes.column_names else pa.repeat(False, len(notes))
    opens_note = np.diff(of_note, prepend=-1) > 0
    return pa.table(
        columns
        | {
            "start": pa.array(start, pa.int32()),
            "end": pa.array(end, pa.int32()),
            "text": pa.array(whole, pa.string()),
            "text_hash": _hashes(whole),
            "section_path": _paths(path),
            "parent_start": pa.array(parent, pa.int32()),
            "sentence_type": pa.nulls(len(rows), pa.string()),
            "body": pa.array(bodies, pa.string()),
            "is_header": pa.array(is_header, pa.bool_()),
            "settled": settled.take(of_note),
            "opens_note": opens_note,
            "opens_chart": opens_note
            if policy.scope == "note"
            else _changes(columns["patient_id"]),
        }
    )


def _in_order(notes: pa.Table) -> pa.Table:
    if "status" in notes.column_names:
        notes = notes.filter(pc.fill_null(pc.not_equal(notes["status"], "retracted"), True))
    return in_order(notes)


def _hashes(texts: list[str]) -> pa.Array:
    known = {text: blake2b(text.encode(), digest_size=8).hexdigest() for text in set(texts)}
    return pa.array(list(map(known.__getitem__, texts)), pa.string())


def _paths(paths: tuple[tuple[str, ...], ...]) -> pa.Array:
    numbers = {path: number for number, path in enumerate(set(paths))}
    distinct = pa.array(list(numbers), pa.list_(pa.string()))
    return distinct.take(pa.array(list(map(numbers.__getitem__, paths)), pa.int32()))


def _changes(column: pa.ChunkedArray) -> np.ndarray:
    numbers = pc.dictionary_encode(column.combine_chunks(), "encode").indices.to_numpy()
    return np.diff(numbers, prepend=-1) != 0
