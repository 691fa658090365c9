"""Who copies forward, with templates set apart, and the lines that need a look."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.errors import ClinstsError
from clinsts.export.forms import kept_columns
from clinsts.export.pieces import NOTE_COLUMNS, SNIPPET_COLUMNS
from clinsts.export.templates import template_keys
from clinsts.export.writers import write_tables
from clinsts.notes.columns import key
from clinsts.pipeline.scan import Scan
from clinsts.pipeline.store import Snapshot
from clinsts.pipeline.store.buckets import Shard
from clinsts.report.leads import KINDS, find_leads

STORED_COLUMNS = ("author", "note_type", "encounter_id")
_LEAD_COUNTS = {kind: f"{kind}_leads" for kind in KINDS if kind != "outdated"}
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


def tally(
    notes: pa.Table, snippets: pa.Table, by: str, templates: pa.Array, found: pa.Table
) -> Tally:
    """Copy-forward is redundant text that came from another note and is no template.

    `found` holds the leads of these notes.
    """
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
    }
    counts: Tally = defaultdict(Counter)
    for group, number in Counter(groups(notes, by).to_pylist()).items():
        counts[group]["notes"] = number
    table = pa.table(measures | {"group": _groups_of(snippets, notes, by)})
    sums = table.group_by("group", use_threads=False).aggregate([(m, "sum") for m in measures])
    for row in sums.to_pylist():
        counts[row["group"]].update({name: row[f"{name}_sum"] for name in measures})
    kinds = found["kind"].to_pylist()
    for group, kind in zip(_groups_of(found, notes, by).to_pylist(), kinds, strict=True):
        counts[group][_LEAD_COUNTS.get(kind, "outdated_snippets")] += 1
    return counts


def audit_table(counts: Tally, by: str) -> pa.Table:
    """The group with the most copied-forward text first."""
    columns, others = (
        {name: pa.array([c[name] for c in counts.values()], pa.int64()) for name in names}
        for names in (_COUNTS, _LEAD_COUNTS.values())
    )
    forward = pc.add(columns["copied_characters"], columns["paraphrased_characters"])
    total = pc.max_element_wise(columns["characters"], 1).cast(pa.float64())
    table = pa.table(
        {"group": pa.array(list(counts), pa.string())}
        | columns
        | {"copied_forward_share": pc.round(pc.divide(forward, total), 4)}
        | {"template_share": pc.round(pc.divide(columns["template_characters"], total), 4)}
        | others
        | {"forward": forward}
    )
    table = table.sort_by([("forward", "descending"), ("group", "ascending")])
    return _headed(table.drop_columns("forward"), by)


def leads(notes: pa.Table, snippets: pa.Table, by: str, kinds: Iterable[str] = KINDS) -> pa.Table:
    """Each lead beside the group that wrote it."""
    found = find_leads(notes, snippets, kinds)
    return _headed(found.add_column(0, "group", _groups_of(found, notes, by)), by)


def outdated(notes: pa.Table, snippets: pa.Table, by: str) -> pa.Table:
    """Old text that was pasted back over a newer value, beside the text that it undid."""
    pasted = snippets.filter(_is(snippets, "changed")).filter(pc.field("match") != "semantic")
    theirs = notes.filter(pc.is_in(notes["patient_id"], pasted["patient_id"].unique()))
    return leads(theirs, snippets, by, ["outdated"])


def write_leads(scan: Scan, audit_uri: str, by: str) -> str:
    """Every lead, in a file beside the audit. Returns its name."""
    by = audit_column(by, () if by in STORED_COLUMNS else kept_columns(scan))
    uri = re.sub(r"(?i)(\.\w+(\.gz)?)$", r"-leads\1", audit_uri, count=1)
    write_tables(uri, scan.map(partial(_leads_in_bucket, by=by)), for_excel=True)
    return uri


def _leads_in_bucket(result: Snapshot, bucket: Shard, by: str) -> pa.Table:
    notes = result.read("notes", bucket, [*NOTE_COLUMNS, "sequence", "status", "kept"])
    return leads(notes, result.read("snippets", bucket, list(SNIPPET_COLUMNS)), by)


def _headed(table: pa.Table, by: str) -> pa.Table:
    others = table.column_names[1:]
    return table.rename_columns([f"kept_{by}" if by in others else by, *others])


def _is(snippets: pa.Table, verdict: str) -> pa.ChunkedArray:
    return pc.equal(snippets["verdict"], verdict)


def groups(notes: pa.Table, by: str) -> pa.ChunkedArray:
    values = notes[by] if by in STORED_COLUMNS else pc.map_lookup(notes["kept"], by, "first")
    return values.fill_null(_NO_GROUP)


def _groups_of(snippets: pa.Table, notes: pa.Table, by: str) -> pa.ChunkedArray:
    place = pc.index_in(snippets["note_id"], notes["note_id"].combine_chunks())
    return groups(notes, by).take(place)
