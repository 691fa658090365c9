"""`clinsts.decide`."""

from typing import Any

from clinsts.notes.findings import Findings
from clinsts.notes.formats.frames import is_dataset
from clinsts.notes.frames import read_frame
from clinsts.pipeline.api import Location
from clinsts.pipeline.memory.decider import Decider
from clinsts.pipeline.memory.standing import check_chart_sizes, standing_notes


def decide(
    notes: Any,
    *,
    exact_only: bool = False,
    model: Location | None = None,
    threshold: float | None = None,
    scope: str = "patient",
    site: Location | None = None,
    device: str = "auto",
    **column_options: Any,
) -> Any:
    """The snippets of these notes, as `read_snippets` would give them after `dedup`.

    A pandas or Polars frame, an Arrow table or a list of dicts gives a `pyarrow.Table`, in this
    process. A Ray Dataset gives a lazy Dataset. Each keyword is the flag of `clinsts dedup` with
    that name. A row that `dedup` would set aside raises `ClinstsError`.
    """
    decider = Decider.of(exact_only, model, threshold, scope, site, device, column_options)
    if is_dataset(notes):
        from clinsts.pipeline.memory.dataset import decide_dataset

        return decide_dataset(notes, decider)
    findings = Findings()
    standing = standing_notes(read_frame(notes, decider.reading, findings), findings)
    check_chart_sizes(standing)
    return decider.snippets(standing)
