"""Train the judge's stages in turn. A finished one waits in the work folder for the next run."""

import logging
from functools import partial
from pathlib import Path

from clinsts.scoring.bundle import folder_digest
from clinsts.scoring.hub import model_digest, model_folder
from clinsts.scoring.judge.files import SCREEN, SETTINGS, JudgeFiles
from clinsts.training.corpus import fingerprint
from clinsts.training.judge.examples import read_lines, related_pairs
from clinsts.training.judge.screen.fit import fit_screen
from clinsts.training.judge.screen.settings import ScreenStage
from clinsts.training.judge.settings import Config
from clinsts.training.workers import run_on_workers

log = logging.getLogger(__name__)


def check_files(config: Config) -> None:
    """A bad line is found now, and not after the hours that the stages before it take."""
    for stage in filter(None, (*config.stages.values(), config.screen)):
        stage.check()
    for file in config.occasions:
        list(read_lines(file, 2))
    if config.retrieval:
        list(related_pairs(config.retrieval.contrasts, config.retrieval.updates))


def start_of(config: Config, name: str) -> Path:
    """The model that a stage begins with. Asking for it trains the stages before."""
    names = list(config.stages)
    if at := names.index(name):
        return trained(config, names[at - 1])
    return config.parent.folder if config.parent else model_folder(config.backbone)


def origin_of(config: Config, start: Path) -> str:
    """Equal for two starting models only if their weights are."""
    if (start / SETTINGS).exists():
        return folder_digest(start)
    return config.base_name + (model_digest(start) if Path(config.backbone).is_dir() else "")


def trained(config: Config, name: str) -> Path:
    start, stage, fit = start_of(config, name), config.stages[name], config.fit(name)
    key = fingerprint(origin_of(config, start), stage.described(), fit.seed)
    folder = config.work_folder / f"{name.replace(' ', '-')}-{key}"
    if not folder.exists():
        examples = stage.draw(fit.seed)
        log.info("Training the %s stage on %d pairs", name, len(examples))
        run_on_workers(partial(fit.fit_save, config.base_name, examples), start, folder, config)
    return folder


def distilled(config: Config, stage: ScreenStage, judge: JudgeFiles) -> Path:
    """The screen for a finished judge."""
    key = fingerprint(judge.version, stage.described(), config.seed)
    path = config.work_folder / f"screen-{key}" / SCREEN
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        fit_screen(judge, stage, config.seed, config.resources.scoring_device, path.parent)
    return path
