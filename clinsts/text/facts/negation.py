"""Mark the items that a sentence denies."""

from collections.abc import Sequence

from clinsts.text.facts.items import BREAK, Item
from clinsts.text.facts.lexicon import (
    FINDING,
    LIGHT,
    NEGATED,
    NEGATION,
    NUMBER,
    RELATION,
    SITE,
    WORD,
)
from clinsts.text.knowledge import word_list

_LIST_BREAKS = frozenset({",", "and", "or", "/", "(", ")", ":"})
_PLACING = (
    SITE,
    NUMBER,
    "side",
    "date",
    "time",
    "frequency",
    "route",
    "experiencer",
    "course: history",
)
_PLACES = frozenset({"on", "in", "at", "during", "over"})
_REACH = 200  # items; keeps the time for a very long line linear
CUES = frozenset({BREAK, NEGATION, NEGATED, RELATION, LIGHT})


def mark_negation(items: list[Item], words: Sequence[str]) -> None:
    for at, item in enumerate(items):
        if item.kind == NEGATED:
            _deny(_before(items, at) or _after(items, at, words))
        elif item.kind == NEGATION:
            scope = _after(items, at, words)
            # "Antibiotics were not given" denies what stands before the cue.
            _deny(scope if _says_something(scope) else [*_before(items, at), *scope])


def _says_something(scope: list[Item]) -> bool:
    return any(item.kind not in CUES for item in scope)


def _deny(scope: list[Item]) -> None:
    """Sites and numbers only place a denial ("no mass in the left breast"), unless alone."""
    denied = [item for item in scope if item.kind not in CUES]
    named = [item for item in denied if not _only_places(item)]
    for item in named or denied:
        item.negated = True


def _only_places(item: Item) -> bool:
    return item.kind.startswith(_PLACING)


def _after(items: list[Item], cue: int, words: Sequence[str]) -> list[Item]:
    scope: list[Item] = []
    placed = False
    for at in range(cue + 1, min(cue + _REACH, len(items))):
        item = items[at]
        if item.kind == NEGATION or (item.kind == RELATION and _says_something(scope)):
            break
        if item.kind == BREAK and not _goes_on(items, at, words, cue, scope):
            break
        if item.kind == BREAK:
            placed = False
        elif scope and scope[-1].kind in (FINDING, WORD):
            # In "no pain on walking", walking only says where the pain is not.
            placed = placed or not _PLACES.isdisjoint(words[scope[-1].end : item.start])
        if not placed:
            scope.append(item)
    return scope


def _goes_on(items: list[Item], at: int, words: Sequence[str], cue: int, scope: list[Item]) -> bool:
    """Whether the break at `at` leads to one more thing in a denied list."""
    separator = items[at].key
    if separator not in _LIST_BREAKS:
        return False
    if separator in "():":
        return bool(scope) or separator == ":"
    if not _says_something(scope) and separator == ",":
        return False
    rest = items[at + 1 : at + 60]
    end = next((item.start for item in rest if item.kind == BREAK), len(words))
    if separator != "or" and not _is_bare(words[items[at].end : end], rest, end):
        return False
    if separator != ",":
        return True
    if rest and rest[0].key == "and" and not any(item.kind == BREAK for item in scope):
        return False
    # After "no", a comma begins a new finding unless the list closes with "or" or "and".
    closers = (item.key for item in rest if item.kind in (BREAK, NEGATION) and item.key != ",")
    return items[cue].text not in ("no", "not", "non", "without") or next(closers, "") in (
        "or",
        "and",
    )


def _is_bare(words: Sequence[str], rest: list[Item], end: int) -> bool:
    if not word_list("asserts").isdisjoint(words):
        return False
    return not any(item.kind in (NUMBER, "value: level") for item in rest if item.start < end)


def _before(items: list[Item], cue: int) -> list[Item]:
    scope: list[Item] = []
    for item in reversed(items[max(0, cue - 60) : cue]):
        if item.kind == BREAK and item.key not in (":", "and", "or", "/"):
            break
        scope.append(item)
    return scope
