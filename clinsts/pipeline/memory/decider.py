"""The options of `decide` and `Chart`, and the engine under them."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from clinsts.notes.options import ReadOptions
from clinsts.notes.order import in_order
from clinsts.pipeline.api import Location
from clinsts.pipeline.settings import Settings
from clinsts.redundancy.policy import Policy
from clinsts.redundancy.schema import SNIPPET_SCHEMA
from clinsts.redundancy.stages import decide_notes
from clinsts.scoring.devices import resolve_device
from clinsts.scoring.load import Models, load_models
from clinsts.text.site import read_site

_NOTES_AT_ONCE = 256


@dataclass(frozen=True)
class Decider:
    reading: ReadOptions
    policy: Policy
    model: str | None
    device: str

    @classmethod
    def of(
        cls,
        exact_only: bool,
        model: Location | None,
        threshold: float | None,
        scope: str,
        site: Location | None,
        device: str,
        column_options: dict[str, Any],
    ) -> "Decider":
        if model is not None:
            model = os.fspath(Path(model).absolute() if Path(model).exists() else model)
        policy = Settings(exact_only, scope, threshold, model).policy
        policy = replace(policy, site=read_site(site and Path(site)))
        if device != "auto":
            resolve_device(device)
        return cls(ReadOptions.of(scope=scope, **column_options), policy, model, device)

    def models(self) -> Models | None:
        """Ray and Spark tell a task its share of the cores in OMP_NUM_THREADS."""
        if self.policy.exact_only:
            return None
        threads = os.environ.get("OMP_NUM_THREADS", "")
        return load_models(self.model, self.device, int(threads) if threads.isdigit() else None)

    def snippets(self, notes: pa.Table) -> pa.Table:
        """A few whole patients at a time, as the engine needs many times the size of its text."""
        patients = notes["patient_id"].to_pylist()
        pieces: list[list[int]] = []
        for row in sorted(range(len(patients)), key=patients.__getitem__):
            is_full = not pieces or len(pieces[-1]) >= _NOTES_AT_ONCE
            if is_full and (not pieces or patients[row] != patients[pieces[-1][-1]]):
                pieces.append([])
            pieces[-1].append(row)
        models = self.models() if pieces else None
        decided = [shown(decide_notes(notes.take(rows), self.policy, models)) for rows in pieces]
        return pa.concat_tables(decided or [shown(SNIPPET_SCHEMA.empty_table())])


def shown(snippets: pa.Table) -> pa.Table:
    """In the columns and the order of `read_snippets`."""
    return in_order(snippets.drop_columns("judged"), "start")
