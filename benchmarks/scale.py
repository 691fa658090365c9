"""Requests, bytes read and files written on a loopback S3 server, as the archive grows.

The input and the result are both on the server. Each archive of short notes gets a first run, and
then nights of one more note for some of its patients. Only counts are taken, so the load on the
machine does not matter. The runs use `--exact-only`, as the models touch no storage.
"""

import argparse
import io
import logging
import os
import random
import subprocess
import sys
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

import boto3
import pyarrow as pa
import pyarrow.parquet as pq
from moto.server import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import make_server

NOTES_PER_PATIENT = 10
MEASURES = ("requests", "bytes read", "files written")


class Meter:
    """WSGI middleware that counts what the server is asked for."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._app, self._lock = DomainDispatcherApplication(create_backend_app), threading.Lock()

    def __call__(self, request, start_response):
        method, query = request["REQUEST_METHOD"], request["QUERY_STRING"]
        is_upload = method == ("POST" if "uploadId" in query else "PUT")
        with self._lock:
            body = b"".join(self._app(request, start_response))
            self.counts["requests"] += 1
            self.counts["bytes read"] += len(body) if method == "GET" else 0
            self.counts["files written"] += is_upload and not request["PATH_INFO"].endswith("/")
        return [body]


@contextmanager
def s3_server() -> Iterator[Meter]:
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server("127.0.0.1", 0, meter := Meter(), threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    for name in ("AWS_PROFILE", "AWS_SESSION_TOKEN", "AWS_ENDPOINT_URL_S3", "RAY_ADDRESS"):
        os.environ.pop(name, None)
    os.environ.update(
        AWS_ENDPOINT_URL=f"http://127.0.0.1:{server.server_port}",
        AWS_ACCESS_KEY_ID="benchmark",
        AWS_SECRET_ACCESS_KEY="benchmark",
        AWS_REGION="us-east-1",
        AWS_EC2_METADATA_DISABLED="true",
    )
    try:
        yield meter
    finally:
        server.shutdown()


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


def measure(meter: Meter, notes: int, nights: list[int], workers: int) -> dict[str, Counter[str]]:
    s3, bucket, rng = boto3.client("s3", "us-east-1"), f"archive-{notes}", random.Random(0)
    s3.create_bucket(Bucket=bucket)

    def run(command: str, key: str, visits: Iterable[tuple[int, int]]) -> Counter[str]:
        s3.put_object(Bucket=bucket, Key=f"{key}/notes.parquet", Body=short_notes(visits, rng))
        meter.counts = Counter()
        places = [f"s3://{bucket}/{key}", "--out", f"s3://{bucket}/result"]
        flags = ["--exact-only", "--workers", str(workers)]
        clinsts = [sys.executable, "-m", "clinsts", command, *places, *flags]
        subprocess.run(clinsts, check=True, stdout=subprocess.DEVNULL)
        return meter.counts.copy()

    patients = range(notes // NOTES_PER_PATIENT)
    archive = ((patient, day) for patient in patients for day in range(NOTES_PER_PATIENT))
    counts = {"first run": run("dedup", "archive", archive)}
    for day, size in enumerate(nights, NOTES_PER_PATIENT):
        visits = ((patient, day) for patient in rng.sample(patients, min(size, len(patients))))
        counts[f"night of {size:,}"] = run("nightly", f"night-{day}", visits)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--nights", type=int, nargs="+", default=[10, 100, 1000])
    parser.add_argument("--workers", type=int, default=1, help="more than 1 runs on a local Ray")
    args = parser.parse_args()
    print(f"{'archive':>10}  {'run':<16}" + "".join(f"{name:>24}" for name in MEASURES))
    before: dict[str, Counter[str]] = {}
    with s3_server() as meter:
        for notes in args.notes:
            runs = measure(meter, notes, args.nights, args.workers)
            for run, counts in runs.items():
                cells = (
                    f"{counts[m]:,}" + (f" ({counts[m] / before[run][m]:.1f}x)" if before else "")
                    for m in MEASURES
                )
                print(f"{notes:>10,}  {run:<16}" + "".join(f"{c:>24}" for c in cells), flush=True)
            before = runs


if __name__ == "__main__":
    main()
