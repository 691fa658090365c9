"""Make a note's snippets in order, lending each subject to the snippets after it that have none."""

from clinsts.text.split import context
from clinsts.text.split.layout import Block
from clinsts.text.split.outline import Scope
from clinsts.text.split.sentences import Sentence, Words
from clinsts.text.split.snippet import PLAIN, Context, Snippet, new_snippet

_NO_WORDS = Words("")


class Chain:
    def __init__(self, text: str) -> None:
        self.snippets: list[Snippet] = []
        self.keys: list[str] = []  # of those that can stand alone
        self._text = text
        self._subject: Snippet | None = None  # the last snippet that has one
        self._words = _NO_WORDS  # of that snippet
        self._lent: tuple[Snippet | None, Context] = None, PLAIN

    def add_header(self, start: int, end: int, path: tuple[str, ...], outer: Scope) -> None:
        self.snippets.append(
            new_snippet((start, end, start, True, path, outer.start, outer.context, False))
        )

    def forget_subject(self) -> None:
        """What follows takes its subject from the header or lead-in that has just opened."""
        self._subject, self._words = None, _NO_WORDS

    def add_sentence(self, sentence: Sentence, block: Block, scope: Scope, is_tail: bool) -> None:
        start, body, end, words = sentence
        offset, key = block.start, words.key
        if words.lacks_subject or key.startswith(self._words.lends):
            self._add_dependant(offset + start, offset + body, offset + end, block, scope, is_tail)
            return
        within = scope.context
        if scope.frames or scope.is_past:
            within = context.within(scope, key, start > 0 and self._subject is not None)
        self._subject = new_snippet(
            (
                offset + start,
                offset + end,
                offset + body,
                False,
                scope.path,
                scope.start,
                within,
                is_tail,
            )
        )
        self._words = words
        self.snippets.append(self._subject)
        self.keys.append(key)

    def add_row(self, row: Snippet, key: str) -> None:
        self._subject, self._words = row, Words(key)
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
                self._lent = subject, context.after(subject.context, self._words.key, words)
            parent, lent = subject.start, self._lent[1]
            # "warfarin 5 mg⏎Held since Monday" may be one statement.
            is_unstopped = self.snippets[-1] is subject and self._text[subject.end - 1] not in ".!"
            is_tail |= is_unstopped and start == body and not block.after_blank
        self.snippets.append(Snippet(start, end, body, False, scope.path, parent, lent, is_tail))
