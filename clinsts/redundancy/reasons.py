"""Name what differs between two snippets, in the notes' own words."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property

from clinsts.redundancy.schema import Change
from clinsts.redundancy.veto import Exact
from clinsts.text.facts.items import Item
from clinsts.text.facts.lexicon import FINDING, NUMBER, WORD, reported_kind

_WRITTEN = re.compile(r"\[[ xX]?\]|\d+(?:[.,/:]\d+)*|[^\W\d_][^\W_]*|\S")
_LONGEST_ALIGNED = 400  # words; aligning takes more than linear time
_MOST_CHANGES = 4


class Quoted:
    """A snippet as it is written, beside what was read in it."""

    def __init__(self, text: str, exact: Exact) -> None:
        self.text, self.facts, self.words = text, exact.facts, exact.words

    def quote(self, items: Sequence[Item]) -> str | None:
        spans = [span for item in items for span in self._spans[item.start : item.end] if span]
        if not spans:
            return None
        return self.text[min(start for start, _ in spans) : max(end for _, end in spans)]

    @cached_property
    def _spans(self) -> list[tuple[int, int] | None]:
        """Where each normalised word came from. A word of the header came from nowhere."""
        written = [word for word in _WRITTEN.finditer(self.text) if word[0].lower() != "the"]
        spans: list[tuple[int, int] | None] = [None] * len(self.words)
        if len(written) > _LONGEST_ALIGNED:
            return spans
        ours, normal = [m[0].lower() for m in written], [word.lower() for word in self.words]
        for how, a, a_end, b, b_end in SequenceMatcher(None, ours, normal, False).get_opcodes():
            if how == "equal":
                spans[b:b_end] = [match.span() for match in written[a:a_end]]
            elif how == "replace":
                a_end -= a_end - a > 1 and ours[a_end - 1] == "."
                spans[b:b_end] = [(written[a].start(), written[a_end - 1].end())] * (b_end - b)
        return spans


def changes_between(old: Quoted, new: Quoted) -> list[Change]:
    """Facts of one kind that took each other's place, or else the stretch that differs."""
    named = (change for change in _named(old, new) if change.before != change.after)
    changes = list(dict.fromkeys(named))[:_MOST_CHANGES]
    return changes or [Change("finding", *_differing(old.text, new.text))]


def _named(old: Quoted, new: Quoted) -> Iterator[Change]:
    gone, come = _only_in(old, new), _only_in(new, old)
    flipped = {item.key for item in gone} & {item.key for item in come}
    if flipped:
        yield Change("negation", *_differing(old.text, new.text))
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
                yield Change(item.kind, *_differing(old.text, new.text))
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


def _differing(old: str, new: str) -> tuple[str | None, str | None]:
    """Each text without the opening and the ending that they share."""
    ours, theirs = (list(_WRITTEN.finditer(text.rstrip(". "))) for text in (old, new))
    opening = _shared(ours, theirs)
    ending = _shared(ours[opening:][::-1], theirs[opening:][::-1])
    if opening + ending in (len(ours), len(theirs)):
        opening, ending = (opening, ending - 1) if ending else (max(0, opening - 1), ending)
    before, after = (words[opening : len(words) - ending] for words in (ours, theirs))
    return _stretch(old, before), _stretch(new, after)


def _shared(ours: list[re.Match[str]], theirs: list[re.Match[str]]) -> int:
    differing = (at for at, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a[0] != b[0])
    return next(differing, min(len(ours), len(theirs)))


def _stretch(text: str, words: list[re.Match[str]]) -> str | None:
    return text[words[0].start() : words[-1].end()] if words else None
