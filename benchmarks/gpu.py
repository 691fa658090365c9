"""The judge on a GPU: its speed beside `CrossEncoder.predict`, and its verdicts beside the CPU's.

python benchmarks/gpu.py DATA [--patients 500]

Both sides get the pairs that a generated archive puts to the judge, as text, and `CrossEncoder`
runs the judge's base model in fp32. With `--device cpu` the script times the int8 path instead.
"""

import argparse
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from make_archive import archive
from sentence_transformers import CrossEncoder

from clinsts.ontology.mesh import load_mesh
from clinsts.redundancy import stages
from clinsts.redundancy.policy import Policy
from clinsts.redundancy.retrieve import rough
from clinsts.scoring.judge.model import Judge
from clinsts.scoring.judge.reading import Reader
from clinsts.scoring.load import load_models


def retrieved(notes: pa.Table, judge: Judge) -> list[dict]:
    mesh = load_mesh()
    table = stages.add_types(stages.find_copies(stages.split_notes(notes, Policy()), Policy()))
    table = stages.retrieve(stages.add_concepts(table, mesh), judge.files, mesh)
    return [pair for pair in pc.list_flatten(table["pairs"]).to_pylist() if pair["tokens"]]


def ask(judge: Judge, reader: Reader, pairs: list[dict]) -> None:
    read = cache(reader.read)
    judge.answers(
        [
            reader.encode(*map(read, pair["texts"]))._replace(
                related=rough(pair["related"]), is_repeat=pair["is_repeat"]
            )
            for pair in pairs
        ]
    )


def rate(run: Callable[[list[dict]], object], pairs: list[dict]) -> float:
    run(pairs[: len(pairs) // 10])  # Kernels are chosen on first use.
    started = time.perf_counter()
    run(pairs)
    return len(pairs) / (time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with notes/clinical_notes.parquet")
    parser.add_argument("--patients", type=int, default=500)
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    args = parser.parse_args()
    notes = archive(args.data / "notes/clinical_notes.parquet", args.patients)
    models = load_models(None, args.device)
    judge, reader = models.judge, Reader(models.judge.files.base)
    pairs, plain = retrieved(notes, judge), CrossEncoder(str(judge.files.base), device=args.device)
    theirs = rate(lambda some: plain.predict([tuple(pair["texts"]) for pair in some]), pairs)
    ours = rate(lambda some: ask(judge, reader, some), pairs)
    print(f"{len(pairs):,} pairs: {ours:,.0f} a second, {ours / theirs:.1f} times CrossEncoder's")
    if args.device != "cpu":
        here, there = (
            stages.decide_notes(notes, Policy(), one)["verdict"].to_numpy()
            for one in (models, load_models(None, "cpu"))
        )
        print(f"{np.mean(here == there):.2%} of {len(here):,} verdicts agree with the CPU's")


if __name__ == "__main__":
    main()
