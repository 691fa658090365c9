"""How much text has each verdict, overall and broken down."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.report.crowds import Crowds

VERDICTS = ("new", "changed", "paraphrase", "copied", "header")
MOST_PERIODS = 45

_NO_LABEL = "(none)"
# How much of "2024-03-01" names each.
_DAY, _MONTH, _YEAR, _DECADE = 10, 7, 4, 3
# Of the dated text. If leaving out the small periods loses more, longer periods are tried.
_LEAST_SHOWN = 0.9


@dataclass
class Figures:
    crowds: Crowds
    totals: Counter[str] = field(default_factory=Counter)
    # (breakdown, label, verdict) -> characters
    characters: Counter[tuple[str, str, str]] = field(default_factory=Counter)

    def add(self, other: "Figures") -> None:
        self.crowds.add(other.crowds)
        self.totals.update(other.totals)
        self.characters.update(other.characters)

    def overall(self) -> Counter[str]:
        return sum(self._by("all").values(), Counter[str]())

    def largest(self, breakdown: str, most: int) -> dict[str, Counter[str]]:
        return self.crowds.pooled(breakdown, self._by(breakdown), most)

    def over_time(self) -> dict[str, Counter[str]]:
        """By day, month, year or decade: the finest that fits. Empty periods are left out.

        Where small groups are withheld, so are days.
        """
        days = dict(sorted(item for item in self._by("day").items() if item[0] != _NO_LABEL))
        longer = (_MONTH, _YEAR, _DECADE)
        for width in longer if self.crowds.least else (_DAY, *longer):
            periods = self._periods(days, width)
            if len(periods) <= MOST_PERIODS and _size(periods) >= _LEAST_SHOWN * _size(days):
                break
        return periods

    def _periods(self, days: dict[str, Counter[str]], width: int) -> dict[str, Counter[str]]:
        members = defaultdict(list)
        for day in days:
            members[day[:width] + "0s" * (width == _DECADE)].append(day)
        return {
            period: sum((days[day] for day in within), Counter[str]())
            for period, within in members.items()
            if not self.crowds.is_small("day", within)
        }

    def _by(self, breakdown: str) -> dict[str, Counter[str]]:
        """Each label's characters by verdict, the largest label first."""
        labels: dict[str, Counter[str]] = defaultdict(Counter)
        for (name, label, verdict), characters in self.characters.items():
            if name == breakdown:
                labels[label][verdict] += characters
        return dict(sorted(labels.items(), key=lambda item: (-item[1].total(), item[0])))


def count_figures(notes: pa.Table, snippets: pa.Table, least_patients: int) -> Figures:
    place = pc.index_in(snippets["note_id"], notes["note_id"].combine_chunks())
    labels = {
        "all": pa.nulls(snippets.num_rows, pa.string()),
        "day": notes["timestamp"].cast(pa.date32()).cast(pa.string()).take(place),
        "note_type": notes["note_type"].take(place),
        "sentence_type": snippets["sentence_type"],
    }
    patients = pc.count_distinct(notes["patient_id"]).as_py()
    totals = Counter(patients=patients, notes=len(notes), snippets=len(snippets))
    figures = Figures(Crowds(least_patients), totals)
    rows = snippets.select(["verdict", "patient_id"])
    rows = rows.append_column("size", pc.subtract(snippets["end"], snippets["start"]))
    for breakdown, label in labels.items():
        table = rows.append_column("label", label.fill_null(_NO_LABEL))
        if breakdown == "sentence_type":
            table = table.filter(pc.field("verdict") != "header")
        figures.crowds.count(breakdown, table["label"], table["patient_id"])
        sums = table.group_by(["label", "verdict"], use_threads=False).aggregate([("size", "sum")])
        for row in sums.to_pylist():
            figures.characters[breakdown, row["label"], row["verdict"]] += row["size_sum"]
    return figures


def _size(periods: dict[str, Counter[str]]) -> int:
    return sum(counts.total() for counts in periods.values())
