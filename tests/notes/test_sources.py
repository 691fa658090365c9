import gzip
import pickle

import boto3
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from moto.server import ThreadedMotoServer

from clinsts.errors import ClinstsError
from clinsts.notes.options import ReadOptions
from clinsts.notes.sources import NoNotes, find_sources, fingerprint


def notes(note_id):
    return f"note_id,patient_id,timestamp,text\n{note_id},p,2024-03-04,Well.\n"


def test_folders_and_globs_find_each_file_once(read, write, tmp_path):
    for name in ("a", "b [1]", "2024/c", ".hidden", "_temporary/d", "old/part"):
        write(f"{name}.csv", notes(name[0]))
    write("old/_delta_log/0.json", "{}")
    write("e.csv.part", "half")
    assert read(tmp_path, tmp_path / "a.csv").column("note_id") == ["2", "a", "b"]
    assert read(tmp_path / "*.csv").column("note_id") == ["a", "b"]
    assert read(tmp_path / "**/c.csv", tmp_path / "20*").column("note_id") == ["2"]
    assert read(f"file://{tmp_path}/b [1].csv").column("note_id") == ["b"]


def test_a_wrong_path_is_named(read, write, tmp_path):
    with pytest.raises(NoNotes):
        read(tmp_path)
    with pytest.raises(ClinstsError, match=r"typo\.csv does not exist"):
        read(tmp_path / "typo.csv")
    with pytest.raises(ClinstsError, match=r"save it as \.csv"):
        read(write("notes.xls", "old"))


def test_a_file_is_known_by_its_content(write, tmp_path):
    write("a.csv", notes("n1"))
    write("b.csv.gz", gzip.compress(notes("n1").encode()))
    write("c.csv", notes("n2"))
    sources = pickle.loads(pickle.dumps(find_sources([tmp_path], ReadOptions())))
    first, again, other = map(fingerprint, sources)
    assert first == again != other


@pytest.fixture
def s3(monkeypatch):
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    settings = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_EC2_METADATA_DISABLED": "true",
        "no_proxy": "127.0.0.1",
    }
    monkeypatch.delenv("AWS_ENDPOINT_URL_S3", raising=False)
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    client = boto3.client("s3", endpoint_url=settings["AWS_ENDPOINT_URL"])
    client.create_bucket(Bucket="notes")
    yield lambda key, body: client.put_object(Bucket="notes", Key=key, Body=body)
    server.stop()


def test_s3_files_folders_and_globs(read, s3):
    packed = pa.BufferOutputStream()
    row = {"note_id": "b", "patient_id": "p", "timestamp": "2024-03-04", "text": "Well."}
    pq.write_table(pa.Table.from_pylist([row]), packed)
    s3("in box/a.csv.gz", gzip.compress(notes("a").encode()))
    s3("in box/b.parquet", packed.getvalue().to_pybytes())
    s3("in box/p/1.txt", b"Well.")
    assert read("s3://notes/in box/").column("note_id") == ["a", "b", "p/1"]
    assert read("s3://notes/in box/*.parquet").column("note_id") == ["b"]
    assert read("s3://notes").notes[0]["source_file"] == "s3://notes/in box/a.csv.gz"
    with pytest.raises(ClinstsError, match="does not exist"):
        read("s3://notes/typo.csv")
