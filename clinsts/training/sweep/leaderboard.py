"""The table and the plot that a sweep ends with."""

import csv
import json
import logging
from dataclasses import replace
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from clinsts.scoring.bundle import without_paths
from clinsts.training.sweep.contest import Outcome, describe

COLOURS = {"complete": "#1f5fa8", "stopped early": "#999999", "failed": "#b3261e"}
ROWS_PLOTTED = 30

log = logging.getLogger(__name__)


def write_leaderboard(outcomes: list[Outcome], folder: Path) -> None:
    outcomes = [replace(one, point=without_paths(one.point)) for one in outcomes]
    stages = {
        stage: sorted((one for one in outcomes if one.stage == stage), key=_rank)
        for stage in dict.fromkeys(outcome.stage for outcome in outcomes)
    }
    ranked = [outcome for rows in stages.values() for outcome in rows]
    with (folder / "leaderboard.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["stage", "mean_r", "sd_r", "folds", "status", "settings"])
        table.writerows([*_cells(outcome), json.dumps(outcome.point)] for outcome in ranked)
    log.info("%-12s %7s %7s %5s  %-13s  %s", "stage", "mean r", "sd", "folds", "status", "settings")
    for outcome in ranked:
        log.info("%-12s %7s %7s %5s  %-13s  %s", *_cells(outcome), describe(outcome.point))
    _plot(stages).savefig(folder / "leaderboard.png", dpi=120, bbox_inches="tight")


def _rank(outcome: Outcome) -> tuple[int, float]:
    progress = outcome.progress
    return -len(progress.folds), -progress.mean if progress.folds else 0


def _cells(outcome: Outcome) -> list[str]:
    progress = outcome.progress
    mean, spread = (f"{x:.4f}".replace("nan", "") for x in (progress.mean, progress.spread))
    return [outcome.stage, mean, spread, str(len(progress.folds)), outcome.status]


def _plot(stages: dict[str, list[Outcome]]) -> Figure:
    heights = [1.2 + 0.3 * len(rows[:ROWS_PLOTTED]) for rows in stages.values()]
    figure = Figure(figsize=(6, sum(heights)))
    panels = figure.subplots(len(stages), squeeze=False, height_ratios=heights)[:, 0]
    for axes, (stage, rows) in zip(panels, stages.items(), strict=True):
        _plot_stage(axes, rows[:ROWS_PLOTTED])
        axes.set_title(stage, loc="left")
    panels[-1].set_xlabel("Pearson r, mean and standard deviation (grey: stopped early)")
    figure.subplots_adjust(hspace=0.5)
    return figure


def _plot_stage(axes: Axes, rows: list[Outcome]) -> None:
    for at, row in enumerate(rows):
        mean, spread = row.progress.mean, row.progress.spread
        axes.errorbar(mean, at, xerr=spread, fmt="o", color=COLOURS[row.status])
    axes.set_yticks(range(len(rows)), [describe(row.point) for row in rows], parse_math=False)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.grid(axis="x", alpha=0.3)
