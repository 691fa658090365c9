"""Convert a Hugging Face cross-encoder to the files that `OnnxBackend` runs."""

import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch

from clinsts.errors import ClinstsError
from clinsts.scoring.backends.onnx import GRAPH, SETTINGS, TOKENIZER, BuildSettings, open_session
from clinsts.scoring.backends.quantize import quantize
from clinsts.scoring.pretrained import BERT_LIKE, open_pretrained, skip_unread_tokens
from clinsts.scoring.tokens import token_limit


class _Unpadded(torch.nn.Module):
    """Batches hold pairs of one length, so the graph needs no attention mask."""

    def __init__(self, model: Any, names: list[str]) -> None:
        super().__init__()
        self.model, self.names = model, names

    def forward(self, *tensors: torch.Tensor) -> torch.Tensor:
        return self.model(**dict(zip(self.names, tensors, strict=True))).logits


def build(source: Path, target: Path) -> None:
    model, tokenizer = open_pretrained(source, attn_implementation="eager", dtype=torch.float32)
    skip_unread_tokens(model)
    names = [name for name in ("input_ids", "token_type_ids") if name in tokenizer("a", "b")]
    with tempfile.TemporaryDirectory(dir=target) as scratch:
        path = Path(scratch) / GRAPH
        _export(_Unpadded(model, names).eval(), tokenizer, path)
        onnx.save(quantize(onnx.load(path)), target / GRAPH)
    tokenizer.backend_tokenizer.save(str(target / TOKENIZER))
    settings = BuildSettings(
        max_tokens=token_limit(tokenizer, model.config),
        batches=model.config.model_type in BERT_LIKE,
    )
    (target / SETTINGS).write_text(settings.model_dump_json())


def _export(model: _Unpadded, tokenizer: Any, path: Path) -> None:
    def sample(text: str, rows: int) -> tuple[torch.Tensor, ...]:
        encoded = tokenizer([text] * rows, ["no pain"] * rows, return_tensors="pt")
        return tuple(encoded[name] for name in model.names)

    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            model,
            sample("denies pain", 2),
            path,
            input_names=model.names,
            dynamic_axes={name: {0: "pairs", 1: "tokens"} for name in model.names},
            opset_version=17,
            dynamo=False,
        )
        _check_export(model, sample("the patient says that the pain has gone", 3), path)


def _check_export(model: _Unpadded, inputs: tuple[torch.Tensor, ...], path: Path) -> None:
    """Tracing can freeze a shape without a word, so try another one."""
    session = open_session(path, threads=1)
    given = dict(zip(model.names, inputs, strict=True))
    feed = {field.name: given[field.name].numpy() for field in session.get_inputs()}
    if not np.allclose(session.run(None, feed)[0], model(*inputs).numpy(), atol=1e-2):
        raise ClinstsError(
            f"A {model.model.config.model_type} model gives other scores in ONNX than in PyTorch. "
            "Run it on a GPU, or choose another backbone."
        )
