"""Paraphrases found and changes lost, graded by gold.py, and what each part of the engine adds.

python benchmarks/quality.py DATA [--ablation] [--model BUNDLE] [--sets train] [--misses]

The stages run in this process, as they do in each worker of `dedup`. An ablation patches a part
out, since the product has no switch for one.
"""

import argparse
import tempfile
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import gold
import numpy as np
import pyarrow.json

from clinsts.ontology.mesh import MeshIndex
from clinsts.ontology.reading import model_text
from clinsts.redundancy import drafts
from clinsts.redundancy.policy import Policy
from clinsts.redundancy.stages import decide_notes
from clinsts.scoring.base import MAX_SCORE, Models
from clinsts.scoring.load import load_models
from clinsts.text.facts import FactCheck
from clinsts.text.normalize.words import NO_BRANDS

HERE = Path(__file__).parent / "data"
PAIRS = {"test": "test.csv", "medec": "medec_validation.csv", "train": "train.csv"}
SETS = ("timelines", "hard_cases", *PAIRS)
AGREEABLE = SimpleNamespace(
    name="none",
    score=lambda pairs: np.full(len(pairs), MAX_SCORE),
    covers=lambda pairs: np.ones(len(pairs)),
)
Variant = tuple[Policy, Models | None, Callable[[], AbstractContextManager]]


def patched(replacements: dict[str, object]) -> Callable[[], AbstractContextManager]:
    def apply() -> ExitStack:
        stack = ExitStack()
        for target, new in replacements.items():
            stack.enter_context(patch(target, new))
        return stack

    return apply


def ablations(models: Models) -> dict[str, Variant]:
    mesh = f"{MeshIndex.__module__}.MeshIndex"
    parts = {
        "normalising": {
            "clinsts.text.normalize._expand": lambda tokens: [token.lower() for token in tokens],
            "clinsts.text.normalize._rename": lambda words, brands: words,
        },
        "MeSH and brands": {
            f"{mesh}.link": lambda self, words: [],
            f"{mesh}.brands": lambda self: NO_BRANDS,
            f"{mesh}.drug_names": lambda self: {},
        },
        "LCA": {"clinsts.redundancy.decide.replaced_medication": lambda chart, entry: None},
        # At this novelty the coverage model has only to find entailment more likely than not.
        "the fact check": {
            "clinsts.redundancy.decide.compare_facts": lambda old, new: FactCheck([], [], 1)
        },
    }
    return {f"without {part}": (Policy(), models, patched(p)) for part, p in parts.items()} | {
        "without similarity": (Policy(), replace(models, similarity=AGREEABLE), nullcontext),
        "without coverage": (Policy(), replace(models, coverage=AGREEABLE), nullcontext),
        "without either": (Policy(), Models(AGREEABLE, AGREEABLE), nullcontext),
        "equal once normalised": (Policy(), None, nullcontext),
        "--threshold 4": (Policy(threshold=4), models, nullcontext),
        "--exact-only": (Policy(exact_only=True), None, nullcontext),
    }


def grade(case: Path, variant: Variant, show_misses: bool) -> str:
    policy, models, patching = variant
    model_text.cache_clear()
    drafts._vocabulary.cache_clear()
    with patching():
        snippets = decide_notes(pyarrow.json.read_json(case / "notes.jsonl"), policy, models)
    hidden, total, misses = gold.grade(case, snippets.to_pylist())
    for line in misses if show_misses else []:
        print(line["label"], line["note_id"], line["text"], sep="\t")
    return gold.summary(hidden, total)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with clinical_pairs/")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS[:-1])
    parser.add_argument("--model", help="a bundle in place of the default models")
    parser.add_argument("--ablation", action="store_true")
    parser.add_argument("--misses", action="store_true", help="print the lines decided wrongly")
    args = parser.parse_args()
    models = load_models(args.model, "cpu", threads=1)
    variants: dict[str, Variant] = {"all parts": (Policy(), models, nullcontext)}
    with tempfile.TemporaryDirectory() as scratch:
        for name in args.sets:
            source = args.data / "clinical_pairs" / PAIRS[name] if name in PAIRS else HERE / name
            gold.make(source, Path(scratch, name))
        for title, variant in (variants | (ablations(models) if args.ablation else {})).items():
            print(title)
            for name in args.sets:
                print(f"  {name}: {grade(Path(scratch, name), variant, args.misses)}", flush=True)


if __name__ == "__main__":
    main()
