"""Find the items that an earlier list had and a later one lacks."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta

from clinsts.export.lists import HOME_MEDICATIONS, MEDICATIONS, Item, ItemList, lists_of
from clinsts.export.pieces import Note, Piece
from clinsts.export.words import body, drugs_in, phrases, subject_words, wording

# How many earlier lists of a kind are searched for a comparable one.
_MOST_LISTS = 20
_SAME_EPISODE = timedelta(days=14)


def dropped_items(chart: Sequence[Note]) -> Iterator[tuple[ItemList, list[Item]]]:
    """Each list of one patient's notes, with what it has lost since the last comparable one."""
    history: dict[str, list[ItemList]] = defaultdict(list)
    told: set[Item] = set()
    for note in chart:
        lists = lists_of(note)
        for kind, later in lists.items():
            earlier = history[kind] or (history[HOME_MEDICATIONS] if kind == MEDICATIONS else [])
            lost = _lost_since(earlier[-_MOST_LISTS:], later)
            # An item leaves its own type of note once, and all the others once.
            news = (i for i in lost if i not in told or _same(i.piece.note.type, note.type))
            items = distinct(news)
            told.update(items)
            yield later, items
        for kind, later in lists.items():
            if not _only_defers(later):
                history[kind].append(later)


def missing(earlier: ItemList, later: ItemList) -> list[Item]:
    """The items of `earlier` that `later` neither repeats, rewords nor changes."""
    now = {wording(piece.text) for piece in later.pieces}
    absent = [piece for piece in earlier.pieces if wording(piece.text) not in now]
    if not absent:
        return []
    # A line that is word for word one earlier item cannot also stand for another.
    before = {wording(piece.text) for piece in earlier.pieces}
    free = [piece for piece in later.pieces if wording(piece.text) not in before]
    moved = _moved(earlier, later)
    successors = _successors(earlier.note, free + moved)
    free += filter(_is_order, moved)
    if earlier.kind in (MEDICATIONS, HOME_MEDICATIONS):
        # A pharmacy lists a drug once for the ward and again for home. One line keeps it there.
        free += (piece for piece in later.pieces if drugs_in(piece.text))
    lost: list[Item] = []
    for piece in absent:
        items = earlier.items[piece]
        linked = successors.get(piece.first, [])
        lost += (item for item in items if not _lives_on(item, free, linked, len(items) == 1))
    return lost


def distinct(items: Iterable[Item]) -> list[Item]:
    first: dict[str, Item] = {}
    for item in items:
        first.setdefault(wording(item.text), item)
    return list(first.values())


def _lost_since(history: Sequence[ItemList], later: ItemList) -> Iterator[Item]:
    """Compare with the last list of the same type of note, and a later one that this carries on.

    A consultant's plan is neither, and so drops nothing from the ward's.
    """
    carried_on = False
    for earlier in reversed(history):
        same_type = _same(earlier.note.type, later.note.type)
        if carried_on and not (same_type and _is_recent(earlier.note, later.note)):
            continue
        lost = missing(earlier, later)
        if same_type and not lost and earlier.pieces:
            return
        count = sum(map(len, earlier.items.values()))
        if len(lost) < count:
            comparable = same_type or 2 * len(lost) <= count
        else:
            same_hand = same_type and _same(earlier.note.author, later.note.author)
            comparable = same_hand and not _defers(later)
        if comparable:
            yield from lost
            if same_type:
                return
            carried_on = True


def _moved(earlier: ItemList, later: ItemList) -> list[Piece]:
    """What the later note says outside its list, unless the earlier one said so there too."""
    listed = {*earlier.pieces, *later.pieces}
    beside = {wording(piece.text) for piece in earlier.note.pieces if piece not in listed}
    return [p for p in later.note.pieces if p not in listed and wording(p.text) not in beside]


def _is_order(piece: Piece) -> bool:
    """A drug and then an amount, unlike a drug in the story."""
    opening = body(piece.text).split()[:2]
    return any(map(str.isdigit, body(piece.text))) and bool(drugs_in(" ".join(opening)))


def _successors(earlier: Note, pieces: list[Piece]) -> dict[Piece, list[Piece]]:
    """The pieces, by the first statement of what their sources lead back to."""
    successors = defaultdict(list)
    for piece in pieces:
        step = piece
        while step.source and step.note.place > earlier.place:
            step = step.source
            successors[step.first].append(piece)
    return successors


def _lives_on(item: Item, free: list[Piece], linked: list[Piece], is_whole: bool) -> bool:
    if drugs := drugs_in(item.text):
        if any(drugs & drugs_in(piece.text) for piece in free + linked):
            return True
        # "Continue antibiotics" may stand for a drug, and "Continue aspirin" for no other.
        return is_whole and any(not drugs_in(piece.text) for piece in linked)
    if linked and is_whole:
        return True
    words = subject_words(item.text)
    label = item.text.partition(":")[0].casefold() + ":"
    return any(
        2 * len(words & subject_words(piece.text)) >= len(words)
        or wording(piece.text).startswith(label)
        for piece in free + linked
    )


def _defers(later: ItemList) -> bool:
    return any(phrases("defers").search(piece.text) for piece in later.pieces)


def _only_defers(later: ItemList) -> bool:
    return len(later.pieces) == 1 and _defers(later) and not drugs_in(later.pieces[0].text)


def _is_recent(earlier: Note, later: Note) -> bool:
    if earlier.timestamp is None or later.timestamp is None:
        return True
    return later.timestamp - earlier.timestamp <= _SAME_EPISODE


def _same(one: str | None, other: str | None) -> bool:
    return (one or "").casefold() == (other or "").casefold()
