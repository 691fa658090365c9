"""Split one patient's notes, in order."""

from clinsts.text.site import section_name
from clinsts.text.split.blocks import blocks
from clinsts.text.split.headings import HEADINGS, Form
from clinsts.text.split.layout import Layout, read_layout
from clinsts.text.split.lines import Ending, Line, Opening
from clinsts.text.split.reader import NoteReader
from clinsts.text.split.snippet import Snippet


class Splitter:
    """Remembers the snippets of earlier notes, to cut the same words the same way again."""

    def __init__(self, headers: frozenset[str] = frozenset()) -> None:
        """`headers` are a site's own, by `section_name`."""
        self._headers = headers
        self._known: set[str] = set()

    def split(self, note: str) -> list[Snippet]:
        layout = read_layout(note)
        if not layout.lines:
            return []
        if self._headers:
            _mark_headers(layout, self._headers)
        run_together = self._known if layout.is_collapsed else set()
        chain = NoteReader(layout.text, blocks(layout, self._known), run_together).read()
        self._known.update(chain.keys)
        return chain.snippets

    def copy(self) -> "Splitter":
        twin = Splitter(self._headers)
        twin._known = self._known.copy()
        return twin


def _mark_headers(layout: Layout, headers: frozenset[str]) -> None:
    """A line that holds only such a name opens a section. A side or a frame in it still binds."""
    for block in layout.lines:
        text = layout.text[block.start : block.end]
        if section_name(text) in headers:
            heading = HEADINGS[text]._replace(form=Form.SECTION, topic="", is_system=False)
            block.line = Line(Opening.LABEL, Ending.COLON, block.line.first_word, heading=heading)


def split(note: str) -> list[Snippet]:
    return Splitter().split(note)
