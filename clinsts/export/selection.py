"""Which notes an export holds."""

import csv
from dataclasses import dataclass
from datetime import UTC, date, datetime

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.errors import ClinstsError
from clinsts.notes.columns import key
from clinsts.notes.files import open_bytes
from clinsts.notes.schema import RETRACTED


@dataclass(frozen=True)
class Selection:
    since: datetime | None = None
    note_ids: frozenset[str] | None = None
    # For a feed: the runs after the one that the downstream job last saw.
    later_runs: frozenset[str] | None = None

    def scope(self, notes: pa.Table) -> pa.Table:
        """The notes that the reader will have, counting those that a feed delivered before."""
        if self.since:
            notes = notes.filter(pc.field("timestamp") >= self.since)
        if self.note_ids is not None:
            notes = notes.filter(among(notes["note_id"], self.note_ids))
        return notes

    def written(self, notes: pa.Table, snippets: pa.Table) -> pa.Table:
        """The notes to write now. Only a feed is told of retractions."""
        if self.later_runs is None:
            return standing(self.scope(notes))
        decided = snippets["note_id"].filter(among(snippets["run_id"], self.later_runs)).unique()
        changed = notes.filter(
            pc.or_(among(notes["run_id"], self.later_runs), pc.is_in(notes["note_id"], decided))
        )
        # A retraction may come with no time, and must reach the feed all the same.
        retracted = changed.filter(pc.field("status") == RETRACTED)
        if self.note_ids is not None:
            retracted = retracted.filter(among(retracted["note_id"], self.note_ids))
        return pa.concat_tables([standing(self.scope(changed)), retracted])

    def snippets(self, notes: pa.Table, snippets: pa.Table) -> pa.Table:
        wanted = self.written(notes, snippets)["note_id"].combine_chunks()
        return snippets.filter(pc.is_in(snippets["note_id"], wanted))


def moment(value: str | date) -> datetime:
    """A day is its first instant, and a time with no zone is in UTC."""
    try:
        read = datetime.fromisoformat(str(value))
    except ValueError:
        raise ClinstsError(
            f"cannot read --since {value!r}: write it as 2024-03-14 or 2024-03-14T09:30Z"
        ) from None
    return read.astimezone(UTC) if read.tzinfo else read.replace(tzinfo=UTC)


def read_note_ids(uri: str) -> frozenset[str]:
    """The first column of a list, with or without a heading."""
    with open_bytes(uri) as stream:
        try:
            lines = stream.read().decode("utf-8-sig").splitlines()
        except UnicodeDecodeError:
            raise ClinstsError(f"{uri} is not UTF-8 text: save it as UTF-8") from None
    ids = [row[0].strip() for row in csv.reader(lines) if row and row[0].strip()]
    if ids and key(ids[0]) == key("note_id"):
        del ids[0]
    if not ids:
        raise ClinstsError(f"{uri} lists no notes: give one note id a line")
    return frozenset(ids)


def among(values: pa.ChunkedArray, wanted: frozenset[str]) -> pa.ChunkedArray:
    return pc.is_in(values, pa.array(wanted, pa.string()))


def standing(notes: pa.Table) -> pa.Table:
    return notes.filter(pc.field("status") != RETRACTED)
