"""Notes a second beside the plain recipe, and how time and memory grow. Whole processes are timed.

Parts: `default` and `exact` compare with the recipe; `scale` takes each mode from a tenth of its
archive to all of it; `long` does the same with the notes of one patient;
`small` sets two notes beside an empty Ray Data job; `outside` times notes that no script wrote.
"""

import argparse
import json
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

from make_archive import archive, write
from whole_process import Measured, measure, measure_clinsts

import clinsts
from clinsts.pipeline.store import open_result

NOTES_PER_PATIENT = 8
EMPTY_JOB = """
import ray
from clinsts.ray_session import ray_session
with ray_session():
    ray.data.range(1).take_all()
"""
MODES = {"default": (), "exact": ("--exact-only",)}


@dataclass
class Bench:
    """Runs each combination once, however many parts ask for it."""

    corpus: Path
    scratch: Path
    patients: int
    done: dict[tuple[str, int, int], Measured] = field(default_factory=dict)

    def size(self, mode: str) -> int:
        return {"recipe": self.patients // 10, "exact": self.patients * 10}.get(mode, self.patients)

    def run(self, mode: str, patients: int, notes: int = NOTES_PER_PATIENT) -> Measured:
        key = mode, patients, notes
        if key not in self.done:
            source = self._archive(patients, notes)
            out = self.scratch / f"{mode}-{patients}x{notes}"
            if mode == "recipe":
                recipe = Path(__file__).with_name("plain_recipe.py")
                self.done[key] = measure(sys.executable, recipe, source, out)
            else:
                self.done[key] = measure_clinsts("dedup", source, "--out", out, *MODES[mode])
            _print_run(mode, patients, notes, self.done[key])
            if mode == "default":
                _print_judging(out)
        return self.done[key]

    def rate(self, mode: str) -> float:
        return self.size(mode) * NOTES_PER_PATIENT / self.run(mode, self.size(mode)).seconds

    def _archive(self, patients: int, notes: int) -> Path:
        path = self.scratch / f"{patients}x{notes}.parquet"
        return path if path.exists() else write(archive(self.corpus, patients, notes), path)


def _print_run(mode: str, patients: int, notes: int, run: Measured) -> None:
    rate = patients * notes / run.seconds
    peaks = ", ".join(f"{role} {mb:,.0f}" for role, mb in sorted(run.peak_mb.items()))
    print(
        f"  {mode}, {patients:,} patients x {notes:,} notes: {run.seconds:.1f} s, "
        f"{rate:,.1f} notes/s; peak MB: {peaks}",
        flush=True,
    )


def _print_judging(result: Path) -> None:
    stored = open_result(result)
    answers = stored.read("snippets", None, ["judged"])["judged"].combine_chunks().flatten()
    seconds = json.loads((result / "summary.json").read_text())["stage_seconds"]
    print(
        f"    {len(answers) / stored.rows('notes'):.1f} pairs a note; "
        f"{seconds['judge'] / sum(seconds.values()):.0%} of the workers' time in the judge"
    )


def against_recipe(bench: Bench, mode: str) -> None:
    print(f"{mode}: {bench.rate(mode) / bench.rate('recipe'):,.1f} times the recipe's notes/s")


def _print_growth(title: str, small: Measured, large: Measured) -> None:
    """A small job may have no worker: its driver then does the deciding."""
    before, after = (run.peak_mb.get("worker", run.peak_mb["driver"]) for run in (small, large))
    print(
        f"{title}: {large.seconds / small.seconds:.1f} times the time, "
        f"{after / before:.2f} times a worker's memory"
    )


def scale(bench: Bench) -> None:
    for mode in MODES:
        runs = (bench.run(mode, bench.size(mode) // share) for share in (10, 1))
        _print_growth(f"{mode}, ten times the archive", *runs)


def long_record(bench: Bench) -> None:
    for mode in MODES:
        runs = (bench.run(mode, 1, bench.patients // 2 * times) for times in (1, 10))
        _print_growth(f"{mode}, ten times one patient's notes", *runs)


def small_jobs(bench: Bench) -> None:
    two, empty = bench.run("default", 1, 2), measure(sys.executable, "-c", EMPTY_JOB)
    print(
        f"two notes: {two.seconds / empty.seconds:.2f} times an empty job, of {empty.seconds:.1f} s"
    )
    times = []
    for later in ("Lasix 40 mg twice a day.", "Takes a water pill."):
        started = time.perf_counter()
        clinsts.compare("Furosemide 40 mg daily for edema.", later)
        times.append(time.perf_counter() - started)
    print(f"compare: {times[0]:.2f} s the first time, and then {times[1]:.3f} s")


def outside_notes(bench: Bench) -> None:
    out, sources = (
        bench.scratch / "outside",
        (bench.corpus.parents[1] / "outside_notes").glob("*.jsonl"),
    )
    run = measure_clinsts("dedup", *sources, "--out", out)
    notes = open_result(out).rows("notes")
    print(f"outside notes: {notes} in {run.seconds:.1f} s, {notes / run.seconds:.1f} notes/s")
    _print_judging(out)


PARTS = {
    "default": lambda bench: against_recipe(bench, "default"),
    "exact": lambda bench: against_recipe(bench, "exact"),
    "scale": scale,
    "long": long_record,
    "small": small_jobs,
    "outside": outside_notes,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with notes/clinical_notes.parquet")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument(
        "--patients",
        type=int,
        default=500,
        help="in the default archive; --exact-only gets ten times as many, and the recipe a tenth",
    )
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.data / "notes/clinical_notes.parquet", Path(scratch), args.patients)
        for part in args.parts:
            PARTS[part](bench)


if __name__ == "__main__":
    main()
