"""Settle the verdicts, and name each snippet's source and origin."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clinsts.ontology.mesh import MeshIndex
from clinsts.redundancy.chart import ChartState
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
from clinsts.redundancy.snippets import charts_of
from clinsts.redundancy.standing import Standing
from clinsts.redundancy.verdicts import Verdict, verdicts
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
    decided = [one for rows in charts_of(table) for one in _decide(rows, policy, mesh, models)]
    _keep_fragments(decided, table["is_tail"].to_numpy())
    names, source, twin, confidence, score, changes = zip(*decided, strict=True)
    rows, source_back, twin_back = np.arange(len(table)), np.array(source), np.array(twin)
    columns: _Columns = {"judged": pa.nulls(len(table), JUDGED)}
    columns |= {name: table[name] for name in table.column_names}
    columns |= {"verdict": pa.array(names), "changes": pa.array(changes, CHANGES)}
    columns["confidence"] = pc.round(pa.array(confidence, pa.float64()), 3)
    columns |= _scores(table, decided, pa.array(score, pa.float64()), mesh, models)
    sources = pa.array(rows - source_back, mask=source_back == 0)
    for name in ("note_id", "start", "end"):
        columns[f"source_{name}"] = table[name].take(sources)
    is_exact = pc.equal(table["body"], table["body"].take(rows - twin_back)).to_numpy()
    match = np.select([(twin_back > 0) & is_exact, twin_back > 0, source_back > 0], [0, 1, 2], 3)
    columns["match"] = pa.array(["exact", "normalized", "semantic", None]).take(match)
    repeats = pc.is_in(columns["verdict"], pa.array([COPIED, PARAPHRASE]))
    columns["redundant"] = pc.and_not(repeats, _is_kept_section(table, policy))
    # An old statement pasted back keeps its origin. A new occasion is its own.
    is_new = pc.equal(columns["verdict"], NEW).to_numpy(False)
    back = np.where(repeats.to_numpy(False), source_back, np.where(is_new, 0, twin_back))
    columns["origin_note_id"] = _own_origins(table, stored).take(_roots(rows - back))
    snippets = pa.table([columns[name] for name in SNIPPET_SCHEMA.names], schema=SNIPPET_SCHEMA)
    return snippets.filter(pc.invert(table["settled"]))


def _decide(
    rows: pa.Table, policy: Policy, mesh: MeshIndex, models: "Models | None"
) -> Iterator[Verdict]:
    judge = models.judge.files if models else SHIPPED
    chart = ChartState(rows, mesh, judge.folder / OCCASIONS)
    if models is None:
        return verdicts(chart, NearLines(chart), None)
    threshold = models.similarity_threshold if policy.threshold is None else policy.threshold
    return verdicts(chart, Standing(chart, judge.settings.cuts, threshold), 1.0)


def _keep_fragments(decided: list[Verdict], is_tail: np.ndarray) -> None:
    """Where a cut is in doubt, neither part is hidden unless both repeat neighbours."""
    tails = np.flatnonzero(is_tail).tolist()
    for tail in tails + tails[::-1]:
        parts = decided[tail - 1], decided[tail]
        repeats = [part.name in (COPIED, PARAPHRASE) for part in parts]
        for at, part, is_hidden in zip((tail - 1, tail), parts, repeats, strict=True):
            if is_hidden and not all(repeats):
                decided[at] = part._replace(name=NEW, changes=[Change("fragment", None, None)])


def _scores(
    table: pa.Table,
    decided: list[Verdict],
    score: pa.Array,
    mesh: MeshIndex,
    models: "Models | None",
) -> _Columns:
    """A changed medication has the LCA score of its concepts, where both snippets have some."""
    if models is None:
        return {"score": score, "scorer": pa.nulls(len(table), pa.string())}
    from clinsts.redundancy.concepts import lca_scores

    names = [one.name for one in decided]
    medications = np.flatnonzero(pc.equal(table["sentence_type"], "MED").to_numpy()).tolist()
    lca = lca_scores(
        table, {at: at - decided[at].source for at in medications if names[at] == CHANGED}, mesh
    )
    own = models.similarity.name if models.similarity else models.judge.name
    scorers = [
        None if one.score is None
        else "normalizer" if one.confidence == 1
        else own if one.name == PARAPHRASE
        else models.judge.name
        for one in decided
    ]  # fmt: skip
    return {
        "score": pc.round(pc.coalesce(lca, score), 3),
        "scorer": pc.if_else(lca.is_valid(), "lca", pa.array(scorers, pa.string())),
    }


def _is_kept_section(table: pa.Table, policy: Policy) -> pa.Array:
    kept = np.zeros(len(table), bool)
    if policy.site.keep_sections:
        paths = table["section_path"].combine_chunks()
        named = [section_name(n) in policy.site.keep_sections for n in paths.flatten().to_pylist()]
        kept[pc.list_parent_indices(paths).to_numpy()[np.array(named, bool)]] = True
    return pa.array(kept)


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
