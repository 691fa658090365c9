"""Write a result out in each of its forms, a bucket at a time."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.errors import ClinstsError
from clinsts.export import omop, review
from clinsts.export.changes import find_changes
from clinsts.export.hiding import TrimRules
from clinsts.export.nearest import nearest_earlier
from clinsts.export.pieces import NOTE_COLUMNS, SNIPPET_COLUMNS
from clinsts.export.selection import Selection
from clinsts.export.templates import find_templates
from clinsts.export.trim import trim_notes
from clinsts.export.writers import write_tables
from clinsts.notes.order import in_order
from clinsts.pipeline.scan import Scan
from clinsts.pipeline.store import Snapshot
from clinsts.pipeline.store.buckets import Shard

T = TypeVar("T")

_SELECTING = ["note_id", "timestamp", "status", "run_id"]


def export_notes(scan: Scan, uri: str, selection: Selection, rules: TrimRules) -> Counter[str]:
    """Returns the number of notes, and the characters and tokens before and after."""
    totals: Counter[str] = Counter()
    trim = partial(_trim, selection=selection, rules=rules, kept=kept_columns(scan))

    def tables() -> Iterator[pa.Table]:
        for table, sizes in _map(scan, trim):
            totals.update(sizes)
            yield table

    totals["notes"] = write_tables(uri, tables())
    return totals


def export_snippets(scan: Scan, uri: str, selection: Selection) -> int:
    return write_tables(uri, _map(scan, partial(_snippets, selection=selection)))


def export_changes(scan: Scan, uri: str, selection: Selection) -> Counter[str]:
    """Returns the number of rows of each kind."""
    kinds: Counter[str] = Counter()

    def tables() -> Iterator[pa.Table]:
        for table in _map(scan, partial(_changes, selection=selection)):
            kinds.update(table["kind"].to_pylist())
            yield table

    write_tables(uri, tables())
    return kinds


def export_omop(scan: Scan, uri: str, selection: Selection) -> int:
    runs = {run["run_id"]: run for run in scan.result.runs}
    integer_ids = all(list(scan.map(_has_integer_ids)))
    rows = _map(scan, partial(_note_nlp, selection=selection, runs=runs))
    return write_tables(uri, omop.numbered(rows, integer_ids))


def export_templates(scan: Scan, uri: str, min_patients: int) -> int:
    templates = find_templates(scan, min_patients).drop_columns("key")
    return write_tables(uri, [templates], for_excel=True)


def export_review(scan: Scan, uri: str, selection: Selection, size: int) -> int:
    draws = scan.map(partial(_draw, selection=selection, size=size))
    sample = review.merge(draws, size, partial(_nearest, scan.result))
    return write_tables(uri, [sample], for_excel=True)


def kept_columns(scan: Scan) -> tuple[str, ...]:
    return tuple(sorted(set[str]().union(*scan.map(_kept_names))))


def runs_after(result: Snapshot, run_id: str) -> frozenset[str]:
    ids = [run["run_id"] for run in result.runs]
    if run_id not in ids:
        raise ClinstsError(
            f"this result has no run {run_id!r}: its latest are {', '.join(ids[-5:])}"
        )
    return frozenset(ids[ids.index(run_id) + 1 :])


def last_whole_run(result: Snapshot) -> str | None:
    """Where a feed can go on from. A run under way has more to commit under its id."""
    ended = [run["run_id"] for run in result.runs if run["status"] != "running"]
    return ended[-1] if ended else None


def _map(scan: Scan, function: Callable[[Snapshot, Any], T]) -> Iterator[T]:
    """A result with no notes still gives one table, so that the file has its columns."""
    return scan.map(function) if scan.result.buckets() else iter([function(scan.result, None)])


def _kept_names(result: Snapshot, bucket: Shard) -> set[str]:
    kept = result.read("notes", bucket, ["kept"])["kept"]
    return {name for chunk in kept.chunks for name in chunk.keys.unique().to_pylist()}


def _has_integer_ids(result: Snapshot, bucket: Shard) -> bool:
    return omop.are_integers(result.read("notes", bucket, ["note_id"])["note_id"])


def _trim(
    result: Snapshot, bucket: Shard, selection: Selection, rules: TrimRules, kept: tuple[str, ...]
) -> tuple[pa.Table, Counter[str]]:
    snippets = result.read("snippets", bucket, [*SNIPPET_COLUMNS, "run_id"])
    return trim_notes(result.read("notes", bucket), snippets, selection, rules, kept)


def _snippets(result: Snapshot, bucket: Shard, selection: Selection) -> pa.Table:
    notes = result.read("notes", bucket, _SELECTING)
    snippets = selection.snippets(notes, result.read("snippets", bucket))
    return in_order(snippets.drop_columns(["bucket", "judged"]), "start")


def _changes(result: Snapshot, bucket: Shard, selection: Selection) -> pa.Table:
    notes = result.read("notes", bucket, [*NOTE_COLUMNS, "sequence", "status", "run_id"])
    snippets = result.read("snippets", bucket, [*SNIPPET_COLUMNS, "run_id"])
    written = selection.written(notes, snippets)
    theirs = notes.filter(pc.is_in(notes["patient_id"], written["patient_id"].unique()))
    changes = find_changes(theirs, snippets)
    return changes.filter(pc.is_in(changes["note_id"], written["note_id"].combine_chunks()))


def _note_nlp(
    result: Snapshot, bucket: Shard, selection: Selection, runs: dict[str, dict[str, Any]]
) -> pa.Table:
    return omop.note_nlp_rows(_snippets(result, bucket, selection), runs)


def _draw(result: Snapshot, bucket: Shard, selection: Selection, size: int) -> review.Draw:
    snippets = result.read("snippets", bucket)
    chosen = selection.snippets(result.read("notes", bucket, _SELECTING), snippets)
    return review.draw(snippets, chosen, size)


def _nearest(result: Snapshot, row: dict[str, Any]) -> dict[str, Any] | None:
    own = pc.field("note_id") == row["note_id"] if result.settings.get("scope") == "note" else None
    notes, snippets = (
        result.read_patients(table, [row["patient_id"]], ["note_id", *columns], own)
        for table, columns in (
            ("notes", ["patient_id", "timestamp", "sequence"]),
            ("snippets", ["start", "text", "section_path", "verdict"]),
        )
    )
    return nearest_earlier(notes, snippets, row["note_id"], row["start"], row["s2"])
