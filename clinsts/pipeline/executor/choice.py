"""Choose, for each stage of a job, between this process and Ray."""

from contextlib import ExitStack
from functools import cached_property

from clinsts.pipeline.executor.base import Executor
from clinsts.pipeline.executor.in_process import InProcess
from clinsts.ray_session import joins_cluster


class Executors(ExitStack):
    """Ray is imported and started by the first stage that needs it, and stopped on exit."""

    def __init__(self, workers: int | None = None) -> None:
        super().__init__()
        self._workers = workers

    def choose(self, is_small: bool) -> Executor:
        """A cluster that was given takes everything. Otherwise `--workers` outranks the size."""
        stays_here = is_small if self._workers is None else self._workers == 1
        return InProcess(self._workers) if stays_here and not joins_cluster() else self._on_ray

    @cached_property
    def _on_ray(self) -> Executor:
        from clinsts.pipeline.executor.on_ray import OnRay

        return OnRay(self, self._workers)
