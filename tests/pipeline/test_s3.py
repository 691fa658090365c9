import boto3
import pytest
from moto.server import ThreadedMotoServer

import clinsts
from clinsts import ClinstsError
from clinsts.pipeline.store.delta import _storage_options
from clinsts.pipeline.store.folder import Folder
from tests.pipeline.archives import FIRST, SECOND, note, save, stored, verdicts, ward
from tests.pipeline.in_process import TwoWorkers, command, dedup, without_ray

RESULT = "s3://archive/result"


@pytest.fixture
def s3(monkeypatch):
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    monkeypatch.setenv("AWS_ENDPOINT_URL", endpoint)
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "testing")
    monkeypatch.setenv("AWS_REGION", "us-east-1")
    client = boto3.client("s3", endpoint_url=endpoint, region_name="us-east-1")
    client.create_bucket(Bucket="archive")
    yield client
    server.stop()


def test_nightly_and_erase_with_everything_on_s3(s3, tmp_path):
    for day, text in ((1, FIRST), (2, SECOND)):
        file = save(tmp_path / "night.jsonl", [note(f"a{day}", day=day, text=text), *ward(1)])
        s3.upload_file(file, "archive", f"inbox/{day}.jsonl")
        assert command("nightly", "s3://archive/inbox", "--out", RESULT, "--exact-only") == 0
    assert verdicts(RESULT, "a2") == ["new", "copied"]
    assert command("erase", RESULT, "--patient", "ann") == 0
    assert stored(RESULT, "notes", "patient_id") == [("p0",), ("p0",)]
    files = s3.list_objects_v2(Bucket="archive", Prefix="result/notes/2")["Contents"]
    assert len(files) == 1


def test_delta_is_told_the_region_of_the_bucket(s3, monkeypatch):
    monkeypatch.setenv("AWS_REGION", "eu-west-2")
    assert _storage_options(Folder.at(RESULT))["aws_region"] == "eu-west-2"


def test_without_locks_the_later_of_two_runs_wins(s3, tmp_path):
    result = "s3://archive/contested"

    class Overtaken(TwoWorkers):
        def outcomes(self, steps, items, threads=1, ordered=False):
            yield from super().outcomes(steps, items)
            if steps[0].name == "merge":
                dedup(save(tmp_path / "b.jsonl", [note("b")]), result, exact_only=True)

    earlier = save(tmp_path / "a.jsonl", [note("a")])
    with without_ray(Overtaken()), pytest.raises(ClinstsError, match="another run is writing"):
        clinsts.dedup(earlier, result, exact_only=True)
    assert stored(result, "notes", "note_id") == [("b",)]
    assert dedup(earlier, result, exact_only=True).result_notes == 2
