"""Group a note's lines into blocks: paragraphs, list items, rows and lines that stand alone.

Where the layout leaves a boundary open, the cut that gives snippets seen before is taken, so that
the same words come out as the same snippets however they are wrapped.
"""

from collections.abc import Set
from typing import NamedTuple

from clinsts.text.normalize.keys import folded_key
from clinsts.text.split.layout import Layout
from clinsts.text.split.lines import LINES, Ending, Line, Opening
from clinsts.text.split.seams import Seam, judge
from clinsts.text.split.sentences import SENTENCES

_LONGEST_SENTENCE = 600  # looked up among earlier snippets
_MOST_LINES = 6  # that such a sentence runs on for


class Block(NamedTuple):
    start: int
    end: int
    indent: int
    after_blank: bool
    line: Line  # the whole block, read as one line
    is_tail: bool


def blocks(layout: Layout, known: Set[str]) -> list[Block]:
    lines, found = layout.lines, []
    if not lines:
        return []
    first = above = lines[0]
    number, is_tail = first[4].number, False
    for at in range(1, len(lines) + 1):
        below = lines[at] if at < len(lines) else None
        seam = judge(layout, first, above, below, number) if below else Seam.CUT
        if known and Seam.JOIN < seam < Seam.CUT:
            seam = _recalled(layout, first[0], at, seam, known)
        if seam >= Seam.DOUBT:
            line = (
                first[4]
                if first is above
                else _as_one_line(layout, first[0], first[4], *above[1::3])
            )
            found.append(Block(first[0], above[1], first[2], first[3], line, is_tail))
            is_tail = seam == Seam.DOUBT
            if below:
                first, number = below, below[4].number or number
        above = below or above
    return found


def _as_one_line(layout: Layout, start: int, first: Line, end: int, last: Line) -> Line:
    if layout.is_flat:
        return LINES[layout.text[start:end]]
    return first._replace(ending=last.ending, heading=None, is_date=False)


def _recalled(layout: Layout, start: int, at: int, seam: Seam, known: Set[str]) -> Seam:
    """Settle the seam above line `at`, in the block that opens at `start`."""
    text, lines = layout.text, layout.lines
    end = lines[at - 1][1]
    head = SENTENCES[text[max(start, end - _LONGEST_SENTENCE) : end].lstrip()][-1]
    is_head_known = head.key in known
    if is_head_known and seam == Seam.LIKELY_CUT:
        return seam
    is_rest_known = False
    for _, last, _, _, line in lines[at : at + _MOST_LINES]:
        sentences = SENTENCES[
            text[lines[at][0] : min(last, end + _LONGEST_SENTENCE)].rstrip() or "."
        ]
        rest = sentences[0]
        if folded_key(text[end - head.end + head.body : lines[at][0] + rest.end]) in known:
            return Seam.JOIN
        is_rest_known |= rest.key in known and not rest.lacks_subject
        if len(sentences) > 1 or line.ending == Ending.STOP or seam == Seam.LIKELY_CUT:
            break
    if seam == Seam.LIKELY_CUT:
        return seam
    if is_rest_known and (is_head_known or seam == Seam.DOUBT):
        return Seam.CUT
    if is_head_known and seam == Seam.DOUBT and lines[at][4].opening == Opening.CAPITAL:
        return Seam.DOUBT
    return seam
