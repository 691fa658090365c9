"""One stage of the judge's training: its files, the examples drawn from them, and its fit."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
import torch
from pydantic import Field, model_validator

from clinsts.errors import ClinstsError
from clinsts.scoring.bundle import file_digest
from clinsts.scoring.judge.files import SETTINGS, JudgeFiles, JudgeSettings
from clinsts.scoring.judge.network import Network
from clinsts.scoring.judge.weights import open_network, save_network
from clinsts.scoring.pairs import read_pairs
from clinsts.training.config import Files, Schedule
from clinsts.training.evaluation_rates import is_review_sample
from clinsts.training.judge.charts import LabelledChart, from_chart
from clinsts.training.judge.examples import (
    COVERED,
    Example,
    from_contrasts,
    from_entailments,
    from_pair,
    from_updates,
)
from clinsts.training.judge.fit import fit_network, predict
from clinsts.training.loop import training_device

Kind = Literal["data", "contrasts", "updates", "charts", "entailments"]
KINDS: tuple[Kind, ...] = ("data", "contrasts", "updates", "charts", "entailments")


class Sourced(NamedTuple):
    """An example before it is drawn, with the kind and the name of its file."""

    kind: Kind
    file: str
    example: Example

    @property
    def texts(self) -> tuple[str, str]:
        return self.example.texts


class Stage(Schedule):
    """`shares` scales how often the pairs of a kind are drawn, or those of a file by its name."""

    learning_rate: float = Field(default=8e-5, gt=0)
    batch_size: int = Field(default=32, ge=1)
    epochs: int = Field(default=1, ge=1)
    data: Files = Field(default_factory=list)
    contrasts: Files = Field(default_factory=list)
    updates: Files = Field(default_factory=list)
    charts: Files = Field(default_factory=list)
    entailments: Files = Field(default_factory=list)
    shares: dict[str, Annotated[float, Field(ge=0)]] = Field(default_factory=dict)
    needs_files: ClassVar[bool] = True

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.needs_files and not self.files:
            raise ValueError(f"give files under at least one of {', '.join(KINDS)}")
        if unknown := self.shares.keys() - {*KINDS, *(Path(file).name for file in self.files)}:
            raise ValueError(f"shares names {min(unknown)}, which is no kind or file of this stage")
        return self

    @property
    def files(self) -> list[str]:
        return [file for kind in KINDS for file in getattr(self, kind)]

    def described(self) -> dict[str, Any]:
        return self.model_dump() | {kind: sources(getattr(self, kind)) for kind in KINDS}

    def check(self) -> None:
        """Read every file, but skip the retrieval that makes a chart's pairs."""
        for kind in KINDS:
            for file in getattr(self, kind):
                if not list(LabelledChart(file).firsts if kind == "charts" else _read(kind, file)):
                    raise ClinstsError(
                        f"{file} holds no labelled pair of the kind `{kind}`. "
                        "Fill in its labels, or see training_data/README.md for the format."
                    )

    def read(self) -> list[Sourced]:
        return [
            Sourced(kind, Path(file).name, example)
            for kind in KINDS
            for file in getattr(self, kind)
            for example in _read(kind, file)
        ]

    def draw(self, seed: int, pool: Sequence[Sourced] | None = None) -> list[Example]:
        """From all of the stage's files, or from the part of them in `pool`."""
        rng, drawn = random.Random(seed), []
        for kind, file, example in self.read() if pool is None else pool:
            scale = self.shares.get(file, self.shares.get(kind, 1.0))
            drawn += [example] * int(example.share * scale + rng.random())
        if not drawn:
            raise ClinstsError(f"No pair was drawn from {', '.join(self.files)}. Raise `shares`.")
        return drawn


def sources(files: Iterable[str]) -> list[dict[str, str]]:
    """Files by name and content, so that moving one changes nothing."""
    return [{"name": Path(file).name, "sha256": file_digest(Path(file))} for file in files]


def is_graded(example: Example) -> bool:
    """Whether its label says if it is covered. A score alone does not."""
    return example.answers == COVERED or not example.answers[0]


def _read(kind: Kind, file: str) -> Iterator[Example]:
    if kind == "data":
        both_orders = not is_review_sample(Path(file))
        return (one for pair in read_pairs(file) for one in from_pair(pair, both_orders))
    if kind == "charts":
        return from_chart(file)
    readers = {"contrasts": from_contrasts, "updates": from_updates}
    return readers.get(kind, from_entailments)(file)


@dataclass(frozen=True)
class StageFit:
    """Starts from a judge's folder, or from the base model's."""

    schedule: Schedule
    seed: int
    device: str

    def fit_save(self, base_name: str, examples: list[Example], start: Path, to: Path) -> None:
        network, base = self._fit(start, examples)
        save_network(network, base, to)
        (to / SETTINGS).write_text(JudgeSettings(base=base_name).model_dump_json())

    def fit_predict(self, start: Path, train: list[Example], held_out: list[Example]) -> np.ndarray:
        return predict(*self._fit(start, train), held_out)

    def _fit(self, start: Path, examples: list[Example]) -> tuple[Network, Path]:
        torch.manual_seed(self.seed)
        files = JudgeFiles(start) if (start / SETTINGS).exists() else None
        network, base = (open_network(files), files.base) if files else (Network(start), start)
        network.to(training_device(self.device))
        fit_network(network, base, examples, self.schedule, self.seed)
        return network, base
