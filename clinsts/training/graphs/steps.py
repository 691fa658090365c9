"""Train one model into the work folder, and copy it from there into a bundle."""

import hashlib
import logging
import math
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from clinsts.extras import require_extra
from clinsts.scoring.base import TextPair
from clinsts.scoring.bundle import folder_digest
from clinsts.scoring.graph.scorer import GCN, PARTS, TERMINOLOGY, TEXT, Parts
from clinsts.scoring.load import backbone_folder
from clinsts.scoring.pairs import Pair
from clinsts.training.calibration import calibrate, correlation
from clinsts.training.corpus import fingerprint
from clinsts.training.graphs.examples import Lesson, as_examples, in_both_orders, load_terminology
from clinsts.training.graphs.features import node_features
from clinsts.training.graphs.joint import JointFit
from clinsts.training.graphs.settings import GraphConfig
from clinsts.training.two_stage.stages import HELD_OUT_FILE, HeldOut
from clinsts.training.workers import run_on_workers

STEP = "joint"
# One mined pair in this many is held back, so that a site with no labels still gets a figure.
MINED_PER_CHECK = 20

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trained:
    config: GraphConfig
    folder: Path
    scores: HeldOut
    metrics: dict[str, Any]

    @property
    def kind(self) -> str:
        return "graph" if self.config.reads_concepts else "transformer"

    def copy_to(self, target: Path, unseen: Sequence[Pair]) -> tuple[HeldOut, dict[str, Any]]:
        """Write the model calibrated on `unseen`. Returns its scores there, and its metrics."""
        config = self.config
        text = target / TEXT if config.reads_concepts else target
        shutil.copytree(self.folder / TEXT, text)
        if config.gcn:
            shutil.copy(self.folder / GCN, target)
        if config.reads_concepts:
            load_terminology(config.umls).save(target / TERMINOLOGY)
            parts = Parts(augment=config.augment, gcn=config.gcn is not None)
            (target / PARTS).write_text(parts.model_dump_json())
        if not unseen:
            return {}, self.metrics
        scores, similarity = calibrate(text, unseen, self.scores)
        return scores, self.metrics | {"similarity": similarity}


def check_ready(config: GraphConfig) -> None:
    """Fail now on what would otherwise fail after the teacher, or an earlier member, has run."""
    if config.gcn:
        require_extra("graph", "torch_geometric")
    backbone_folder(config.backbone)


def prepare(
    config: GraphConfig, lessons: Sequence[Lesson], asked: Sequence[TextPair]
) -> tuple[JointFit, dict[str, Any]]:
    features, metrics = None, dict[str, Any]()
    if config.gcn:
        terminology = load_terminology(config.umls)
        features, metrics["features"] = node_features(config.gcn.features, terminology, config.seed)
    examples = as_examples(lessons, config)
    questions = as_examples([Lesson(texts) for texts in asked], config)
    metrics["trained_on_pairs"] = len(examples)
    examples = in_both_orders(examples) if config.augment else examples
    return JointFit(config, examples, questions, features), metrics


def train_step(config: GraphConfig, lessons: Sequence[Lesson], unseen: Sequence[Pair]) -> Trained:
    mined = [lesson for lesson in lessons if math.isnan(lesson.gold)]
    checks = {one.texts: one.teacher for one in mined[MINED_PER_CHECK - 1 :: MINED_PER_CHECK]}
    asked = [*(pair.texts for pair in unseen), *checks]
    fit, metrics = prepare(config, [one for one in lessons if one.texts not in checks], asked)
    folder = _run(fit)
    scores = dict(zip(asked, np.load(folder / HELD_OUT_FILE).tolist(), strict=True))
    if checks:
        r = correlation([scores[texts] for texts in checks], list(checks.values()))
        log.info("Pearson r with the teacher on %d held-out mined pairs: %.3f", len(checks), r)
        metrics["teacher"] = {"held_out_pairs": len(checks), "pearson": round(r, 4)}
    return Trained(config, folder, {pair.texts: scores[pair.texts] for pair in unseen}, metrics)


def _run(fit: JointFit) -> Path:
    """A finished model waits in the work folder, so that a run which failed later resumes."""
    config, start = fit.config, backbone_folder(fit.config.backbone)
    features = None if fit.features is None else hashlib.sha256(fit.features.tobytes()).digest()
    settings = config.model_dump(exclude={"resources"})
    key = fingerprint(folder_digest(start), settings, fit.examples, fit.asked, features)
    folder = config.work_folder / f"{STEP}-{key}"
    if not folder.exists():
        log.info("Training on %d examples", len(fit.examples))
        run_on_workers(fit.fit_save, start, folder, config)
    return folder


def remove_steps(config: GraphConfig) -> None:
    for folder in config.work_folder.glob(f"{STEP}-*"):
        shutil.rmtree(folder)
