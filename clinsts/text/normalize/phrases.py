"""Find known phrases in a list of words, longest first."""

from collections.abc import Sequence
from typing import Generic, TypeVar

Value = TypeVar("Value")


class PhraseTable(Generic[Value]):
    def __init__(self) -> None:
        self.values: dict[tuple[str, ...], Value] = {}
        self.longest: dict[str, int] = {}
        self._seconds: dict[str, set[str]] = {}

    def add(self, phrase: Sequence[str], value: Value) -> None:
        """The first value given for a phrase is the one that stays."""
        self.values.setdefault(tuple(phrase), value)
        self.longest[phrase[0]] = max(self.longest.get(phrase[0], 0), len(phrase))
        self._seconds.setdefault(phrase[0], set()).update(phrase[1:2])

    def match(self, words: Sequence[str], at: int) -> tuple[int, Value] | None:
        """The length and value of the longest phrase that starts at `at`."""
        first = words[at]
        if at + 1 < len(words) and words[at + 1] in self._seconds.get(first, ()):
            for length in range(min(self.longest[first], len(words) - at), 1, -1):
                value = self.values.get(tuple(words[at : at + length]))
                if value is not None:
                    return length, value
        value = self.values.get((first,))
        return None if value is None else (1, value)

    def candidates(self, words: Sequence[str]) -> list[tuple[int, int, Value]]:
        """The start, end and value of the longest phrase at each word. They may overlap."""
        openers = self.longest
        return [
            (at, at + found[0], found[1])
            for at, word in enumerate(words)
            if word in openers and (found := self.match(words, at))
        ]

    def find(self, words: Sequence[str]) -> list[tuple[int, int, Value]]:
        """The candidates from left to right, without overlap."""
        found: list[tuple[int, int, Value]] = []
        for candidate in self.candidates(words):
            if not found or found[-1][1] <= candidate[0]:
                found.append(candidate)
        return found
