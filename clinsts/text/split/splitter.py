"""Split one patient's notes, in order."""

from clinsts.text.normalize.keys import folded_key
from clinsts.text.split import context, roles, tables
from clinsts.text.split.blocks import Block, blocks
from clinsts.text.split.headings import Form, Heading
from clinsts.text.split.layout import Layout, read_layout
from clinsts.text.split.lines import Opening
from clinsts.text.split.markers import marker_at
from clinsts.text.split.outline import Level, Outline, Reach
from clinsts.text.split.sentences import SENTENCES, Sentence
from clinsts.text.split.snippet import PLAIN, Context, Snippet
from clinsts.text.split.subjects import means_relative


class Splitter:
    """Remembers the snippets of earlier notes, to cut the same words the same way again."""

    def __init__(self) -> None:
        self._known: set[str] = set()

    def split(self, note: str) -> list[Snippet]:
        layout = read_layout(note)
        reader = _NoteReader(layout)
        reader.read(blocks(layout, self._known))
        self._known.update(reader.keys)
        return reader.snippets

    def copy(self) -> "Splitter":
        twin = Splitter()
        twin._known = self._known.copy()
        return twin


def split(note: str) -> list[Snippet]:
    return Splitter().split(note)


class _NoteReader:
    def __init__(self, layout: Layout) -> None:
        self.text = layout.text
        self.snippets: list[Snippet] = []
        self.keys: list[str] = []
        self._outline = Outline()
        self._previous: Block | None = None
        self._subject: tuple[Snippet, str] | None = None  # the last sentence that has one
        self._borrowed: Context | None = None  # the context that it lends
        self._titles: tuple[int, list[tables.Cell]] | None = None

    def read(self, found: list[Block]) -> None:
        for block, following in zip(found, [*found[1:], None], strict=False):
            if block.line.opening == Opening.RULE:
                scope = self._outline.scope
                self.snippets.append(
                    Snippet(
                        block.start, block.end, block.start, True, scope.path, None, PLAIN, False
                    )
                )
                continue
            if self._previous:
                self._outline.leave(block, self._previous)
            if block.line.has_cells:
                self._add_row(block, following)
            elif block.line.heading and roles.is_header(block, following):
                self._titles = None
                self._add_header(block, block.line.heading)
            else:
                self._titles = None
                self._add_sentences(block, following)
            self._previous = block

    def _add_header(self, block: Block, heading: Heading) -> None:
        outline = self._outline
        if not self.snippets and heading.binding and heading.form == Form.PART:
            heading = heading._replace(binding="")
        level = outline.header_level(heading, roles.header_level(heading), block, self._previous)
        outline.close(level)
        self._open_header(block.start, block.end, heading, block, level, Reach.SECTION)

    def _open_header(
        self, start: int, end: int, heading: Heading, block: Block, level: int, reach: Reach
    ) -> None:
        outer = self._outline.scope
        self._outline.open(start, heading, block, level, reach, is_header=True)
        path = self._outline.scope.path
        self.snippets.append(
            Snippet(start, end, start, True, path, outer.start, outer.context, False)
        )
        self._subject = None

    def _add_sentences(self, block: Block, following: Block | None) -> None:
        outline, offset = self._outline, block.start
        sentences = SENTENCES[self.text[offset : block.end]]
        opens_section = bool(self.snippets) and self.snippets[-1].is_header
        if block.line.is_date or (block.line.marker == "#" and outline.scope.level >= Level.TITLE):
            outline.close(Level.TITLE)
        is_tail, last = block.is_tail, sentences[-1]
        for sentence in sentences:
            label = sentence.label
            if label and sentence.is_header:
                self._add_label(sentence, label, block, following)
                continue
            if label and outline.scope.level > Level.LABEL:
                outline.close(Level.LABEL + 1)
            self._add(sentence, offset, is_tail)
            is_tail = False
            if label and (sentence is not last or (following and following.indent > block.indent)):
                outline.open(offset + sentence.start, label, block, Level.LABEL + 1, Reach.LINE)
        if (
            following
            and not sentences[0].is_header
            and (block.line.heading or block.line.marker or last.key[-1] == ":")
        ):
            words = self.text[offset + last.body : block.end]
            body = self.text[offset + sentences[0].body : offset + sentences[0].end]
            if lead := roles.lead_in(block, following, words, body, opens_section):
                heading, level, reach = lead
                outline.close(
                    Level.TITLE
                    if level == Level.TITLE and not self._is_nested(block)
                    else Level.LABEL
                )
                start = offset + (last.start if last.key[-1] == ":" else 0)
                outline.open(start, heading, block, level, reach)
                self._subject = None

    def _is_nested(self, block: Block) -> bool:
        scope = self._outline.scope
        return scope.block is not None and (
            scope.block.indent < block.indent
            or (scope.block.line.is_date and not block.line.is_date)
        )

    def _add_label(
        self, sentence: Sentence, label: Heading, block: Block, following: Block | None
    ) -> None:
        """A section's label with its text on the line, which is all that it governs."""
        outline, line = self._outline, block.line
        stands_out = label.name.isupper() and len(label.name) > 4 or block.after_blank
        if not line.marker and (stands_out or outline.scope.frames) and not self._is_nested(block):
            outline.close(Level.SECTION)
        elif (
            outline.scope.block is block
            and outline.scope.level >= Level.LABEL
            and not self.snippets[-1].is_header
        ):
            outline.close(Level.LABEL)
        goes_on = following and following.line.number == 2 and not line.marker
        reach = Reach.LIST if goes_on else Reach.LINE
        start = block.start
        self._open_header(
            start + sentence.start, start + sentence.end, label, block, Level.LABEL, reach
        )

    def _add(self, sentence: Sentence, offset: int, is_tail: bool) -> None:
        scope, key, subject = self._outline.scope, sentence.key, self._subject
        parent = scope.start
        borrows = sentence.lacks_subject or (subject and means_relative(key, subject[1]))
        if not borrows:
            found = context.within(scope, key)
        elif subject is None:
            found = context.under_heading(scope)
        else:
            parent = subject[0].start
            if self._borrowed is None:
                words = self.text[subject[0].body_start : subject[0].end]
                self._borrowed = context.after(subject[0].context, subject[1], words)
            found = self._borrowed
        snippet = Snippet(
            offset + sentence.start,
            offset + sentence.end,
            offset + sentence.body,
            False,
            scope.path,
            parent,
            found,
            is_tail,
        )
        self.snippets.append(snippet)
        if not is_tail:
            self.keys.append(key)
        if not borrows:
            self._subject, self._borrowed = (snippet, key), None

    def _add_row(self, block: Block, following: Block | None) -> None:
        text = self.text[block.start : block.end]
        marker = marker_at(text)
        body = marker.end() if marker else 0
        row = tables.cells(self.text[block.start - block.indent : block.end])
        scope, key = self._outline.scope, folded_key(text[body:])
        parent, found = scope.start, context.within(scope, key)
        is_ruled = following is not None and following.line.opening == Opening.RULE
        opens = (
            self._previous is None
            or not self._previous.line.has_cells
            or block.after_blank
            and not self._titles
        )
        if opens and not marker and tables.are_titles(row, is_ruled):
            self._titles = block.start, row
        elif self._titles:
            parent, titles = self._titles[0], tables.titles_over(row, self._titles[1])
            found = context.after(found, folded_key(titles), titles)
        snippet = Snippet(
            block.start,
            block.end,
            block.start + body,
            False,
            scope.path,
            parent,
            found,
            block.is_tail,
        )
        self.snippets.append(snippet)
        self.keys.append(key)
        self._subject, self._borrowed = (snippet, key), None
