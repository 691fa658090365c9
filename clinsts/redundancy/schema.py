"""The columns of a decided snippet."""

from typing import NamedTuple

import pyarrow as pa

NEW, COPIED, PARAPHRASE, CHANGED, HEADER = "new", "copied", "paraphrase", "changed", "header"
CHANGES = pa.list_(pa.struct(dict.fromkeys(("kind", "before", "after"), pa.string())))
# The judge's answers about the pairs that a snippet needed, each under a hash of its two texts.
JUDGED = pa.list_(
    pa.struct({"key": pa.int64()} | dict.fromkeys(("covered", "changed", "score"), pa.float32()))
)

SNIPPET_SCHEMA = pa.schema(
    {
        "note_id": pa.string(),
        "patient_id": pa.string(),
        "timestamp": pa.timestamp("us", "UTC"),
        "start": pa.int32(),
        "end": pa.int32(),
        "text": pa.string(),
        "text_hash": pa.string(),
        "section_path": pa.list_(pa.string()),
        "parent_start": pa.int32(),
        "sentence_type": pa.string(),
        "verdict": pa.string(),
        "redundant": pa.bool_(),
        "match": pa.string(),
        "source_note_id": pa.string(),
        "source_start": pa.int32(),
        "source_end": pa.int32(),
        "origin_note_id": pa.string(),
        "score": pa.float64(),
        "scorer": pa.string(),
        "changes": CHANGES,
        "confidence": pa.float64(),
        "judged": JUDGED,
    }
)


class Change(NamedTuple):
    """`before` is None for a fact that is added, and `after` for one that is dropped."""

    kind: str
    before: str | None
    after: str | None
