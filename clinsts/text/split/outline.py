"""Track the headers and lead-ins that are in force while a note is split."""

from dataclasses import dataclass

from clinsts.text.split.headings import Heading, lists_systems, shorten
from clinsts.text.split.layout import Block
from clinsts.text.split.lines import Ending, Opening
from clinsts.text.split.snippet import PLAIN, Context

_DEEPEST = 12
_CENTRED = 12  # a header indented further is not inside anything


class Level:
    """A scope is closed by the next one of its level or a higher one."""

    NOTE = 0
    SECTION = 1
    SIDE = 2  # RIGHT LEG
    SUBSECTION = 3
    TITLE = 4  # no header: a problem's name, a date line, a line that leads into a list
    ITEM = 5  # a list item with items under it
    LINE_HEADER = 6  # a section's label with its text on the line
    LABEL = 7  # any other label


class Extent:
    """What else closes a scope. Nothing that is indented under it does, except for the last two."""

    SECTION = 0  # nothing
    PARAGRAPH = 1  # a blank line
    LIST = 2  # a line that is no item
    ITEM = 3  # the next item of its own list
    INDENT = 4  # any line
    LINE = 5  # any line, and a blank one before an indented one
    LABELS = 6  # as LINE, but no line that opens with a label


@dataclass(slots=True)
class Scope:
    """One header or lead-in, with all that is in force under it."""

    start: int | None
    level: int
    extent: int
    block: Block
    heading: Heading | None = None
    path: tuple[str, ...] = ()
    frames: tuple[str, ...] = ()
    context: Context = PLAIN
    is_past: bool = False
    is_bounded: bool = False  # it, or one that it stands in, has an extent
    around: Context = PLAIN  # what would be in force without it


class Outline:
    def __init__(self, first: Block) -> None:
        self.scope = Scope(None, Level.NOTE, Extent.SECTION, first)
        self._outer: list[Scope] = []
        self._first = first
        self._holder: Scope | None = None  # a title that has headers under it

    def leave(self, block: Block, previous: Block) -> None:
        """Close the scopes that end before a block."""
        while self.scope.is_bounded:
            bounded = self.scope
            if not bounded.extent:
                bounded = next(scope for scope in reversed(self._outer) if scope.extent)
            if not _ends_before(bounded, block, previous):
                return
            self.scope = self._outer.pop()

    def is_in_examination(self) -> bool:
        """Whether the nearest header, but for labels, is an examination's with no side or frame."""
        scopes = (self.scope, *reversed(self._outer))
        scope = next(each for each in scopes if each.level < Level.LABEL)
        return scope.heading is not None and lists_systems(scope.heading) and not scope.frames

    def close_innermost(self) -> None:
        self.scope = self._outer.pop()

    def close(self, level: int) -> None:
        while self.scope.level >= level:
            self.scope = self._outer.pop()

    def close_for(self, heading: Heading, level: int, block: Block, previous: Block) -> None:
        """Close the scopes that a new one of this level replaces, unless it is laid out inside."""
        while self._outer and (self.scope.level >= level or _is_outdented(self.scope, block)):
            if self._holds(heading, block, previous):
                return
            self.scope = self._outer.pop()

    def open(
        self,
        start: int,
        heading: Heading,
        block: Block,
        level: int,
        extent: int,
        is_header: bool = False,
    ) -> None:
        if len(self._outer) > _DEEPEST:
            self.scope = self._outer.pop()
        outer = self.scope
        frames, context = outer.frames, outer.context
        if not heading.is_neutral:
            frames = tuple(sorted({*frames, *heading.frames, heading.binding} - {""}))
            topic = " / ".join(filter(None, (context.topic, heading.topic)))
            lead = shorten(f"{context.lead} {heading.name}:".lstrip())
            context = Context(" / ".join(frames), topic, lead)
        path = (*outer.path, heading.name) if is_header else outer.path
        is_past = outer.is_past or heading.is_past
        self._outer.append(outer)
        if level < outer.level:
            level = outer.level
        is_bounded = outer.is_bounded or extent != Extent.SECTION
        self.scope = Scope(
            start, level, extent, block, heading, path, frames, context, is_past, is_bounded,
            outer.context,
        )  # fmt: skip

    def _holds(self, heading: Heading, block: Block, previous: Block) -> bool:
        scope = self.scope
        opener, outer = scope.block, scope.heading
        if scope.level >= Level.LINE_HEADER or outer is None:
            return False
        if 0 < block.indent - opener.indent < _CENTRED:
            return True
        if opener.line.is_date:  # at the head of a note, it is only the note's date
            return opener is not self._first and not heading.binding
        if outer.is_neutral or not (opener is previous or scope is self._holder):
            return False
        is_set_off = opener.after_blank and not block.after_blank and opener is not self._first
        is_louder = outer.name.isupper() and not heading.name.isupper()
        is_side = bool(outer.binding) and not heading.binding and opener is previous
        if holds := is_set_off or is_louder or is_side:
            self._holder = scope
        return holds


def _is_outdented(scope: Scope, block: Block) -> bool:
    return block.indent < scope.block.indent < _CENTRED and not scope.frames


def _ends_before(scope: Scope, block: Block, previous: Block) -> bool:
    opener, marker = scope.block, block.line.marker
    if scope.extent == Extent.LABELS and block.line.opening == Opening.LABEL:
        return False
    if block.indent > opener.indent:
        return scope.extent >= Extent.LINE and block.after_blank
    if scope.extent >= Extent.INDENT or marker == "#":
        return not (
            previous is opener and opener.line.ending == Ending.COLON and not opener.line.marker
        )
    is_parted = block.after_blank and previous is not opener
    if scope.extent == Extent.PARAGRAPH:
        return is_parted
    if scope.extent == Extent.LIST:
        return not marker
    if marker:
        return marker == opener.line.marker or block.indent < opener.indent
    is_introduced = opener.line.ending == Ending.COLON or opener.line.marker == "#"
    return is_parted or not is_introduced or (previous is not opener and bool(previous.line.marker))
