"""What the pipeline asks of whatever runs its steps."""

import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from clinsts.errors import ClinstsError

if TYPE_CHECKING:
    from clinsts.pipeline.executor.eutils_access import Limiter

MOST_THREADS = 8

Needs = Literal["cpu", "gpu", "network"]


class Crash(RuntimeError):
    """A step failed in a way that no message foresaw. It never quotes what the step was given."""


@dataclass(frozen=True)
class Step:
    """One operator. It must be safe to run twice on an item, since a lost worker's task is."""

    name: str
    apply: Callable[[Any], Any]
    needs: Needs = "cpu"

    def attempt(self, item: Any) -> Any:
        """An error goes on as a value: raised, Ray would log it, and it may quote a note."""
        if isinstance(item, Exception):
            return item
        try:
            return self.apply(item)
        except ClinstsError as error:
            return ClinstsError(str(error))
        except OSError as error:
            return OSError(str(error))
        except Exception as error:
            place = "".join(traceback.format_tb(error.__traceback__))
            return Crash(f"{type(error).__name__} in the step {self.name!r}, at\n{place}")


class Executor(ABC):
    @abstractmethod
    def worker_count(self) -> int: ...

    @abstractmethod
    def threads_for(self, tasks: int) -> int:
        """How many CPUs each task can have."""

    @abstractmethod
    def has_gpu(self) -> bool:
        """Whether one is free now, and PyTorch can use it."""

    @abstractmethod
    def eutils_limiter(self) -> "Limiter":
        """One that all workers share."""

    @abstractmethod
    def outcomes(
        self, steps: Sequence[Step], items: Sequence[Any], threads: int = 1, ordered: bool = False
    ) -> Iterator[tuple[int, Any]]:
        """Each item's index, and what came out of the last step, or the error that stopped it."""

    def map(self, function: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
        """In order. The first error is raised."""
        name = getattr(getattr(function, "func", function), "__name__", "map").strip("_")
        for _, outcome in self.outcomes([Step(name, function)], items, ordered=True):
            if isinstance(outcome, Exception):
                raise outcome
            yield outcome
