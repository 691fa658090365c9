"""Find the text that many patients share, exactly, without gathering every distinct snippet.

A first pass adds up patients in a table of small counters, where texts may collide. A text whose
counter stays low cannot be a template, so the second pass counts only the few others.
"""

import zlib
from collections.abc import Iterable
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clinsts.export.words import wording
from clinsts.pipeline.scan import Scan
from clinsts.pipeline.store import Snapshot
from clinsts.pipeline.store.buckets import Shard

DEFAULT_MIN_PATIENTS = 5

TEMPLATE_SCHEMA = pa.schema(
    [
        ("key", pa.string()),
        ("text", pa.string()),
        ("patients", pa.int64()),
        ("notes", pa.int64()),
        ("snippets", pa.int64()),
        ("characters", pa.int64()),
    ]
)
_COUNTS = TEMPLATE_SCHEMA.names[2:]
_COUNTER_LIMIT = 255
_MOST_COUNTERS = 1 << 30
_BUCKETS_PER_MERGE = 16
_NOT_HEADER = pc.field("verdict") != "header"


def find_templates(scan: Scan, min_patients: int) -> pa.Table:
    """Most widely shared first."""
    counters = np.zeros(min(2 * scan.result.rows("snippets") + 1, _MOST_COUNTERS), np.uint8)
    for slots, patients in scan.map(partial(_patients_by_slot, size=len(counters))):
        counters[slots] = np.minimum(counters[slots] + patients, _COUNTER_LIMIT)
    likely = np.packbits(counters >= min(min_patients, _COUNTER_LIMIT))
    counted = _merge(scan.map(partial(_count_likely, likely=likely, size=len(counters))))
    templates = counted.filter(pc.field("patients") >= min_patients)
    return templates.sort_by([("patients", "descending"), ("text", "ascending")])


def shared_wordings(snippets: pa.Table, min_patients: int) -> frozenset[str]:
    """The keys of the templates among snippets that are all in memory."""
    snippets = snippets.filter(_NOT_HEADER)
    keyed = snippets.append_column("key", template_keys(snippets["text"]))
    counts = keyed.group_by("key").aggregate([("patient_id", "count_distinct")])
    shared = counts.filter(pc.field("patient_id_count_distinct") >= min_patients)
    return frozenset(shared["key"].to_pylist())


def template_keys(texts: pa.ChunkedArray) -> pa.Array:
    """Bullets, list numbers, case and spacing do not make another template."""
    distinct = texts.combine_chunks().dictionary_encode()
    keys = list(map(wording, distinct.dictionary.to_pylist()))
    return pa.array(keys, pa.string()).take(distinct.indices)


def _read(result: Snapshot, bucket: Shard) -> pa.Table:
    snippets = result.read("snippets", bucket, ["text", "patient_id", "note_id"], _NOT_HEADER)
    return snippets.append_column("key", template_keys(snippets["text"]))


def _slots(keys: pa.ChunkedArray, size: int) -> np.ndarray:
    values = keys.cast(pa.binary()).to_pylist()
    return np.fromiter(map(zlib.crc32, values), np.int64, len(values)) % size


def _patients_by_slot(result: Snapshot, bucket: Shard, size: int) -> tuple[np.ndarray, np.ndarray]:
    snippets = _read(result, bucket)
    pairs = snippets.group_by(["key", "patient_id"], use_threads=False).aggregate([])
    slots, patients = np.unique(_slots(pairs["key"], size), return_counts=True)
    return slots.astype(np.int32), np.minimum(patients, _COUNTER_LIMIT).astype(np.int16)


def _count_likely(result: Snapshot, bucket: Shard, likely: np.ndarray, size: int) -> pa.Table:
    snippets = _read(result, bucket)
    slots = _slots(snippets["key"], size)
    snippets = snippets.filter(pa.array(likely[slots >> 3] >> (7 - (slots & 7)) & 1 == 1))
    snippets = snippets.append_column("length", pc.utf8_length(snippets["text"]))
    return _by_key(
        snippets,
        [
            ("patient_id", "count_distinct"),
            ("note_id", "count_distinct"),
            ("length", "count"),
            ("length", "sum"),
        ],
    )


def _merge(parts: Iterable[pa.Table]) -> pa.Table:
    """No patient is in two buckets, so the counts add."""
    held = [TEMPLATE_SCHEMA.empty_table()]
    sums = [(name, "sum") for name in _COUNTS]
    for part in parts:
        held.append(part)
        if len(held) > _BUCKETS_PER_MERGE:
            held = [_by_key(pa.concat_tables(held), sums)]
    return _by_key(pa.concat_tables(held), sums)


def _by_key(table: pa.Table, counts: list[tuple[str, str]]) -> pa.Table:
    groups = table.group_by("key", use_threads=False).aggregate([("text", "min"), *counts])
    return groups.rename_columns(TEMPLATE_SCHEMA.names)
