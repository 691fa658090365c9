"""Compare a judge that a site has trained with the one that it started from."""

import logging
import math
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from clinsts.errors import ClinstsError
from clinsts.redundancy.compare import compare_pairs
from clinsts.redundancy.policy import Policy
from clinsts.scoring.judge.files import WEIGHTS, Cuts, JudgeFiles
from clinsts.scoring.judge.model import Judge
from clinsts.scoring.judge.reading import Reader
from clinsts.scoring.load import Models
from clinsts.training.judge.examples import COVERED, Example
from clinsts.training.judge.review import Reviewed

# Of the project's paraphrases that the old judge found.
LEAST_REMEMBERED = 0.9

log = logging.getLogger(__name__)


class Tally(NamedTuple):
    found: int
    lost: int

    @classmethod
    def of(cls, hidden: np.ndarray, covered: np.ndarray) -> "Tally":
        return cls(int(hidden[covered].sum()), int(hidden[~covered].sum()))


def hold_the_line(
    old: JudgeFiles, new: JudgeFiles, probes: Sequence[Example], device: str
) -> tuple[Cuts, dict[str, Any]]:
    """Cuts at which `new` loses no more of the project's pairs than `old`, and the counts.

    The site's held-out pairs have no say in this, so that they stay a fair check.
    """
    cuts = new.settings.cuts
    if not probes:
        return cuts, {}
    covered = np.array([one.answers == COVERED for one in probes])
    was, now = (_chances(judge, probes, device) for judge in (old, new))
    before = Tally.of(was >= old.settings.cuts.covered, covered)
    cut = safe_cut(now[~covered], before.lost, cuts.covered)
    if cut > cuts.covered:
        log.info("The cut `covered` rises from %g to %g, to lose no more", cuts.covered, cut)
    counts = _report("the project's pairs", covered, before, Tally.of(now >= cut, covered))
    return cuts.model_copy(update={"covered": cut}), counts


def safe_cut(of_changes: np.ndarray, allowed: int, floor: float) -> float:
    """The lowest cut from `floor` up, in steps of 0.001, that at most `allowed` changes reach."""
    barred = np.sort(of_changes)[::-1][allowed:]
    return max(floor, (math.floor(1000 * barred[0]) + 1) / 1000) if len(barred) else floor


def check_on_site(
    old: JudgeFiles, new: JudgeFiles, held_out: Sequence[Reviewed], device: str
) -> dict[str, Any]:
    """Count what the whole engine hides with each judge, and refuse one that loses more."""
    covered = np.array([one.example.answers == COVERED for one in held_out])
    before, after = (Tally.of(_hidden(judge, held_out, device), covered) for judge in (old, new))
    counts = _report("your held-out pairs", covered, before, after)
    if after.lost > before.lost:
        raise ClinstsError(
            f"The new judge hides {after.lost} of the held-out changes, and the old one "
            f"{before.lost}, so no bundle was written. Keep the judge that you have; or check the "
            "labels, review more pairs, or lower site.learning_rate."
        )
    if after.found <= before.found and after.lost == before.lost:
        log.warning("The new judge is no better on your pairs. Keep the one that you have.")
    return counts


def check_remembers(project: dict[str, Any]) -> None:
    """`project` is the counts of `hold_the_line`. A judge can lose less by finding less."""
    if project and project["after"]["found"] < LEAST_REMEMBERED * project["before"]["found"]:
        raise ClinstsError(
            "The new judge has forgotten over a tenth of the project's paraphrases, so no bundle "
            "was written. Keep the judge that you have; or review more pairs, raise "
            "site.rehearse, or lower site.learning_rate."
        )


def _chances(files: JudgeFiles, examples: Sequence[Example], device: str) -> np.ndarray:
    """Of the network alone, as only one of the two judges may have a screen."""
    reader = Reader(files.base)
    read = cache(reader.read)
    pairs = [reader.encode(read(one.earlier), read(one.later)) for one in examples]
    return Judge(files, device).values(pairs, WEIGHTS)[:, 0] * [pair.is_whole for pair in pairs]


def _hidden(files: JudgeFiles, pairs: Sequence[Reviewed], device: str) -> np.ndarray:
    verdicts = compare_pairs([one.notes for one in pairs], Models(Judge(files, device)), Policy())
    return np.array([verdict.redundant for verdict in verdicts])


def _report(title: str, covered: np.ndarray, before: Tally, after: Tally) -> dict[str, Any]:
    repeats, changes = int(covered.sum()), int((~covered).sum())
    log.info("On %s:", title)
    for name, tally in (("before", before), ("after", after)):
        log.info(
            "  %-6s found %d of %d, lost %d of %d", name, tally.found, repeats, tally.lost, changes
        )
    totals = {"paraphrases": repeats, "changes": changes}
    return totals | {"before": before._asdict(), "after": after._asdict()}
