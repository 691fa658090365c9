"""What the pipeline asks of whatever runs its steps."""

import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Protocol

from clinsts.errors import ClinstsError

if TYPE_CHECKING:
    from clinsts.pipeline.executor.eutils_access import Limiter


@dataclass(frozen=True)
class Step:
    """One operator. It must be safe to run twice on an item, since a lost worker's task is."""

    name: str
    apply: Callable[[Any], Any]
    needs: Literal["cpu", "gpu", "network"] = "cpu"


class Runner(Protocol):
    def worker_count(self) -> int: ...

    def threads_for(self, tasks: int) -> int:
        """How many CPUs each task can have."""

    def has_gpu(self) -> bool: ...

    def eutils_limiter(self) -> "Limiter":
        """One that all workers share."""

    def stream(
        self, steps: Sequence[Step], items: Sequence[Any], threads: int = 1
    ) -> Iterator[Any]:
        """Pass each item through the steps, and yield what comes out, in any order."""

    def map(self, function: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]: ...


@dataclass(frozen=True)
class Failure:
    """An error that travels as a value, so that Ray neither logs nor wraps it."""

    error: Exception

    @classmethod
    def of(cls, error: Exception, step: str) -> "Failure":
        if isinstance(error, ClinstsError):
            return cls(ClinstsError(str(error)))
        if isinstance(error, OSError):
            return cls(OSError(str(error)))
        # Any other message may quote a note, so only the type and the place are passed on.
        place = "".join(traceback.format_tb(error.__traceback__))
        return cls(RuntimeError(f"{type(error).__name__} in the step {step!r}, at\n{place}"))
