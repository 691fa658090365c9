"""Run the network or the screen on a GPU, in half precision."""

from collections.abc import Sequence

import numpy as np
import torch

from clinsts.scoring.judge.batches import batches, block
from clinsts.scoring.judge.files import JudgeFiles, Part
from clinsts.scoring.judge.reading import Encoded
from clinsts.scoring.judge.weights import open_part

_WIDTH_STEP = 16


class GpuNetwork:
    """A short batch is filled up: kernels are chosen by shape, and differ in their last bits."""

    def __init__(
        self, files: JudgeFiles, part: Part, device: str = "cuda", batch_tokens: int = 8192
    ) -> None:
        self._device, self._batch_tokens = torch.device(device), batch_tokens
        dtype = torch.float16 if self._device.type == "cuda" else torch.float32
        self._model = open_part(files, part).to(self._device, dtype)

    @torch.inference_mode()
    def logits(self, pairs: Sequence[Encoded]) -> np.ndarray:
        order, outputs = [], []
        for members, width in batches(pairs, _WIDTH_STEP, self._batch_tokens):
            tables = block([pairs[at] for at in members], width, self._batch_tokens // width)
            inputs = torch.from_numpy(tables).to(self._device, non_blocking=True)
            outputs.append(self._model(*inputs)[: len(members)])
            order += members
        return torch.cat(outputs).float().cpu().numpy()[np.argsort(order)]
