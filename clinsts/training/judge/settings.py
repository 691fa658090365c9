"""The keys of the `judge` method, and the model that they say to start from."""

from pathlib import Path
from typing import Self

from pydantic import Field, field_validator, model_validator

from clinsts.errors import ClinstsError
from clinsts.scoring.bundle import embedded_model, is_bundle, read_manifest
from clinsts.scoring.hub import model_folder
from clinsts.scoring.judge.files import SHIPPED, Cuts, JudgeFiles
from clinsts.training.config import Files, Location, MethodConfig
from clinsts.training.judge.retriever import Retrieval
from clinsts.training.judge.screen.settings import ScreenStage
from clinsts.training.judge.site import SiteStage
from clinsts.training.judge.stages import Stage, StageFit

_SHIPPED = "shipped"


class Config(MethodConfig):
    """What is left out stays as it is in `backbone`, or else in the shipped judge."""

    backbone: Location = _SHIPPED
    general: Stage | None = None
    clinical: Stage | None = None
    rounds: list[Stage] = Field(default_factory=list)
    average: int = Field(default=1, ge=1)  # how many of the last stages' weights
    site: SiteStage | None = None
    screen: ScreenStage | None = None  # never inherited, as it answers for one judge alone
    retrieval: Retrieval | None = None
    occasions: Files = Field(default_factory=list)
    cuts: Cuts = Cuts()

    @field_validator("cuts")
    @classmethod
    def _are_probabilities(cls, cuts: Cuts) -> Cuts:
        for name, cut in cuts:
            if not 0 < cut <= 1:
                raise ValueError(f"{name} is a probability: give more than 0, and at most 1")
        return cuts

    @model_validator(mode="after")
    def _has_its_stages(self) -> Self:
        if self.site and len(self.stages) > 1:
            raise ValueError("`site` goes on from a finished judge: give no other stage beside it")
        if not (self.site or self.clinical or (self.screen and not self.stages)):
            raise ValueError("give the stage `clinical`, `site` for a review sample, or `screen`")
        return self

    @property
    def stages(self) -> dict[str, Stage | SiteStage]:
        rounds = {f"round {at}": stage for at, stage in enumerate(self.rounds, 1)}
        named = {"general": self.general, "clinical": self.clinical, **rounds, "site": self.site}
        return {name: stage for name, stage in named.items() if stage}

    @property
    def parent(self) -> JudgeFiles | None:
        """The judge that this one goes on from."""
        if self.backbone == _SHIPPED:
            return SHIPPED
        if is_bundle(self.backbone) and "judge" in read_manifest(self.backbone).roles:
            return JudgeFiles(Path(self.backbone) / "judge")
        if is_bundle(self.backbone) or not self.clinical:
            raise ClinstsError(
                f"{self.backbone} holds no judge. Leave out `backbone`, or name a judge's bundle."
            )
        return None

    @property
    def base_name(self) -> str:
        """The untrained model: a whole path, or a hub name with its revision."""
        parent = self.parent
        base = embedded_model(parent.folder, parent.settings.base) if parent else self.backbone
        if Path(base).is_dir():
            return str(Path(base).resolve())
        return base if parent else f"{base.partition('@')[0]}@{model_folder(base).name}"

    @property
    def all_cuts(self) -> Cuts:
        inherited = self.parent.settings.cuts if self.parent else Cuts()
        return inherited.model_copy(update=self.cuts.model_dump(exclude_unset=True))

    def fit(self, name: str) -> StageFit:
        seed = self.seed + list(self.stages).index(name)
        return StageFit(self.stages[name], seed, self.resources.device)
