"""Convert the judge to two int8 graphs, one for each half, and a table of word vectors."""

import warnings
from pathlib import Path

import numpy as np
import onnx
import torch

from clinsts.scoring.backends.quantize import NARROW, quantize
from clinsts.scoring.judge.files import LOWER, UPPER, VECTORS
from clinsts.scoring.judge.network import Network


class _Half(torch.nn.Module):
    def __init__(self, network: Network, name: str) -> None:
        super().__init__()
        self.network, self.name = network, name

    def forward(self, *inputs: torch.Tensor) -> torch.Tensor:
        return getattr(self.network, self.name)(*inputs)


@torch.no_grad()
def export(network: Network, target: Path) -> None:
    vectors = network.embeddings.word_embeddings.weight
    np.save(target / VECTORS, vectors.half().numpy())
    states, marks = vectors[:18].reshape(2, 9, -1), torch.zeros(2, 9, dtype=torch.int64)
    _export(_Half(network, "lower"), {"vectors": states, "marks": marks}, target / LOWER)
    _export(_Half(network, "upper"), {"states": states}, target / UPPER)


def _export(half: _Half, inputs: dict[str, torch.Tensor], path: Path) -> None:
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            half.eval(),
            tuple(inputs.values()),
            path,
            input_names=list(inputs),
            dynamic_axes={name: {0: "pairs", 1: "tokens"} for name in inputs},
            opset_version=17,
            dynamo=False,
        )
    onnx.save(quantize(onnx.load(path), NARROW), path)
