"""Walk a note's blocks, and make snippets of them under the headers in force."""

from itertools import zip_longest

from clinsts.text.normalize.keys import folded_key
from clinsts.text.split import context, roles
from clinsts.text.split.headings import Heading
from clinsts.text.split.layout import Block
from clinsts.text.split.lines import Ending, Opening
from clinsts.text.split.markers import marker_at
from clinsts.text.split.outline import Extent, Level, Outline
from clinsts.text.split.sentences import Sentence, Words, sentences
from clinsts.text.split.snippet import PLAIN, Context, Snippet
from clinsts.text.split.tables import Table

_NO_WORDS = Words("")


class NoteReader:
    def __init__(self, text: str, blocks: list[Block]) -> None:
        self.keys: list[str] = []  # of the snippets that can stand alone
        self._text, self._blocks = text, blocks
        self._snippets: list[Snippet] = []
        self._outline, self._table = Outline(blocks[0]), Table()
        self._previous = blocks[0]
        # The last sentence with a subject of its own, which it lends to those that have none.
        self._subject: Snippet | None = None
        self._subject_words = _NO_WORDS
        self._lent: tuple[Snippet | None, Context] = None, PLAIN

    def read(self) -> list[Snippet]:
        outline = self._outline
        for block, following in zip_longest(self._blocks, self._blocks[1:]):
            line = block.line
            if line.opening is Opening.RULE:
                self._add_rule(block, following)
                continue
            if outline.scope.extent:
                outline.leave(block, self._previous)
            if line.has_cells:
                self._add_row(block, following)
            else:
                self._table.end()
                if line.heading and roles.is_header(line.heading, block, following):
                    self._add_header(line.heading, block)
                else:
                    self._add_sentences(block, following)
            self._previous = block
        return self._snippets

    def _add_rule(self, block: Block, following: Block | None) -> None:
        """A rule underlines a header or a row, or else parts the note as a blank line does."""
        outline, above = self._outline, self._previous.line
        if following and (block.after_blank or not (above.heading or above.has_cells)):
            following.after_blank, self._previous = True, block
            if not outline.scope.frames:
                outline.close(Level.SUBSECTION)
        start, path = block.start, outline.scope.path
        self._snippets.append(Snippet(start, block.end, start, True, path, None, PLAIN, False))

    def _add_header(self, heading: Heading, block: Block) -> None:
        level = roles.header_level(heading)
        self._outline.close_for(heading, level, block, self._previous)
        self._open_header(block.start, block.end, heading, block, level, Extent.SECTION)

    def _add_line_header(
        self, start: int, end: int, heading: Heading, block: Block, following: Block | None
    ) -> None:
        """A section's label with its text on the line, which is all that it governs."""
        outline = self._outline
        stands_out = block.after_blank or (heading.name.isupper() and len(heading.name) > 4)
        if not self._snippets or not self._snippets[-1].is_header or start == block.start:
            outline.close(Level.LINE_HEADER)
        if start == block.start and not block.line.marker and (stands_out or outline.scope.frames):
            outline.close_for(heading, Level.SECTION, block, self._previous)
        goes_on = following and following.line.number == 2 and not block.line.marker
        extent = Extent.LIST if goes_on else Extent.LINE
        self._open_header(start, end, heading, block, Level.LINE_HEADER, extent)

    def _open_header(
        self, start: int, end: int, heading: Heading, block: Block, level: Level, extent: Extent
    ) -> None:
        outer = self._outline.scope
        self._outline.open(start, heading, block, level, extent, is_header=True)
        path = self._outline.scope.path
        self._snippets.append(
            Snippet(start, end, start, True, path, outer.start, outer.context, False)
        )
        self._subject = None

    def _add_sentences(self, block: Block, following: Block | None) -> None:
        outline, snippets, offset, line = self._outline, self._snippets, block.start, block.line
        is_first = not snippets or (
            snippets[-1].is_header
            and snippets[-1].start >= self._previous.start
            and self._previous.line.opening is not Opening.RULE
        )
        if line.is_date:
            outline.close(Level.TITLE)
        found, is_tail = sentences(self._text[offset : block.end]), block.is_tail
        for start, body, end, words in found:
            key, label, is_header, lacks_subject, _ = words
            if label:
                if is_header:
                    self._add_line_header(offset + start, offset + end, label, block, following)
                    continue
                outline.close(Level.LABEL)
            if lacks_subject or key.startswith(self._subject_words.lends):
                self._add_dependant(offset + start, offset + body, offset + end, block, is_tail)
            else:
                scope = outline.scope
                within = (
                    context.within(scope, key, self._subject is not None and start > 0)
                    if scope.frames or scope.is_past
                    else scope.context
                )
                self._subject = Snippet(
                    offset + start,
                    offset + end,
                    offset + body,
                    False,
                    scope.path,
                    scope.start,
                    within,
                    is_tail,
                )
                self._subject_words = words
                snippets.append(self._subject)
                self.keys.append(key)
            is_tail = False
            if label and (
                offset + end < block.end or (following and following.indent > block.indent)
            ):
                outline.open(offset + start, label, block, Level.LABEL, Extent.LINE)
        may_lead = (
            line.heading
            or line.marker
            or line.ending is Ending.COLON
            or line.opening >= Opening.OPENER
        )
        if following and may_lead and not found[0][3].is_header:
            self._open_lead_in(block, following, found, is_first)

    def _add_dependant(self, start: int, body: int, end: int, block: Block, is_tail: bool) -> None:
        """Add a snippet that has no subject of its own."""
        scope, subject = self._outline.scope, self._subject
        if subject is None:
            parent, lent = scope.start, context.under_heading(scope)
        else:
            if self._lent[0] is not subject:
                words = self._text[subject.body_start : subject.end]
                self._lent = subject, context.after(subject.context, self._subject_words.key, words)
            parent, lent = subject.start, self._lent[1]
            # "warfarin 5 mg⏎Held since Monday" may be one statement.
            is_unstopped = self._snippets[-1] is subject and self._text[subject.end - 1] not in ".!"
            is_tail |= is_unstopped and start == body and not block.after_blank
        self._snippets.append(Snippet(start, end, body, False, scope.path, parent, lent, is_tail))

    def _open_lead_in(
        self, block: Block, following: Block, found: list[Sentence], is_first: bool
    ) -> None:
        text, offset = self._text, block.start
        first, last = (
            text[offset + found[0][1] : offset + found[0][2]],
            text[offset + found[-1][1] : block.end],
        )
        if lead := roles.lead_in(block, following, first, last, is_first):
            heading, level, extent = lead
            self._outline.close_for(
                heading,
                Level.TITLE if level is Level.TITLE else Level.LINE_HEADER,
                block,
                self._previous,
            )
            start = offset + (found[-1][0] if block.line.ending is Ending.COLON else 0)
            self._outline.open(start, heading, block, level, extent)
            if block.line.ending is Ending.COLON or block.line.is_date:
                self._subject = None

    def _add_row(self, block: Block, following: Block | None) -> None:
        text, start, end, scope = self._text, block.start, block.end, self._outline.scope
        marker = marker_at(text, start) if block.line.marker else None
        body = marker.end() if marker else start
        key = folded_key(text[body:end])
        parent, within = scope.start, context.within(scope, key, False)
        is_ruled = following is not None and following.line.opening is Opening.RULE
        if titles := self._table.add(text[start - block.indent : end], start, not marker, is_ruled):
            parent, within = self._table.start, context.after(within, folded_key(titles), titles)
        self._subject = Snippet(start, end, body, False, scope.path, parent, within, block.is_tail)
        self._subject_words = Words(key)
        self._snippets.append(self._subject)
        self.keys.append(key)
