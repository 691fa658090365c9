"""The stage in which a judge goes on learning from a site's review sample.

A few hundred pairs alone would make it forget, so some of the project's own are mixed in.
"""

import logging
import random
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import Field, field_validator

from clinsts.errors import ClinstsError
from clinsts.training.config import Files, Location, Schedule
from clinsts.training.folds import hold_out
from clinsts.training.judge.examples import COVERED, Example, from_contrasts, from_updates
from clinsts.training.judge.review import Reviewed, read_reviewed
from clinsts.training.judge.stages import is_graded, sources

# In a clone of the project. An installed wheel does not hold it.
PROJECT_DATA = Path(__file__).parents[3] / "training_data"
FEWEST_OF_EACH = 5
PROBES = 600
_READERS = {"contrast_sets": from_contrasts, "updates": from_updates}

log = logging.getLogger(__name__)


class SiteStage(Schedule):
    """`rehearse` is how many of the project's pairs go with each of the site's."""

    data: Files = Field(min_length=1)
    validation: float = Field(default=0.33, gt=0, le=0.5)
    rehearse: float = Field(default=3, ge=0)
    project_data: Location | None = None

    @field_validator("project_data")
    @classmethod
    def _holds_pairs(cls, folder: str | None) -> str | None:
        if folder and not _files_in(Path(folder)):
            raise ValueError(f"{folder} has no .tsv file in {' or '.join(_READERS)}")
        return folder

    def described(self) -> dict[str, Any]:
        project = sources(map(str, self._project_files))
        return self.model_dump() | {"data": sources(self.data), "project_data": project}

    def check(self) -> None:
        if not self._reviewed:
            raise ClinstsError(f"No pair in {', '.join(self.data)} is labelled. Fill in `covers`.")
        if not self._project_files:
            log.warning(
                "The project's own pairs are not at hand, so the judge may forget them unseen. "
                "Give site.project_data: the folder training_data of a clone of clinsts."
            )

    def split(self, seed: int) -> tuple[list[Reviewed], list[Reviewed]]:
        """The site's pairs to train on, and those to check on. The two share no sentence."""
        seen, unseen = hold_out(self._reviewed, self.validation, seed)
        unseen = [one for one in unseen if is_graded(one.example)]
        covered = sum(one.example.answers == COVERED for one in unseen)
        if min(covered, len(unseen) - covered) < FEWEST_OF_EACH:
            raise ClinstsError(
                f"The held-out pairs have {covered} `yes` and {len(unseen) - covered} `no`, copies "
                f"aside. Checking a judge takes {FEWEST_OF_EACH} of each. Fill in `covers` for "
                "more rows, or raise site.validation."
            )
        return seen, unseen

    def draw(self, seed: int) -> list[Example]:
        own = [one.example for one in self.split(seed)[0]]
        return own + self._project_sample(0, round(self.rehearse * len(own)), seed)

    def probes(self, seed: int) -> list[Example]:
        """Pairs of the project's that show forgetting: none is from a line that is rehearsed."""
        return self._project_sample(1, PROBES, seed)

    def _project_sample(self, half: int, count: int, seed: int) -> list[Example]:
        examples = [
            e for file in self._project_files for e in _READERS[file.parent.name](str(file))
        ]
        if not examples:
            return []
        pool = hold_out(examples, 0.5, seed)[half]
        return random.Random(seed).choices(pool, [one.share for one in pool], k=count)

    @cached_property
    def _reviewed(self) -> list[Reviewed]:
        return [one for file in self.data for one in read_reviewed(file)]

    @property
    def _project_files(self) -> list[Path]:
        return _files_in(Path(self.project_data or PROJECT_DATA))


def _files_in(folder: Path) -> list[Path]:
    return [file for name in _READERS for file in sorted((folder / name).glob("*.tsv"))]
