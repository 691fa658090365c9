"""Store a trained network as its difference from the base model, in 8 bits."""

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from clinsts.errors import ClinstsError
from clinsts.scoring.judge.files import WEIGHTS, JudgeFiles
from clinsts.scoring.judge.network import Network

_STEP = ".step"


def open_network(files: JudgeFiles) -> Network:
    network = Network(files.base)
    try:
        stored = load_file(files.folder / WEIGHTS)
    except (OSError, SafetensorError):
        raise ClinstsError(f"{files.folder / WEIGHTS} is damaged. Copy the bundle again.") from None
    with torch.no_grad():
        for name, weight in network.named_parameters():
            if name + _STEP in stored:
                weight += stored[name] * stored[name + _STEP]
            elif weight.requires_grad:
                weight.copy_(stored[name])
    return network.eval()


@torch.no_grad()
def average_networks(judges: Sequence[JudgeFiles], folder: Path) -> None:
    """The rounds of one training err on different pairs, so their mean is steadier than any."""
    mean, *others = map(open_network, judges)
    for weight, *rest in zip(*(one.parameters() for one in (mean, *others)), strict=True):
        if weight.requires_grad:
            weight.copy_(torch.stack([weight, *rest]).mean(0))
    save_network(mean, judges[0].base, folder)


def save_network(network: Network, base: Path, folder: Path) -> None:
    untrained = Network(base).state_dict()
    stored: dict[str, torch.Tensor] = {}
    for name, weight in network.named_parameters():
        if weight.requires_grad and weight.ndim == 2 and name.startswith("layers."):
            moved = weight.detach().cpu() - untrained[name]
            step = moved.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
            stored |= {name: (moved / step).round().to(torch.int8), name + _STEP: step}
        elif weight.requires_grad:
            stored[name] = weight.detach().cpu().contiguous()
    save_file(stored, folder / WEIGHTS)
