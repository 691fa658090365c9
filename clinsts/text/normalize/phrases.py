"""Find known phrases in a list of words, longest first."""

from collections.abc import Sequence
from itertools import compress, count
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class PhraseTable(Generic[Value]):
    """A tree of words. The value of a phrase stands at its last word, under None."""

    def __init__(self) -> None:
        self.openers: dict[str | None, Any] = {}

    def add(self, phrase: Sequence[str], value: Value) -> Value:
        """The first value given for a phrase is the one that stays, and is returned."""
        node = self.openers
        for word in phrase:
            node = node.setdefault(word, {})
        return node.setdefault(None, value)

    def candidates(self, words: Sequence[str]) -> dict[int, tuple[int, Value]]:
        """The end and value of the longest phrase, by its start. They may overlap."""
        found, openers, padded = {}, self.openers, [*words, ""]
        for start in compress(count(), map(openers.__contains__, words)):
            node, end = openers[padded[start]], start + 1
            while node:
                if None in node:
                    found[start] = end, node[None]
                node, end = node.get(padded[end]), end + 1
        return found
