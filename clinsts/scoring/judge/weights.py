"""Store the network as its difference from the base model, in 8 bits, and the screen in 16."""

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from clinsts.errors import ClinstsError
from clinsts.scoring.judge.files import SCREEN, WEIGHTS, JudgeFiles, Part
from clinsts.scoring.judge.network import Network
from clinsts.scoring.judge.screen import Screen

_STEP = ".step"


def open_part(files: JudgeFiles, part: Part) -> Network | Screen:
    return open_screen(files) if part == SCREEN else open_network(files).for_inference()


def open_network(files: JudgeFiles) -> Network:
    network, stored = Network(files.base), _load(files.folder / WEIGHTS)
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


def open_screen(files: JudgeFiles) -> Screen:
    stored = _load(files.folder / SCREEN)
    screen = Screen(Network(files.base).base_vectors, stored["common"])
    screen.load_state_dict(stored)
    return screen.eval()


def save_screen(screen: Screen, folder: Path) -> None:
    stored = {name: value.cpu() for name, value in screen.state_dict().items()}
    halved = {
        n: value.half() if value.is_floating_point() else value for n, value in stored.items()
    }
    save_file(halved, folder / SCREEN)


def _load(path: Path) -> dict[str, torch.Tensor]:
    try:
        return load_file(path)
    except (OSError, SafetensorError):
        raise ClinstsError(f"{path} is damaged. Copy the bundle again.") from None
