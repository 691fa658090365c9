"""The config of the `graph` method."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from clinsts.notes.options import ReadOptions
from clinsts.scoring.load import BACKBONES
from clinsts.training.config import Files, Location, MethodConfig, Section
from clinsts.training.two_stage.stages import Stage

RANDOM, TRAINED = "random", "trained"


def _anchored(location: str) -> str:
    """A sweep's trials run in folders of their own, where a relative path would lead nowhere."""
    is_path = location not in (RANDOM, TRAINED) and Path(location).exists()
    return str(Path(location).absolute()) if is_path else location


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Place = Annotated[Location, AfterValidator(_anchored)]
Places = Annotated[list[Place], BeforeValidator(_listed)]


class Clinical(Stage):
    data: Files = Field(default_factory=list)


class Gcn(Section):
    """`features` is random, trained, or a file in cui2vec's format."""

    features: Place = TRAINED
    learning_rate: float = Field(default=1e-3, gt=0)


class Distill(Section):
    """`pairs` unlabelled pairs are mined from `notes`, which are read as `read` says."""

    teacher: Place
    margin: float = Field(default=0.0, ge=0)
    notes: Places = Field(default_factory=list)
    pairs: int = Field(default=10_000, ge=1)
    read: ReadOptions = ReadOptions()


class GraphConfig(MethodConfig):
    backbone: Place = BACKBONES["similarity"]
    clinical: Clinical = Clinical()
    augment: bool = False
    gcn: Gcn | None = None
    umls: Place | None = None
    distill: Distill | None = None
    exclude: Files = Field(default_factory=list)
    validation: float = Field(default=0.2, ge=0, le=0.5)
    max_lost: float = Field(default=0.01, ge=0, lt=1)

    @model_validator(mode="after")
    def _has_something_to_learn(self) -> Self:
        if not self.clinical.data and not (self.distill and self.distill.notes):
            raise ValueError("give labelled pairs as clinical.data, or notes as distill.notes")
        return self

    @property
    def reads_concepts(self) -> bool:
        """Otherwise the model is an ordinary transformer, and needs no extra to run."""
        return self.augment or self.gcn is not None
