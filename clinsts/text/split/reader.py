"""Walk a note's blocks, opening and closing the headers that govern its snippets."""

from collections.abc import Sequence
from itertools import zip_longest

from clinsts.text.normalize.keys import folded_key
from clinsts.text.split import context, roles
from clinsts.text.split.allergies import is_whole_list, turns_away
from clinsts.text.split.chain import Chain
from clinsts.text.split.headings import Heading, stands_among_systems
from clinsts.text.split.layout import Block
from clinsts.text.split.lines import Ending, Opening
from clinsts.text.split.markers import marker_at
from clinsts.text.split.outline import Extent, Level, Outline
from clinsts.text.split.runs import recut
from clinsts.text.split.sentences import Sentence, is_label, sentences
from clinsts.text.split.snippet import Snippet
from clinsts.text.split.tables import Table


class NoteReader:
    def __init__(self, text: str, blocks: list[Block], run_together: set[str]) -> None:
        """`run_together` holds the keys of snippets that may stand with one space between them."""
        self._run_together = run_together
        self._text, self._blocks = text, blocks
        self._chain, self._outline, self._table = Chain(text), Outline(blocks[0]), Table()
        self._previous = self._content = blocks[0]  # the last block, and the last that is no rule

    def read(self) -> Chain:
        outline = self._outline
        for block, following in zip_longest(self._blocks, self._blocks[1:]):
            line = block.line
            if line.opening == Opening.RULE:
                self._add_rule(block, following)
                continue
            if outline.scope.is_bounded:
                outline.leave(block, self._previous)
            if outline.scope.frames and self._leaves_allergies(block, following):
                outline.close_innermost()
            if line.has_cells:
                self._add_row(block, following)
            elif line.heading and roles.is_header(line.heading, block, following):
                level = roles.header_level(line.heading)
                outline.close_for(line.heading, level, block, self._previous)
                self._add_header(block.start, block.end, line.heading, block, level, Extent.SECTION)
            else:
                self._add_sentences(block, following)
            self._previous = self._content = block
        return self._chain

    def _leaves_allergies(self, block: Block, following: Block | None) -> bool:
        scope, last = self._outline.scope, self._content
        return is_whole_list(scope, last) and turns_away(self._text, last, block, following)

    def _add_rule(self, block: Block, following: Block | None) -> None:
        """A rule underlines a header or a row, or else parts the note as a blank line does."""
        outline, above = self._outline, self._previous.line
        if following and (block.after_blank or not (above.heading or above.has_cells)):
            following.after_blank, self._previous = True, block
            if not outline.scope.frames:
                outline.close(Level.SUBSECTION)
        self._chain.add_header(block.start, block.end, outline.scope.path, outline.scope)

    def _add_header(
        self, start: int, end: int, heading: Heading, block: Block, level: int, extent: int
    ) -> None:
        outer = self._outline.scope
        self._outline.open(start, heading, block, level, extent, is_header=True)
        self._chain.add_header(start, end, self._outline.scope.path, outer)
        self._chain.forget_subject()

    def _add_sentences(self, block: Block, following: Block | None) -> None:
        outline = self._outline
        if block.line.is_date:
            outline.close(Level.TITLE)
        text = self._text[block.start : block.end]
        found = sentences(text)
        if ":" in text or self._run_together:
            self._add_each(found, text, block, following)
        else:
            self._chain.add_sentences(found, block, outline.scope, block.is_tail)
        if following and roles.may_lead(block, following) and not is_label(found[0]):
            self._open_lead_in(found, block, following)

    def _add_each(
        self, found: Sequence[Sentence], text: str, block: Block, following: Block | None
    ) -> None:
        """One at a time, as a sentence may have a label, or be several that were run together."""
        outline, add, is_tail = self._outline, self._chain.add_sentences, block.is_tail
        for sentence in found:
            if (traits := sentence[4]) and traits.label:
                self._add_labelled(sentence, traits.label, block, following, is_tail)
            elif self._run_together:
                for part, is_part_tail in recut(text, sentence, self._run_together):
                    add([part], block, outline.scope, is_tail or is_part_tail)
                    is_tail = False
            else:
                add([sentence], block, outline.scope, is_tail)
            is_tail = False

    def _add_labelled(
        self,
        sentence: Sentence,
        label: Heading,
        block: Block,
        following: Block | None,
        is_tail: bool,
    ) -> None:
        """A label with its answer on the line governs that line only."""
        outline, marker = self._outline, block.line.marker
        start, end = block.start + sentence[0], block.start + sentence[2]
        if not is_label(sentence):
            outline.close(Level.LABEL)
            self._chain.add_sentences([sentence], block, outline.scope, is_tail)
            if end < block.end or (following and following.indent > block.indent):
                outline.open(start, label, block, Level.LABEL, Extent.LINE)
            return
        if stands_among_systems(label) and outline.is_in_examination():
            outline.close(Level.LABEL)
            self._add_header(start, end, label, block, Level.LABEL, Extent.LINE)
            return
        if start == block.start or not self._chain.snippets[-1].is_header:
            outline.close(Level.LINE_HEADER)
        stands_out = block.after_blank or label.is_shouted
        if start == block.start and not marker and (stands_out or outline.scope.frames):
            outline.close_for(label, Level.SECTION, block, self._previous)
        extent = roles.label_extent(label, block, following)
        self._add_header(start, end, label, block, Level.LINE_HEADER, extent)

    def _open_lead_in(self, found: Sequence[Sentence], block: Block, following: Block) -> None:
        text, offset, outline = self._text, block.start, self._outline
        first = text[offset + found[0][1] : offset + found[0][2]]
        last = text[offset + found[-1][1] : block.end]
        if not (lead := roles.lead_in(block, following, first, last, block is self._blocks[0])):
            return
        heading, level, extent = lead
        replaced = Level.TITLE if level == Level.TITLE else Level.LINE_HEADER
        if (
            block.after_blank
            and block.line.heading
            and heading.is_shouted
            and not outline.scope.frames
        ):
            replaced = Level.SUBSECTION
        outline.close_for(heading, replaced, block, self._previous)
        introduces = block.line.ending == Ending.COLON or block.line.is_date
        outline.open(offset + (found[-1][0] if introduces else 0), heading, block, level, extent)
        if introduces:
            self._chain.forget_subject()

    def _add_row(self, block: Block, following: Block | None) -> None:
        text, start, end, scope = self._text, block.start, block.end, self._outline.scope
        if not (self._previous.line.has_cells or self._previous.indent > block.indent):
            self._table = Table()
        marker = marker_at(text, start) if block.line.marker else None
        body = marker.end() if marker else start
        key = folded_key(text[body:end])
        parent, within = scope.start, context.within(scope, key, False)
        is_ruled = following is not None and following.line.opening == Opening.RULE
        if titles := self._table.add(text[start - block.indent : end], start, not marker, is_ruled):
            parent, within = self._table.start, context.after(within, folded_key(titles), titles)
        self._chain.add_row(
            Snippet(start, end, body, False, scope.path, parent, within, block.is_tail), key
        )
