"""Who copies forward, with templates set apart, and which outdated values came back."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.errors import ClinstsError
from clinsts.export.sources import with_source_text
from clinsts.export.templates import template_keys
from clinsts.notes.columns import key

STORED_COLUMNS = ("author", "note_type", "encounter_id")
_COUNTS = (
    *("notes", "characters", "copied_characters", "paraphrased_characters"),
    *("template_characters", "changed_snippets", "outdated_snippets"),
)
_NO_GROUP = "(none)"

Tally = dict[str, Counter[str]]


def audit_column(name: str, kept: Sequence[str]) -> str:
    columns = (*STORED_COLUMNS, *kept)
    found = next((column for column in columns if key(column) == key(name)), None)
    if found is None:
        raise ClinstsError(
            f"cannot audit by {name!r}: this result has {', '.join(columns)}. "
            "Store another column with `clinsts dedup --keep-column NAME`"
        )
    return found


def tally(notes: pa.Table, snippets: pa.Table, by: str, templates: pa.Array) -> Tally:
    """Copy-forward is redundant text that came from another note and is no template."""
    length = pc.subtract(snippets["end"], snippets["start"])
    template = pc.and_(
        pc.is_in(template_keys(snippets["text"]), templates),
        pc.not_equal(snippets["verdict"], "header"),
    )
    elsewhere = pc.not_equal(snippets["source_note_id"], snippets["note_id"]).fill_null(False)
    forward = pc.if_else(pc.and_not(elsewhere, template), length, 0)
    measures = {
        "characters": length,
        "copied_characters": pc.if_else(_is(snippets, "copied"), forward, 0),
        "paraphrased_characters": pc.if_else(_is(snippets, "paraphrase"), forward, 0),
        "template_characters": pc.if_else(template, length, 0),
        "changed_snippets": _is(snippets, "changed"),
        "outdated_snippets": _is_outdated(snippets),
    }
    counts: Tally = defaultdict(Counter)
    for group, number in Counter(groups(notes, by).to_pylist()).items():
        counts[group]["notes"] = number
    table = pa.table(measures | {"group": _groups_of(snippets, notes, by)})
    sums = table.group_by("group", use_threads=False).aggregate([(m, "sum") for m in measures])
    for row in sums.to_pylist():
        counts[row["group"]].update({name: row[f"{name}_sum"] for name in measures})
    return counts


def audit_table(counts: Tally, by: str) -> pa.Table:
    """The group with the most copied-forward text first."""
    columns = {name: pa.array([c[name] for c in counts.values()], pa.int64()) for name in _COUNTS}
    forward = pc.add(columns["copied_characters"], columns["paraphrased_characters"])
    total = pc.max_element_wise(columns["characters"], 1).cast(pa.float64())
    table = pa.table(
        {"group": pa.array(list(counts), pa.string())}
        | columns
        | {"copied_forward_share": pc.round(pc.divide(forward, total), 4)}
        | {"template_share": pc.round(pc.divide(columns["template_characters"], total), 4)}
        | {"forward": forward}
    )
    table = table.sort_by([("forward", "descending"), ("group", "ascending")])
    return _headed(table.drop_columns("forward"), by)


def outdated(notes: pa.Table, snippets: pa.Table, by: str) -> pa.Table:
    """Old text that was pasted back over a newer value, beside the text that it undid."""
    rows = with_source_text(snippets.filter(_is_outdated(snippets)), snippets)
    changes = [
        "; ".join(f"{c['kind']}: {c['before'] or 'none'} -> {c['after'] or 'none'}" for c in found)
        for found in rows["changes"].to_pylist()
    ]
    table = pa.table(
        {"group": _groups_of(rows, notes, by)}
        | {name: rows[name] for name in ("patient_id", "note_id", "timestamp", "start", "text")}
        | {"replaced_text": rows["source_text"], "replaced_note_id": rows["source_note_id"]}
        | {"origin_note_id": rows["origin_note_id"], "changes": pa.array(changes, pa.string())}
    )
    order = [(name, "ascending") for name in ("patient_id", "timestamp", "note_id", "start")]
    return _headed(table.sort_by(order), by)


def _headed(table: pa.Table, by: str) -> pa.Table:
    others = table.column_names[1:]
    return table.rename_columns([f"kept_{by}" if by in others else by, *others])


def _is(snippets: pa.Table, verdict: str) -> pa.ChunkedArray:
    return pc.equal(snippets["verdict"], verdict)


def _is_outdated(snippets: pa.Table) -> pa.ChunkedArray:
    pasted = pc.is_in(snippets["match"], pa.array(["exact", "normalized"]))
    differs = pc.greater(pc.list_value_length(snippets["changes"]).fill_null(0), 0)
    return pc.and_(pc.and_(_is(snippets, "changed"), pasted), differs)


def groups(notes: pa.Table, by: str) -> pa.ChunkedArray:
    values = notes[by] if by in STORED_COLUMNS else pc.map_lookup(notes["kept"], by, "first")
    return values.fill_null(_NO_GROUP)


def _groups_of(snippets: pa.Table, notes: pa.Table, by: str) -> pa.ChunkedArray:
    place = pc.index_in(snippets["note_id"], notes["note_id"].combine_chunks())
    return groups(notes, by).take(place)
