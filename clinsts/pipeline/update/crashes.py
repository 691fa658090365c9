"""Find the notes that crash a step, and decide their pieces without them.

The search halves a piece again and again, through the same executor and steps. So it finds a note
that kills its worker as well as one that raises, and one that only crashes beside an earlier note.
"""

from collections.abc import Callable, Generator, Iterator, Sequence
from functools import partial
from typing import Any

import pyarrow as pa

from clinsts.notes.order import in_order
from clinsts.pipeline.executor.base import Crash, Executor, Step
from clinsts.pipeline.executor.progress import logger
from clinsts.pipeline.update.reconcile import NAMING_COLUMNS
from clinsts.pipeline.update.work import Piece, Work

CRASHED = "the note is stored without snippets, as deciding it led to {}"
# More than these is no fault of the notes.
_MOST_NOTES_IN_A_PIECE = 4
_MOST_PIECES, _MOST_SHARE_OF_PIECES = 8, 0.01

Search = Generator[Work, Work | Crash, Work]


def decide_pieces(
    executor: Executor, steps: Sequence[Step], threads: int, pieces: Sequence[Piece], run_id: str
) -> Iterator[Work]:
    """The first step is the one that finds a piece's notes."""

    def run(works: list[Work]) -> Iterator[tuple[int, Any]]:
        for index, outcome in executor.outcomes(steps, works, threads):
            if not isinstance(outcome, Work | Crash):
                raise outcome
            yield index, outcome

    crashed, decided, crash = [], 0, None
    for index, outcome in run([Work.on(piece, run_id) for piece in pieces]):
        if isinstance(outcome, Work):
            decided += outcome.tally.notes["decided"]
            yield outcome
            continue
        crashed.append(pieces[index])
        crash = outcome
        if len(crashed) > _MOST_PIECES + _MOST_SHARE_OF_PIECES * len(pieces):
            raise crash
    if crash is None:
        return
    listed = executor.map(partial(_list_notes, steps[0]), [Work.on(p, run_id) for p in crashed])
    searches = [_search(p, notes, run_id) for p, notes in zip(crashed, listed, strict=True)]
    mended = list(_side_by_side(searches, run))
    if not decided and not any(work.tally.notes["decided"] for work in mended):
        # With no note that passed, the step itself may be broken.
        raise crash
    yield from mended


def _list_notes(first: Step, work: Work) -> list[dict[str, Any]]:
    notes = first.apply(work).table
    return [] if notes is None else in_order(notes).select(NAMING_COLUMNS).to_pylist()


def _side_by_side(
    searches: list[Search], run: Callable[[list[Work]], Iterator[tuple[int, Any]]]
) -> Iterator[Work]:
    trials = {search: next(search) for search in searches}
    while trials:
        searches = list(trials)
        for index, outcome in run(list(trials.values())):
            try:
                trials[searches[index]] = searches[index].send(outcome)
            except StopIteration as end:
                del trials[searches[index]]
                yield end.value


def _search(piece: Piece, notes: list[dict[str, Any]], run_id: str) -> Search:
    """Yields trials and is sent their outcomes. The files that a trial writes are never used."""
    ids = frozenset(note["note_id"] for note in notes)
    aside: list[tuple[dict[str, Any], Crash]] = []

    def trial(kept: list[dict[str, Any]]) -> Work:
        return Work.on(piece, run_id, ids - {note["note_id"] for note in kept})

    while isinstance(outcome := (yield trial(notes)), Crash):
        if not notes or len(aside) == _MOST_NOTES_IN_A_PIECE:
            raise outcome
        sound, crashing = 0, len(notes)
        while crashing - sound > 1:
            middle = (sound + crashing) // 2
            if isinstance((yield trial(_with_history(notes, sound, middle))), Crash):
                crashing = middle
            else:
                sound = middle
        # A worker that died for another reason, such as memory, must not convict a note.
        crash = yield trial(_with_history(notes, sound, crashing))
        if not isinstance(crash, Crash):
            raise outcome
        logger.warning("a note is set aside, and named in rejects, after %s", crash)
        aside.append((notes.pop(sound), crash))
    for note, crash in aside:
        cause = str(crash).partition(",")[0]
        outcome.rejects.add_notes(pa.Table.from_pylist([note]), CRASHED.format(cause))
    return outcome


def _with_history(notes: list[dict[str, Any]], start: int, end: int) -> list[dict[str, Any]]:
    patient = notes[start]["patient_id"]
    return [note for note in notes[:start] if note["patient_id"] == patient] + notes[start:end]
