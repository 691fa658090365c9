"""The `graph` method: one model, with any of augmentation, a GCN and a teacher."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from clinsts.scoring.bundle import Role, new_bundle, write_manifest
from clinsts.scoring.load import backbone_folder
from clinsts.scoring.pairs import Pair
from clinsts.training.corpus import build_corpus
from clinsts.training.folds import hold_out
from clinsts.training.graphs.lessons import gather_lessons
from clinsts.training.graphs.settings import GraphConfig
from clinsts.training.graphs.steps import check_ready, prepare, remove_steps, train_step
from clinsts.training.thresholds import fit_thresholds
from clinsts.training.two_stage.stages import HeldOut

Config = GraphConfig


@dataclass(frozen=True)
class Data:
    seen: list[Pair]
    unseen: list[Pair]
    record: dict[str, Any]

    @classmethod
    def read(cls, config: GraphConfig) -> "Data":
        """The split ignores the seed, so that teachers, members and students all share it."""
        if not config.clinical.data:
            return cls([], [], {})
        corpus = build_corpus(config.clinical.data, config.exclude)
        return cls(*hold_out(corpus.pairs, config.validation), corpus.record)


def train(config: GraphConfig) -> None:
    check_ready(config)
    data = Data.read(config)
    trained = train_step(config, gather_lessons(config, data.seen, data.unseen), data.unseen)
    with new_bundle(Path(config.output)) as bundle:
        scores, metrics = trained.copy_to(bundle / "similarity", data.unseen)
        finish_bundle(bundle, trained.kind, config, data, scores, metrics)
    remove_steps(config)


def finish_bundle(
    bundle: Path,
    kind: str,
    config: GraphConfig,
    data: Data,
    scores: HeldOut,
    metrics: dict[str, Any],
) -> None:
    """Fit the threshold to the validation pairs' `scores`, and write the manifest."""
    thresholds, rates = fit_thresholds(data.unseen, {"similarity": scores}, config.max_lost)
    record = {
        "data": {"clinical": data.record},
        "settings": config.model_dump(exclude={"output": True, "resources": {"storage"}}),
        "metrics": metrics | {"thresholds": rates},
    }
    role = Role(kind=kind, threshold=thresholds.get("similarity"))
    write_manifest(bundle, {"similarity": role}, record)


def labelled_pairs(config: GraphConfig) -> list[Pair]:
    check_ready(config)
    return build_corpus(config.clinical.data, config.exclude).pairs


def fit_predict(config: GraphConfig, seen: list[Pair], unseen: list[Pair]) -> np.ndarray:
    fit, _ = prepare(config, gather_lessons(config, seen, unseen), [p.texts for p in unseen])
    return fit.fit(backbone_folder(config.backbone)).predict(fit.asked)
