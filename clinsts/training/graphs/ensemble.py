"""The `ensemble` method: train or take candidates, and average those that validation picks."""

import logging
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self, cast

import numpy as np
from pydantic import Field, model_validator

from clinsts.scoring.bundle import Role, is_bundle, new_bundle, write_manifest
from clinsts.scoring.ensemble import MEMBERS, Members
from clinsts.scoring.hub import model_folder
from clinsts.scoring.load import load_scorer
from clinsts.training.calibration import correlation
from clinsts.training.graphs.examples import Lesson
from clinsts.training.graphs.lessons import gather_lessons
from clinsts.training.graphs.method import Data, finish_bundle
from clinsts.training.graphs.selection import pick_members
from clinsts.training.graphs.settings import GraphConfig, Places
from clinsts.training.graphs.steps import Trained, check_ready, remove_steps, train_step
from clinsts.training.sweep.contest import describe
from clinsts.training.sweep.grid import Grid

# Candidates must share these, to be judged on the same unseen pairs.
SHARED_KEYS = {"method", "output", "resources", "data", "exclude", "validation"}

log = logging.getLogger(__name__)


class Config(GraphConfig):
    """The candidates are the `models`, and one to train for each combination of `vary`."""

    models: Places = Field(default_factory=list)
    vary: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(default_factory=dict)
    size: int = Field(default=10, ge=1)
    validation: float = Field(default=0.2, gt=0, le=0.5)

    @model_validator(mode="after")
    def _has_candidates(self) -> Self:
        if not self.clinical.data:
            raise ValueError("give labelled pairs as clinical.data, to pick the members on")
        if not self.models and not self.vary:
            raise ValueError("give models to choose from, or settings to vary")
        for key in self.vary:
            if key == "clinical" or SHARED_KEYS & set(key.split(".")):
                raise ValueError(f"{key} cannot vary, as all members share it")
        return self

    def recipes(self) -> dict[str, GraphConfig]:
        fields = self.model_dump(include=set(GraphConfig.model_fields), exclude_none=True)
        grid = Grid(
            fields | {"method": "graph"}, self.vary, folds=0, source="A member under `vary`"
        )
        points = grid.points(self.vary) if self.vary else []
        return {describe(point): cast(GraphConfig, grid.config(point)) for point in points}


@dataclass(frozen=True)
class Candidate:
    name: str
    source: Trained | Path
    scores: np.ndarray

    def copy_to(self, target: Path, data: Data) -> np.ndarray:
        """Returns the validation scores of the copy, which calibration may have moved."""
        if isinstance(self.source, Path):
            shutil.copytree(self.source, target)
            return self.scores
        scores, metrics = self.source.copy_to(target / "similarity", data.unseen)
        write_manifest(target, {"similarity": Role(kind=self.source.kind)}, {"metrics": metrics})
        return np.array(list(scores.values()))


def train(config: Config) -> None:
    recipes = config.recipes()
    for recipe in recipes.values():
        check_ready(recipe)
    data = Data.read(config)
    gold = [pair.score or 0.0 for pair in data.unseen]
    candidates = [*_given(config, data), *_trained(recipes, data)]
    picked = pick_members(np.array([one.scores for one in candidates]), gold, config.size)
    with new_bundle(Path(config.output)) as bundle:
        mean = _write_members([candidates[at] for at in picked], bundle / "similarity", data)
        metrics = _metrics(candidates, picked, mean.tolist(), gold)
        scores = {pair.texts: float(mean[at]) for at, pair in enumerate(data.unseen)}
        finish_bundle(bundle, "ensemble", config, data, scores, metrics)
    remove_steps(config)


def _given(config: Config, data: Data) -> Iterator[Candidate]:
    for model in config.models:
        scorer = load_scorer(model, config.resources.scoring_device)
        folder = Path(model) if is_bundle(model) else model_folder(model)
        yield Candidate(Path(model).name, folder, scorer.score([p.texts for p in data.unseen]))


def _trained(recipes: dict[str, GraphConfig], data: Data) -> Iterator[Candidate]:
    """Students of one teacher share its scores, which cost more than training does."""
    lessons: dict[str | None, list[Lesson]] = {}
    for number, (name, recipe) in enumerate(recipes.items(), 1):
        log.info("Candidate %d of %d: %s", number, len(recipes), name)
        source = recipe.distill.model_dump_json(exclude={"margin"}) if recipe.distill else None
        if source not in lessons:
            lessons[source] = gather_lessons(recipe, data.seen, data.unseen)
        trained = train_step(recipe, lessons[source], data.unseen)
        yield Candidate(name, trained, np.array(list(trained.scores.values())))


def _write_members(members: list[Candidate], folder: Path, data: Data) -> np.ndarray:
    """Returns the ensemble's validation scores."""
    names = [f"member-{number}" for number in range(1, len(members) + 1)]
    scores = [one.copy_to(folder / name, data) for one, name in zip(members, names, strict=True)]
    (folder / MEMBERS).write_text(Members(folders=names).model_dump_json())
    return np.mean(scores, axis=0)


def _metrics(
    candidates: list[Candidate], picked: list[int], mean: list[float], gold: list[float]
) -> dict[str, Any]:
    rows = []
    for at, candidate in enumerate(candidates):
        r = correlation(candidate.scores.tolist(), gold)
        log.info("%-8s r = %.3f  %s", "picked" if at in picked else "left out", r, candidate.name)
        rows.append({"name": candidate.name, "pearson": round(r, 4), "picked": at in picked})
    r = correlation(mean, gold)
    log.info("Pearson r of their mean, on the %d pairs that picked them: %.3f", len(gold), r)
    return {"candidates": rows, "similarity": {"held_out_pairs": len(gold), "pearson": round(r, 4)}}
