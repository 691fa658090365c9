"""Word the marker that stands for a run of hidden snippets."""

from collections.abc import Mapping, Sequence

from clinsts.export.lists import Item
from clinsts.export.pieces import Piece

_SOURCES_NAMED = 2


def marker(
    run: Sequence[Piece],
    holders: Mapping[Piece, Piece | None],
    lacks: Sequence[Item] = (),
    is_section: bool = False,
) -> str:
    """`is_section` says that nothing else is left of the run's section, or of its note."""
    cited = [holder for piece in run if (holder := holders[piece])]
    notes = dict.fromkeys(holder.note for holder in cited)
    names = ["text above" if note is run[0].note else f"note {note.id}" for note in notes]
    words = ", ".join(names[:_SOURCES_NAMED])
    if len(names) > _SOURCES_NAMED:
        words += f" +{len(names) - _SOURCES_NAMED}"
    if lacks:
        words += "; not listed here: " + "; ".join(one_line(item.text) for item in lacks)
    elif is_section and _say_more(cited):
        words += " in part"
    return f"[repeats {words}]"


def one_line(text: str) -> str:
    return " ".join(text.split()).rstrip(".")


def _say_more(cited: list[Piece]) -> bool:
    """Whether the sections that hold these pieces state anything else."""
    said = {piece.first for piece in cited}
    sections = {(piece.note, *(piece.path or ())) for piece in cited}
    return any(
        not piece.is_header and piece.first not in said and (note, *(piece.path or ())) in sections
        for note in {piece.note for piece in cited}
        for piece in note.pieces
    )
