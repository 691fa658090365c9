"""Old text that was pasted back after a later note had changed it."""

from collections.abc import Iterator, Sequence

from clinsts.export.pieces import Note, Piece
from clinsts.export.words import subject_words, wording
from clinsts.report.leads.lead import Lead

_LEAST_WORDS = 3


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
            if in_turn and not both and _is_one_subject(piece, replaced):
                reason = f"as in note {origin.id}, though note {replaced.note.id} had changed it"
                yield Lead(piece, origin, reason, replaced=replaced)


def _is_one_subject(piece: Piece, replaced: Piece) -> bool:
    """A short answer comes back by chance, and need not be to the same question."""
    shared = subject_words(piece.text) & subject_words(replaced.text)
    return len(wording(piece.text).split()) >= _LEAST_WORDS and bool(shared)
