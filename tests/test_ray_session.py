"""`ray.init` is replaced here, so that a fault in the quieting cannot start a noisy Ray."""

import os
from pathlib import Path

import pytest
import ray
from ray._private import ray_constants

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
    monkeypatch.setattr(ray_constants, "ENABLE_RAY_CLUSTER", True)
    for name, fake in (("init", init), ("is_initialized", bool), ("shutdown", bool)):
        monkeypatch.setattr(ray, name, fake)
    return seen


def test_a_local_ray_starts_quiet_and_the_real_home_comes_back(started, tmp_path):
    with ray_session():
        assert Path.home() == tmp_path
    environ = started["environ"]
    assert Path(environ["HOME"], "ray_bootstrap_config.yaml").exists()
    assert environ["RAY_USAGE_STATS_ENABLED"] == environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] == "0"
    assert environ["RAY_USAGE_STATS_REPORT_URL"].startswith("http://127.0.0.1")
    assert (started["address"], started["open"]) == ("local", False)
    assert started["runtime_env"]["env_vars"]["HOME"] == str(tmp_path)


@pytest.mark.parametrize(
    ("variable", "address"),
    [("127.0.0.1:6379", "127.0.0.1:6379"), ("http://127.0.0.1:8265", "local")],
)
def test_only_a_cluster_address_is_joined(started, monkeypatch, variable, address):
    monkeypatch.setenv("RAY_ADDRESS", variable)
    with ray_session():
        assert (started["address"], started["uploads_under_uv"]) == (address, False)
