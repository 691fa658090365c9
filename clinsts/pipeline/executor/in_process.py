"""Run steps in this process, for work that would be done before Ray had started."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from clinsts.pipeline.executor.base import MOST_THREADS, Executor, Step
from clinsts.scoring.devices import has_gpu, usable_cores

if TYPE_CHECKING:
    from clinsts.pipeline.executor.eutils_access import Limiter


class InProcess(Executor):
    def __init__(self, cores: int | None = None) -> None:
        self._cores = cores or usable_cores()

    def worker_count(self) -> int:
        return 1

    def threads_for(self, tasks: int) -> int:
        return min(self._cores, MOST_THREADS)

    def has_gpu(self) -> bool:
        return has_gpu()

    def eutils_limiter(self) -> "Limiter":
        from clinsts.ontology.limiter import RateLimiter

        return RateLimiter()

    def outcomes(
        self, steps: Sequence[Step], items: Sequence[Any], threads: int = 1, ordered: bool = False
    ) -> Iterator[tuple[int, Any]]:
        for index, item in enumerate(items):
            for step in steps:
                item = step.attempt(item)
            yield index, item
