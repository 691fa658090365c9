"""Snippets as rows of the OMOP CDM 5.4 NOTE_NLP table."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

NOTE_NLP = pa.schema(
    [
        ("note_nlp_id", pa.int64()),
        ("note_id", pa.string()),
        ("section_concept_id", pa.int32()),
        ("snippet", pa.string()),
        ("offset", pa.string()),
        ("lexical_variant", pa.string()),
        ("note_nlp_concept_id", pa.int32()),
        ("note_nlp_source_concept_id", pa.int32()),
        ("nlp_system", pa.string()),
        ("nlp_date", pa.date32()),
        ("nlp_datetime", pa.timestamp("us")),
        ("term_exists", pa.string()),
        ("term_temporal", pa.string()),
        ("term_modifiers", pa.string()),
    ]
)
_MODIFIERS = (
    *("verdict", "redundant", "match", "end", "sentence_type", "score"),
    *("source_note_id", "source_start", "source_end", "origin_note_id"),
)
# varchar(250), less the apostrophe that a CSV may add.
_LONGEST_TEXT = 249


def note_nlp_rows(snippets: pa.Table, runs: Mapping[str, Mapping[str, Any]]) -> pa.Table:
    """A row for each snippet but headers. Concepts and negation are not ours to state."""
    snippets = snippets.filter(pc.field("verdict") != "header")
    text = pc.utf8_slice_codeunits(snippets["text"], 0, _LONGEST_TEXT)
    run = pc.index_in(snippets["run_id"], pa.array(list(runs), pa.string()))
    systems = [f"clinsts {r['clinsts_version']}, run {run_id}" for run_id, r in runs.items()]
    started = pa.array([r["started"] for r in runs.values()], pa.timestamp("us", "UTC")).take(run)
    columns = {
        "note_id": snippets["note_id"],
        "snippet": text,
        "offset": snippets["start"],
        "lexical_variant": text,
        "nlp_system": pa.array(systems, pa.string()).take(run),
        "nlp_date": started,
        "nlp_datetime": started,
        "term_modifiers": _modifiers(snippets),
    }
    nothing = pa.nulls(snippets.num_rows)
    return pa.table({name: columns.get(name, nothing) for name in NOTE_NLP.names}).cast(NOTE_NLP)


def numbered(tables: Iterable[pa.Table], integer_ids: bool) -> Iterator[pa.Table]:
    first = 1
    for table in tables:
        table = table.set_column(0, "note_nlp_id", pa.array(first + np.arange(table.num_rows)))
        if integer_ids:
            table = table.set_column(1, "note_id", table["note_id"].cast(pa.int64()))
        first += table.num_rows
        yield table


def are_integers(note_ids: pa.ChunkedArray) -> bool:
    plain = pc.match_substring_regex(note_ids, r"^(0|-?[1-9]\d{0,17})$")
    return pc.all(plain, min_count=0).as_py()


def _modifiers(snippets: pa.Table) -> pa.ChunkedArray:
    values = {name: snippets[name] for name in _MODIFIERS}
    values["score"] = pc.round(values["score"], 3)
    parts = (
        pc.binary_join_element_wise(f"{name}=", column.cast(pa.string()), "")
        for name, column in values.items()
    )
    return pc.binary_join_element_wise(*parts, ";", null_handling="skip")
