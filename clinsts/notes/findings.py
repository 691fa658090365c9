"""What passes between a reader and its caller, beside notes and rejects."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from clinsts.notes.schema import RETRACTED

# Given patient ids, the (patient id, note id) of every note that the caller holds for them.
StoredIds = Callable[[Collection[str]], Collection[tuple[str, str]]]


@dataclass
class Findings:
    # By kind. A kind names no file, since a file's name may be a patient's.
    passed_over: Counter[str] = field(default_factory=Counter)
    # By note id, for notes that the input retracts or supersedes without sending them.
    statuses: dict[str, str] = field(default_factory=dict)

    def pass_over(self, kind: str, count: int = 1) -> None:
        if count:
            self.passed_over[kind] += count

    def set_status(self, note_id: str, status: str) -> None:
        if self.statuses.get(note_id) != RETRACTED:
            self.statuses[note_id] = status

    def extend(self, other: "Findings") -> None:
        self.passed_over.update(other.passed_over)
        for note_id, status in other.statuses.items():
            self.set_status(note_id, status)
