"""`ray.init` is replaced here, so that a fault in the quieting cannot start a noisy Ray."""

import importlib
import os
import subprocess
import sys
from pathlib import Path

import pytest
import ray
from ray._private import ray_constants

from clinsts import ClinstsError
from clinsts.ray_session import quiet_environment, ray_session


@pytest.fixture
def started(monkeypatch, tmp_path):
    """What `ray.init` was given and could see, for a user who has set nothing."""
    seen = {}

    def init(**options):
        seen.update(options, environ=dict(os.environ), open=ray_constants.ENABLE_RAY_CLUSTER)
        seen["uploads_under_uv"] = ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV

    for name in quiet_environment():
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    for name, fake in (("init", init), ("is_initialized", bool), ("shutdown", bool)):
        monkeypatch.setattr(ray, name, fake)
    yield seen
    # Back to the quiet settings of the other tests.
    monkeypatch.undo()
    importlib.reload(ray_constants)


def test_a_local_ray_starts_quiet_and_the_real_home_comes_back(started, tmp_path):
    with ray_session():
        assert Path.home() == tmp_path
        assert os.environ["RAY_DATA_USAGE_DISABLED"] == "1"
    environ = started["environ"]
    assert Path(environ["HOME"], "ray_bootstrap_config.yaml").exists()
    assert environ["RAY_USAGE_STATS_ENABLED"] == environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] == "0"
    assert environ["RAY_USAGE_STATS_REPORT_URL"].startswith("http://127.0.0.1")
    assert (started["address"], started["open"]) == ("local", False)
    worker = f"import os, {environ['RAY_preload_python_modules']}; print(os.environ['HOME'])"
    home = subprocess.check_output([sys.executable, "-c", worker], env=environ, text=True)
    assert home.strip() == str(tmp_path)
    assert ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV, "the caller's own Ray keeps its defaults"


@pytest.mark.parametrize(
    ("variable", "address"),
    [("127.0.0.1:6379", "127.0.0.1:6379"), ("http://127.0.0.1:8265", "local")],
)
def test_only_a_cluster_address_is_joined(started, monkeypatch, variable, address):
    monkeypatch.setenv("RAY_ADDRESS", variable)
    with ray_session():
        assert (started["address"], started["uploads_under_uv"]) == (address, False)


def test_a_ray_that_is_too_slow_to_start_gets_a_remedy(started, monkeypatch):
    def give_up(**options):
        raise Exception("The current node timed out during startup. This could happen because")

    monkeypatch.setattr(ray, "init", give_up)
    with pytest.raises(ClinstsError, match="--workers 1"), ray_session():
        pass
