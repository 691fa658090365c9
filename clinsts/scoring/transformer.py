"""Cross-encoders in the two roles: similarity, and coverage by entailment."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from clinsts.ontology.reading import model_text
from clinsts.scoring.backends.onnx import OnnxBackend, built_folder
from clinsts.scoring.base import TextPair, canonical_order
from clinsts.scoring.devices import require_gpu, resolve_device, usable_cores
from clinsts.scoring.head import Head, entailment_index, entailment_probability
from clinsts.scoring.tokens import Backend, Logits


def as_models_read(pairs: Sequence[TextPair]) -> list[TextPair]:
    read = cache(lambda text: model_text(text.strip()))
    return [(read(first), read(second)) for first, second in pairs]


def _logits(backend: Backend, pairs: Sequence[TextPair]) -> Logits:
    """Run each distinct pair once."""
    rows: dict[TextPair, int] = {}
    row_of_pair = [rows.setdefault(pair, len(rows)) for pair in pairs]
    values, truncated = backend.logits(list(rows))
    return Logits(values[row_of_pair], truncated[row_of_pair])


@dataclass(frozen=True)
class TransformerScorer:
    name: str
    backend: Backend
    head: Head

    def score(self, pairs: Sequence[TextPair]) -> np.ndarray:
        if not len(pairs):
            return np.zeros(0)
        ordered = [canonical_order(*pair) for pair in as_models_read(pairs)]
        return self.head.scores(_logits(self.backend, ordered).values)


@dataclass(frozen=True)
class EntailmentCoverage:
    name: str
    backend: Backend
    entailment: int

    def covers(self, pairs: Sequence[TextPair]) -> np.ndarray:
        """A pair too long to read whole gets 0: the part left unread may be the new fact."""
        if not len(pairs):
            return np.zeros(0)
        values, truncated = _logits(self.backend, as_models_read(pairs))
        return np.where(truncated, 0.0, entailment_probability(values, self.entailment))


@dataclass(frozen=True)
class TransformerFiles:
    """A Hugging Face folder. `version` changes whenever its files do."""

    name: str
    version: str
    folder: Path

    def scorer(self, device: str, threads: int | None) -> TransformerScorer:
        return TransformerScorer(self.name, self._backend(device, threads), Head.read(self.folder))

    def coverage(self, device: str, threads: int | None) -> EntailmentCoverage:
        index = entailment_index(self.folder)
        return EntailmentCoverage(self.name, self._backend(device, threads), index)

    def build_for_cpu(self) -> Path:
        return built_folder(self.version, self._export)

    def _export(self, target: Path) -> None:
        from clinsts.scoring.backends.onnx_export import build

        build(self.folder, target)

    def _backend(self, device: str, threads: int | None) -> Backend:
        if resolve_device(device) == "cpu":
            return OnnxBackend(self.build_for_cpu(), threads or usable_cores())
        require_gpu()
        from clinsts.scoring.backends.torch import TorchBackend

        return TorchBackend(self.folder)
