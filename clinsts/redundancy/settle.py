"""Settle the verdicts, and name each snippet's source and origin."""

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clinsts.ontology.mesh import MeshIndex
from clinsts.redundancy.arrays import NONE
from clinsts.redundancy.chart import Charts
from clinsts.redundancy.concepts import lca_scores
from clinsts.redundancy.near_lines import NearLines
from clinsts.redundancy.policy import Policy
from clinsts.redundancy.schema import (
    CHANGED,
    CHANGES,
    COPIED,
    JUDGED,
    NEW,
    PARAPHRASE,
    SNIPPET_SCHEMA,
    Change,
)
from clinsts.redundancy.standing import Standing
from clinsts.redundancy.verdicts import Verdicts, verdicts
from clinsts.scoring.judge.files import OCCASIONS, SHIPPED
from clinsts.text.site import section_name

if TYPE_CHECKING:
    from clinsts.scoring.load import Models

_Columns = dict[str, pa.Array | pa.ChunkedArray]


def settle(
    table: pa.Table,
    policy: Policy,
    mesh: MeshIndex,
    models: "Models | None" = None,
    stored: pa.Table | None = None,
) -> pa.Table:
    """`stored` gives `note_id`, `start` and `origin_note_id` for the snippets of settled notes."""
    if not len(table):
        return SNIPPET_SCHEMA.empty_table()
    table = table.combine_chunks()
    chart = Charts(table, mesh)
    found = _decide(chart, policy, models)
    _keep_fragments(found, table["is_tail"].to_numpy())
    rows, has_source, has_twin = np.arange(len(table)), found.source != NONE, found.twin != NONE
    columns: _Columns = {"judged": pa.nulls(len(table), JUDGED)}
    columns |= {name: table[name] for name in table.column_names}
    columns |= {"verdict": pa.array(found.name, pa.string()), "changes": _changes(found)}
    columns["confidence"] = pc.round(pa.array(found.confidence, from_pandas=True), 3)
    columns |= _scores(chart, found, models)
    sources = pa.array(found.source, mask=~has_source)
    for name in ("note_id", "start", "end"):
        columns[f"source_{name}"] = table[name].take(sources)
    twins = np.where(has_twin, found.twin, rows)
    is_exact = pc.equal(table["body"], table["body"].take(twins)).to_numpy()
    match = np.select([has_twin & is_exact, has_twin, has_source], [0, 1, 2], 3)
    columns["match"] = pa.array(["exact", "normalized", "semantic", None]).take(match)
    repeats = _are_repeats(found)
    columns["redundant"] = pa.array(repeats & ~_is_kept_section(table, policy))
    # An old statement pasted back keeps its origin. A new occasion is its own.
    parents = np.select([repeats, found.name == NEW], [found.source, rows], twins)
    columns["origin_note_id"] = _own_origins(table, stored).take(_roots(parents))
    snippets = pa.table([columns[name] for name in SNIPPET_SCHEMA.names], schema=SNIPPET_SCHEMA)
    settled = table["settled"]
    return snippets.filter(pc.invert(settled)) if pc.any(settled).as_py() else snippets


def _decide(chart: Charts, policy: Policy, models: "Models | None") -> Verdicts:
    if models is None:
        return verdicts(chart, NearLines(chart), SHIPPED.folder / OCCASIONS)
    judge = models.judge.files
    threshold = models.similarity_threshold if policy.threshold is None else policy.threshold
    standing = Standing(chart, judge.settings.cuts, threshold)
    return verdicts(chart, standing, judge.folder / OCCASIONS)


def _are_repeats(found: Verdicts) -> np.ndarray:
    return (found.name == COPIED) | (found.name == PARAPHRASE)


def _keep_fragments(found: Verdicts, is_tail: np.ndarray) -> None:
    """Where a cut is in doubt, no part of the sentence is hidden unless all of them repeat."""
    repeats, sentences = _are_repeats(found), np.cumsum(~is_tail)
    rows = np.flatnonzero(repeats & np.isin(sentences, sentences[~repeats]))
    found.name[rows] = NEW
    found.changes.update({row: [Change("fragment", None, None)] for row in rows.tolist()})


def _changes(found: Verdicts) -> pa.Array:
    places = np.zeros(len(found.name), int)
    places[list(found.changes)] = np.arange(len(found.changes)) + 1
    return pa.array([[], *found.changes.values()], CHANGES).take(places)


def _scores(chart: Charts, found: Verdicts, models: "Models | None") -> _Columns:
    """A changed medication has the LCA score of its concepts, where both snippets have some."""
    if models is None:
        nulls = pa.nulls(len(found.name))
        return {"score": nulls.cast(pa.float64()), "scorer": nulls.cast(pa.string())}
    is_medication = pc.equal(chart.table["sentence_type"], "MED").to_numpy()
    rows = np.flatnonzero(is_medication & (found.name == CHANGED))
    old, new = (
        chart.table["concepts"].take(chart.wordings[at]) for at in (found.source[rows], rows)
    )
    lca = np.full(len(found.name), np.nan)
    lca[rows] = lca_scores(old.to_pylist(), new.to_pylist(), chart.mesh)
    own = (models.similarity or models.judge).name
    has_lca = ~np.isnan(lca)
    cases = [has_lca, np.isnan(found.score), found.confidence == 1, found.name == PARAPHRASE]
    scorers = pa.array(["lca", None, "normalizer", own, models.judge.name])
    return {
        "score": pc.round(pa.array(np.where(has_lca, lca, found.score), from_pandas=True), 3),
        "scorer": scorers.take(np.select(cases, [0, 1, 2, 3], 4)),
    }


def _is_kept_section(table: pa.Table, policy: Policy) -> np.ndarray:
    kept = np.zeros(len(table), bool)
    if policy.site.keep_sections:
        paths = table["section_path"].combine_chunks()
        named = [section_name(n) in policy.site.keep_sections for n in paths.flatten().to_pylist()]
        kept[pc.list_parent_indices(paths).to_numpy()[np.array(named, bool)]] = True
    return kept


def _roots(parents: np.ndarray) -> np.ndarray:
    while not np.array_equal(grandparents := parents[parents], parents):
        parents = grandparents
    return parents


def _own_origins(table: pa.Table, stored: pa.Table | None) -> pa.ChunkedArray:
    if stored is None or not len(stored):
        return table["note_id"]
    found = pc.index_in(_places(table), _places(stored).combine_chunks())
    origins = stored["origin_note_id"].cast(pa.string()).take(found)
    return pc.coalesce(pc.if_else(table["settled"], origins, None), table["note_id"])


def _places(table: pa.Table) -> pa.ChunkedArray:
    parts = (table[name].cast(pa.string()) for name in ("start", "note_id"))
    return pc.binary_join_element_wise(*parts, " ")
