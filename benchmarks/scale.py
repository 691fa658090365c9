"""Requests, bytes read and files written on a loopback S3 server, as the archive grows.

The input and the result are both on the server. Each archive of short notes gets a first run, and
then nights of one more note for some of its patients. Only counts are taken, so the load on the
machine does not matter. The runs use `--exact-only`, as the models touch no storage.

Two more results begin as the smallest archive. One has had many nights. The other also lists the
files of a far larger archive, which do not exist: no patient of the night is in them.
"""

import argparse
import io
import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from pathlib import Path

import boto3
import pyarrow as pa
import pyarrow.parquet as pq
from s3_meter import Meter, s3_server

import clinsts
from clinsts.pipeline.store.access import writing
from clinsts.pipeline.store.buckets import BUCKETS, Shard, bucket_of
from clinsts.pipeline.store.folder import FILE_ROWS, DataFile, Folder
from clinsts.redundancy.stages import ENGINE_VERSION

NOTES_PER_PATIENT = 10
MEASURES = ("requests", "bytes read", "files written")


def short_notes(visits: Iterable[tuple[int, int]], rng: random.Random) -> bytes:
    """One sentence each, in Parquet. The ids are random, which is the index's worst case."""
    rows = [
        {
            "note_id": f"{rng.getrandbits(64):016x}",
            "patient_id": f"p{patient}",
            "timestamp": datetime(2024, 1, 1) + timedelta(days=day, seconds=rng.randrange(86_400)),
            "text": f"Furosemide {rng.choice((20, 20, 20, 40))} mg by mouth daily.",
        }
        for patient, day in visits
    ]
    rng.shuffle(rows)
    pq.write_table(pa.Table.from_pylist(rows), file := io.BytesIO(), row_group_size=50_000)
    return file.getvalue()


class Archive:
    """A result on the server. It can first be built on a disk, which is quicker."""

    def __init__(self, meter: Meter, bucket: str, notes: int, workers: int) -> None:
        self.meter, self.bucket, self.workers = meter, bucket, workers
        self.s3, self.rng = boto3.client("s3", "us-east-1"), random.Random(0)
        self.s3.create_bucket(Bucket=bucket)
        self.patients, self.day = range(notes // NOTES_PER_PATIENT), NOTES_PER_PATIENT

    def first_notes(self) -> bytes:
        days = range(NOTES_PER_PATIENT)
        return short_notes(((patient, day) for patient in self.patients for day in days), self.rng)

    def night(self, size: int) -> bytes:
        self.day += 1
        patients = self.rng.sample(self.patients, min(size, len(self.patients)))
        return short_notes(((patient, self.day) for patient in patients), self.rng)

    def run(self, command: str, notes: bytes) -> Counter[str]:
        self.s3.put_object(Bucket=self.bucket, Key=f"day-{self.day}/notes.parquet", Body=notes)
        self.meter.counts = Counter()
        places = [f"s3://{self.bucket}/day-{self.day}", "--out", f"s3://{self.bucket}/result"]
        flags = ["--exact-only", "--workers", str(self.workers)]
        arguments = [sys.executable, "-m", "clinsts", command, *places, *flags]
        subprocess.run(arguments, check=True, stdout=subprocess.DEVNULL)
        return self.meter.counts.copy()

    def build(self, nights: Iterable[int] = (), listed_notes: int = 0) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            file, result = Path(scratch, "notes.parquet"), Path(scratch, "result")
            for notes in (self.first_notes(), *map(self.night, nights)):
                file.write_bytes(notes)
                clinsts.dedup(file, result, exact_only=True, workers=1)
            if listed_notes:
                with writing(Folder.at(result), "listed") as writer:
                    writer.claim("listed")
                    edit = writer.edit()
                    edit.added.update(self._files_of_others(listed_notes))
                    writer.apply(edit)
                    writer.commit()
            for path in filter(Path.is_file, result.rglob("*")):
                key = path.relative_to(scratch).as_posix()
                self.s3.put_object(Bucket=self.bucket, Key=key, Body=path.read_bytes())

    def _files_of_others(self, notes: int) -> Iterator[DataFile]:
        taken, rows = {bucket_of(f"p{n}") for n in self.patients}, FILE_ROWS["notes"]
        free = [bucket for bucket in range(BUCKETS) if bucket not in taken]
        for bucket in self.rng.choices(free, k=notes // rows):
            for table in ("notes", "snippets"):
                path = f"{table}/20240101T000000Z-0a1b2c3d-{self.rng.getrandbits(64):016x}.parquet"
                size, count = self.rng.randrange(2 << 20), self.rng.randint(rows // 2, rows * 2)
                yield DataFile(table, path, size, count, Shard(bucket, bucket), ENGINE_VERSION)


def show(archive: str, run: str, counts: Counter[str], before: Counter[str] | None) -> None:
    cells = (
        f"{counts[m]:,}" + (f" ({counts[m] / before[m]:.1f}x)" if before else "") for m in MEASURES
    )
    print(f"{archive:<28}{run:<16}" + "".join(f"{cell:>22}" for cell in cells), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--nights", type=int, nargs="+", default=[10, 100, 1000])
    parser.add_argument("--ages", type=int, nargs="*", default=[30, 100], help="earlier nights")
    parser.add_argument("--listed", type=int, nargs="*", default=[40_000_000], help="notes")
    parser.add_argument("--workers", type=int, default=1, help="more than 1 runs on a local Ray")
    args = parser.parse_args()
    print(f"{'archive':<28}{'run':<16}" + "".join(f"{name:>22}" for name in MEASURES))
    small, least = min(args.notes), min(args.nights)
    with s3_server() as meter:
        before: dict[str, Counter[str]] = {}
        for notes in args.notes:
            archive = Archive(meter, f"archive-{notes}", notes, args.workers)
            runs = {"first run": archive.run("dedup", archive.first_notes())}
            for size in args.nights:
                runs[f"night of {size:,}"] = archive.run("nightly", archive.night(size))
            for run, counts in runs.items():
                show(f"{notes:,}", run, counts, before.get(run))
            before = runs
        others = [(f"after {age} nights", [least] * age, 0) for age in args.ages]
        others += [(f"listing {notes:,}", [], notes) for notes in args.listed]
        for number, (name, nights, listed) in enumerate(others):
            archive = Archive(meter, f"other-{number}", small, args.workers)
            archive.build(nights, listed)
            counts = archive.run("nightly", archive.night(least))
            show(f"{small:,}, {name}", f"night of {least:,}", counts, None)


if __name__ == "__main__":
    main()
