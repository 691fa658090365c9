"""The `judge` method: general pairs, then clinical pairs, then any further rounds."""

import logging
import shutil
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import Field

from clinsts.errors import ClinstsError
from clinsts.scoring.bundle import (
    Role,
    file_digest,
    folder_digest,
    is_bundle,
    new_bundle,
    read_manifest,
    write_manifest,
)
from clinsts.scoring.hub import model_folder
from clinsts.scoring.judge.files import (
    OCCASIONS,
    RETRIEVER,
    SETTINGS,
    SHIPPED_BUNDLE,
    WEIGHTS,
    Cuts,
    JudgeFiles,
    JudgeSettings,
)
from clinsts.training.config import Files, Location, MethodConfig
from clinsts.training.corpus import fingerprint
from clinsts.training.judge.occasions import fit_occasions
from clinsts.training.judge.retriever import Retrieval, fit_retriever
from clinsts.training.judge.stages import KINDS, Stage, StageFit
from clinsts.training.workers import run_on_workers

SHIPPED = "shipped"

log = logging.getLogger(__name__)


class Config(MethodConfig):
    """What is left out stays as it is in `backbone`, or else in the shipped judge."""

    backbone: Location = SHIPPED
    general: Stage | None = None
    clinical: Stage
    rounds: list[Stage] = Field(default_factory=list)
    retrieval: Retrieval | None = None
    occasions: Files = Field(default_factory=list)
    cuts: Cuts | None = None

    @property
    def stages(self) -> dict[str, Stage]:
        named = {"general": self.general} if self.general else {}
        rounds = {f"round {at}": stage for at, stage in enumerate(self.rounds, 1)}
        return named | {"clinical": self.clinical} | rounds

    @property
    def parent(self) -> JudgeFiles | None:
        """The judge that this one goes on from."""
        bundle = SHIPPED_BUNDLE if self.backbone == SHIPPED else Path(self.backbone)
        if not is_bundle(bundle):
            return None
        if "judge" not in read_manifest(bundle).roles:
            raise ClinstsError(f"{bundle} holds no judge. Leave out `backbone`, or name another.")
        return JudgeFiles(bundle / "judge")

    @property
    def base_name(self) -> str:
        if self.parent:
            return self.parent.settings.base
        if Path(self.backbone).is_dir():
            return str(Path(self.backbone).resolve())
        return f"{self.backbone.partition('@')[0]}@{model_folder(self.backbone).name}"

    def fit(self, name: str) -> StageFit:
        seed = self.seed + list(self.stages).index(name)
        return StageFit(self.stages[name], seed, self.resources.device)

    def start(self, name: str) -> Path:
        """The model that a stage begins with. Asking for it trains the stages before."""
        folder = self.parent.folder if self.parent else model_folder(self.backbone)
        for earlier in list(self.stages)[: list(self.stages).index(name)]:
            folder = _trained(self, earlier, folder)
        return folder


def train(config: Config) -> None:
    inherited = config.parent or JudgeFiles(SHIPPED_BUNDLE / "judge")
    last = list(config.stages)[-1]
    trained = JudgeFiles(_trained(config, last, config.start(last)))
    with new_bundle(Path(config.output)) as bundle:
        folder = bundle / "judge"
        folder.mkdir()
        shutil.copyfile(trained.folder / WEIGHTS, folder / WEIGHTS)
        if config.retrieval:
            log.info("Fitting the retriever")
            fit_retriever(trained.base, config.retrieval, config.seed, folder / RETRIEVER)
        if config.occasions:
            fit_occasions(config.occasions, folder / OCCASIONS)
        for name in (RETRIEVER, OCCASIONS):
            if not (folder / name).exists():
                shutil.copyfile(inherited.folder / name, folder / name)
        cuts = config.cuts or (config.parent.settings.cuts if config.parent else Cuts())
        settings = JudgeSettings(base=config.base_name, cuts=cuts)
        (folder / SETTINGS).write_text(settings.model_dump_json(indent=2) + "\n")
        write_manifest(bundle, {"judge": Role(kind="judge")}, _record(config))


def _trained(config: Config, name: str, start: Path) -> Path:
    """A finished stage waits in the work folder, so a second run takes up from it."""
    fit = config.fit(name)
    origin = folder_digest(start) if (start / SETTINGS).exists() else config.base_name
    key = fingerprint(origin, _described(fit.stage), fit.seed)
    folder = config.work_folder / f"{name.replace(' ', '-')}-{key}"
    if not folder.exists():
        examples = fit.stage.draw(fit.seed)
        log.info("Training the %s stage on %d pairs", name, len(examples))
        run_on_workers(partial(fit.fit_save, config.base_name, examples), start, folder, config)
    return folder


def _described(stage: Stage) -> dict[str, Any]:
    """Files by name and content, so that no path of the machine is stored."""
    files = {kind: _sources(getattr(stage, kind)) for kind in KINDS}
    return stage.model_dump() | files


def _sources(files: list[str]) -> list[dict[str, str]]:
    return [{"name": Path(file).name, "sha256": file_digest(Path(file))} for file in files]


def _record(config: Config) -> dict[str, Any]:
    data: dict[str, Any] = {name: _described(stage) for name, stage in config.stages.items()}
    return {
        "data": data | {"occasions": _sources(config.occasions)},
        "settings": {
            "method": config.method,
            "seed": config.seed,
            "from": config.parent.version if config.parent else config.base_name,
        },
        "metrics": {},
    }
