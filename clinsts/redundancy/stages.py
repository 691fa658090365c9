"""The stages from notes to verdicts, each a function from one Arrow table to the next.

A table holds whole patients, and its rows keep their order. With `--exact-only`, a table goes from
`find_copies` straight to `settle`.
"""

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.ontology.mesh import load_mesh
from clinsts.redundancy.concepts import add_concepts
from clinsts.redundancy.copies import find_copies
from clinsts.redundancy.judge import judge_pairs
from clinsts.redundancy.policy import Policy
from clinsts.redundancy.retrieve import retrieve
from clinsts.redundancy.settle import settle
from clinsts.redundancy.snippets import split_notes
from clinsts.scoring.load import Models
from clinsts.text.sentence_types import load_classifier

__all__ = [
    "ENGINE_VERSION", "add_concepts", "add_types", "decide_notes", "find_copies", "judge_pairs",
    "retrieve", "settle", "split_notes",
]  # fmt: skip

# Raise this with any change that can alter a verdict, the shipped judge included. A patient with
# stored snippets of an older engine is decided again from the start when a note of theirs arrives.
ENGINE_VERSION = 3


def add_types(table: pa.Table) -> pa.Table:
    distinct = pc.dictionary_encode(table["body"].combine_chunks())
    types = pa.array(load_classifier().classify(distinct.dictionary), pa.string())
    at = table.column_names.index("sentence_type")
    return table.set_column(at, "sentence_type", types.take(distinct.indices))


def decide_notes(
    notes: pa.Table, policy: Policy, models: Models | None, stored: pa.Table | None = None
) -> pa.Table:
    """Every stage in one process. `stored` holds the snippets of the notes marked `settled`."""
    mesh = load_mesh()
    table = find_copies(split_notes(notes, policy), policy)
    if models:
        table = retrieve(add_concepts(add_types(table), mesh), models.judge.files, mesh)
        table = judge_pairs(table, models, stored)
    return settle(table, policy, mesh, models, stored)
