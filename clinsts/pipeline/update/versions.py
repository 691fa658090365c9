"""Which of the rows that share a note id is the note."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.notes.order import Position, position
from clinsts.notes.schema import CURRENT, RETRACTED, SUPERSEDED
from clinsts.pipeline.store.folder import with_constant

CONFLICT = "another row has this note_id and different content, and no higher version"
STORED = -1
_WITHDRAWAL = (CURRENT, SUPERSEDED, RETRACTED).index


class Claim(NamedTuple):
    """One row's claim to be the note. `row` is its position in the table that it came from."""

    row: int
    note_id: str
    patient_id: str
    timestamp: int | None
    sequence: str | None
    status: str
    version: int | None
    content_hash: str
    file_hash: str
    source_row: int
    arrival: int
    replay: bool
    erased: bool

    @property
    def is_stored(self) -> bool:
        return self.arrival == STORED

    @property
    def position(self) -> Position:
        """Where the note comes in its patient's record."""
        return position(self.timestamp, self.sequence, self.note_id)


CLAIM_COLUMNS = list(Claim._fields[1:])


def as_staged(stored: pa.Table) -> pa.Table:
    for name, value in (("arrival", STORED), ("replay", False), ("erased", False)):
        stored = with_constant(stored, name, value)
    return stored


def claims_of(rows: pa.Table) -> list[Claim]:
    columns = {name: rows[name] for name in CLAIM_COLUMNS}
    columns["timestamp"] = pc.cast(columns["timestamp"], pa.int64())
    values = zip(*(column.to_pylist() for column in columns.values()), strict=True)
    return [Claim(row, *fields) for row, fields in enumerate(values)]


def by_note(claims: Iterable[Claim]) -> Iterable[list[Claim]]:
    notes: dict[str, list[Claim]] = {}
    for claim in claims:
        notes.setdefault(claim.note_id, []).append(claim)
    return notes.values()


def choose(claims: Sequence[Claim]) -> tuple[Claim, list[Claim]]:
    """The winner, and the rows that differ from it with no version to say which is right."""
    if len(claims) == 1:
        return claims[0], []
    stored = next((claim for claim in claims if claim.is_stored), None)
    new = [claim for claim in claims if not claim.is_stored and _may_replace(claim, stored)]
    if not new:
        return claims[0] if stored is None else stored, []
    best = max(new, key=_preference)
    conflicts = [
        claim
        for claim in new
        if claim.content_hash != best.content_hash and not _is_older(claim, best)
    ]
    return stored if stored and _adds_nothing(best, stored) else best, conflicts


def _adds_nothing(claim: Claim, stored: Claim) -> bool:
    """A note withdrawn by its id alone keeps its hash: sending it again does not restore it."""
    withdraws = _WITHDRAWAL(claim.status) > _WITHDRAWAL(stored.status)
    return claim.content_hash == stored.content_hash and not withdraws


def _may_replace(claim: Claim, stored: Claim | None) -> bool:
    if stored is None:
        return True
    undoes_amendment = claim.replay and claim.file_hash != stored.file_hash
    return not undoes_amendment and not _is_older(claim, stored)


def _is_older(claim: Claim, other: Claim) -> bool:
    return claim.version is not None and other.version is not None and claim.version < other.version


def _preference(claim: Claim) -> tuple[object, ...]:
    """Row order decides only between equal contents. In doubt, a retraction is the safer."""
    return (
        (claim.version is not None, claim.version or 0),
        not claim.replay,
        claim.arrival,
        _WITHDRAWAL(claim.status),
        claim.content_hash,
        (claim.file_hash, -claim.source_row),
    )
