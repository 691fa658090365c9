import pytest

import clinsts
from tests.ontology.eutils_server import EutilsServer
from tests.pipeline.archives import decisions, note, save

pytestmark = pytest.mark.slow


@pytest.fixture
def server(ray_cluster, monkeypatch, tmp_path):
    with EutilsServer(faults=["429", None, "500", "search error"]) as server:
        monkeypatch.setenv("CLINSTS_EUTILS_URL", server.url)
        monkeypatch.delenv("NCBI_API_KEY", raising=False)
        monkeypatch.setattr("clinsts.pipeline.executor.eutils_access.cache_home", lambda: tmp_path)
        yield server


@pytest.fixture
def archive(tmp_path):
    """Enough patients for several pieces of work, most with an unknown drug of their own."""
    drugs = ["zorbexa", *(f"quib{letter}tinib" for letter in "aeiou")]
    texts = [f"Take {drug} 5 mg by mouth daily." for drug in drugs] + ["Walks unaided."] * 58
    notes = [note(f"n{n}", f"p{n}", text=text) for n, text in enumerate(texts)]
    return save(tmp_path / "archive.jsonl", notes)


def test_workers_share_one_limit_and_one_cache(server, archive, tmp_path):
    summary = clinsts.dedup(archive, tmp_path / "first", mesh="eutils")
    assert "zorbexa" in server.phrases and not summary.mesh_degraded
    assert len(server.requests) > 6 and server.busiest_second <= 3
    server.down = True
    assert not clinsts.dedup(archive, tmp_path / "second", mesh="eutils").mesh_degraded
    assert decisions(tmp_path / "second") == decisions(tmp_path / "first")


def test_an_outage_is_reported_and_the_run_completes(server, tmp_path, result):
    server.down = True
    archive = save(tmp_path / "one.jsonl", [note("a", text="Take zorbexa 5 mg by mouth daily.")])
    summary = clinsts.dedup(archive, result, mesh="eutils")
    assert (summary.status, summary.mesh_degraded) == ("complete", True)
