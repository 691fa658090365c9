"""What the user asked for."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from clinsts.errors import ClinstsError
from clinsts.notes.options import ReadOptions
from clinsts.pipeline.settings import Settings
from clinsts.pipeline.store.folder import Folder
from clinsts.scoring.devices import DEVICES

if TYPE_CHECKING:
    from clinsts.notes.formats.frames import Frame


@dataclass(frozen=True)
class Job:
    command: str
    result: Folder
    settings: Settings
    inputs: tuple[str, ...] = ()
    read_options: ReadOptions = field(default_factory=ReadOptions)
    device: str = "auto"
    workers: int | None = None
    sample_patients: int | None = None
    max_reject_rate: float | None = None
    frame: "Frame | None" = None  # in place of `inputs`

    def __post_init__(self) -> None:
        if self.device not in DEVICES:
            raise ClinstsError(f"--device is one of {', '.join(DEVICES)}, not {self.device!r}")
        for flag, count in (
            ("--workers", self.workers),
            ("--sample-patients", self.sample_patients),
        ):
            if count is not None and count < 1:
                raise ClinstsError(f"{flag} is 1 or more, not {count}")
        if self.max_reject_rate is not None and not 0 <= self.max_reject_rate <= 1:
            raise ClinstsError(
                f"--max-reject-rate is a share from 0 to 1, not {self.max_reject_rate}"
            )

    @property
    def unattended(self) -> bool:
        """A nightly run leaves a bad file out, and goes on with the others."""
        return self.command == "nightly"
