"""`clinsts export`."""

from __future__ import annotations

import argparse
from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING

from clinsts.errors import ClinstsError

if TYPE_CHECKING:
    from clinsts.export.selection import Selection
    from clinsts.pipeline.scan import Scan

_SELECTING = ("since", "notes", "changed_since")
_TRIMMING = ("drop", "copies_only", "threshold", "within", "keep_sections")
# The flags that apply to each form.
_FORMS = {
    "notes": (*_SELECTING, *_TRIMMING, "strip_templates", "min_patients"),
    "changes": _SELECTING,
    "snippets": _SELECTING,
    "omop": _SELECTING,
    "templates": ("min_patients",),
    "review": (*_SELECTING, "size"),
}
_REVIEW_SIZE = 200


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("result", metavar="RESULT", help="the --out of `clinsts dedup`")
    parser.add_argument("--to", required=True, metavar="FILE", help="a .parquet, .jsonl or .csv")
    parser.add_argument("--what", choices=_FORMS, default="notes", help="default: trimmed notes")
    add = parser.add_argument_group("which notes").add_argument
    add("--since", metavar="DATE", help="notes from this day (UTC) or ISO time on")
    add("--notes", metavar="FILE", help="the notes whose ids this file lists, one a line")
    add("--changed-since", metavar="RUN", help="notes that a run after RUN stored or decided")
    add = parser.add_argument_group("trimming").add_argument
    add("--drop", action="store_true", default=None, help="leave no marker for redundant text")
    add("--copies-only", action="store_true", default=None, help="keep every paraphrase")
    add("--threshold", type=float, metavar="SCORE", help="keep paraphrases scored under this")
    add(
        "--within",
        choices=("patient", "encounter"),
        help="what must stand alone (default: patient)",
    )
    add(
        "--keep-sections",
        metavar="LIST",
        help="sections to leave whole, or none "
        "(default: allergies,code status,medications,procedures)",
    )
    add = parser.add_argument_group("templates and review").add_argument
    add(
        "--strip-templates",
        action="store_true",
        default=None,
        help="also remove text that many patients share: for training corpora, never for reading",
    )
    add("--min-patients", type=positive, metavar="K", help="who share a template (default: 5)")
    add("--size", type=positive, metavar="N", help=f"pairs to review (default: {_REVIEW_SIZE})")


def positive(value: str) -> int:
    if int(value) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(value)


def run(args: argparse.Namespace) -> None:
    from clinsts.export.forms import last_whole_run, runs_after
    from clinsts.export.selection import Selection, moment, read_note_ids
    from clinsts.export.writers import check_outside, check_table_name
    from clinsts.pipeline.scan import open_scan
    from clinsts.pipeline.store import open_result

    _check_flags(args)
    check_table_name(args.to)
    check_outside(args.to, args.result)
    result = open_result(args.result)
    selection = Selection(
        since=None if args.since is None else moment(args.since),
        note_ids=None if args.notes is None else read_note_ids(args.notes),
        later_runs=None if args.changed_since is None else runs_after(result, args.changed_since),
    )
    with open_scan(result) as scan:
        print(_export(scan, args, selection))
    if args.what in ("notes", "changes", "snippets", "omop") and (last := last_whole_run(result)):
        print(f"For only what changes after this: --changed-since {last}")


def _check_flags(args: argparse.Namespace) -> None:
    for name in sorted({name for names in _FORMS.values() for name in names}):
        if getattr(args, name) is not None and name not in _FORMS[args.what]:
            raise ClinstsError(f"--{name.replace('_', '-')} does not apply to --what {args.what}")
    if args.what == "notes" and args.min_patients and not args.strip_templates:
        raise ClinstsError("--min-patients does not apply to notes without --strip-templates")
    if args.what == "review" and not args.to.lower().endswith(".csv"):
        raise ClinstsError("a review sample is a pairs file: end --to in .csv")


def _export(scan: Scan, args: argparse.Namespace, selection: Selection) -> str:
    from clinsts.export import forms
    from clinsts.export.hiding import TrimRules
    from clinsts.export.templates import DEFAULT_MIN_PATIENTS, find_templates

    least = args.min_patients or DEFAULT_MIN_PATIENTS
    if args.what == "notes":
        rules = TrimRules.from_options(*(getattr(args, name) for name in _TRIMMING))
        keys = find_templates(scan, least)["key"].to_pylist() if args.strip_templates else ()
        rules = replace(rules, templates=frozenset(keys))
        totals = forms.export_notes(scan, args.to, selection, rules)
        warning = (
            f"\nStripped {len(keys):,} templates, each of {least} or more patients. Some are true "
            "facts of a patient: do not read a chart from this file."
        )
        return _savings(args.to, totals, selection) + warning * bool(args.strip_templates)
    if args.what == "changes":
        kinds = forms.export_changes(scan, args.to, selection)
        counts = ", ".join(f"{kinds[kind]:,} {kind}" for kind in ("new", "changed", "dropped"))
        return f"Wrote {kinds.total():,} rows to {args.to}: {counts}"
    if args.what == "review":
        pairs = forms.export_review(scan, args.to, selection, args.size or _REVIEW_SIZE)
        return (
            f"Wrote {pairs:,} pairs to {args.to}\nFill in covers (yes if s1 states every fact of "
            f"s2) and score (0-5), then run: clinsts evaluate {args.to}"
        )
    if args.what == "templates":
        found = forms.export_templates(scan, args.to, least)
        return f"Wrote {found:,} templates, each of {least} or more patients, to {args.to}"
    write = forms.export_omop if args.what == "omop" else forms.export_snippets
    return f"Wrote {write(scan, args.to, selection):,} rows to {args.to}"


def _savings(uri: str, totals: Counter[str], selection: Selection) -> str:
    lines = [f"Wrote {totals['notes']:,} notes to {uri}"]
    for unit in ("characters", "tokens"):
        before, after = totals[f"{unit}_before"], totals[f"{unit}_after"]
        saved = before - after
        lines.append(f"  {unit} saved: {saved:,} of {before:,} ({saved / max(before, 1):.1%})")
    if selection.note_ids and (absent := len(selection.note_ids) - totals["notes"]):
        lines.append(f"  listed ids that are unknown, retracted or filtered out: {absent:,}")
    if totals["without_encounter"]:
        lines.append(
            f"  notes with no encounter, each trimmed alone: {totals['without_encounter']:,}"
        )
    return "\n".join(lines)
