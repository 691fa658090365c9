"""With files of a few rows, a small result goes through all that a large one does."""

import random
from itertools import pairwise

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from clinsts.pipeline.ingest.delivery import Reader
from clinsts.pipeline.store import open_result
from clinsts.pipeline.store.buckets import BUCKETS, EVERY_BUCKET
from clinsts.pipeline.store.folder import FILE_ROWS, Folder
from tests.pipeline.archives import FIRST, SECOND, decisions, note, save, stored, ward
from tests.pipeline.in_process import command, dedup


@pytest.fixture
def tiny_files(monkeypatch):
    for table in FILE_ROWS:
        monkeypatch.setitem(FILE_ROWS, table, 16)
    monkeypatch.setattr("clinsts.pipeline.ingest.staging._FAN_OUT", 2)
    monkeypatch.setattr("clinsts.pipeline.ingest.staging._BYTES_WORTH_PARTING", 10_000)
    monkeypatch.setattr("clinsts.pipeline.ingest.staging._BYTES_IN_A_TASK", 10_000)
    monkeypatch.setattr("clinsts.pipeline.update.plan._HISTORY", 1)
    monkeypatch.setattr("clinsts.pipeline.store.edit._MOST_FILES", 3)


@pytest.mark.parametrize("count", [0, 1, 3, 100, 40_000, 10**6])
def test_shards_cover_every_bucket_once_and_nest(count):
    shards = EVERY_BUCKET.split(count)
    assert len(shards) == min(max(count, 1), BUCKETS)
    assert (shards[0].first, shards[-1].last) == EVERY_BUCKET
    assert all(a.last + 1 == b.first for a, b in pairwise(shards))
    assert all(shard.width.bit_count() == 1 and not shard.first % shard.width for shard in shards)


@pytest.mark.usefixtures("tiny_files")
def test_nights_of_every_size_give_the_result_of_one_run(tmp_path, deliver, result):
    rng, archive = random.Random(0), {}
    for size in (90, 7, 7, 7, 7, 30, 1, 7):
        ids = rng.sample(range(160), size)
        rows = [
            note(f"n{n}", f"p{rng.randrange(40)}", rng.randint(1, 9), rng.choice([FIRST, SECOND]))
            for n in ids
        ]
        archive |= {row["note_id"]: row for row in rows}
        deliver(rows)
    dedup(save(tmp_path / "final.jsonl", archive.values()), tmp_path / "full", exact_only=True)
    assert decisions(result) == decisions(tmp_path / "full")

    snapshot = open_result(result)
    assert len({file.shard.width for file in snapshot.files_of("notes")}) > 1
    scanned = [snapshot.read("notes", shard)["note_id"] for shard in snapshot.buckets()]
    assert sorted(id.as_py() for ids in scanned for id in ids) == sorted(archive)
    assert command("rescore", result) == 0
    assert decisions(result) == decisions(tmp_path / "full")


@pytest.mark.usefixtures("tiny_files")
def test_a_night_opens_only_the_files_of_its_patients_and_ids(deliver, result, monkeypatch):
    deliver(ward(100))
    before, opened, read = open_result(result).files, set(), Folder.read_parquet

    def watched(folder, sizes, *arguments):
        opened.update(sizes)
        return read(folder, sizes, *arguments)

    monkeypatch.setattr(Folder, "read_parquet", watched)
    deliver([note("late", "p7", day=3)])
    large = [file for file in before if file.table in FILE_ROWS]
    assert len(large) > 30
    assert sorted(file.table for file in large if file.path in opened) == sorted(FILE_ROWS)
    assert ("late",) in stored(result, "notes", "note_id")


def test_a_large_parquet_file_is_read_in_parts_with_the_same_result(tmp_path, result, monkeypatch):
    # Only the last row tells that the days come first.
    days = {"2024-03-01T09:00:00": "01/03/2024", "2024-03-02T09:00:00": "02/03/2024"}
    rows = [row | {"timestamp": days[row["timestamp"]]} for row in ward(10)]
    rows += [note("bad", timestamp="soon"), note("last", timestamp="13/03/2024")]
    pq.write_table(pa.Table.from_pylist(rows), file := tmp_path / "a.parquet", row_group_size=5)
    dedup(file, tmp_path / "whole", exact_only=True)

    parts, read = [], Reader.read
    monkeypatch.setattr(Reader, "read", lambda *given: parts.append(given[1]) or read(*given))
    monkeypatch.setattr("clinsts.pipeline.ingest.readings._PART_BYTES", file.stat().st_size / 6.5)
    assert dedup(file, result, exact_only=True).notes_read == 21
    assert [reading.source.part for reading in parts] == [None, *((n, 7) for n in range(7))]
    for table, *columns in (
        ("notes", "content_hash", "source_row", "file_hash"),
        ("rejects", "source_row"),
        ("files", "file_hash", "notes", "rejects"),
    ):
        assert stored(result, table, *columns) == stored(tmp_path / "whole", table, *columns)
    assert dedup(file, result, exact_only=True).files_known == 1
