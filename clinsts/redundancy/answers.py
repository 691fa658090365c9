"""The judge's answers, by the row that asked for them."""

import numpy as np
import pyarrow.compute as pc

from clinsts.redundancy.arrays import column
from clinsts.redundancy.chart import Charts
from clinsts.scoring.judge.doubt import EVEN_ODDS, weighed
from clinsts.scoring.judge.files import Cuts


class Answers:
    def __init__(self, chart: Charts, cuts: Cuts) -> None:
        between, judged = column(chart.table, "between"), column(chart.table, "judged")
        rows = pc.list_parent_indices(between).to_numpy()
        old, new, related = (field.to_numpy() for field in between.flatten().flatten())
        covered, changed, score = (
            f.to_numpy().astype(float) for f in judged.flatten().flatten()[1:]
        )
        old, new = chart.named(old, rows), chart.named(new, rows)
        changed = weighed(changed, related.astype(float))
        # The same words are all but covered already: the judge has only the header to weigh.
        is_cover = covered >= np.where(chart.twins[new] == old, EVEN_ODDS, cuts.covered)
        fields = old, new, is_cover, covered, changed, score
        self._answers = list(zip(*(field.tolist() for field in fields), strict=True))
        self._starts = np.searchsorted(rows, np.arange(len(chart.table) + 1)).tolist()
        tells = is_cover | (changed >= cuts.outdates)
        self.may_cover = np.isin(chart.wordings, new[is_cover])
        self.bears_on = np.isin(chart.wordings, [old[tells], new[tells]])
        self.bears_on[rows] = True

    def asked_by(self, row: int) -> list[tuple[int, int, bool, float, float, float]]:
        """Two wordings, whether the first covers, the chances of covered and changed, a score."""
        return self._answers[self._starts[row] : self._starts[row + 1]]
