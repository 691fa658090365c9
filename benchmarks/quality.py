"""Repeats found and changes lost, graded by gold.py, beside the baselines and the ablations.

python benchmarks/quality.py DATA [--sets NAME...] [--variants NAME...] [--model BUNDLE] [--misses]

The stages run in this process, as they do in each worker of `dedup`. An ablation patches a part
out of the trained judge, since the product has no switch for one.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import gold
import pyarrow.json
import pyarrow.parquet
from scipy.stats import binomtest

from clinsts.redundancy import concepts, retrieve
from clinsts.redundancy.policy import Policy
from clinsts.redundancy.stages import decide_notes
from clinsts.scoring.load import load_models
from clinsts.text.normalize.words import NO_BRANDS

HERE = Path(__file__).parent
DEVELOPMENT = {
    "charts": "{data}/charts",
    "charts-flat": "{data}/charts",
    "more-charts": "{own}/more_charts",
    "timelines": "{own}/timelines",
    "hard-cases": "{own}/hard_cases",
    "hard-pairs": "{own}/pairs.tsv",
    "held-out-charts": "{own}/held_out/charts",
    "held-out-pairs": "{own}/held_out/pairs.tsv",
    "test": "{data}/clinical_pairs/test.csv",
    "medec": "{data}/clinical_pairs/medec_validation.csv",
}
FRESH = {
    "fresh-charts": "{own}/fresh/charts",
    "fresh-charts-flat": "{own}/fresh/charts",
    "fresh-pairs": "{own}/fresh/pairs.tsv",
}
MESH = "clinsts.ontology.mesh.MeshIndex"
ABLATIONS = {
    "no-screen": {"clinsts.scoring.judge.model.is_clear": lambda _, related, cuts: related < 0},
    "no-veto": {"clinsts.redundancy.veto.Exact.vetoes": lambda self, later: False},
    "no-mesh": {f"{MESH}.link": lambda self, words: [], f"{MESH}.brands": lambda self: NO_BRANDS},
    "no-normalising": {
        "clinsts.text.normalize.words._expand": lambda tokens: [t.lower() for t in tokens],
        "clinsts.text.normalize.words._rename": lambda words, brands: words,
    },
}
NAMES = {
    "C": "copies found",
    "P": "paraphrases found",
    "D": "changes lost",
    "N": "new lines lost",
    "X": "changes named",
    "R": "`changed` is right",
}


def make_case(source: Path, case: Path) -> None:
    """A contrast line becomes three charts: a paraphrase, a change and an addition, an hour on."""
    if source.suffix == ".tsv":
        (charts := case / "charts").mkdir(parents=True)
        for number, line in enumerate(source.read_text(encoding="utf-8").splitlines()):
            earlier, same, _, changed, _, adds, _ = line.replace("|", "/").split("\t")
            for label, later in (("P", same), ("D", changed), ("N", adds)):
                name = f"{number}{label}"
                notes = f"@note {name}a 2024-01-01T09:00:00 Note\n-|{earlier}\n"
                notes += f"@note {name}b 2024-01-01T10:00:00 Note\n{label}|{later}\n"
                (charts / f"{name}.txt").write_text(notes, encoding="utf-8")
        source = charts
    gold.make(source, case, flat=case.name.endswith("-flat"))


def decide(case: Path, variant: str, model: str | None) -> list[dict]:
    notes, out = case / "notes.jsonl", case / "recipe.parquet"
    if variant == "recipe":
        command = [sys.executable, HERE / "plain_recipe.py", notes, out]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return pyarrow.parquet.read_table(out).to_pylist()
    models = None if variant == "exact-only" else load_models(model, "cpu")
    concepts._read.cache_clear()
    retrieve._finder.cache_clear()
    with ExitStack() as stack:
        for target, new in ABLATIONS.get(variant, {}).items():
            stack.enter_context(patch(target, new))
        policy = Policy(exact_only=models is None)
        return decide_notes(pyarrow.json.read_json(notes), policy, models).to_pylist()


def rates(hidden: Counter[str], total: Counter[str]) -> str:
    """Each with its 95% Wilson interval."""
    lines = []
    for label in filter(total.get, NAMES):
        count, of = hidden[label], total[label]
        low, high = binomtest(count, of).proportion_ci(method="wilson")
        lines.append(f"{NAMES[label]} {count}/{of} {count / of:.1%} ({low:.1%} to {high:.1%})")
    return "; ".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with charts/ and clinical_pairs/")
    parser.add_argument("--sets", nargs="+", choices=DEVELOPMENT | FRESH, default=DEVELOPMENT)
    variants = ["default", "exact-only", "recipe", *ABLATIONS]
    parser.add_argument("--variants", nargs="+", choices=variants, default=variants[:1])
    parser.add_argument("--model", help="a bundle in place of the shipped judge")
    parser.add_argument("--misses", action="store_true", help="print the lines decided wrongly")
    args = parser.parse_args()
    if args.misses and not FRESH.keys().isdisjoint(args.sets):
        parser.error("a fresh set stays fresh only while no one reads its misses")
    with tempfile.TemporaryDirectory() as scratch:
        for name in args.sets:
            source = (DEVELOPMENT | FRESH)[name].format(data=args.data, own=HERE / "data")
            make_case(Path(source), case := Path(scratch, name))
            for variant in args.variants:
                hidden, total, misses = gold.grade(case, decide(case, variant, args.model))
                for line in misses if args.misses else []:
                    print(json.dumps(line))
                print(f"{name}, {variant}: {rates(hidden, total)}", flush=True)


if __name__ == "__main__":
    main()
