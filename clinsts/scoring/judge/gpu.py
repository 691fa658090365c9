"""Run the judge on a GPU, in half precision."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
import torch

from clinsts.scoring.judge.files import JudgeFiles
from clinsts.scoring.judge.reading import Encoded
from clinsts.scoring.judge.weights import open_network

_WIDTH_STEP = 16


class GpuNetwork:
    """A pair's own length fixes the shape of its batch, and a short batch is filled up.

    Kernels are chosen by shape, so this keeps an answer independent of its neighbours.
    """

    def __init__(self, files: JudgeFiles, device: str = "cuda", batch_tokens: int = 8192) -> None:
        self._device, self._batch_tokens = torch.device(device), batch_tokens
        dtype = torch.float16 if self._device.type == "cuda" else torch.float32
        self._network = open_network(files).for_inference().to(self._device, dtype)

    @torch.inference_mode()
    def logits(
        self, pairs: Sequence[Encoded], is_clear: Callable[[np.ndarray], np.ndarray]
    ) -> np.ndarray:
        """Both halves run for every pair, but the answers are those that a CPU would choose."""
        by_width, outputs = defaultdict(list), []
        for at, pair in enumerate(pairs):
            by_width[-(-len(pair.tokens) // _WIDTH_STEP) * _WIDTH_STEP].append(at)
        for width, members in by_width.items():
            size = max(1, self._batch_tokens // width)
            for start in range(0, len(members), size):
                outputs.append(self._run([pairs[at] for at in members[start:][:size]], size, width))
        order = np.argsort(np.concatenate(list(by_width.values())))
        early, final = np.split(torch.cat(outputs).float().cpu().numpy()[order], [3], axis=1)
        clear = is_clear(early)
        final[clear, :3], final[clear, 3] = early[clear], np.nan
        return final

    def _run(self, batch: list[Encoded], size: int, width: int) -> torch.Tensor:
        block = np.zeros((3, size, width), np.int64)
        for row, (tokens, marks, _) in enumerate(batch):
            block[:, row, : len(tokens)] = tokens, marks, [1] * len(tokens)
        tokens_in, marks_in, real = torch.from_numpy(block).to(self._device, non_blocking=True)
        return torch.cat(self._network(tokens_in, marks_in, real.bool()), 1)[: len(batch)]
