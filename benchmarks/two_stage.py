"""What each stage of fine-tuning adds: the transformer rows of the table in docs/training.md.

python benchmarks/two_stage.py DATA OUT [ROW...]

Bundles that OUT already holds are measured without being trained again. On BIOSSES, its training
folds are the clinical stage. Nothing is chosen on a test set or on a held-out fold.
"""

import argparse
import os
import shutil
from pathlib import Path

import numpy as np

from clinsts.scoring.load import load_scorer
from clinsts.scoring.pairs import Pair, read_pairs
from clinsts.training.calibration import correlation
from clinsts.training.config import read_yaml
from clinsts.training.sweep.contest import make_splits
from clinsts.training.two_stage.method import Config, train

CONFIGS = Path(__file__).parent.parent / "configs"
# Each row's config, and the stage that it leaves out.
ROWS = {
    "general": ("small", "clinical"),
    "clinical": ("small", "general"),
    "both": ("small", None),
    "accurate": ("accurate", None),
}
# A fold of 80 pairs is five steps at the usual batch size.
BIOSSES_BATCH = 8


def row_config(row: str, out: Path) -> Config:
    name, without = ROWS[row]
    fields = read_yaml(CONFIGS / f"{name}.yaml") | {"resources": {"workers": 0}}
    fields.pop(without, None)
    return Config(**fields | {"output": str(out / row)})


def pearson(bundle: str, pairs: list[Pair]) -> float:
    scores = load_scorer(bundle, "cpu", 1).score([pair.texts for pair in pairs])
    return correlation(scores, [pair.score for pair in pairs])


def biosses(config: Config, pairs: list[Pair]) -> float:
    """Pearson r of the five folds' predictions taken together."""
    if config.clinical is None:
        return pearson(config.output, pairs)
    stage = config.clinical.model_copy(update={"batch_size": BIOSSES_BATCH})
    fit = config.model_copy(update={"clinical": stage}).fit("clinical")
    splits, start = make_splits("clinical", pairs, 5, 0), config.start("clinical")
    scores = np.concatenate([fit.fit_predict(start, one.train, one.held_out) for one in splits])
    return correlation(scores, [score for one in splits for score in one.gold])


def measure(row: str, data: Path, out: Path) -> dict[str, float]:
    config = row_config(row, out)
    if not Path(config.output).exists():
        if row == "both" and (out / "general.work").exists():  # spares training it twice
            shutil.copytree(out / "general.work", config.work_folder, dirs_exist_ok=True)
        train(config)
    test = read_pairs(data / "clinical_pairs" / "test.csv")
    figures = {
        "test": pearson(config.output, test),
        "MED": pearson(config.output, [p for p in test if p.type1 == p.type2 == "MED"]),
        "BIOSSES": biosses(config, read_pairs(data / "biosses" / "annotation_pairs_scores.tsv")),
    }
    if row == "general":
        general_test = read_pairs(data / "sts_general" / "stsb" / "sts-test.csv")
        figures["STS Benchmark"] = pearson(config.output, general_test)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("rows", nargs="*", default=list(ROWS), help=", ".join(ROWS))
    args = parser.parse_args()
    os.environ["DATA"] = str(args.data)
    for row in args.rows:
        figures = measure(row, args.data, args.out)
        print(f"{row}:", ", ".join(f"{name} {r:.3f}" for name, r in figures.items()), flush=True)


if __name__ == "__main__":
    main()
