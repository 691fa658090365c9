"""Run the judge in int8, without PyTorch. A batch holds pairs of one length, and no padding."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from clinsts.scoring.backends.onnx import BATCH_TOKENS, built_folder, open_session
from clinsts.scoring.bundle import file_digest
from clinsts.scoring.judge.files import LOWER, UPPER, VECTORS, JudgeFiles
from clinsts.scoring.judge.reading import Encoded

_BATCHES_HELD = 16  # between the halves


def converted(files: JudgeFiles) -> Path:
    def build(target: Path) -> None:
        from clinsts.scoring.judge.export import export
        from clinsts.scoring.judge.weights import open_network

        export(open_network(files).for_inference(), target)

    return built_folder(f"judge 2 {files.settings.base} {file_digest(files.weights)}", build)


class CpuNetwork:
    def __init__(self, files: JudgeFiles, threads: int) -> None:
        folder = converted(files)
        self._vectors = np.load(folder / VECTORS, mmap_mode="r")  # shared by a node's workers
        self._lower, self._upper = (
            open_session(folder / half, threads, narrow_weights=True) for half in (LOWER, UPPER)
        )
        self._batch_tokens = BATCH_TOKENS * threads

    def logits(
        self, pairs: Sequence[Encoded], is_clear: Callable[[np.ndarray], np.ndarray]
    ) -> np.ndarray:
        """Four for each pair. One that `is_clear` half-way up goes no further, and has no score."""
        logits, by_length = np.full((len(pairs), 4), np.nan, np.float32), defaultdict(list)
        for at, pair in enumerate(pairs):
            by_length[len(pair.tokens)].append(at)
        for length, members in by_length.items():
            size = max(1, self._batch_tokens // length)
            for held in _parts(np.array(members), size * _BATCHES_HELD):
                halves = (self._first([pairs[at] for at in part]) for part in _parts(held, size))
                states, early = map(np.concatenate, zip(*halves, strict=True))
                logits[held, :3] = early
                for part in _parts(np.flatnonzero(~is_clear(early)), size):
                    logits[held[part]] = self._upper.run(None, {"states": states[part]})[0]
        return logits

    def _first(self, batch: list[Encoded]) -> list[np.ndarray]:
        vectors = np.asarray(self._vectors[np.array([pair.tokens for pair in batch])], np.float32)
        marks = np.array([pair.marks for pair in batch], np.int64)
        return self._lower.run(None, {"vectors": vectors, "marks": marks})


def _parts(rows: np.ndarray, size: int) -> list[np.ndarray]:
    return [rows[at : at + size] for at in range(0, len(rows), size)]
