"""Mark the words in which two snippets differ."""

import re
from difflib import SequenceMatcher
from itertools import pairwise

from clinsts.text.split import MARKER

# A number keeps its point, so that 0.5 against 5 marks the whole dose.
_WORD = re.compile(r"\d*[.,/:]?\d+(?:[.,/:]\d+)*|[^\W\d]+|\S")
_MOST_WORDS = 400


def differences(earlier: str, later: str) -> tuple[list[str], list[str]]:
    """Each text in pieces that alternate: shared, differing, shared, and so on."""
    ours, theirs = _words(earlier), _words(later)
    if max(len(ours), len(theirs)) > _MOST_WORDS:
        return [earlier], [later]
    before, after = ([word[0].casefold() for word in side] for side in (ours, theirs))
    matcher = SequenceMatcher(None, before, after, autojunk=False)
    edits = [edit for edit in matcher.get_opcodes() if edit[0] != "equal"]
    return (
        _pieces(earlier, [ours[first:last] for _, first, last, _, _ in edits]),
        _pieces(later, [theirs[first:last] for _, _, _, first, last in edits]),
    )


def _words(text: str) -> list[re.Match[str]]:
    bullet = MARKER.match(text)
    return list(_WORD.finditer(text, bullet.end() if bullet else 0))


def _pieces(text: str, runs: list[list[re.Match[str]]]) -> list[str]:
    cuts = [0, *(cut for run in runs if run for cut in (run[0].start(), run[-1].end())), len(text)]
    return [text[start:end] for start, end in pairwise(cuts)]
