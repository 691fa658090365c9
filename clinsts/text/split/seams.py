"""Judge from the layout whether a line carries on from the block above it."""

from clinsts.text.split.headings import Form
from clinsts.text.split.layout import NEARLY_FULL, Block, Layout
from clinsts.text.split.lines import Ending, Line, Opening

_RAGGED = 2  # a word that would only just have fitted may still have been wrapped
_POSSIBLE_WRAPS = range(56, 136)


class Seam:
    JOIN = 0  # one block, though a stop at the seam still ends a sentence
    LIKELY_JOIN = 1  # this and the next two can be overruled by earlier snippets
    DOUBT = 2
    LIKELY_CUT = 3
    CUT = 4


def between_lines(layout: Layout, first: Block, above: Block, below: Block, number: int) -> int:
    """`first` opens the block that `above` ends, and `number` is the last list item's."""
    upper, lower = above.line, below.line
    opening, ending = lower.opening, upper.ending
    if ending >= Ending.COLON and (below.after_blank or opening >= Opening.LABEL):
        return Seam.CUT
    if opening == Opening.RULE or upper.opening == Opening.RULE:
        return Seam.CUT
    if first is above and upper.heading and heads(above, lower):
        may_wrap = layout.is_wrapped and opening <= Opening.LOWER and ending <= Ending.OPEN
        if not (may_wrap and _is_full(layout, above, lower)):
            return Seam.CUT
    if below.after_blank:
        return Seam.JOIN if ending == Ending.DANGLING and opening <= Opening.LOWER else Seam.CUT
    if opening == Opening.ITEM:
        is_full = layout.is_wrapped and _is_full(layout, above, lower)
        return _before_item(upper, lower, is_full, number)
    if ending >= Ending.ABBREVIATION:
        return _after_stop(layout, above, lower)
    if upper.has_cells or lower.has_cells:
        hangs = below.indent > first.indent and not lower.has_cells and opening < Opening.CAPITAL
        runs_on = opening <= Opening.LOWER and not (upper.has_cells and lower.has_cells)
        return Seam.JOIN if hangs or runs_on else Seam.CUT
    is_full = _is_full(layout, above, lower)
    if opening == Opening.LABEL or (lower.heading and lower.heading.form == Form.SECTION):
        if ending == Ending.DANGLING:
            return Seam.JOIN if is_full else Seam.LIKELY_CUT
        return Seam.LIKELY_CUT if is_full else Seam.CUT
    if ending == Ending.DANGLING or opening == Opening.CONTINUING:
        return Seam.JOIN
    if is_full:
        return _after_full_line(layout, first, upper, lower)
    if lower.is_date:
        return Seam.CUT
    hangs = below.indent > first.indent and first.line.marker != "" and opening < Opening.CAPITAL
    is_ragged = layout.is_wrapped and above.reach > NEARLY_FULL * layout.width
    runs_on = opening == Opening.LOWER or (layout.is_prose and opening < Opening.OPENER)
    if hangs or (is_ragged and runs_on):
        return Seam.LIKELY_JOIN
    seam = after_short_line(first.line, upper, lower)
    return Seam.CUT if seam == Seam.LIKELY_CUT and above.reach * 2 < layout.width else seam


def looks_like_header(line: Line) -> bool:
    heading = line.heading
    if heading is None or (line.ending == Ending.DANGLING and heading.form != Form.SECTION):
        return False
    is_shouted = heading.name.isupper() and len(heading.name) > 5 and line.ending == Ending.COLON
    return line.is_date or heading.form >= Form.PART or is_shouted


def heads(above: Block, lower: Line) -> bool:
    """Whether a line is the next one's header, unlike "Wound care⏎with silver dressings"."""
    upper, heading = above.line, above.line.heading
    if heading is None or not looks_like_header(upper):
        return False
    if heading.form == Form.SECTION or upper.ending == Ending.COLON or upper.is_date:
        return True
    stands_out = above.after_blank or heading.name.isupper() or heading.is_system or heading.frames
    return lower.opening > (Opening.AMOUNT if stands_out else Opening.LOWER)


def _is_full(layout: Layout, above: Block, lower: Line) -> bool:
    """Whether the next word would not have fitted on the line."""
    if not (layout.is_wrapped or layout.width in _POSSIBLE_WRAPS):
        return False
    return above.reach <= layout.width < above.reach + 1 + lower.first_word + _RAGGED


def _before_item(upper: Line, lower: Line, is_full: bool, number: int) -> int:
    """A number may instead end a sentence, as in "potassium of⏎4. He..."."""
    if upper.ending > Ending.OPEN or lower.marker != "1" or (number and lower.number == number + 1):
        return Seam.CUT
    if upper.ending == Ending.DANGLING and (is_full or lower.number != 1):
        return Seam.JOIN
    return Seam.LIKELY_JOIN if is_full and lower.number != 1 and not upper.marker else Seam.CUT


def _after_stop(layout: Layout, above: Block, lower: Line) -> int:
    """Joining here keeps a paragraph together, so that a label can govern all of it."""
    if (
        lower.opening == Opening.LABEL
        or lower.has_cells
        or (lower.heading and looks_like_header(lower))
    ):
        return Seam.CUT
    upper = above.line
    is_full = layout.is_wrapped and _is_full(layout, above, lower)
    if upper.ending == Ending.COLON:
        return Seam.LIKELY_JOIN if is_full and not upper.heading else Seam.LIKELY_CUT
    if is_full:
        return Seam.JOIN
    if upper.ending == Ending.ABBREVIATION:
        return Seam.JOIN if lower.opening <= Opening.AMOUNT else Seam.LIKELY_CUT
    is_ragged = layout.is_wrapped and NEARLY_FULL * layout.width < above.reach <= layout.width
    is_paragraph = above.after_blank and upper.opening == Opening.LABEL
    return Seam.JOIN if is_ragged and is_paragraph else Seam.CUT


def _after_full_line(layout: Layout, first: Block, upper: Line, lower: Line) -> int:
    if lower.opening == Opening.OPENER:
        return Seam.LIKELY_CUT
    if upper.is_prose and layout.is_wrapped and not first.line.marker:
        return Seam.JOIN if lower.opening < Opening.CAPITAL else Seam.LIKELY_JOIN
    if lower.opening <= Opening.LOWER or upper.ending == Ending.LEANING or layout.is_prose:
        return Seam.LIKELY_JOIN
    if lower.opening == Opening.DOSED:
        is_list = first.line.opening == Opening.DOSED and not layout.is_wrapped
        return Seam.LIKELY_CUT if is_list else Seam.LIKELY_JOIN
    return Seam.DOUBT if layout.is_wrapped else Seam.LIKELY_CUT


def after_short_line(first: Line, upper: Line, lower: Line) -> int:
    if lower.opening == Opening.AMOUNT:
        return Seam.LIKELY_JOIN
    if lower.opening == Opening.LOWER:
        ends_sentence = lower.ending == Ending.STOP or lower.is_prose
        return Seam.LIKELY_JOIN if ends_sentence and first.opening >= Opening.NUMBER else Seam.DOUBT
    leans = upper.ending == Ending.LEANING and lower.opening < Opening.CAPITAL
    return Seam.DOUBT if leans else Seam.LIKELY_CUT
