"""Run steps as Ray Data operators, sized to the cluster."""

import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from clinsts.errors import ClinstsError
from clinsts.pipeline.executor.base import MOST_THREADS, Crash, Executor, Step
from clinsts.pipeline.executor.blocks import pack, unpack
from clinsts.pipeline.executor.progress import logger
from clinsts.ray_session import cluster_address, joins_cluster, ray_session

if TYPE_CHECKING:
    from clinsts.pipeline.executor.eutils_access import Limiter

_WORKER_BYTES = 1 << 30
_NETWORK_TASKS = 4
# Ray Data's default is to try for ever, even an item that kills each worker that takes it.
_RETRIES = 3
# Past this many such items, the fault is the cluster's.
_MOST_LOST = 16


class OnRay(Executor):
    def __init__(self, stack: ExitStack, workers: int | None) -> None:
        self._is_own = not joins_cluster()
        try:
            stack.enter_context(ray_session())
        except ConnectionError:
            raise ClinstsError(
                f"no Ray cluster answers at {cluster_address()}: correct or unset RAY_ADDRESS"
            ) from None
        import ray.data

        stack.enter_context(_quiet())
        self._ray, self._asked_workers = ray, workers
        resources = ray.cluster_resources()
        fit = max(1, int(resources.get("memory", 0) // _WORKER_BYTES))
        # None leaves it to Ray, which may then grow the cluster.
        self._most_workers = workers or (fit if fit < resources.get("CPU", 0) else None)

    def worker_count(self) -> int:
        return self._most_workers or max(1, int(self._ray.cluster_resources().get("CPU", 1)))

    def threads_for(self, tasks: int) -> int:
        cpus = [node["Resources"].get("CPU", 0) for node in self._ray.nodes() if node["Alive"]]
        return max(1, min(self.worker_count() // max(1, tasks), int(max(cpus)), MOST_THREADS))

    def has_gpu(self) -> bool:
        from clinsts.ray_gpus import cluster_gpu_problem

        if not self._ray.cluster_resources().get("GPU"):
            return False
        if problem := cluster_gpu_problem(wait=False):
            logger.warning("%s This run uses the CPUs.", problem)
        return problem is None

    def eutils_limiter(self) -> "Limiter":
        from clinsts.pipeline.executor.eutils_access import ClusterLimiter

        return ClusterLimiter(self._ray)

    def outcomes(
        self, steps: Sequence[Step], items: Sequence[Any], threads: int = 1, ordered: bool = False
    ) -> Iterator[tuple[int, Any]]:
        if not items:
            return
        dataset = self._ray.data.from_blocks([pack(*numbered) for numbered in enumerate(items)])
        queue = None if ordered else self._queue_length(steps, threads)
        _configure(dataset.context, ordered, has_queue=bool(queue))
        for step in steps:
            operator = _actor_class(step) if step.needs == "gpu" else _function(step)
            options = self._options(step, threads, queue or self._most_workers)
            dataset = dataset.map_batches(operator, batch_format="pyarrow", **options)
        blocks = dataset.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0)
        missing = set(range(len(items)))
        try:
            for index, outcome in map(unpack, blocks):
                missing.remove(index)
                yield index, outcome
        except self._ray.exceptions.RayError as error:
            raise ClinstsError(
                f"Ray could not run the step {steps[0].name!r}. If workers ran out of memory, "
                f"lower --workers; then run this again. Ray says: {error}"
            ) from None
        for index in sorted(missing):
            yield index, Crash(f"the death of {1 + _RETRIES} workers in a row, as Ray's logs show")

    def _queue_length(self, steps: Sequence[Step], threads: int) -> int | None:
        """Ray Data takes 0.2 s to follow a task with the next, unless that is already waiting.

        Tasks may wait only where the CPUs are the one limit, and no node can be added.
        """
        cpus = int(self._ray.cluster_resources().get("CPU", 1))
        may_wait = self._is_own and self.worker_count() >= cpus
        is_fused = all(step.needs == "cpu" for step in steps)
        return 2 * (cpus // threads) if may_wait and is_fused else None

    def _options(self, step: Step, threads: int, most_tasks: int | None) -> dict[str, Any]:
        """Only CPU steps hold a CPU, and only while a task runs, so no cluster is too small.

        They all ask for the same, which lets Ray fuse them: every core then does whichever of
        Python and the model comes next, and nothing is copied between processes.
        """
        data = self._ray.data
        if step.needs == "gpu":
            pool = data.ActorPoolStrategy(min_size=1, max_size=self._asked_workers)
            gpu = {"num_gpus": 1, "num_cpus": 0, "batch_size": 1}
            return {"compute": pool, "max_task_retries": _RETRIES} | gpu
        is_network = step.needs == "network"
        return {
            "compute": data.TaskPoolStrategy(_NETWORK_TASKS if is_network else most_tasks),
            "num_cpus": 0.25 if is_network else threads,
            "max_retries": _RETRIES,
        }


def _configure(context: Any, ordered: bool, has_queue: bool) -> None:
    """The dataset's own copy of the settings, so that a caller's datasets are as they were."""
    context.enable_progress_bars = context.print_on_execution_start = False
    # Waiting for a GPU node, or for one large patient, is not a fault.
    context.execution_no_progress_timeout_s = -1
    context.execution_options.preserve_order = ordered
    context.max_errored_blocks = 0 if ordered else _MOST_LOST
    if has_queue:
        context.op_resource_reservation_enabled = False


@contextmanager
def _quiet() -> Iterator[None]:
    own = logging.getLogger("ray.data")
    level = own.level
    own.setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The maximum number of concurrent tasks")
            # Ray 2.61 has no other way to limit retries.
            warnings.filterwarnings("ignore", "`ray_remote_args` is deprecated")
            yield
    finally:
        own.setLevel(level)


def _function(step: Step) -> Callable[[pa.Table], pa.Table]:
    def operator(block: pa.Table) -> pa.Table:
        index, item = unpack(block)
        return pack(index, step.attempt(item))

    operator.__name__ = operator.__qualname__ = step.name
    return operator


def _actor_class(step: Step) -> type:
    return type(step.name, (), {"__call__": staticmethod(_function(step))})
