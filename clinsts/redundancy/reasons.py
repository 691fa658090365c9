"""Name what differs between two snippets, in the notes' own words."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from itertools import accumulate, compress, count
from operator import ne

from clinsts.redundancy.schema import Change
from clinsts.redundancy.veto import Exact
from clinsts.text.facts.items import Item
from clinsts.text.facts.lexicon import FINDING, NUMBER, WORD, reported_kind

_WRITTEN = re.compile(r"([^\W\d_][^\W_]*|\d+(?:[.,/:]\d+)*|\[[ xX]?\]|\S)")
_LONGEST_ALIGNED = 400  # words; aligning takes more than linear time
_MOST_CHANGES = 4


class Quoted:
    """A snippet as it is written, beside what was read in it."""

    def __init__(self, text: str, exact: Exact) -> None:
        self._text, self.facts, self._normal = text, exact.facts, exact.words
        parts = _WRITTEN.split(text)  # gaps and words in turn
        self._written, self._edges = parts[1::2], list(accumulate(map(len, parts)))

    def unclosed(self) -> list[str]:
        """Its words as written, without the closing stops."""
        return self._written[: bisect_left(self._edges[::2], len(self._text.rstrip(". ")))]

    def stretch(self, start: int, end: int) -> str | None:
        """The text of these written words."""
        return (
            self._text[self._edges[2 * start] : self._edges[2 * end - 1]] if start < end else None
        )

    def quote(self, items: Sequence[Item]) -> str | None:
        spans = [span for item in items for span in self._spans[item.start : item.end] if span]
        if not spans:
            return None
        return self.stretch(min(first for first, _ in spans), max(last for _, last in spans) + 1)

    @cached_property
    def _spans(self) -> list[tuple[int, int] | None]:
        """The first and last written word that gave each normalised one. The header's have none."""
        lowered = list(map(str.lower, self._written))
        places = [at for at, word in enumerate(lowered) if word != "the"]
        spans: list[tuple[int, int] | None] = [None] * len(self._normal)
        if len(places) > _LONGEST_ALIGNED:
            return spans
        ours, normal = [lowered[at] for at in places], list(map(str.lower, self._normal))
        for how, a, a_end, b, b_end in SequenceMatcher(None, ours, normal, False).get_opcodes():
            if how == "equal":
                spans[b:b_end] = zip(places[a:a_end], places[a:a_end], strict=True)
            elif how == "replace":
                a_end -= a_end - a > 1 and ours[a_end - 1] == "."
                spans[b:b_end] = [(places[a], places[a_end - 1])] * (b_end - b)
        return spans


def changes_between(old: Quoted, new: Quoted) -> list[Change]:
    """Facts of one kind that took each other's place, or else the stretch that differs."""
    named = (change for change in _named(old, new) if change.before != change.after)
    changes = list(dict.fromkeys(named))[:_MOST_CHANGES]
    return changes or [Change("finding", *_differing(old, new))]


def _named(old: Quoted, new: Quoted) -> Iterator[Change]:
    gone, come = _only_in(old, new), _only_in(new, old)
    flipped = {item.key for item in gone} & {item.key for item in come}
    if flipped:
        yield Change("negation", *_differing(old, new))
    gone, come = ([item for item in some if item.key not in flipped] for some in (gone, come))
    paired = [
        kind for kind in dict.fromkeys(i.kind for i in come) if any(i.kind == kind for i in gone)
    ]
    closed = [kind for kind in paired if kind not in (FINDING, WORD)]
    for kind in closed:
        before, after = ([item for item in some if item.kind == kind] for some in (gone, come))
        rows = zip(before, after, strict=True) if len(before) == len(after) else ()
        for one, other in [([a], [b]) for a, b in rows] or [(before, after)]:
            yield Change(_reported(one[0], other[0]), old.quote(one), new.quote(other))
    if not (closed or flipped):
        for item in come:
            if item.kind in ("action", "status", "trend", "course", "certainty"):
                yield Change(item.kind, *_differing(old, new))
                break


def _only_in(own: Quoted, other: Quoted) -> list[Item]:
    theirs = {(item.key, item.negated) for item in other.facts}
    return [item for item in own.facts if (item.key, item.negated) not in theirs]


def _reported(old: Item, new: Item) -> str:
    if new.kind == NUMBER and old.quantity and new.quantity:
        if old.quantity.amount == new.quantity.amount:
            return "unit"
        return (new.quantity if new.quantity.unit else old.quantity).kind
    return reported_kind(new.kind)


def _differing(old: Quoted, new: Quoted) -> tuple[str | None, str | None]:
    """Each text without the opening and the ending that they share."""
    ours, theirs = old.unclosed(), new.unclosed()
    opening = _shared(ours, theirs)
    ending = _shared(ours[opening:][::-1], theirs[opening:][::-1])
    if opening + ending in (len(ours), len(theirs)):
        opening, ending = (opening, ending - 1) if ending else (max(0, opening - 1), ending)
    return old.stretch(opening, len(ours) - ending), new.stretch(opening, len(theirs) - ending)


def _shared(ours: list[str], theirs: list[str]) -> int:
    return next(compress(count(), map(ne, ours, theirs)), min(len(ours), len(theirs)))
