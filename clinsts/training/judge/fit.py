"""Fit the judge's network to examples, and ask it about others."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import torch

from clinsts.scoring.base import MAX_SCORE
from clinsts.scoring.judge.batches import block
from clinsts.scoring.judge.network import Network
from clinsts.scoring.judge.reading import Encoded, Reader
from clinsts.training.config import Schedule
from clinsts.training.judge.examples import Example
from clinsts.training.loop import fine_tune

_SCORE_WEIGHT = 0.5
# What the base model lacks starts from nothing, and has further to go.
_NEW_PARTS, _NEW_PARTS_RATE = ("marks.", "final.2."), 12

_Item = tuple[Encoded, Example]


def fit_network(
    network: Network, base: Path, examples: Sequence[Example], schedule: Schedule, seed: int
) -> None:
    items = _encode(base, examples)
    trained = [(n, weight) for n, weight in network.named_parameters() if weight.requires_grad]
    groups = [
        {
            "params": [weight for name, weight in trained if name.startswith(_NEW_PARTS) == is_new],
            "lr": schedule.learning_rate * (_NEW_PARTS_RATE if is_new else 1),
        }
        for is_new in (False, True)
    ]
    lengths = [len(encoded.tokens) for encoded, _ in items]
    fine_tune(network, items, _loss, schedule, lengths=lengths, seed=seed, parameter_groups=groups)


@torch.inference_mode()
def predict(network: Network, base: Path, examples: Sequence[Example]) -> np.ndarray:
    """For each example, the probability that it is covered."""
    items, covered = _encode(base, examples), np.zeros(len(examples))
    order = np.argsort([len(encoded.tokens) for encoded, _ in items], kind="stable")
    for start in range(0, len(order), 64):
        batch = order[start : start + 64]
        final = outputs(network.eval(), [items[at][0] for at in batch])
        covered[batch] = final[:, :3].softmax(1)[:, 0].cpu().numpy()
    return covered


def _encode(base: Path, examples: Sequence[Example]) -> list[_Item]:
    reader = Reader(base)
    read = cache(reader.read)
    return [(reader.encode(read(one.earlier), read(one.later)), one) for one in examples]


def outputs(network: torch.nn.Module, pairs: list[Encoded]) -> torch.Tensor:
    tables = block(pairs, max(len(pair.tokens) for pair in pairs))
    return network(*torch.from_numpy(tables).to(next(network.parameters()).device)).float()


def _loss(network: torch.nn.Module, batch: list[_Item]) -> torch.Tensor:
    final = outputs(network, [pair for pair, _ in batch])
    answers = torch.tensor([example.answers for _, example in batch], device=final.device)
    scores, weights = final.new_tensor([(one.score, one.score_weight) for _, one in batch]).T
    misses = MAX_SCORE * final[:, 3].sigmoid() - scores
    return surprise(final[:, :3], answers) + _SCORE_WEIGHT * (weights * misses**2).mean()


def surprise(logits: torch.Tensor, answers: torch.Tensor) -> torch.Tensor:
    """Cross-entropy of all the right answers together, as some labels say only "not covered"."""
    return (logits.logsumexp(1) - logits.masked_fill(~answers, -1e4).logsumexp(1)).mean()
