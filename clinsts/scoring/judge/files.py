"""A judge's folder, and the settings that it holds."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from clinsts.errors import ClinstsError
from clinsts.scoring.bundle import embedded_model, folder_digest
from clinsts.scoring.hub import model_folder
from clinsts.scoring.stored import read_settings

Part = Literal["weights.safetensors", "screen.safetensors"]
WEIGHTS: Part = "weights.safetensors"
SCREEN: Part = "screen.safetensors"
SETTINGS, RETRIEVER, OCCASIONS = "judge.json", "retriever.npz", "occasions.npz"
GRAPH, VECTORS = "model.onnx", "vectors.npy"  # in the cache, once a part is converted
SHIPPED_BUNDLE = Path(__file__).parent / "shipped"
BASE = "cross-encoder/nli-deberta-v3-xsmall@a150876415327c80daeff35ca6f68f5ed8cf5c24"


class Cuts(BaseModel, frozen=True, extra="forbid"):
    """How sure the judge must be."""

    covered: float = 0.9  # to hide a snippet
    changed: float = 0.8  # to call it `changed`
    outdates: float = 0.4  # to stop hiding repeats of the earlier text
    early: float = 0.9  # of the screen, to settle a pair as not covered
    related: float = 0.15  # of the retriever, to put a pair to the judge at all


class JudgeSettings(BaseModel, frozen=True):
    base: str
    cuts: Cuts = Cuts()
    has_screen: bool = False


@dataclass(frozen=True)
class JudgeFiles:
    folder: Path

    @cached_property
    def settings(self) -> JudgeSettings:
        return read_settings(self.folder / SETTINGS, JudgeSettings)

    @cached_property
    def base(self) -> Path:
        base = embedded_model(self.folder, self.settings.base)
        if "@" not in base and not Path(base).is_dir():  # A hub's model is always pinned.
            raise ClinstsError(f"{self.folder} lacks its base model. Copy the whole bundle again.")
        return model_folder(base)

    @property
    def parts(self) -> list[Part]:
        return [SCREEN, WEIGHTS] if self.settings.has_screen else [WEIGHTS]

    def path(self, part: Part) -> Path:
        if not (self.folder / part).is_file():
            raise ClinstsError(f"{self.folder} lacks {part}. Copy the whole bundle again.")
        return self.folder / part

    @cached_property
    def version(self) -> str:
        return f"judge@{folder_digest(self.folder)[:16]}"


SHIPPED = JudgeFiles(SHIPPED_BUNDLE / "judge")
