"""Apply a function to every range of buckets in a result, on Ray when the result is large."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from clinsts.pipeline.executor.base import Executor
from clinsts.pipeline.executor.choice import Executors
from clinsts.pipeline.store import Snapshot
from clinsts.pipeline.store.buckets import Shard

T = TypeVar("T")

# One process is done with this many before Ray would have started.
MOST_SNIPPETS_WITHOUT_RAY = 1_000_000


@dataclass(frozen=True)
class Scan:
    result: Snapshot
    executor: Executor | None = None

    def map(self, function: Callable[[Snapshot, Shard], T]) -> Iterator[T]:
        """In bucket order. Ray Data holds back the workers when the caller is slow."""
        result = self.result
        if self.executor is None:
            return (function(result, shard) for shard in result.buckets())
        parts = [(result.part(shard), shard) for shard in result.buckets()]
        return self.executor.map(partial(_scan, function), parts)


@contextmanager
def open_scan(result: Snapshot) -> Iterator[Scan]:
    with Executors() as executors:
        yield Scan(result, executors.choose(result.rows("snippets") <= MOST_SNIPPETS_WITHOUT_RAY))


def _scan(function: Callable[[Snapshot, Shard], T], part: tuple[Snapshot, Shard]) -> T:
    return function(*part)
