"""Join the cluster that runs this job, or start a local Ray that stays on loopback."""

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

_LOCAL_TUNING = {
    # Workers started ahead lack the runtime environment, so they would never be used.
    "RAY_enable_worker_prestart": "0",
    "RAY_prestart_worker_first_driver": "0",
    "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0",
    # If the driver is killed, Ray's agents try this long to report it before they exit.
    "RAY_gcs_rpc_server_reconnect_timeout_s": "5",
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
    from ray._private import ray_constants

    try:
        # Under `uv run`, Ray would upload the working folder, and any notes in it.
        with _overridden(ray_constants, "RAY_ENABLE_UV_RUN_RUNTIME_ENV", False):
            if address := cluster_address():
                ray.init(address=address, logging_level=logging.ERROR, log_to_driver=False)
            else:
                _start_local(local_options)
        yield
    finally:
        ray.shutdown()


def _start_local(options: Mapping[str, Any]) -> None:
    import ray
    from ray._private import ray_constants, services

    defaults = {
        "include_dashboard": False,
        "logging_level": logging.ERROR,
        "log_to_driver": False,
        # Workers find their credentials and caches in the real home.
        "runtime_env": {"env_vars": {"HOME": str(Path.home())}},
    }
    settings = defaults | dict(options)
    with ExitStack() as stack:
        stack.enter_context(_environment(_LOCAL_TUNING | quiet_environment()))
        stack.enter_context(_overridden(ray_constants, "ENABLE_RAY_CLUSTER", False))
        if not settings["include_dashboard"]:
            # Without a dashboard this process only reports usage, and takes seconds to start.
            # No setting leaves it out.
            stack.enter_context(
                _overridden(services, "start_api_server", lambda *_, **__: ("", None))
            )
        ray.init(address="local", **settings)


@contextmanager
def _overridden(module: object, name: str, value: object) -> Iterator[None]:
    """Ray copies some variables when it is imported, which may have been long before."""
    before = getattr(module, name)
    setattr(module, name, value)
    try:
        yield
    finally:
        setattr(module, name, before)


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
