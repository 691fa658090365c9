"""With files of a few rows, a small result goes through all that a large one does."""

import random
from itertools import pairwise

import pytest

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
