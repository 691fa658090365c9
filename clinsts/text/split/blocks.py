"""Group a note's lines into blocks: paragraphs, list items, rows and lines that stand alone.

Where the layout leaves a boundary open, the cut that gives snippets seen before is taken, so that
the same words come out as the same snippets however they are wrapped.
"""

from clinsts.text.normalize.keys import folded_key
from clinsts.text.split.flat_seams import between_spaces
from clinsts.text.split.layout import Block, Layout
from clinsts.text.split.lines import LINES, Ending
from clinsts.text.split.seams import Seam, between_lines
from clinsts.text.split.sentences import sentences

_LONGEST_SENTENCE = 600  # that is looked up among earlier snippets
_MOST_LINES = 8  # that such a sentence runs on for
_OPEN_SEAMS = frozenset({Seam.LIKELY_JOIN, Seam.DOUBT, Seam.LIKELY_CUT})


def blocks(layout: Layout, known: set[str]) -> list[Block]:
    lines = layout.lines
    judge = between_spaces if layout.is_flat else between_lines
    found, number = [], 0
    first = above = lines[0]
    for at, below in enumerate(lines[1:], 1):
        number = first.line.number or number
        seam = judge(layout, first, above, below, number)
        if seam in _OPEN_SEAMS:
            seam = _recalled(layout, first.start, at, seam, known)
        if seam >= Seam.DOUBT:
            found.append(first if first is above else _joined(layout, first, above))
            first, below.is_tail = below, seam == Seam.DOUBT
        above = below
    found.append(first if first is above else _joined(layout, first, above))
    return found


def _joined(layout: Layout, first: Block, last: Block) -> Block:
    if layout.is_flat:
        line = LINES[layout.text[first.start : last.end]]
    else:
        line = first.line.run_on(last.line.ending)
    return Block(
        first.start, last.end, first.indent, first.after_blank, line, last.reach, first.is_tail
    )


def _recalled(layout: Layout, start: int, at: int, seam: int, known: set[str]) -> int:
    """Settle the seam above line `at`, in the block that opens at `start`."""
    if not known and seam != Seam.DOUBT:
        return seam
    text, lines = layout.text, layout.lines
    end, below = lines[at - 1].end, lines[at].start
    above = sentences(text[max(start, end - _LONGEST_SENTENCE) : end].lstrip())
    _, body, head_end, head, _ = above[-1]
    if seam == Seam.LIKELY_CUT and head in known:
        return seam
    is_rest_known, is_closed = False, False
    for last in lines[at : at + _MOST_LINES]:
        following = sentences(text[below : min(last.end, below + _LONGEST_SENTENCE)].rstrip())
        _, _, rest_end, rest, _ = following[0]
        if folded_key(text[end - head_end + body : below + rest_end]) in known:
            return Seam.JOIN
        is_rest_known |= rest in known
        is_closed = len(following) > 1 or last.line.ending == Ending.STOP
        if is_closed:
            break
    if is_rest_known and (head in known or seam == Seam.DOUBT):
        return Seam.CUT
    is_stub = is_closed and last is lines[at] and rest.count(" ") < 2
    return Seam.JOIN if seam == Seam.DOUBT and is_stub and head not in known else seam
