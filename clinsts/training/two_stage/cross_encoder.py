"""Any Hugging Face encoder as a trainable cross-encoder, for either role."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from clinsts.errors import ClinstsError
from clinsts.scoring.base import MAX_SCORE
from clinsts.scoring.bundle import RoleName
from clinsts.scoring.head import Head, entailment_probability, read_labels
from clinsts.scoring.pretrained import open_pretrained, skip_unread_tokens
from clinsts.scoring.tokens import token_limit
from clinsts.training.config import Schedule
from clinsts.training.loop import fine_tune, training_device

LAYER_NUMBER = re.compile(r"\.layer\.(\d+)\.")


class Example(NamedTuple):
    """Two texts as the model reads them, and a score from 0 to 5 or an entailment of 0 or 1."""

    first: str
    second: str
    target: float


class CrossEncoder:
    """Keeps the head of a model that was trained for the role, and gives any other a new one."""

    def __init__(self, folder: Path, role: RoleName, device: str = "auto", seed: int = 0) -> None:
        torch.manual_seed(seed)
        labels = read_labels(folder)
        keeps_head = len(labels) == 1 if role == "similarity" else "entailment" in labels
        if not keeps_head:
            labels = ["score"] if role == "similarity" else ["not_entailment", "entailment"]
        self.role, self.labels = role, labels
        self.head = Head(link=Head.read(folder).link if keeps_head else "linear")
        model, self.tokenizer = open_pretrained(
            folder,
            id2label=dict(enumerate(labels)),
            label2id={label: at for at, label in enumerate(labels)},
            ignore_mismatched_sizes=True,
            dtype=torch.float32,
        )
        self.model = model.to(training_device(device))
        self.max_tokens = token_limit(self.tokenizer, model.config)
        skip_unread_tokens(model)

    def freeze(self, layers: int) -> None:
        """Leave the embeddings and the lowest layers as they are, which saves their gradients."""
        if not layers:
            return
        if layers > self.model.config.num_hidden_layers:
            raise ClinstsError(f"The backbone has fewer than {layers} layers. Lower frozen_layers.")
        for name, weight in self.model.named_parameters():
            number = LAYER_NUMBER.search(name)
            if "embedding" in name or (number and int(number[1]) < layers):
                weight.requires_grad = False

    def fit(self, examples: Sequence[Example], schedule: Schedule, seed: int = 0) -> list[float]:
        lengths = self._lengths(examples)
        return fine_tune(self.model, examples, self._loss, schedule, lengths=lengths, seed=seed)

    @torch.inference_mode()
    def predict(self, examples: Sequence[Example], batch_size: int = 32) -> np.ndarray:
        """Scores, or probabilities of entailment."""
        self.model.eval()
        order = np.argsort(self._lengths(examples), kind="stable")
        logits = np.empty((len(examples), len(self.labels)))
        for start in range(0, len(order), batch_size):
            batch = order[start : start + batch_size]
            logits[batch] = self._logits(self.model, [examples[at] for at in batch]).cpu().numpy()
        if self.role == "similarity":
            return self.head.scores(logits)
        return entailment_probability(logits, self.labels.index("entailment"))

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        self.head.write(folder)

    def _encode(self, batch: Sequence[Example], **options: Any) -> Any:
        firsts, seconds, _ = map(list, zip(*batch, strict=True))
        return self.tokenizer(
            firsts, seconds, truncation=True, max_length=self.max_tokens, **options
        )

    def _lengths(self, examples: Sequence[Example]) -> list[int]:
        return [len(ids) for ids in self._encode(examples)["input_ids"]]

    def _logits(self, model: torch.nn.Module, batch: Sequence[Example]) -> torch.Tensor:
        inputs = self._encode(batch, padding=True, return_tensors="pt").to(self.model.device)
        return model(**inputs).logits.float()

    def _loss(self, model: torch.nn.Module, batch: list[Example]) -> torch.Tensor:
        logits = self._logits(model, batch)
        targets = torch.tensor([example.target for example in batch], device=logits.device)
        if self.role == "similarity":
            centred = torch.tanh(logits[:, 0] / 2) if self.head.link == "sigmoid" else logits[:, 0]
            return torch.nn.functional.mse_loss(MAX_SCORE * (1 + centred) / 2, targets)
        # Entailment against all other labels together, so that a three-way NLI head is kept.
        is_entailment = torch.tensor([label == "entailment" for label in self.labels])
        log_odds = logits[:, is_entailment][:, 0] - logits[:, ~is_entailment].logsumexp(dim=1)
        return torch.nn.functional.binary_cross_entropy_with_logits(log_odds, targets)
