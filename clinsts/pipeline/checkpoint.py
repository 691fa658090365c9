"""How far a job has got. It is committed with the job's draft, so that a rerun goes on from it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import pyarrow as pa

from clinsts.pipeline.ingest.delivery import Delivery
from clinsts.pipeline.ingest.rejects import Rejects
from clinsts.pipeline.store.folder import DataFile
from clinsts.pipeline.store.schemas import CHECKPOINT
from clinsts.pipeline.store.writer import Writer
from clinsts.pipeline.update.plan import Plan

# Raised with any change to the fields below. A job starts afresh beside a checkpoint of another.
CHECKPOINT_FORMAT = 2


@dataclass
class Checkpoint:
    # By each source's stamp.
    deliveries: dict[str, Delivery]
    # These two hold only what came up after the reading.
    rejects: Rejects
    passed_over: Counter[str] = field(default_factory=Counter)
    plan: Plan | None = None

    @staticmethod
    def load(writer: Writer) -> "Checkpoint | None":
        rows = writer.scratch.read(CHECKPOINT)
        return _codec().validate_json(rows["json"][0].as_py()) if rows.num_rows else None

    def save(self, writer: Writer, job_key: str, visible: bool) -> None:
        rows = pa.table({"json": pa.array([_codec().dump_json(self)], pa.large_binary())})
        own = writer.folder.write(CHECKPOINT, rows, writer.run_id)
        writer.save_draft(job_key, [own, *self._files()], visible)

    def set_plan(self, plan: Plan) -> None:
        """It has the staged notes now, sorted."""
        self.plan = plan
        for delivery in self.deliveries.values():
            delivery.staging.files = []

    def _files(self) -> Iterator[DataFile]:
        for delivery in self.deliveries.values():
            yield from (*delivery.staging.files, *delivery.rejects.edit.added)
        yield from self.rejects.edit.added
        yield from (self.plan and self.plan.staged) or ()


@cache
def _codec() -> Any:
    """Imported late: a run of a few seconds saves no checkpoint."""
    from pydantic import TypeAdapter

    return TypeAdapter(Checkpoint)
