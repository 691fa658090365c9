"""Join the cluster that runs this job, or start a local Ray that stays on loopback."""

import importlib
import logging
import os
import secrets
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from clinsts.cache import cache_home
from clinsts.errors import ClinstsError
from clinsts.ray_agents import agent_ids, ended_with_this_process

_PRELOAD = Path(__file__).with_name("ray_preload")
_LOCAL_TUNING = {
    "RAY_preload_python_modules": "clinsts_worker",
    "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0",
    # By default any other program on the machine all but stops the workers.
    "RAY_worker_niceness": "0",
    # There is no dashboard to show these.
    "RAY_enable_metrics_collection": "0",
    "RAY_enable_timeline": "0",
    "RAY_task_events_report_interval_ms": "0",
    "REPORTER_UPDATE_INTERVAL_MS": "600000",
    # Arrow's own allocator holds on to freed pages, so a worker would grow more in a long run.
    "ARROW_DEFAULT_MEMORY_POOL": "system",
}


def quiet_environment() -> dict[str, str]:
    """The variables under which a Ray that is started connects to nothing but loopback.

    Even with usage statistics off, Ray asks the cloud metadata addresses where it runs, unless
    it finds `~/ray_bootstrap_config.yaml`. So it gets a home of its own, and the caches stay put.
    """
    cache, home = cache_home().parent, cache_home() / "ray-home"
    home.mkdir(parents=True, exist_ok=True)
    config = home / "ray_bootstrap_config.yaml"
    if not config.exists():
        config.write_text("{}\n")
    return {
        "HOME": str(home),
        "XDG_CACHE_HOME": str(cache),
        "HF_HOME": os.environ.get("HF_HOME", str(cache / "huggingface")),
        "PYTHONUSERBASE": os.environ.get("PYTHONUSERBASE", str(Path.home() / ".local")),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9/",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_AUTH_TOKEN_PATH": os.environ.get("RAY_AUTH_TOKEN_PATH") or str(_token_file(home)),
    }


def _token_file(quiet_home: Path) -> Path:
    """One token for processes with either home: the user's own if there is one."""
    own = Path.home() / ".ray" / "auth_token"
    if own.exists():
        return own
    token = quiet_home / "auth_token"
    with suppress(FileExistsError), open(token, "x", opener=partial(os.open, mode=0o600)) as file:
        file.write(secrets.token_hex(32))
    return token


def cluster_address() -> str | None:
    """The cluster to join. `ray job submit` names it; an HTTP address is only for submitting."""
    address = os.environ.get("RAY_ADDRESS", "")
    return address if address and address != "local" and not address.startswith("http") else None


def joins_cluster() -> bool:
    """Whether the user gave one, by address or by initialising Ray. It does not import Ray."""
    return bool(cluster_address()) or ("ray" in sys.modules and sys.modules["ray"].is_initialized())


@contextmanager
def ray_session(**local_options: Any) -> Iterator[None]:
    """Have Ray for the block. `local_options` go to `ray.init` if a local Ray has to be started."""
    import ray

    if ray.is_initialized():
        yield
        return
    common = {"logging_level": logging.ERROR, "log_to_driver": False}
    with ExitStack() as stack:
        # Ray Data reads this as each dataset starts, and would start an actor to gather usage.
        stack.enter_context(_environment({"RAY_DATA_USAGE_DISABLED": "1"}))
        stack.callback(ray.shutdown)
        if address := cluster_address():
            with _ray_settings({}):
                ray.init(address=address, **common)
        else:
            others = agent_ids()
            _start_local(common | local_options)
            stack.enter_context(ended_with_this_process(agent_ids() - others))
        yield


def _start_local(options: Mapping[str, Any]) -> None:
    import ray
    from ray._private import services

    paths = filter(None, (os.environ.get("PYTHONPATH"), str(_PRELOAD)))
    workers = {"CLINSTS_HOME": str(Path.home()), "PYTHONPATH": os.pathsep.join(paths)}
    # Without a dashboard, the API server only reports usage, and takes seconds to start. It is the
    # one thing here for which Ray has no setting.
    start_api_server, services.start_api_server = services.start_api_server, _no_api_server
    try:
        with _ray_settings(_LOCAL_TUNING | workers | quiet_environment()):
            ray.init(address="local", include_dashboard=False, **options)
    except Exception as error:
        if "timed out during startup" not in str(error):
            raise
        raise ClinstsError(
            "a local Ray did not start within its 30 seconds: try again when the machine is less "
            "busy. `dedup`, `nightly` and `rescore` need no Ray with --workers 1"
        ) from None
    finally:
        services.start_api_server = start_api_server


def _no_api_server(*_: object, **__: object) -> tuple[str, None]:
    return "", None


@contextmanager
def _ray_settings(variables: Mapping[str, str]) -> Iterator[None]:
    """Ray reads some variables when it is imported, so it is made to read them again."""
    from ray._private import ray_constants

    try:
        # Under `uv run`, Ray would upload the working folder, and any notes in it.
        with _environment({"RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0", **variables}):
            importlib.reload(ray_constants)
            yield
    finally:
        importlib.reload(ray_constants)


@contextmanager
def _environment(variables: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in variables}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value
