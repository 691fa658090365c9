import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch

from clinsts.cli.main import main
from clinsts.errors import ClinstsError
from clinsts.scoring.backends import torch as torch_backend
from clinsts.scoring.backends.onnx import built_folder
from clinsts.scoring.backends.torch import TorchBackend
from clinsts.scoring.head import Head
from clinsts.scoring.load import load_coverage, load_scorer
from clinsts.scoring.pretrained import open_pretrained
from clinsts.scoring.transformer import TransformerScorer
from tests.tiny_models import ARCHITECTURES, made_up_pairs, save_tiny_model, write_pairs

PAIRS = [pair.texts for pair in made_up_pairs(40)] + [("cough " * 30, "nausea"), ("", "cough")]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory, own_cache):
    """Tiny cross-encoders by architecture."""
    root = tmp_path_factory.mktemp("models")
    models = {name: save_tiny_model(root / name, name, ["score"]) for name in ARCHITECTURES}
    models["nli"] = save_tiny_model(root / "nli", "bert", ["neutral", "ENTAILMENT", "other"])
    return models


def plain_logits(folder, pairs):
    model, tokenizer = open_pretrained(Path(folder))
    with torch.no_grad():
        rows = [model(**tokenizer([a], [b], return_tensors="pt")).logits for a, b in pairs]
    return torch.cat(rows).numpy()


@pytest.mark.parametrize("architecture", ARCHITECTURES)
@pytest.mark.parametrize("backend", ["int8", "torch"])
def test_both_backends_follow_fp32_and_ignore_batch_neighbours(tiny, architecture, backend):
    folder = tiny[architecture]
    if backend == "int8":
        run = load_scorer(folder, "cpu", 1).backend.logits
    else:
        run = TorchBackend(Path(folder), "cpu", batch_tokens=256).logits
    together = run(PAIRS).values
    assert np.corrcoef(together[:, 0], plain_logits(folder, PAIRS)[:, 0])[0, 1] > 0.95
    alone = np.concatenate([run([pair]).values for pair in PAIRS])
    # On a CPU, the last bits of a float product depend on the row's place in the batch.
    assert together == pytest.approx(alone, abs=0 if backend == "int8" else 1e-4, rel=0)


def test_the_gpu_path_keeps_order_across_tokenised_chunks(tiny, monkeypatch):
    backend = TorchBackend(Path(tiny["bert"]), "cpu", batch_tokens=128)
    whole = backend.logits(PAIRS).values
    monkeypatch.setattr(torch_backend, "PAIRS_TOKENIZED_TOGETHER", 7)
    assert np.array_equal(backend.logits(PAIRS).values, whole)


def test_a_score_ignores_order_and_spaces_and_costs_one_pass(tiny):
    backend, seen = load_scorer(tiny["roberta"], "cpu", 1).backend, []

    class Counting:
        def logits(self, pairs):
            seen.extend(pairs)
            return backend.logits(pairs)

    scorer = TransformerScorer("counting", Counting(), Head())
    scores = scorer.score([("cough", "no itch"), ("no itch", "cough"), (" cough\n", "no itch ")])
    assert len(set(scores)) == len(seen) == 1
    assert scorer.score([]).shape == (0,)


@pytest.mark.parametrize("later", ["cough " * 300, "x" * 1_000_000], ids=["tokens", "one word"])
def test_a_pair_that_does_not_fit_is_never_covered(tiny, later):
    covers = load_coverage(tiny["nli"], "cpu", 1).covers([("cough", later), ("cough", "cough")])
    assert covers[0] == 0 < covers[1]


@pytest.mark.slow
def test_a_cached_model_needs_no_heavy_library_nor_socket_nor_extra_thread(tiny):
    expected = load_scorer(tiny["bert"], "cpu", 2).score(PAIRS[:1])[0]
    script = f"""
import sys, psutil
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and sys.exit(9))
from clinsts import load_scorer
counts = [psutil.Process().num_threads()]
for threads in (1, 1, 3):
    scorers = [*globals().get("scorers", []), load_scorer({tiny["bert"]!r}, "cpu", threads)]
    assert scorers[-1].score({PAIRS[:1]!r})[0] == {float(expected)!r}
    counts.append(psutil.Process().num_threads())
assert (counts[2] - counts[1], counts[3] - counts[2]) == (0, 2), counts
assert not {{"torch", "transformers", "ray", "spacy"}} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_concurrent_workers_build_once_and_a_crash_leaves_nothing_behind(tmp_path, monkeypatch):
    builds = []

    def build(target):
        builds.append(target)
        (target / f"attempt-{len(builds)}").touch()
        time.sleep(0.1)
        if len(builds) == 1:
            raise RuntimeError

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with pytest.raises(RuntimeError):
        built_folder("version", build)
    with ThreadPoolExecutor(4) as pool:
        (folder,) = set(pool.map(built_folder, ["version"] * 4, [build] * 4))
    assert [path.name for path in folder.iterdir()] == ["attempt-2"]


def test_a_model_that_fills_no_role_is_refused(tmp_path):
    with pytest.raises(ClinstsError, match="neither manifest"):
        load_scorer(tmp_path)
    with pytest.raises(ClinstsError, match="clinsts train"):
        load_scorer(save_tiny_model(tmp_path))


def test_score_writes_a_line_for_each_pair_in_order(tiny, tmp_path):
    pairs = made_up_pairs(5)
    command = ["score", write_pairs(tmp_path / "p.csv", pairs), "--model", tiny["bert"], "--to"]
    assert main([*command, str(tmp_path / "scores")]) == 0
    expected = load_scorer(tiny["bert"]).score([pair.texts for pair in pairs])
    assert np.loadtxt(tmp_path / "scores") == pytest.approx(expected, abs=1e-4)
    assert main([*command, str(tmp_path / "p.csv")]) == 1
