"""Rows that were set aside, and the limit on how many may be."""

from collections import Counter
from dataclasses import dataclass, field

import pyarrow as pa

from clinsts.errors import ClinstsError
from clinsts.pipeline.store.edit import Edit
from clinsts.pipeline.store.folder import Folder, with_constant

DEFAULT_RATE = 0.1
# Without the flag, a few bad rows in a small file are not held against it.
_ALWAYS_TOLERATED = 20
_COLUMNS = ["source_file", "source_row", "note_id", "patient_id"]


@dataclass
class Rejects:
    """Kept apart from other edits until the last commit, so that a resumed run has each once."""

    edit: Edit
    reasons: Counter[str] = field(default_factory=Counter)
    example: str = ""

    @classmethod
    def none(cls, folder: Folder, run_id: str) -> "Rejects":
        return cls(Edit(folder, run_id))

    @property
    def count(self) -> int:
        return self.reasons.total()

    def add(self, rows: pa.Table) -> None:
        if rows.num_rows:
            self.edit.append("rejects", with_constant(rows, "run_id", self.edit.run_id))
            self.reasons.update(rows["reason"].to_pylist())
            first = rows.slice(0, 1).to_pylist()[0]
            self.example = self.example or "{source_file}, row {source_row}".format(**first)

    def add_notes(self, notes: pa.Table, reason: str) -> None:
        self.add(with_constant(notes.select(_COLUMNS), "reason", reason))

    def extend(self, other: "Rejects") -> None:
        self.edit.added |= other.edit.added
        self.reasons.update(other.reasons)
        self.example = self.example or other.example

    def check_rate(self, rows: int, max_rate: float | None) -> None:
        rate = DEFAULT_RATE if max_rate is None else max_rate
        tolerated = max_rate is None and self.count <= _ALWAYS_TOLERATED and self.count < rows
        if tolerated or self.count <= rate * rows:
            return
        reasons = "; ".join(f"{why} ({count:,})" for why, count in self.reasons.most_common(3))
        raise ClinstsError(
            f"{self.count:,} of {rows:,} rows were rejected, more than --max-reject-rate {rate:g} "
            f"allows: {reasons}. One is {self.example}. Mend the input or its flags, or raise "
            "--max-reject-rate to set these rows aside"
        )
