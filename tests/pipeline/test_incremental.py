"""However an archive is split into nights, the result is that of one run over its final state."""

import random

import pytest

from clinsts.pipeline.store import open_result
from tests.pipeline.archives import decisions, note, save, stored, ward
from tests.pipeline.in_process import dedup

LINES = [
    *(f"Furosemide {dose} mg by mouth daily." for dose in (20, 40)),
    "Lasix 40 mg PO daily.",
    *(f"{verb} warfarin 5 mg daily." for verb in ("Continue", "Hold")),
    *(f"Pain in the {side} knee." for side in ("left", "right")),
    "The patient denies shortness of breath or chest pain.",
    "No chest pain or shortness of breath.",
    "Transfused 2 units today.",
    "She lives alone in a walk-up apartment.",
    "ALLERGIES:\nNone.",
    "COMPLICATIONS:\nNone.",
]
EVENTS = ["new"] * 5 + ["amended", "redated", "retracted", "reassigned", "repeated"]


def happen(rng, archive):
    """A new note on any day, so often a late one, or a change to an old note."""
    event = rng.choice(EVENTS) if archive else "new"
    fresh = note(
        f"n{len(archive)}",
        f"p{rng.randrange(6)}",
        rng.randint(1, 6),
        "\n\n".join(rng.sample(LINES, rng.randint(0, 5))),
    )
    if event == "new":
        return fresh
    change = {
        "amended": {"text": fresh["text"], "status": None},
        "redated": {"timestamp": fresh["timestamp"]},
        "retracted": {"status": "entered-in-error"},
        "reassigned": {"patient_id": fresh["patient_id"]},
        "repeated": {},
    }
    return rng.choice(list(archive.values())) | change[event]


CASES = [
    *((seed, {"exact_only": True}) for seed in range(8)),
    (8, {"exact_only": True, "scope": "note"}),
    *((seed, {"exact_only": False}) for seed in (9, 10)),
]


@pytest.mark.parametrize(("seed", "settings"), CASES)
def test_nights_give_the_same_result_as_one_run(tmp_path, deliver, result, seed, settings):
    rng, archive = random.Random(seed), {}
    for night in range(8):
        tonight = {}
        for _ in range(rng.randint(1, 20)):
            row = happen(rng, archive)
            archive[row["note_id"]] = tonight[row["note_id"]] = row
        # An unread column makes each night's file distinct, as an export's time would.
        deliver([row | {"exported": night} for row in tonight.values()], **settings)
    final = rng.sample(list(archive.values()), len(archive))
    dedup(save(tmp_path / "final.jsonl", final), tmp_path / "full", **settings)
    assert decisions(result) == decisions(tmp_path / "full")
    assert stored(result, "notes", "content_hash") == stored(
        tmp_path / "full", "notes", "content_hash"
    )


def shards(result):
    return {file.shard for file in open_result(result).files_of("notes")}


def test_a_growing_result_is_split_into_more_shards(tmp_path, deliver, result):
    deliver(ward(2))
    assert len(shards(result)) == 1
    deliver(ward(150))
    assert len(shards(result)) > 4
    files = [save(tmp_path / "parts" / f"{n}.jsonl", ward(150)[n::20]) for n in range(20)]
    dedup(files, tmp_path / "full", exact_only=True)
    assert decisions(result) == decisions(tmp_path / "full")


def test_a_new_last_note_is_decided_alone_and_rewrites_nothing(deliver, result):
    deliver(ward(100))
    before = open_result(result).files
    assert deliver([note("late", "p7", day=3)]).notes_decided == 1
    after = open_result(result).files
    assert {file.table for file in before - after} == {"runs"}
    assert sum(file.rows for file in after - before if file.table == "snippets") == 2


def test_the_files_of_many_nights_are_merged(deliver, result):
    for day in range(1, 15):
        deliver([note(f"n{day}", day=day)])
    snapshot = open_result(result)
    assert all(len(snapshot.files_of(table)) <= 6 for table in ("notes", "snippets", "files"))
    assert (snapshot.rows("notes"), snapshot.rows("snippets")) == (14, 28)
