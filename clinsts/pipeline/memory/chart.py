"""`clinsts.Chart`: one patient's record, decided a note at a time."""

from collections.abc import Mapping
from threading import Lock
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.errors import ClinstsError
from clinsts.notes.findings import Findings
from clinsts.notes.frames import read_frame
from clinsts.notes.order import in_order
from clinsts.notes.schema import NOTE_SCHEMA
from clinsts.pipeline.api import Location
from clinsts.pipeline.memory.decider import Decider, shown
from clinsts.pipeline.memory.growing import Prepared, decide_rest
from clinsts.pipeline.memory.standing import check_chart_sizes, standing_notes
from clinsts.pipeline.store.folder import is_any
from clinsts.redundancy.schema import SNIPPET_SCHEMA


class _Record(NamedTuple):
    notes: pa.Table  # in order
    snippets: pa.Table  # with the judge's answers
    prepared: Prepared | None = None


class Chart:
    """One patient's notes and their snippets, in memory. The options are those of `decide`.

    After any series of `add`, it holds what a result would after `dedup` of each note in turn.
    """

    def __init__(
        self,
        notes: Any = (),
        *,
        exact_only: bool = False,
        model: Location | None = None,
        threshold: float | None = None,
        scope: str = "patient",
        site: Location | None = None,
        device: str = "auto",
        **column_options: Any,
    ) -> None:
        decider = Decider.of(exact_only, model, threshold, scope, site, device, column_options)
        self._reading, self._policy = decider.reading, decider.policy
        self._models = decider.models()
        self._adding = Lock()
        empty = _Record(NOTE_SCHEMA.empty_table(), SNIPPET_SCHEMA.empty_table())
        self._record, _ = self._after(empty, notes)

    @property
    def notes(self) -> pa.Table:
        """The standing version of each note, in order. A retracted one stays, with that status."""
        return self._record.notes

    @property
    def snippets(self) -> pa.Table:
        """Those of every note, as they stand now."""
        return shown(self._record.snippets)

    def add(self, note: Mapping[str, Any]) -> pa.Table:
        """Take in a note, an amendment or a retraction, and return the snippets of that note.

        If later notes are already here, they are decided again. An error changes nothing.
        """
        with self._adding:
            self._record, own = self._after(self._record, _alone(note))
        return own

    def preview(self, note: Mapping[str, Any]) -> pa.Table:
        """What `add` would return. Nothing is remembered."""
        return self._after(self._record, _alone(note))[1]

    def _after(self, record: _Record, given: Any) -> tuple[_Record, pa.Table]:
        """The record with these notes in it, and their snippets."""
        findings = Findings()
        new = read_frame(given, self._reading, findings)
        notes = in_order(standing_notes(new, findings, record.notes))
        self._check_one_patient(pa.concat_tables([record.notes, notes]))
        check_chart_sizes(notes)
        settled = _shared_start(record.notes, notes)
        snippets = record.snippets.filter(is_any("note_id", notes["note_id"][:settled].to_pylist()))
        prepared = record.prepared
        if settled < notes.num_rows:
            decided, prepared = decide_rest(
                notes, settled, prepared, record.snippets, self._policy, self._models
            )
            snippets = pa.concat_tables([snippets, decided]).combine_chunks()
        own = snippets.filter(is_any("note_id", new["note_id"].to_pylist()))
        return _Record(notes, snippets, prepared), shown(own)

    def _check_one_patient(self, notes: pa.Table) -> None:
        if self._policy.scope == "note":  # where a note that names no patient is its own
            notes = notes.filter(pc.field("patient_id") != pc.field("note_id"))
        own, *others = pc.unique(notes["patient_id"]).to_pylist() or [None]
        if others:
            raise ClinstsError(
                f"a Chart holds one patient, and these notes are of {own!r} and {others[0]!r}: "
                "keep a Chart for each, or use clinsts.decide"
            )


def _alone(note: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    if not isinstance(note, Mapping):
        raise ClinstsError(
            f"a note is a dict of its fields, such as note_id and text, not a {type(note).__name__}"
        )
    return [note]


def _shared_start(old: pa.Table, new: pa.Table) -> int:
    """How many notes come before the first change. A verdict rests only on earlier text."""
    before, after = (rows.select(["content_hash", "status"]).to_pylist() for rows in (old, new))
    changes = (at for at, pair in enumerate(zip(before, after, strict=False)) if pair[0] != pair[1])
    return next(changes, len(before))
