"""One stage of the judge's training: its files, the examples drawn from them, and its fit."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
import torch
from pydantic import Field, model_validator

from clinsts.errors import ClinstsError
from clinsts.scoring.judge.files import SETTINGS, JudgeFiles, JudgeSettings
from clinsts.scoring.judge.network import Network
from clinsts.scoring.judge.weights import open_network, save_network
from clinsts.scoring.pairs import read_pairs
from clinsts.training.config import Files, Schedule
from clinsts.training.evaluation_rates import is_review_sample
from clinsts.training.judge.charts import from_chart
from clinsts.training.judge.examples import (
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

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if not self.files:
            raise ValueError(f"give files under at least one of {', '.join(KINDS)}")
        if unknown := self.shares.keys() - {*KINDS, *(Path(file).name for file in self.files)}:
            raise ValueError(f"shares names {min(unknown)}, which is no kind or file of this stage")
        return self

    @property
    def files(self) -> list[str]:
        return [file for kind in KINDS for file in getattr(self, kind)]

    def draw(self, seed: int) -> list[Example]:
        rng, drawn = random.Random(seed), []
        for kind in KINDS:
            for file in getattr(self, kind):
                scale = self.shares.get(Path(file).name, self.shares.get(kind, 1.0))
                for example in _read(kind, file):
                    drawn += [example] * int(example.share * scale + rng.random())
        if not drawn:
            raise ClinstsError(f"No labelled pair is in {', '.join(self.files)}. Fill in `covers`.")
        return drawn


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

    stage: Stage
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
        fit_network(network.to(training_device(self.device)), base, examples, self.stage, self.seed)
        return network, base
