"""The stages of `decide_notes` for a chart that grows, with each note split and searched once."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clinsts.notes.schema import RETRACTED
from clinsts.ontology.mesh import load_mesh
from clinsts.redundancy import stages
from clinsts.redundancy.policy import Policy
from clinsts.redundancy.retrieve import retrieve_rest
from clinsts.scoring.judge.search import Search
from clinsts.scoring.load import Models
from clinsts.text.split import Splitter

_ANSWERS = ["between", "judged"]


class Prepared(NamedTuple):
    """The first notes of a chart, as far as no later note can change them."""

    notes: int
    standing: int  # those that are not retracted, by which snippets number their note
    snippets: pa.Table
    splitter: Splitter  # as it stands after them
    search: Search | None = None
    answers: pa.Table | None = None  # the judge's, for each snippet


def decide_rest(
    notes: pa.Table,
    settled: int,
    before: Prepared | None,
    stored: pa.Table,
    policy: Policy,
    models: Models | None,
) -> tuple[pa.Table, Prepared | None]:
    """The snippets of all but the first `settled` notes, and the next call's `before`."""
    if policy.scope == "note":
        return stages.decide_notes(notes[settled:], policy, models, stored), None
    if before is None or before.notes != settled:
        before = _extended(None, notes[:settled], policy, models)
    prepared = _extended(before, notes[settled:], policy, models)
    is_settled = np.arange(len(prepared.snippets)) < len(before.snippets)
    mesh, table = load_mesh(), _replaced(prepared.snippets, "settled", pa.array(is_settled))
    table = stages.find_copies(table, policy)
    if models:
        table = stages.add_concepts(table, mesh)
        table, search = retrieve_rest(table, models.judge.files, mesh, before.search)
        table = stages.judge_pairs(table, models, stored)
        answers = table.select(_ANSWERS)
        if before.answers is not None:
            answers = pa.concat_tables([before.answers, answers[len(before.answers) :]])
        prepared = prepared._replace(search=search, answers=answers.combine_chunks())
        for name in _ANSWERS:
            table = _replaced(table, name, answers[name])
    return stages.settle(table, policy, mesh, models, stored), prepared


def _extended(
    before: Prepared | None, notes: pa.Table, policy: Policy, models: Models | None
) -> Prepared:
    splitter = before.splitter.copy() if before else Splitter(policy.site.headers)
    snippets = stages.split_notes(notes, policy, splitter)
    if models and len(snippets):
        snippets = stages.add_types(snippets)
    standing = len(notes) - notes["status"].to_pylist().count(RETRACTED)
    if before is None:
        return Prepared(len(notes), standing, snippets, splitter)
    snippets = _replaced(snippets, "note", pc.add(snippets["note"], before.standing))
    both = pa.concat_tables([before.snippets, snippets]).combine_chunks()
    return Prepared(before.notes + len(notes), before.standing + standing, both, splitter)


def _replaced(table: pa.Table, name: str, values: pa.Array) -> pa.Table:
    return table.set_column(table.column_names.index(name), name, values)
