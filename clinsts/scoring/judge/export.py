"""Convert the network or the screen to an int8 graph and a table of word vectors."""

import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor

from clinsts.scoring.backends.quantize import NARROW, quantize
from clinsts.scoring.judge.files import GRAPH, VECTORS
from clinsts.scoring.judge.network import Network
from clinsts.scoring.judge.screen import Screen


class _FromVectors(torch.nn.Module):
    def __init__(self, model: Network | Screen) -> None:
        super().__init__()
        self.model = model

    def forward(self, vectors: Tensor, marks: Tensor, real: Tensor) -> Tensor:
        return self.model.answer(vectors.float(), marks, real)


@torch.no_grad()
def export(model: Network | Screen, target: Path) -> None:
    parts = torch.arange(model.vocabulary).split(4096)
    vectors = torch.cat([model.vectors(tokens).half() for tokens in parts])
    np.save(target / VECTORS, vectors.numpy())
    ones = torch.ones(2, 9, dtype=torch.int64)
    inputs = {"vectors": vectors[ones], "marks": ones, "real": ones.clone()}
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _FromVectors(model).eval(),
            tuple(inputs.values()),
            target / GRAPH,
            input_names=list(inputs),
            dynamic_axes={name: {0: "pairs", 1: "tokens"} for name in inputs},
            opset_version=17,
            dynamo=False,
        )
    onnx.save(quantize(onnx.load(target / GRAPH), NARROW), target / GRAPH)
