"""Split one patient's notes, in order."""

from clinsts.text.split.blocks import blocks
from clinsts.text.split.layout import read_layout
from clinsts.text.split.reader import NoteReader
from clinsts.text.split.snippet import Snippet


class Splitter:
    """Remembers the snippets of earlier notes, to cut the same words the same way again."""

    def __init__(self) -> None:
        self._known: set[str] = set()

    def split(self, note: str) -> list[Snippet]:
        layout = read_layout(note)
        if not layout.lines:
            return []
        run_together = self._known if layout.is_collapsed else set()
        chain = NoteReader(layout.text, blocks(layout, self._known), run_together).read()
        self._known.update(chain.keys)
        return chain.snippets

    def copy(self) -> "Splitter":
        twin = Splitter()
        twin._known = self._known.copy()
        return twin


def split(note: str) -> list[Snippet]:
    return Splitter().split(note)
