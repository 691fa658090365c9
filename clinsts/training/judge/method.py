"""The `judge` method: train the stages, and put the last one's weights into a bundle."""

import logging
import shutil
from pathlib import Path
from typing import Any

from clinsts.scoring.bundle import Role, embed_model, new_bundle, write_manifest
from clinsts.scoring.hub import model_folder
from clinsts.scoring.judge.files import (
    OCCASIONS,
    RETRIEVER,
    SCREEN,
    SETTINGS,
    SHIPPED,
    WEIGHTS,
    Cuts,
    JudgeFiles,
    JudgeSettings,
)
from clinsts.scoring.judge.weights import average_networks
from clinsts.training.judge.occasions import fit_occasions
from clinsts.training.judge.retriever import fit_retriever
from clinsts.training.judge.settings import Config
from clinsts.training.judge.site_check import check_on_site, check_remembers, hold_the_line
from clinsts.training.judge.stages import sources
from clinsts.training.judge.steps import check_files, distilled, trained

__all__ = ["Config", "train"]

log = logging.getLogger(__name__)


def train(config: Config) -> None:
    parent = config.parent
    check_files(config)
    last = [JudgeFiles(trained(config, name)) for name in list(config.stages)[-config.average :]]
    last = last or [parent or SHIPPED]
    with new_bundle(Path(config.output)) as bundle:
        folder, metrics = bundle / "judge", {}
        folder.mkdir()
        if len(last) > 1:
            average_networks(last, folder)
        else:
            shutil.copyfile(last[0].folder / WEIGHTS, folder / WEIGHTS)
        _add_helpers(config, folder)
        base = embed_model(config.base_name, folder / "base")
        judge = _settled(folder, base, config.all_cuts)
        if config.screen:
            shutil.copyfile(distilled(config, config.screen, judge), folder / SCREEN)
            judge = _settled(folder, base, config.all_cuts)
        if config.site and parent:
            site, seed, device = config.site, config.seed, config.resources.scoring_device
            cuts, metrics["project"] = hold_the_line(parent, judge, site.probes(seed), device)
            judge = _settled(folder, base, cuts)
            metrics["site"] = check_on_site(parent, judge, site.split(seed)[1], device)
            check_remembers(metrics["project"])
        write_manifest(bundle, {"judge": Role(kind="judge")}, _record(config, metrics))


def _add_helpers(config: Config, folder: Path) -> None:
    """The retriever and the classifier of occasions: fitted, or else inherited."""
    if config.retrieval:
        log.info("Fitting the retriever")
        base = model_folder(config.base_name)
        fit_retriever(base, config.retrieval, config.seed, folder / RETRIEVER)
    if config.occasions:
        fit_occasions(config.occasions, folder / OCCASIONS)
    for name in (RETRIEVER, OCCASIONS):
        if not (folder / name).exists():
            shutil.copyfile((config.parent or SHIPPED).folder / name, folder / name)


def _settled(folder: Path, base: str, cuts: Cuts) -> JudgeFiles:
    settings = JudgeSettings(base=base, cuts=cuts, has_screen=(folder / SCREEN).exists())
    (folder / SETTINGS).write_text(settings.model_dump_json(indent=2) + "\n")
    return JudgeFiles(folder)


def _record(config: Config, metrics: dict[str, Any]) -> dict[str, Any]:
    data: dict[str, Any] = {name: stage.described() for name, stage in config.stages.items()}
    data |= {"screen": config.screen.described()} if config.screen else {}
    return {
        "data": data | {"occasions": sources(config.occasions)},
        "settings": {
            "method": config.method,
            "seed": config.seed,
            "average": config.average,
            "from": config.parent.version if config.parent else config.base_name,
        },
        "metrics": metrics,
    }
