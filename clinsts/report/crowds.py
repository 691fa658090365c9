"""Tell the groups that are too small to name in a report of figures only."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import pyarrow as pa

# A lower --min-patients finds more templates, and must not expose more groups.
LEAST_PATIENTS = 5
POOLED = "(all others)"


@dataclass
class Crowds:
    """Holds `least` patients of each group at most, which is enough to judge any union of groups.

    With `least` at 0, no group is small.
    """

    least: int = 0
    # (breakdown, label) -> patient ids
    patients: dict[tuple[str, str], set[str]] = field(default_factory=lambda: defaultdict(set))

    def count(self, breakdown: str, labels: pa.ChunkedArray, patients: pa.ChunkedArray) -> None:
        if self.least:
            pairs = pa.table({"label": labels, "patient": patients})
            for row in pairs.group_by(pairs.column_names).aggregate([]).to_pylist():
                self._remember((breakdown, row["label"]), [row["patient"]])

    def add(self, other: "Crowds") -> None:
        for group, patients in other.patients.items():
            self._remember(group, patients)

    def is_small(self, breakdown: str, labels: Iterable[str]) -> bool:
        together: set[str] = set()
        for label in labels:
            together.update(self.patients.get((breakdown, label), ()))
            if len(together) >= self.least:
                break
        return len(together) < self.least

    def pooled(
        self, breakdown: str, groups: Mapping[str, Counter[str]], most: int | None = None
    ) -> dict[str, Counter[str]]:
        """The first `most` groups that are not small, then the others as one, if that is not."""
        named = [label for label in groups if not self.is_small(breakdown, [label])][:most]
        shown = {label: groups[label] for label in named}
        others = [label for label in groups if label not in shown]
        if others and not self.is_small(breakdown, others):
            shown[POOLED] = sum((groups[label] for label in others), shown.get(POOLED, Counter()))
        return shown

    def _remember(self, group: tuple[str, str], patients: Iterable[str]) -> None:
        known = self.patients[group]
        if len(known) < self.least:
            known.update(patients)
