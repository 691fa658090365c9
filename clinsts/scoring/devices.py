"""Choose the device and the number of threads, without importing PyTorch where no GPU is."""

import os
import re
import warnings
from functools import cache
from pathlib import Path

from clinsts.errors import ClinstsError

DEVICES = ("auto", "cpu", "cuda")
DRIVER_FILES = ("/dev/nvidiactl", "/dev/dxg")  # Linux, and Linux under Windows.


def resolve_device(device: str) -> str:
    """`cpu` or `cuda`. A `cuda` that was asked for is not checked: the GPU may be a worker's."""
    if device not in DEVICES:
        raise ClinstsError(f"There is no device {device!r}. Choose from {', '.join(DEVICES)}.")
    if device != "auto":
        return device
    return "cuda" if has_gpu() else "cpu"


def has_gpu() -> bool:
    return gpu_problem() is None


def require_gpu() -> None:
    if problem := gpu_problem():
        raise ClinstsError(f"{problem} Otherwise set the device to cpu.")


def gpu_problem() -> str | None:
    """Why PyTorch cannot use a GPU here, with the remedy."""
    hidden = os.environ.get("CUDA_VISIBLE_DEVICES") == ""
    if hidden or not any(Path(file).exists() for file in DRIVER_FILES):
        return "PyTorch sees no GPU. Use a machine with an NVIDIA card and its driver."
    return _torch_problem()


@cache
def _torch_problem() -> str | None:
    """It runs no kernel, which would take some of the card's memory from the workers."""
    import torch

    if torch.version.cuda is None:
        return "PyTorch was built for CPUs only. Install its CUDA build."
    build = f"This PyTorch is built for CUDA {torch.version.cuda}"
    try:
        with warnings.catch_warnings(action="ignore"):
            major, minor = torch.cuda.get_device_capability()
    except RuntimeError as error:
        return (
            f"{build}, and cannot start it: {str(error).partition('. ')[0]}. Update the NVIDIA "
            "driver, or install PyTorch for the CUDA version that nvidia-smi shows."
        )
    built_for = [int(n) for n in re.findall(r"\d+", " ".join(torch.cuda.get_arch_list()))]
    if 10 * major + minor < min(built_for, default=0):
        return (
            f"{build} and compute capability {min(built_for) / 10} or more, and the card has "
            f"{major}.{minor}. Install PyTorch for an older CUDA."
        )
    return None


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
