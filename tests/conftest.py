import os
import shutil

import pytest

from clinsts.ray_session import quiet_environment, ray_session

# Set before anything imports Ray, so that however a test or its subprocess starts one, it is quiet
# and is not someone's real cluster.
os.environ.update(quiet_environment())
os.environ.pop("RAY_ADDRESS", None)
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
# PyTorch's threads would otherwise spin on a core that the other test process needs.
os.environ["OMP_WAIT_POLICY"] = "PASSIVE"

# Nearly every test here runs a whole job, a browser or a training.
SLOW = ("pipeline", "report/page", "training", "test_docs.py", "redundancy/test_default_quality.py")

# These start a Ray of their own.
OWN_RAY = ("test_cluster.py", "test_killed_driver.py", "test_privacy.py", "test_ray_session.py")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Of the two test processes, one takes every file that needs Ray, so no two Rays compete."""
    on_ray = {i.path for i in items if "ray_cluster" in i.fixturenames or i.path.name in OWN_RAY}
    for item in items:
        item.add_marker(pytest.mark.xdist_group("ray" if item.path in on_ray else item.path.stem))
        if item.nodeid.removeprefix("tests/").startswith(SLOW):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def ray_cluster():
    """One local Ray of two CPUs, shared by every test that needs one."""
    with ray_session(num_cpus=2):
        yield


@pytest.fixture(scope="module")
def own_cache(_cache_folder):
    """Tiny models are converted into a cache that the tests share, and not into the user's."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(_cache_folder))
        yield


@pytest.fixture(scope="session")
def _cache_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="session")
def tiny_judge(tmp_path_factory):
    """A judge's bundle, trained on made-up lines. Its base model and its data are gone."""
    from tests import tiny_judge as tiny

    home = tmp_path_factory.mktemp("judge")
    lines = tiny.write_lines(home / "in" / "lines.tsv", tiny.contrast_lines(300))
    stage = {"contrasts": lines, "epochs": 3, **tiny.QUICKLY}
    base = tiny.save_tiny_deberta(home / "in" / "deberta")
    assert tiny.run_judge(home / "out", backbone=base, clinical=stage) == 0
    shutil.rmtree(home / "in")
    return (home / "out").rename(home / "moved")


@pytest.fixture(scope="session")
def screened_judge(tiny_judge, tmp_path_factory, _cache_folder):
    """The same judge, with a screen."""
    from tests import tiny_judge as tiny

    home = tmp_path_factory.mktemp("screened")
    lines = tiny.write_lines(home / "lines.tsv", tiny.contrast_lines(60, first=300))
    screen = {"notes": tiny.write_notes(home / "notes.parquet"), "contrasts": lines, "edits": 10}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(_cache_folder))
        screen |= {"epochs": 3, **tiny.QUICKLY}
        assert tiny.run_judge(home / "out", backbone=str(tiny_judge), screen=screen) == 0
    return home / "out"


@pytest.fixture
def judge_hides_all(monkeypatch):
    """For tests of what stands behind the judge. Its network is neither converted nor run."""
    from clinsts.scoring.judge.model import Answer, Judge

    monkeypatch.setattr(Judge, "answers", lambda _, pairs: [Answer(0.99, 0, 4.9)] * len(pairs))
    monkeypatch.setattr(Judge, "score", lambda _, pairs: [4.9] * len(pairs))
    monkeypatch.setattr("clinsts.scoring.load.converted", lambda *_: None)
