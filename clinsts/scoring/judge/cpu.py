"""Run the network or the screen in int8, without PyTorch."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from clinsts.scoring.backends.onnx import BATCH_TOKENS, built_folder, open_session
from clinsts.scoring.bundle import file_digest
from clinsts.scoring.judge.batches import batches, block
from clinsts.scoring.judge.files import GRAPH, SCREEN, VECTORS, WEIGHTS, JudgeFiles, Part
from clinsts.scoring.judge.reading import Encoded

# The step of widths, and the tokens in a batch. A call costs the screen more than padding does.
_SHAPES = {WEIGHTS: (4, BATCH_TOKENS), SCREEN: (8, 2 * BATCH_TOKENS)}


def converted(files: JudgeFiles, part: Part) -> Path:
    def build(target: Path) -> None:
        from clinsts.scoring.judge.export import export
        from clinsts.scoring.judge.weights import open_part

        export(open_part(files, part), target)

    return built_folder(f"judge 3 {files.settings.base} {file_digest(files.path(part))}", build)


class CpuNetwork:
    def __init__(self, files: JudgeFiles, part: Part, threads: int) -> None:
        folder, (self._step, tokens) = converted(files, part), _SHAPES[part]
        self._vectors = np.load(folder / VECTORS, mmap_mode="r")  # shared by a node's workers
        self._session = open_session(folder / GRAPH, threads, narrow_weights=True)
        self._batch_tokens = tokens * threads

    def logits(self, pairs: Sequence[Encoded]) -> np.ndarray:
        logits = np.empty((len(pairs), 4), np.float32)
        for members, width in batches(pairs, self._step, self._batch_tokens):
            tokens, marks, real = block([pairs[at] for at in members], width)
            inputs = {"vectors": self._vectors[tokens], "marks": marks, "real": real}
            logits[members] = self._session.run(None, inputs)[0]
        return logits
