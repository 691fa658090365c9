"""Ask the judge about pairs."""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from clinsts.ontology.mesh import MeshIndex, load_mesh
from clinsts.scoring.base import MAX_SCORE, TextPair, canonical_order
from clinsts.scoring.devices import require_gpu, resolve_device, usable_cores
from clinsts.scoring.judge.cpu import CpuNetwork
from clinsts.scoring.judge.doubt import is_clear
from clinsts.scoring.judge.files import WEIGHTS, JudgeFiles, Part
from clinsts.scoring.judge.reading import Encoded, Reader


class Answer(NamedTuple):
    """Two probabilities, which leave the rest to `new`, and a score that may be NaN."""

    covered: float
    changed: float
    score: float


class _Network(Protocol):
    def logits(self, pairs: Sequence[Encoded]) -> np.ndarray: ...


@lru_cache(maxsize=2)
def reader_of(base: Path, mesh: MeshIndex) -> Reader:
    return Reader(base, mesh)


class Judge:
    name = "judge"

    def __init__(self, files: JudgeFiles, device: str = "auto", threads: int | None = None) -> None:
        self.files, self._device, self._threads = files, resolve_device(device), threads
        self._opened: dict[Part, _Network] = {}

    def answers(self, pairs: Sequence[Encoded]) -> list[Answer]:
        """A pair too long to read whole is not covered: the part left unread may be the news."""
        values = self.values(pairs, self.files.parts[0])
        if pairs and self.files.settings.has_screen:
            related = np.array([pair.related for pair in pairs])
            stands = is_clear(values, related, self.files.settings.cuts)
            doubtful = np.flatnonzero(~stands | [pair.is_repeat for pair in pairs])
            values[doubtful] = self.values([pairs[at] for at in doubtful], WEIGHTS)
        values[[not pair.is_whole for pair in pairs], 0] = 0
        return [Answer(*row) for row in values.tolist()]

    def score(self, pairs: Sequence[TextPair]) -> np.ndarray:
        reader = reader_of(self.files.base, load_mesh())
        read = cache(reader.read)
        ordered = [
            reader.encode(*map(read, canonical_order(a.strip(), b.strip()))) for a, b in pairs
        ]
        return self.values(ordered, WEIGHTS)[:, 2].astype(float)

    def values(self, pairs: Sequence[Encoded], part: Part) -> np.ndarray:
        """A row for each pair, with the fields of an `Answer`."""
        if not pairs:
            return np.zeros((0, 3), np.float32)
        if part not in self._opened:
            self._opened[part] = self._open(part)
        logits = self._opened[part].logits(pairs)
        scores = MAX_SCORE / (1 + np.exp(-logits[:, 3].astype(float)))
        return np.column_stack([_softmax(logits[:, :3])[:, :2], scores]).astype(np.float32)

    def _open(self, part: Part) -> _Network:
        if self._device == "cpu":
            return CpuNetwork(self.files, part, self._threads or usable_cores())
        require_gpu()
        from clinsts.scoring.judge.gpu import GpuNetwork

        return GpuNetwork(self.files, part)


def _softmax(logits: np.ndarray) -> np.ndarray:
    weights = np.exp(logits.astype(float) - logits.max(1, keepdims=True))
    return weights / weights.sum(1, keepdims=True)
