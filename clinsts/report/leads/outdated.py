"""Old text that was pasted back after a later note had changed it."""

import re
from collections.abc import Iterator, Sequence, Set

from clinsts.export.pieces import Note
from clinsts.export.words import body, drugs_in, subject_words, wording
from clinsts.report.leads.lead import Lead, pattern

_LEAST_WORDS = 5
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


def pasted_back(chart: Sequence[Note]) -> Iterator[Lead]:
    """The old text, the change and the return are in three notes."""
    if not any(piece.verdict == "changed" for note in chart for piece in note.pieces):
        return
    first_said: dict[str, Note] = {}
    said: dict[Note, set[str]] = {}
    for note in chart:
        said[note] = {wording(piece.text) for piece in note.pieces}
        for piece in note.pieces:
            old, replaced = wording(piece.text), piece.source
            origin = first_said.setdefault(old, note)
            if piece.verdict != "changed" or replaced is None:
                continue
            in_turn = origin.place < replaced.note.place < note.place
            # A note that says both does not set one against the other.
            both = old in said[replaced.note] or wording(replaced.text) in said[note]
            if in_turn and not both and _plainly_differ(body(piece.text), body(replaced.text)):
                reason = f"as in note {origin.id}, though note {replaced.note.id} had changed it"
                yield Lead(piece, origin, reason, replaced=replaced)


def _plainly_differ(old: str, newer: str) -> bool:
    """A lead names an author, so it needs more than a verdict: a difference that anyone can see."""
    # A short answer comes back by chance, and a form's question is no statement.
    is_specific = len(old.split()) >= _LEAST_WORDS or drugs_in(old) or len(_NUMBER.findall(old)) > 1
    if not is_specific or old.endswith(("?", ":")) or newer.endswith(("?", ":")):
        return False
    if any(pattern(name).search(text) for name in ("afresh", "dated") for text in (old, newer)):
        return False
    if drugs_in(old) and not drugs_in(old) & drugs_in(newer):
        return False
    words, others = subject_words(old), subject_words(newer)
    shared = len(words & others)
    if (shared < 2 and not drugs_in(old)) or 2 * shared < min(len(words), len(others)):
        return False
    if _is_replaced(*(set(_NUMBER.findall(text)) for text in (old, newer))):
        return 3 * shared >= max(len(words), len(others))
    if bool(pattern("denial").search(old)) != bool(pattern("denial").search(newer)):
        return 3 * shared >= max(len(words), len(others))
    return _is_replaced(words, others) and 2 * shared >= max(len(words), len(others))


def _is_replaced(one: Set[str], other: Set[str]) -> bool:
    return bool(one - other and other - one)
