"""Our inference path beside sentence-transformers' `CrossEncoder.predict` (fp32), in one run.

python benchmarks/scorer_speed.py PAIRS [--device cuda --pairs 50000]

Both sides get the same normalised, distinct pairs. On CPU each has one thread, and is timed by
processor time; on a GPU, by the clock.
"""

import argparse
import time
from collections.abc import Callable

import numpy as np
import torch
from sentence_transformers import CrossEncoder

from clinsts.scoring.base import TextPair, canonical_order
from clinsts.scoring.head import Head, entailment_probability
from clinsts.scoring.hub import model_folder
from clinsts.scoring.load import BACKBONES, load_coverage, load_scorer
from clinsts.scoring.pairs import read_pairs
from clinsts.scoring.transformer import as_models_read

WARM_UP_PAIRS = 32


def distinct_pairs(path: str, count: int | None) -> list[TextPair]:
    """The file's pairs and, when more are wanted, its sentences paired with other rows'."""
    given = as_models_read([pair.texts for pair in read_pairs(path)])
    wanted, pairs = count or len(given), {}
    for shift in range(len(given)):
        others = given[shift:] + given[:shift]
        pairs |= {canonical_order(a, b): None for (a, _), (_, b) in zip(given, others, strict=True)}
        if len(pairs) >= wanted:
            break
    return list(pairs)[:wanted]


def timed(run: Callable, pairs: list[TextPair], device: str) -> tuple[np.ndarray, float]:
    clock = time.process_time if device == "cpu" else time.perf_counter
    run(pairs[:WARM_UP_PAIRS])
    started = clock()
    logits = run(pairs)
    return logits.reshape(len(pairs), -1), len(pairs) / (clock() - started)


def compare(role: str, ours: object, pairs: list[TextPair], device: str) -> None:
    plain = CrossEncoder(
        str(model_folder(BACKBONES[role])), device=device, activation_fn=torch.nn.Identity()
    )
    expected, plain_rate = timed(plain.predict, pairs, device)
    logits, rate = timed(lambda batch: ours.backend.logits(batch).values, pairs, device)
    if role == "similarity":
        values = [Head().scores(side) for side in (expected, logits)]
    else:
        values = [entailment_probability(side, ours.entailment) for side in (expected, logits)]
    print(
        f"{role}: {rate:.0f} pairs/s against {plain_rate:.0f} ({rate / plain_rate:.1f} times); "
        f"r = {np.corrcoef(values)[0, 1]:.4f}, "
        f"largest difference {np.abs(values[0] - values[1]).max():.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", metavar="PAIRS")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--pairs", type=int, help="how many (default: as many as the file has)")
    args = parser.parse_args()
    torch.set_num_threads(1)
    pairs = distinct_pairs(args.path, args.pairs)
    for role, load in (("similarity", load_scorer), ("coverage", load_coverage)):
        compare(role, load(BACKBONES[role], args.device, 1), pairs, args.device)


if __name__ == "__main__":
    main()
