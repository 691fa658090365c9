"""Fit a transformer and a GCN together, each at its own learning rate."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from clinsts.scoring.base import MAX_SCORE
from clinsts.scoring.graph.scorer import GCN, TEXT
from clinsts.training.graphs.examples import Example
from clinsts.training.graphs.loss import teacher_bounded_loss
from clinsts.training.graphs.settings import GraphConfig
from clinsts.training.loop import fine_tune
from clinsts.training.two_stage.cross_encoder import CrossEncoder
from clinsts.training.two_stage.stages import HELD_OUT_FILE

PREDICTED_AT_ONCE = 32


class JointModel(torch.nn.Module):
    """Without `features` it is the transformer alone."""

    def __init__(self, text: CrossEncoder, features: np.ndarray | None) -> None:
        super().__init__()
        self.text, self.transformer = text, text.model
        self.gcn = None
        if features is not None:
            from clinsts.scoring.graph.network import GraphEncoder

            self.gcn = GraphEncoder(torch.tensor(features)).to(text.model.device)

    def forward(self, batch: Sequence[Example]) -> torch.Tensor:
        """Scores on the scale of 0 to 5, not clipped to it."""
        inputs = self._tokens(batch, padding=True, return_tensors="pt").to(self.transformer.device)
        logits = self.transformer(**inputs).logits.float()
        if self.gcn is not None:
            logits = logits + self.gcn([example.graphs for example in batch])
        centred = torch.tanh(logits / 2) if self.text.head.link == "sigmoid" else logits
        return MAX_SCORE * (1 + centred[:, 0]) / 2

    def lengths(self, examples: Sequence[Example]) -> list[int]:
        return [len(ids) for ids in self._tokens(examples)["input_ids"]]

    @torch.inference_mode()
    def predict(self, examples: Sequence[Example]) -> np.ndarray:
        scores = np.empty(len(examples))
        order = np.argsort(self.lengths(examples), kind="stable")
        for start in range(0, len(order), PREDICTED_AT_ONCE):
            batch = order[start : start + PREDICTED_AT_ONCE]
            scores[batch] = self([examples[at] for at in batch]).cpu().numpy()
        return scores.clip(0, MAX_SCORE)

    def _tokens(self, batch: Sequence[Example], **options: Any) -> Any:
        pairs = [example.texts for example in batch]
        return self.text.tokenizer(
            pairs, truncation=True, max_length=self.text.max_tokens, **options
        )


@dataclass(frozen=True)
class JointFit:
    """Everything that a worker needs but the starting model. It needs no terminology."""

    config: GraphConfig
    examples: list[Example]
    asked: list[Example]
    features: np.ndarray | None

    def fit(self, start: Path) -> JointModel:
        config, stage = self.config, self.config.clinical
        text = CrossEncoder(start, "similarity", config.resources.device, config.seed)
        text.freeze(stage.frozen_layers)
        model = JointModel(text, self.features)
        groups = [{"params": list(model.transformer.parameters()), "lr": stage.learning_rate}]
        if config.gcn and model.gcn:
            groups.append({"params": list(model.gcn.parameters()), "lr": config.gcn.learning_rate})
        options: dict[str, Any] = {"seed": config.seed, "parameter_groups": groups}
        lengths = model.lengths(self.examples)
        fine_tune(model, self.examples, self._loss, stage, lengths=lengths, **options)
        return model

    def fit_save(self, start: Path, target: Path) -> None:
        model = self.fit(start)
        model.text.save(target / TEXT)
        if model.gcn:
            model.gcn.save(target / GCN)
        np.save(target / HELD_OUT_FILE, model.predict(self.asked) if self.asked else np.zeros(0))

    def _loss(self, model: torch.nn.Module, batch: list[Example]) -> torch.Tensor:
        scores = model(batch)
        gold, teacher = scores.new_tensor([(one.gold, one.teacher) for one in batch]).T
        if self.config.distill is None:
            return torch.nn.functional.mse_loss(scores, gold)
        return teacher_bounded_loss(scores, teacher, gold, self.config.distill.margin)
