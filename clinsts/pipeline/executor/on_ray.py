"""Run steps as Ray Data operators, sized to the cluster."""

import logging
import pickle
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from clinsts.errors import ClinstsError
from clinsts.pipeline.executor.base import Failure, Step
from clinsts.ray_session import cluster_address, ray_session

if TYPE_CHECKING:
    from clinsts.pipeline.executor.eutils_access import Limiter

_WORKER_BYTES = 1 << 30
_MOST_THREADS = 8
_NETWORK_TASKS = 4


class RayRunner:
    """Ray starts at the first call that needs it, so a run with nothing to do never waits."""

    def __init__(self, stack: ExitStack, workers: int | None) -> None:
        self._stack, self._asked_workers = stack, workers

    @cached_property
    def _ray(self) -> Any:
        try:
            self._stack.enter_context(ray_session())
        except ConnectionError:
            raise ClinstsError(
                f"no Ray cluster answers at {cluster_address()}: correct or unset RAY_ADDRESS"
            ) from None
        import ray.data

        self._stack.enter_context(_quiet_data_context(ray.data.DataContext))
        return ray

    def worker_count(self) -> int:
        return self._most_workers or max(1, int(self._ray.cluster_resources().get("CPU", 1)))

    @cached_property
    def _most_workers(self) -> int | None:
        """None leaves it to Ray, which may then grow the cluster."""
        if self._asked_workers:
            return self._asked_workers
        resources = self._ray.cluster_resources()
        fit = max(1, int(resources.get("memory", 0) // _WORKER_BYTES))
        return fit if fit < resources.get("CPU", 0) else None

    def threads_for(self, tasks: int) -> int:
        cpus = [node["Resources"].get("CPU", 0) for node in self._ray.nodes() if node["Alive"]]
        return max(1, min(self.worker_count() // max(1, tasks), int(max(cpus)), _MOST_THREADS))

    def has_gpu(self) -> bool:
        """Ray counts a GPU that a CPU build of PyTorch cannot use, so a worker is asked."""
        from clinsts.scoring.devices import has_gpu

        if not self._ray.cluster_resources().get("GPU"):
            return False
        probe = self._ray.remote(num_cpus=0, num_gpus=0.01)(has_gpu)
        return bool(self._ray.get(probe.remote()))

    def eutils_limiter(self) -> "Limiter":
        from clinsts.pipeline.executor.eutils_access import ClusterLimiter

        return ClusterLimiter(self._ray)

    def map(self, function: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
        name = getattr(getattr(function, "func", function), "__name__", "map")
        return self.stream([Step(name, function)], items)

    def stream(
        self, steps: Sequence[Step], items: Sequence[Any], threads: int = 1
    ) -> Iterator[Any]:
        if not items:
            return
        dataset = self._ray.data.from_arrow([_pack(item) for item in items])
        for step in steps:
            operator = _actor_class(step) if step.needs == "gpu" else _function(step)
            options = self._options(step, threads)
            dataset = dataset.map_batches(operator, batch_format="pyarrow", **options)
        batches = dataset.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0)
        for batch in batches:
            for outcome in _unpack(batch):
                if isinstance(outcome, Failure):
                    raise outcome.error
                yield outcome

    def _options(self, step: Step, threads: int) -> dict[str, Any]:
        """Only CPU steps hold a CPU, and only while a task runs, so no cluster is too small.

        They all ask for the same, which lets Ray fuse them: every core then does whichever of
        Python and the transformer comes next, and nothing is copied between processes.
        """
        data = self._ray.data
        if step.needs == "gpu":
            pool = data.ActorPoolStrategy(min_size=1, max_size=self._asked_workers)
            return {"compute": pool, "num_gpus": 1, "num_cpus": 0, "batch_size": 1}
        if step.needs == "network":
            return {"compute": data.TaskPoolStrategy(_NETWORK_TASKS), "num_cpus": 0.25}
        return {"compute": data.TaskPoolStrategy(self._most_workers), "num_cpus": threads}


@contextmanager
def open_runner(workers: int | None = None) -> Iterator[RayRunner]:
    with ExitStack() as stack:
        yield RayRunner(stack, workers)


def joins_cluster() -> bool:
    return bool(cluster_address()) or ("ray" in sys.modules and sys.modules["ray"].is_initialized())


@contextmanager
def _quiet_data_context(context_class: Any) -> Iterator[None]:
    context = context_class.get_current().copy()
    context.enable_progress_bars = context.print_on_execution_start = False
    # Waiting for a GPU node, or for one large patient, is not a fault.
    context.execution_no_progress_timeout_s = -1
    logger = logging.getLogger("ray.data")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        with context_class.current(context), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The maximum number of concurrent tasks")
            yield
    finally:
        logger.setLevel(level)


def _pack(item: Any) -> pa.Table:
    """One opaque row: Ray can neither split a patient over blocks nor log a cell of text."""
    return pa.table({"item": pa.array([pickle.dumps(item, 5)], pa.large_binary())})


def _unpack(batch: pa.Table) -> list[Any]:
    return [pickle.loads(cell.as_buffer()) for cell in batch["item"]]


def _run_step(step: Step, batch: pa.Table) -> pa.Table:
    return pa.concat_tables(_pack(_attempt(step, item)) for item in _unpack(batch))


def _attempt(step: Step, item: Any) -> Any:
    try:
        return item if isinstance(item, Failure) else step.apply(item)
    except Exception as error:
        return Failure.of(error, step.name)


def _function(step: Step) -> Callable[[pa.Table], pa.Table]:
    def operator(batch: pa.Table) -> pa.Table:
        return _run_step(step, batch)

    operator.__name__ = operator.__qualname__ = step.name
    return operator


def _actor_class(step: Step) -> type:
    return type(step.name, (), {"__call__": lambda self, batch: _run_step(step, batch)})
