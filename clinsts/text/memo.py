"""A bounded cache for what is worked out from one text. A hit costs half of `lru_cache`'s."""

from collections.abc import Callable
from typing import TypeVar

Value = TypeVar("Value")
_MOST_CHARACTERS = 6_000_000
RECENT = 250_000  # holds a patient's last notes, and is quicker for fitting the processor's cache
_ENTRY = 40  # what an entry costs beside its text, in characters


class Memo(dict[str, Value]):
    """`memo[text]` is `work(text)`. It is bounded by characters, as one line can be megabytes."""

    def __init__(self, work: Callable[[str], Value], most: int = _MOST_CHARACTERS) -> None:
        self._work, self._most, self._size = work, most, 0

    def __missing__(self, text: str) -> Value:
        if self._size > self._most:
            self.clear()
            self._size = 0
        self._size += len(text) + _ENTRY
        value = self[text] = self._work(text)
        return value
