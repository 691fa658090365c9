"""E-utilities for workers: every request on the cluster waits its turn at one limiter."""

import os
import time
import uuid
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, Protocol

from clinsts.cache import cache_home
from clinsts.ontology.eutils import EutilsResolver
from clinsts.ontology.eutils_client import NCBI
from clinsts.ontology.limiter import RateLimiter, ncbi_rate

_POLL_SECONDS = 0.05


class Limiter(Protocol):
    def acquire(self) -> None: ...

    def release(self) -> None: ...


class ClusterLimiter:
    """A handle on the limiter actor, which outlives a job because other jobs share it."""

    def __init__(self, ray: Any) -> None:
        # Beside the driver, so that it keeps no worker node from scaling down.
        node = ray.get_runtime_context().get_node_id()
        here = ray.util.scheduling_strategies.NodeAffinitySchedulingStrategy(node, soft=True)
        actor = ray.remote(num_cpus=0, max_restarts=-1, max_task_retries=-1)(RateLimiter)
        self._actor: Any = actor.options(
            name=f"eutils-{ncbi_rate()}-a-second",
            namespace="clinsts",
            lifetime="detached",
            get_if_exists=True,
            scheduling_strategy=here,
        ).remote(ncbi_rate())

    def acquire(self) -> None:
        import ray

        while not ray.get(self._actor.try_acquire.remote()):
            time.sleep(_POLL_SECONDS)

    def release(self) -> None:
        self._actor.release.remote()


@dataclass(frozen=True)
class EutilsAccess:
    """Made on the driver, once for a run."""

    limiter: Limiter = field(compare=False)
    url: str = field(default_factory=lambda: os.environ.get("CLINSTS_EUTILS_URL", NCBI))
    cache: Path = field(default_factory=lambda: cache_home() / "eutils.sqlite")
    run: uuid.UUID = field(default_factory=uuid.uuid4)


@lru_cache(maxsize=1)
def resolver_for(access: EutilsAccess) -> EutilsResolver:
    """One for each worker and run, so that a worker waits out an outage only once."""
    return EutilsResolver(access.cache, access.limiter.acquire, access.limiter.release, access.url)
