"""Find the terms of any vocabulary in a run of words."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Generic, TypeVar

from clinsts.ontology.terms import word_key

Value = TypeVar("Value")


class Linker(Generic[Value]):
    def __init__(self, terms: Mapping[str, Value]) -> None:
        """`terms` is keyed by `term_key`."""
        self._terms = terms
        self._prefixes: set[str] = set()
        for key in terms:
            while (key := key.rpartition(" ")[0]) and key not in self._prefixes:
                self._prefixes.add(key)

    def spans(self, words: Sequence[str]) -> Iterator[tuple[int, int, Value]]:
        """Start, end and value of the longest terms, from left to right and without overlap."""
        keys = list(map(word_key, words))
        terms, prefixes = self._terms, self._prefixes
        resume = 0
        for start, key in enumerate(keys):
            if start < resume:
                continue
            longest, resume, end = terms.get(key), start + 1, start + 1
            while key in prefixes and end < len(keys):
                key, end = f"{key} {keys[end]}", end + 1
                if key in terms:
                    longest, resume = terms[key], end
            if longest is not None:
                yield start, resume, longest
