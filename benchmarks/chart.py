"""What `Chart.add` costs as a chart grows, in processor time on one thread.

Each figure is the median over several charts of the notes around that place. The charts are those
of make_archive.py, whose notes never run out of new sentences.
"""

import argparse
import os
import statistics
import time
from pathlib import Path

from make_archive import archive

import clinsts

PLACES = (5, 20, 50)


def seconds_to_add(notes: list[dict], exact_only: bool) -> list[float]:
    chart, seconds = clinsts.Chart(exact_only=exact_only, device="cpu"), []
    for note in notes:
        started = time.process_time()
        chart.add(note)
        seconds.append(time.process_time() - started)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with notes/clinical_notes.parquet")
    parser.add_argument("--charts", type=int, default=3)
    parser.add_argument("--exact-only", action="store_true")
    args = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"
    notes = archive(args.data / "notes/clinical_notes.parquet", args.charts, max(PLACES) + 1)
    charts: dict[str, list[dict]] = {}
    for note in notes.sort_by("timestamp").to_pylist():
        charts.setdefault(note["patient_id"], []).append(note)
    runs = [seconds_to_add(chart, args.exact_only) for chart in charts.values()]
    costs = [statistics.median(s for run in runs for s in run[at - 2 : at + 1]) for at in PLACES]
    for place, cost in zip(PLACES, costs, strict=True):
        print(f"note {place}: {cost * 1000:,.0f} ms, {cost / costs[0]:.1f} times note {PLACES[0]}")


if __name__ == "__main__":
    main()
