"""A time counted from the day of writing, pasted on a later day."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from clinsts.export.pieces import Note
from clinsts.export.words import wording
from clinsts.report.leads.lead import Lead, as_in, days_between, pattern

# After this many days, the same thing may well have happened again.
_MOST_DAYS = 60


def stale_times(chart: Sequence[Note]) -> Iterator[Lead]:
    # For each wording, the first and the latest note of its present run.
    runs: dict[str, tuple[Note, Note]] = {}
    for note in chart:
        for piece in note.pieces:
            words = wording(piece.text)
            if not (time := _passing_time(words)):
                continue
            origin, latest = runs.get(words, (note, note))
            origin = origin if days_between(latest, note) <= _MOST_DAYS else note
            runs[words] = origin, note
            if days_between(origin, note) and latest is not note:
                yield Lead(piece, origin, f'"{time}", {as_in(origin, note)}')


@lru_cache(maxsize=65_536)
def _passing_time(words: str) -> str | None:
    """The words that make a statement true on one day only."""
    found = pattern("day_count").search(words)
    if not found and (found := pattern("relative_day").search(words)):
        is_event = pattern("one_off").search(words) and not pattern("not_asserted").search(words)
        found = found if is_event else None
    return found[0] if found and not pattern("dated").search(words) else None
