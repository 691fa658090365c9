"""Remember who was erased, without storing who they were."""

import hashlib
import re
import secrets
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.notes.ids import earlier_spellings
from clinsts.pipeline.store import Snapshot


@dataclass(frozen=True)
class Tombstones:
    salt: str
    hashes: frozenset[str]

    @classmethod
    def of(cls, snapshot: Snapshot) -> "Tombstones":
        rows = snapshot.read("erased")
        salt = rows["salt"][0].as_py() if rows.num_rows else secrets.token_hex(16)
        return cls(salt, frozenset(rows["patient_hash"].to_pylist()))

    def hash(self, patient_id: str) -> str:
        return hashlib.sha256(f"{self.salt}{patient_id}".encode()).hexdigest()

    def among(self, patient_ids: pa.ChunkedArray) -> list[str]:
        distinct = pc.unique(patient_ids).drop_null().to_pylist() if self.hashes else []
        return [patient for patient in distinct if self._holds(patient)]

    def _holds(self, patient_id: str) -> bool:
        spellings = (patient_id, *earlier_spellings(patient_id))
        return not self.hashes.isdisjoint(map(self.hash, spellings))


def mentions(text: str | None, patient_id: str) -> bool:
    """Whether a file name or message holds the id, other than inside a longer number."""
    before = r"(?<!\d)" if patient_id[0].isdigit() else ""
    after = r"(?!\d)" if patient_id[-1].isdigit() else ""
    return bool(text and re.search(before + re.escape(patient_id) + after, text))


def without_mentions(rows: pa.Table, column: str, patient_id: str) -> pa.Table:
    names = [name for name in pc.unique(rows[column]).to_pylist() if mentions(name, patient_id)]
    mentioned = pc.is_in(rows[column], pa.array(names, pa.string()))
    blanked = pc.if_else(mentioned, pa.scalar(None, pa.string()), rows[column])
    return rows.set_column(rows.schema.get_field_index(column), column, blanked)
