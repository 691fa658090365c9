"""Make a note's snippets in order, lending each subject to the snippets after it that have none."""

from collections.abc import Sequence

from clinsts.text.split import context
from clinsts.text.split.layout import Block
from clinsts.text.split.outline import Scope
from clinsts.text.split.sentences import Sentence
from clinsts.text.split.snippet import PLAIN, Context, Snippet, new_snippet


class Chain:
    def __init__(self, text: str) -> None:
        self.snippets: list[Snippet] = []
        self.keys: list[str] = []  # of those that can stand alone
        self._text = text
        self._subject: Snippet | None = None  # the last snippet that has one
        self._lends: tuple[str, ...] = ()  # as in that snippet's traits
        self._lent: tuple[Snippet | None, Context] = None, PLAIN

    def add_header(self, start: int, end: int, path: tuple[str, ...], outer: Scope) -> None:
        self.snippets.append(
            new_snippet((start, end, start, True, path, outer.start, outer.context, False))
        )

    def forget_subject(self) -> None:
        """What follows takes its subject from the header or lead-in that has just opened."""
        self._subject, self._lends = None, ()

    def add_sentences(
        self, sentences: Sequence[Sentence], block: Block, scope: Scope, is_tail: bool
    ) -> None:
        """Only the first can be a tail."""
        offset, path, parent, within = block.start, scope.path, scope.start, scope.context
        depends_on_words = within.topic or scope.frames or scope.is_past
        for start, body, end, key, traits in sentences:
            start, body, end = offset + start, offset + body, offset + end
            if (traits and traits.lacks_subject) or (self._lends and key.startswith(self._lends)):
                self._add_dependant(start, body, end, block, scope, is_tail)
            else:
                if depends_on_words:
                    is_later = start > offset and self._subject is not None
                    within = context.within(scope, key, is_later)
                snippet = new_snippet((start, end, body, False, path, parent, within, is_tail))
                self._subject, self._lends = snippet, traits.lends if traits else ()
                self.snippets.append(snippet)
                self.keys.append(key)
            is_tail = False

    def add_row(self, row: Snippet, key: str) -> None:
        self._subject, self._lends = row, ()
        self.snippets.append(row)
        self.keys.append(key)

    def _add_dependant(
        self, start: int, body: int, end: int, block: Block, scope: Scope, is_tail: bool
    ) -> None:
        subject = self._subject
        if subject is None:
            parent, lent = scope.start, context.under_heading(scope)
        else:
            if self._lent[0] is not subject:
                words = self._text[subject.body_start : subject.end]
                self._lent = subject, context.after(subject.context, self.keys[-1], words)
            parent, lent = subject.start, self._lent[1]
            # "warfarin 5 mg⏎Held since Monday" may be one statement.
            is_unstopped = self.snippets[-1] is subject and self._text[subject.end - 1] not in ".!"
            is_tail |= is_unstopped and start == body and not block.after_blank
        self.snippets.append(Snippet(start, end, body, False, scope.path, parent, lent, is_tail))
