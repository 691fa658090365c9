"""Find earlier snippets again in a note whose line breaks have all become single spaces."""

import re
from itertools import pairwise

from clinsts.text.normalize.keys import folded_key
from clinsts.text.split.markers import marker_at
from clinsts.text.split.sentences import Sentence, read_sentence

# Where a line could have begun: a capital, a list marker, or a drug and its dose.
_POSSIBLE_BREAK = re.compile(r" (?=[A-Z]|[-*•#] |\d{1,2}[.)] |[a-z]{5,20} \d)")
_MOST_BREAKS = 12  # inside one snippet
_LONGEST_SNIPPET = 300


def recut(text: str, sentence: Sentence, known: set[str]) -> list[tuple[Sentence, bool]]:
    """Cut a sentence in which known snippets stand side by side. Each part comes with whether it
    is a tail, as it is beside any part that is not known: "No" may precede "Chest pain".
    """
    start, _, end, key, _ = sentence
    if key in known:
        return [(sentence, False)]
    starts = [start, *(gap.end() for gap in _POSSIBLE_BREAK.finditer(text, start, end)), end + 1]
    parts = _known_and_other_parts(text, starts, known)
    if not any(one[1] and other[1] for one, other in pairwise(parts)):
        return [(sentence, False)]
    found = []
    ends = [*(after - 1 for after, _ in parts[1:]), end]
    for at, (first, is_known) in enumerate(parts):
        body = _body(text, first, ends[at])
        is_tail = at > 0 and not (is_known and parts[at - 1][1])
        found.append((read_sentence(text, first, body, ends[at]), is_tail))
    return found


def _known_and_other_parts(text: str, starts: list[int], known: set[str]) -> list[tuple[int, bool]]:
    """The start of each part and whether it is known, taking the longest known snippet first."""
    parts: list[tuple[int, bool]] = []
    at = 0
    while at < len(starts) - 1:
        for last in range(min(at + _MOST_BREAKS, len(starts) - 1), at, -1):
            first, end = starts[at], starts[last] - 1
            if (
                end - first < _LONGEST_SNIPPET
                and folded_key(text[_body(text, first, end) : end]) in known
            ):
                parts.append((first, True))
                at = last
                break
        else:
            if not parts or parts[-1][1]:
                parts.append((starts[at], False))
            at += 1
    return parts


def _body(text: str, start: int, end: int) -> int:
    marker = marker_at(text, start)
    return marker.end() if marker and marker.end() < end else start
