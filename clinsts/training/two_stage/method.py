"""The `transformer` method: general pairs, then clinical pairs, and a coverage model beside."""

import logging
import shutil
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from clinsts.errors import ClinstsError
from clinsts.scoring.base import TextPair
from clinsts.scoring.bundle import Role, RoleName, new_bundle, write_manifest
from clinsts.scoring.hub import model_digest
from clinsts.scoring.load import BACKBONES, backbone_folder
from clinsts.scoring.pairs import Pair
from clinsts.training.calibration import calibrate
from clinsts.training.config import Files, Location, MethodConfig
from clinsts.training.corpus import Corpus, build_corpus, fingerprint
from clinsts.training.folds import hold_out
from clinsts.training.thresholds import fit_thresholds
from clinsts.training.two_stage.stages import (
    HELD_OUT_FILE,
    HeldOut,
    Stage,
    StageFit,
    StageName,
    labelled_texts,
)
from clinsts.training.workers import run_on_workers

STAGES: tuple[StageName, ...] = ("general", "clinical", "coverage")

log = logging.getLogger(__name__)


class CoverageStage(Stage):
    backbone: Location = BACKBONES["coverage"]


class Config(MethodConfig):
    backbone: Location = BACKBONES["similarity"]
    general: Stage | None = None
    clinical: Stage | None = None
    coverage: CoverageStage | None = None
    exclude: Files = Field(default_factory=list)
    validation: float = Field(default=0.2, ge=0, le=0.5)
    max_lost: float = Field(default=0.01, ge=0, lt=1)

    @model_validator(mode="after")
    def _has_a_stage(self) -> Self:
        if not self.stages:
            raise ValueError("give at least one of the stages general, clinical and coverage")
        return self

    @property
    def stages(self) -> list[StageName]:
        return [name for name in STAGES if getattr(self, name)]

    def corpus(self, name: StageName) -> Corpus:
        label: Any = "covers" if name == "coverage" else "score"
        return build_corpus(getattr(self, name).data, self.exclude, label)

    def fit(self, name: StageName) -> StageFit:
        return StageFit(name, getattr(self, name), self.seed, self.resources.device)

    def start(self, name: StageName) -> Path:
        """The model that a stage begins with. Asking for the clinical one may train stage one."""
        if name == "coverage" and self.coverage:
            return backbone_folder(self.coverage.backbone, "coverage")
        if name == "clinical" and self.general:
            return _general_model(self)
        return backbone_folder(self.backbone)


def train(config: Config, cross_validated: dict[RoleName, HeldOut] | None = None) -> None:
    """With a sweep's out-of-fold predictions to calibrate on, every pair is trained on."""
    corpora = {name: config.corpus(name) for name in config.stages}
    later = [name for name in config.stages if name != "general"]
    pairs = list(dict.fromkeys(pair for name in later for pair in corpora[name].pairs))
    share = config.validation if pairs and cross_validated is None else 0
    unseen = set(hold_out(pairs, share, config.seed)[1])
    predicted = dict(cross_validated or {})
    with new_bundle(Path(config.output)) as bundle:
        if config.general and not config.clinical:
            shutil.copytree(_general_model(config), bundle / "similarity")
        for name in later:
            seen = [pair for pair in corpora[name].pairs if pair not in unseen]
            if held_out := _fit_role(config, name, seen, [p for p in pairs if p in unseen], bundle):
                predicted[config.fit(name).role] = held_out
        _finish(bundle, config, corpora, pairs, predicted)
    _tidy(config)


def _step_folder(config: Config, name: StageName, pairs: list[Pair], asked: list[TextPair]) -> Path:
    settings = config.fit(name).stage.model_dump(exclude={"data"})
    key = fingerprint(model_digest(config.start(name)), settings, config.seed, pairs, asked)
    return config.work_folder / f"{name}-{key}"


def _trained(config: Config, name: StageName, pairs: list[Pair], asked: list[TextPair]) -> Path:
    """A finished stage waits in the work folder, so a later failure does not cost its hours."""
    folder = _step_folder(config, name, pairs, asked)
    if not folder.exists():
        log.info("Training the %s stage on %d pairs", name, len(pairs))
        fit = partial(config.fit(name).fit_save, pairs, asked)
        run_on_workers(fit, config.start(name), folder, config)
    return folder


def _general_model(config: Config) -> Path:
    return _trained(config, "general", config.corpus("general").pairs, [])


def _tidy(config: Config) -> None:
    """Only this config's general stage is worth keeping, for the next clinical one."""
    keep = _general_model(config) if config.general else None
    for name in STAGES:
        for folder in set(config.work_folder.glob(f"{name}-*")) - {keep}:
            shutil.rmtree(folder)


def _fit_role(
    config: Config, name: StageName, seen: list[Pair], unseen: list[Pair], bundle: Path
) -> HeldOut:
    if not seen:
        raise ClinstsError(f"Every {name} pair fell in the validation share. Label more pairs.")
    asked = [texts for texts, _ in labelled_texts(name, unseen)]
    if name == "clinical":  # Thresholds also need scores for pairs labelled with `covers` alone.
        asked = [pair.texts for pair in unseen]
    folder = _trained(config, name, seen, asked)
    target = bundle / config.fit(name).role
    shutil.copytree(folder, target, ignore=shutil.ignore_patterns(HELD_OUT_FILE))
    return dict(zip(asked, np.load(folder / HELD_OUT_FILE).tolist(), strict=True)) if asked else {}


def _finish(
    bundle: Path,
    config: Config,
    corpora: dict[StageName, Corpus],
    pairs: list[Pair],
    predicted: dict[RoleName, HeldOut],
) -> None:
    metrics: dict[str, Any] = {}
    if "similarity" in predicted:
        predicted["similarity"], metrics["similarity"] = calibrate(
            bundle / "similarity", pairs, predicted["similarity"]
        )
    thresholds, metrics["thresholds"] = fit_thresholds(pairs, predicted, config.max_lost)
    filled = [role for role in BACKBONES if (bundle / role).exists()]
    record = {
        "data": {name: corpus.record for name, corpus in corpora.items()},
        "settings": config.model_dump(exclude={"output": True, "resources": {"storage"}}),
        "metrics": metrics,
    }
    roles = {role: Role(kind="transformer", threshold=thresholds.get(role)) for role in filled}
    write_manifest(bundle, roles, record)
