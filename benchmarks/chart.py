"""What `Chart.add` costs early and late in a chart, in processor time on one thread.

Each figure is the median of the three notes around that place, in each of a few charts from
make_archive.py. The notes before them are given to the Chart at once, and are not timed.
"""

import argparse
import os
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from make_archive import archive

import clinsts

EARLY, LATE = 5, 50


def seconds_to_add(notes: list[dict], place: int, exact_only: bool) -> Iterator[float]:
    chart = clinsts.Chart(notes[: place - 2], exact_only=exact_only, device="cpu")
    for note in notes[place - 2 : place + 1]:
        started = time.process_time()
        chart.add(note)
        yield time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with notes/clinical_notes.parquet")
    parser.add_argument("--charts", type=int, default=3)
    args = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"
    notes = archive(args.data / "notes/clinical_notes.parquet", args.charts, LATE + 1)
    charts: dict[str, list[dict]] = {}
    for note in notes.sort_by("timestamp").to_pylist():
        charts.setdefault(note["patient_id"], []).append(note)
    for name, exact_only in (("default", False), ("exact_only", True)):
        early, late = (
            statistics.median(
                s for own in charts.values() for s in seconds_to_add(own, at, exact_only)
            )
            for at in (EARLY, LATE)
        )
        print(f"{name}: note {EARLY} {early:.3f} s, note {LATE} {late:.3f} s, x{late / early:.1f}")


if __name__ == "__main__":
    main()
