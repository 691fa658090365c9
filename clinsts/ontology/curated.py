"""The word lists in `data/`, which apply on top of any MeSH index."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from clinsts.text.normalize.words import Brands

DATA = Path(__file__).parent / "data"


def _lines(file_name: str) -> Iterator[str]:
    for line in (DATA / file_name).read_text(encoding="utf-8").splitlines():
        if line.strip() and not line.startswith("#"):
            yield line


def _names(listed: str) -> list[str]:
    return [name.strip() for name in listed.split(",") if name.strip()]


def entries(file_name: str) -> Iterator[tuple[str, list[str]]]:
    """The `head: name, name` lines of a list."""
    for line in _lines(file_name):
        head, _, names = line.partition(":")
        yield head, _names(names)


@cache
def word_list(file_name: str) -> frozenset[str]:
    return frozenset(name for line in _lines(file_name) for name in _names(line))


@cache
def brands() -> Brands:
    """Name -> its ingredients, followed by the form where products differ."""
    return Brands(
        (name, head.replace("(", "").replace(")", ""))
        for head, names in entries("brands.txt")
        for name in names
    )


@cache
def ingredients() -> dict[str, str]:
    """Every vetted name, generic or brand -> its ingredients, without the form."""
    found: dict[str, str] = {}
    for head, names in entries("brands.txt"):
        product = head.partition(" (")[0]
        found.update({part: part for part in product.split(" / ")})
        found.update(dict.fromkeys(names, product))
    return found


@cache
def unvetted() -> dict[str, str]:
    """Name -> the ingredient that it usually means."""
    return {name: head for head, names in entries("unvetted.txt") for name in names}
