"""No test machine has a GPU, so PyTorch's answers about one are given here."""

import pytest
import torch

from clinsts import ClinstsError
from clinsts.scoring import devices
from clinsts.training.config import Resources


def too_old():
    raise RuntimeError("The NVIDIA driver on your system is too old (found version 12020). Please")


@pytest.fixture
def card(monkeypatch):
    def install(cuda, capability):
        monkeypatch.setattr(torch.version, "cuda", cuda)
        monkeypatch.setattr(torch.cuda, "get_device_capability", capability)

    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(devices, "DRIVER_FILES", (__file__,))
    monkeypatch.setattr(devices, "_torch_problem", devices._torch_problem.__wrapped__)
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_90a", "compute_120"])
    return install


@pytest.mark.parametrize(
    ("cuda", "capability", "complaint"),
    [
        (None, None, "built for CPUs only"),
        ("13.0", too_old, r"CUDA 13.0.*too old \(found version 12020\). Update the NVIDIA driver"),
        ("13.0", lambda: (7, 0), "7.5 or more, and the card has 7.0"),
    ],
)
def test_a_card_that_cannot_be_used_is_named_and_passed_over(card, cuda, capability, complaint):
    card(cuda, capability)
    assert devices.resolve_device("auto") == "cpu"
    with pytest.raises(ClinstsError, match=complaint):
        devices.require_gpu()


def test_a_supported_card_is_chosen(card):
    card("13.0", lambda: (8, 9))
    assert devices.resolve_device("auto") == "cuda"


def test_a_head_needs_no_gpu_to_score_for_workers_that_have_one():
    assert Resources(device="cuda", workers=2).scoring_device == "auto"
    assert Resources(device="cuda", workers=0).scoring_device == "cuda"
