"""Plain progress lines, which suit a terminal and a scheduler's log alike."""

import logging
import time
from datetime import timedelta

logger = logging.getLogger("clinsts.pipeline")


class Pace:
    """Due after `shortest` seconds, then ever more rarely as a run grows long."""

    def __init__(self, shortest: float, longest: float) -> None:
        self._shortest, self._longest = shortest, longest
        self.started = self._last = time.monotonic()

    def is_due(self, soonest: bool = False) -> bool:
        """With `soonest`, whenever the run is older than the shortest wait."""
        now = time.monotonic()
        wait = min(self._longest, max(self._shortest, (now - self.started) / 10))
        due = now - self._last >= wait or (soonest and now - self.started >= self._shortest)
        if due:
            self._last = now
        return due


class Progress:
    def __init__(self, verb: str, total: int, things: str) -> None:
        self._verb, self._total, self._things = verb, total, things
        self._done, self._pace = 0, Pace(10, 60)

    @property
    def is_done(self) -> bool:
        return self._done >= self._total

    def advance(self, count: int) -> None:
        self._done += count
        if 0 < self._done < self._total and self._pace.is_due():
            elapsed = time.monotonic() - self._pace.started
            left = timedelta(seconds=round(elapsed * (self._total - self._done) / self._done))
            counts = f"{self._done:,} of {self._total:,} {self._things}"
            logger.info("%s %s, about %s left", self._verb, counts, left)
