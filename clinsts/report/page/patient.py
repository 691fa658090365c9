"""One patient's notes, cut into the lines that the page draws.

Text goes to the page already cut, as JavaScript does not count in code points.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime, time

import pyarrow as pa

from clinsts.export.changes import find_changes
from clinsts.export.selection import standing
from clinsts.notes.order import in_order
from clinsts.report.leads import find_leads
from clinsts.report.page import lines
from clinsts.report.page.lines import Key, Row

MOST_NOTES = 100
MOST_CHARACTERS = 250_000


def patient_view(
    notes: pa.Table, snippets: pa.Table, cited: Collection[str], latest: bool, within_note: bool
) -> Row:
    """The notes that the audit has `cited` and, if asked for, the `latest` that fit.

    Of any other note, only the lines that these refer to travel with them.
    """
    notes = in_order(standing(notes))
    every = [note | {"number": number} for number, note in enumerate(notes.to_pylist(), 1)]
    shown = {*cited, *(_latest_that_fit(every) if latest else ())}
    rows = lines.linked_rows(snippets, notes["note_id"].combine_chunks(), within_note)
    written, changes = _by_note(rows.values()), _by_note(find_changes(notes, snippets).to_pylist())
    leads = defaultdict(list)
    for lead in find_leads(notes, snippets).to_pylist():
        leads[lines.key(lead)].append(lines.lead(lead))
    whole = [
        _note(note, written, changes[note["note_id"]], leads)
        for note in every
        if note["note_id"] in shown
    ]
    others = [note for note in every if note["note_id"] not in shown]
    return {
        "id": every[0]["patient_id"],
        "total": len(every),
        "excerpt": bool(others) and not latest,
        "notes": whole,
        "quoted": _quoted_notes(whole, others, rows),
    }


def when(moment: datetime | None) -> str:
    if moment is None:
        return ""
    return moment.strftime("%Y-%m-%d" if moment.time() == time.max else "%Y-%m-%d %H:%M")


def _latest_that_fit(notes: list[Row]) -> list[str]:
    room, fitting = MOST_CHARACTERS, list[str]()
    for note in reversed(notes[-MOST_NOTES:]):
        room -= len(note["text"])
        if room < 0 and fitting:
            break
        fitting.append(note["note_id"])
    return fitting


def _by_note(rows: Iterable[Row]) -> dict[str, list[Row]]:
    by_note = defaultdict(list)
    for row in rows:
        by_note[row["note_id"]].append(row)
    return by_note


def _heading(note: Row) -> Row:
    heading = {"id": note["note_id"], "number": note["number"], "when": when(note["timestamp"])}
    return _filled(heading | {"type": note["note_type"], "author": note["author"]})


def _note(
    note: Row, written: dict[str, list[Row]], changes: list[Row], leads: dict[Key, list[Row]]
) -> Row:
    news = {change["start"]: True for change in changes}
    drawn, position = [], 0
    for row in written[note["note_id"]]:
        line = {"gap": note["text"][position : row["start"]]} | lines.described(row)
        line |= {"news": news.get(row["start"]), "leads": leads.get(lines.key(row))}
        drawn.append(_filled(line))
        position = row["end"]
    dropped = [
        _filled(lines.dropped(change, written[change["source_note_id"]]))
        for change in changes
        if change["kind"] == "dropped"
    ]
    tail = note["text"][position:].rstrip()
    return _heading(note) | {"lines": drawn, "dropped": dropped, "tail": tail}


def _quoted_notes(whole: list[Row], others: list[Row], rows: dict[Key, Row]) -> list[Row]:
    drawn = [line for note in whole for line in note["lines"] + note["dropped"]]
    wanted: dict[str, list[Row]] = {line["origin"]: [] for line in drawn if "origin" in line}
    keys = {line[link] for line in drawn for link in ("source", "twin") if link in line}
    for key in sorted(keys):
        wanted.setdefault(key[0], []).append(_filled(lines.quoted(rows[key])))
    return [_heading(n) | {"lines": wanted[n["note_id"]]} for n in others if n["note_id"] in wanted]


def _filled(fields: Row) -> Row:
    return {name: value for name, value in fields.items() if value is not None}
