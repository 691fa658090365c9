"""Track the headers and lead-ins that are in force while a note is split."""

from enum import IntEnum
from typing import NamedTuple

from clinsts.text.split.blocks import Block
from clinsts.text.split.headings import Heading, shorten
from clinsts.text.split.snippet import PLAIN, Context

_DEEPEST = 12


class Level(IntEnum):
    SECTION = 0
    SIDE = 1  # RIGHT LEG
    SUBSECTION = 2
    TITLE = 3  # no header: a problem's name, a date line, a line that leads into a list
    ITEM = 4  # a list item with items under it
    LABEL = 5  # a label with its answer on the line


class Reach(IntEnum):
    """What ends a scope, beside the next one of its level."""

    SECTION = 0  # nothing
    PARAGRAPH = 1  # a blank line
    LIST = 2  # a line that is neither an item nor indented
    ITEM = 3  # the next item of its own list
    LINE = 4  # any line that is not indented


class Scope(NamedTuple):
    """One header or lead-in, with all that is in force under it."""

    start: int | None = None
    level: int = -1
    reach: Reach = Reach.SECTION
    block: Block | None = None
    heading: Heading | None = None
    path: tuple[str, ...] = ()
    frames: tuple[str, ...] = ()
    context: Context = PLAIN
    is_past: bool = False


class Outline:
    def __init__(self) -> None:
        self.scope = Scope()
        self._outer: list[Scope] = []

    def leave(self, block: Block, previous: Block) -> None:
        """Close the scopes that end before a block."""
        while self.scope.reach and _ends_before(self.scope, block, previous):
            self.scope = self._outer.pop()

    def close(self, level: int) -> None:
        while self.scope.level >= level:
            self.scope = self._outer.pop()

    def open(
        self,
        start: int,
        heading: Heading,
        block: Block,
        level: int,
        reach: Reach,
        is_header: bool = False,
    ) -> None:
        if len(self._outer) > _DEEPEST:
            self.scope = self._outer.pop()
        outer = self.scope
        frames, context = outer.frames, outer.context
        if heading.frames or heading.binding or heading.topic:
            frames = tuple(sorted({*frames, *heading.frames, heading.binding} - {""}))
            topic = " / ".join(filter(None, (context.topic, heading.topic)))
            context = Context(
                " / ".join(frames), topic, shorten(f"{context.lead} {heading.name}:".lstrip())
            )
        path = (*outer.path, heading.name) if is_header else outer.path
        self._outer.append(outer)
        self.scope = Scope(
            start,
            level,
            reach,
            block,
            heading,
            path,
            frames,
            context,
            outer.is_past or heading.is_past,
        )

    def header_level(
        self, heading: Heading, level: Level, block: Block, previous: Block | None
    ) -> int:
        """Lower a header that the layout puts inside one that gives it meaning."""
        scopes = [*self._outer[1:], self.scope] if self._outer else []
        for outer, inner in zip(scopes, [*scopes[1:], None], strict=False):
            above = outer.block
            if outer.level < level or above is None or outer.heading is None:
                continue
            if outer.heading.is_neutral and block.indent <= above.indent:
                break
            if outer.level > Level.TITLE:
                break
            stands_out = (above.after_blank and not block.after_blank and above.start > 0) or (
                outer.heading.name.isupper() and not heading.name.isupper()
            )
            is_first = above is previous or (
                inner is not None
                and inner.block is not None
                and inner.level == outer.level + 1
                and inner.heading is not None
                and inner.heading.is_neutral
            )
            if 0 < block.indent - above.indent < 12 or (
                is_first and (stands_out or outer.level == Level.SIDE and not heading.binding)
            ):
                level = outer.level + 1  # type: ignore[assignment]
            else:
                break
        return level


def _ends_before(scope: Scope, block: Block, previous: Block) -> bool:
    opener = scope.block
    assert opener
    if block.indent > opener.indent:
        return False
    marker, own = block.line.marker, opener.line.marker
    if scope.reach == Reach.LINE or (marker == "#" and scope.level >= Level.TITLE and own == "#"):
        return True
    if scope.reach == Reach.PARAGRAPH:
        return (block.after_blank and previous is not opener) or marker == "#"
    if scope.reach == Reach.LIST:
        return not marker or marker == "#"
    return not marker or marker == own or marker == "#" or block.indent < opener.indent
