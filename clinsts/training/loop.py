"""The fine-tuning loop, for any model and loss, alone or as one of several workers."""

import logging
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
import torch
import torch.distributed as dist

from clinsts.errors import ClinstsError
from clinsts.scoring.devices import require_gpu, resolve_device
from clinsts.scoring.precision import fast_dtype
from clinsts.training.config import Schedule

Example = TypeVar("Example")
WARMUP_SHARE = 0.1
WEIGHT_DECAY = 0.01
BATCHES_SORTED_TOGETHER = 30
STEPS_BETWEEN_REPORTS = 100

log = logging.getLogger(__name__)


def training_device(device: str) -> torch.device:
    """Ray gives each worker its own GPU as the current one."""
    if resolve_device(device) == "cpu":
        return torch.device("cpu")
    require_gpu()
    return torch.device("cuda", torch.cuda.current_device())


def fine_tune(
    model: torch.nn.Module,
    examples: Sequence[Example],
    loss: Callable[[torch.nn.Module, list[Example]], torch.Tensor],
    schedule: Schedule,
    *,
    lengths: Sequence[int],
    seed: int = 0,
    parameter_groups: list[dict[str, Any]] | None = None,
) -> list[float]:
    """Train `model` where it lies, in mixed precision, and return each epoch's mean loss.

    `loss(model, batch)` is the mean over the batch. `parameter_groups` are AdamW's.
    """
    device = next(model.parameters()).device
    steps = schedule.epochs * math.ceil(len(examples) / schedule.batch_size)
    stepper = _Stepper(model, parameter_groups, schedule.learning_rate, steps)
    wrapped = _data_parallel(model).train()
    rng, dtype, losses = np.random.default_rng(seed), fast_dtype(device), []
    for epoch in range(1, schedule.epochs + 1):
        total = torch.zeros((), device=device)
        for step, batch in enumerate(_batches(lengths, schedule.batch_size, rng), 1):
            mine, weight = _my_share(batch)
            with torch.autocast(device.type, dtype, enabled=dtype != torch.float32):
                value = loss(wrapped, [examples[at] for at in mine])
            stepper.step(value * weight)
            total += value.detach() * len(batch)
            if step % STEPS_BETWEEN_REPORTS == 0:
                seen = step * schedule.batch_size
                log.info("%d of %d examples: loss %.4f", seen, len(examples), total.item() / seen)
        losses.append(_checked(total.item() / len(examples)))
        log.info("epoch %d of %d: loss %.4f", epoch, schedule.epochs, losses[-1])
    model.eval()
    return losses


class _Stepper:
    """AdamW with linear warm-up and decay, clipping, and loss scaling where fp16 needs it."""

    def __init__(
        self, model: torch.nn.Module, groups: list[dict[str, Any]] | None, rate: float, steps: int
    ) -> None:
        self.parameters = [weight for weight in model.parameters() if weight.requires_grad]
        self.optimizer = torch.optim.AdamW(
            groups or self.parameters, lr=rate, weight_decay=WEIGHT_DECAY, fused=True
        )
        warmup = max(1, round(WARMUP_SHARE * steps))
        self.rates = torch.optim.lr_scheduler.LambdaLR(
            self.optimizer,
            lambda step: min((step + 1) / warmup, (steps - step) / max(1, steps - warmup)),
        )
        device = self.parameters[0].device
        self.scaler = torch.amp.GradScaler(device.type, enabled=fast_dtype(device) == torch.float16)

    def step(self, loss: torch.Tensor) -> None:
        self.scaler.scale(loss).backward()
        self.scaler.unscale_(self.optimizer)
        torch.nn.utils.clip_grad_norm_(self.parameters, 1.0)
        self.scaler.step(self.optimizer)
        self.scaler.update()
        self.rates.step()
        self.optimizer.zero_grad()


def _batches(lengths: Sequence[int], size: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Shuffled batches of like lengths, which saves about half of the work on padding."""
    order, pool = rng.permutation(len(lengths)), size * BATCHES_SORTED_TOGETHER
    batches = []
    for start in range(0, len(order), pool):
        by_length = np.array(sorted(order[start : start + pool], key=lengths.__getitem__))
        batches += [by_length[at : at + size] for at in range(0, len(by_length), size)]
    return (batches[at] for at in rng.permutation(len(batches)))


def _workers() -> int:
    return dist.get_world_size() if dist.is_initialized() else 1


def _data_parallel(model: torch.nn.Module) -> torch.nn.Module:
    if _workers() == 1:
        return model
    return torch.nn.parallel.DistributedDataParallel(model, find_unused_parameters=True)


def _my_share(batch: np.ndarray) -> tuple[np.ndarray, float]:
    """This worker's examples, weighted so that the averaged gradient is the whole batch's."""
    workers = _workers()
    mine = batch[dist.get_rank() :: workers] if workers > 1 else batch
    # A worker with no example must still take part in the step.
    return (mine if len(mine) else batch[:1]), len(mine) * workers / len(batch)


def _checked(loss: float) -> float:
    if not math.isfinite(loss):
        raise ClinstsError("Training diverged: the loss is not finite. Lower the learning rate.")
    return loss
