"""The `screen` section of a judge's config."""

from itertools import islice
from typing import Any, ClassVar

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import Field

from clinsts.errors import ClinstsError
from clinsts.training.config import Files, Location
from clinsts.training.judge.stages import Stage, sources


class ScreenStage(Stage):
    """The judge labels pairs drawn from `notes`. A stage's labelled files may be added to them."""

    notes: Location  # Parquet, with a column `text`
    skip: int = Field(default=0, ge=0)  # notes at the start, kept for a benchmark
    most: int = Field(default=1250, ge=1)  # notes read
    leave_out: Files = Field(default_factory=list)  # pairs whose sentences must stay unseen
    edits: int = Field(default=40, ge=0)  # edited sentences for each note
    learning_rate: float = Field(default=3e-3, gt=0)
    batch_size: int = Field(default=128, ge=1)
    epochs: int = Field(default=6, ge=1)

    needs_files: ClassVar[bool] = False

    def described(self) -> dict[str, Any]:
        named = {"notes": sources([self.notes]), "leave_out": sources(self.leave_out)}
        return super().described() | named

    def check(self) -> None:
        super().check()
        self.texts()

    def texts(self) -> list[str]:
        try:
            column = pq.ParquetFile(self.notes).iter_batches(1024, columns=["text"])
            cells = (cell for batch in column for cell in batch["text"].cast("string").to_pylist())
            texts = list(filter(None, islice(cells, self.skip, self.skip + self.most)))
        except (OSError, KeyError, pa.ArrowException):
            texts = []
        if not texts:
            raise ClinstsError(
                f"No note was read from {self.notes}. Give `screen.notes` a Parquet file with a "
                "column `text`, and with more rows than `screen.skip`."
            )
        return texts
