"""Judge from the layout whether a line carries on from the block above it."""

from clinsts.text.split.headings import Form
from clinsts.text.split.layout import Block, Layout
from clinsts.text.split.lines import Ending, Line, Opening
from clinsts.text.split.markers import BOX, MARKER
from clinsts.text.split.subjects import is_answer

_RAGGED = 2  # a word that would only just have fitted may still have been wrapped
_NEARLY_FULL = 0.7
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
    if first is above and upper.heading and _is_header(upper):
        is_wrapped = (
            opening <= Opening.LOWER and ending <= Ending.OPEN and _is_full(layout, above, lower)
        )
        if not (is_wrapped and layout.is_wrapped):
            return Seam.CUT
    if below.after_blank:
        return Seam.JOIN if ending == Ending.DANGLING and opening <= Opening.LOWER else Seam.CUT
    if opening == Opening.ITEM:
        return _before_item(
            upper, lower, layout.is_wrapped and _is_full(layout, above, lower), number
        )
    if ending >= Ending.ABBREVIATION:
        return _after_stop(layout, above, lower)
    if upper.has_cells or lower.has_cells:
        hangs = below.indent > first.indent and not lower.has_cells and opening < Opening.CAPITAL
        runs_on = opening <= Opening.LOWER and not (upper.has_cells and lower.has_cells)
        return Seam.JOIN if hangs or runs_on else Seam.CUT
    is_full = _is_full(layout, above, lower)
    if opening == Opening.LABEL or (lower.heading and lower.heading.form is Form.SECTION):
        if ending == Ending.DANGLING:
            return Seam.JOIN if is_full else Seam.LIKELY_CUT
        return Seam.LIKELY_CUT if is_full else Seam.CUT
    if ending == Ending.DANGLING or opening == Opening.CONTINUING:
        return Seam.JOIN
    if is_full:
        return _after_full_line(layout, first, upper, lower)
    if lower.is_date:
        return Seam.CUT
    hangs = below.indent > first.indent and first.line.marker and opening < Opening.CAPITAL
    is_ragged = layout.is_wrapped and above.reach > _NEARLY_FULL * layout.width
    if hangs or (is_ragged and opening == Opening.LOWER):
        return Seam.LIKELY_JOIN
    seam = _after_short_line(first.line, upper, lower)
    return Seam.CUT if seam == Seam.LIKELY_CUT and above.reach * 2 < layout.width else seam


def between_spaces(layout: Layout, first: Block, above: Block, below: Block, number: int) -> int:
    """Two spaces are a line break, or stand between a drug and its dose, or between two cells."""
    upper, lower = above.line, below.line
    if Opening.RULE in (lower.opening, upper.opening):
        return Seam.CUT
    before, after = layout.text[above.start : above.end], layout.text[below.start : below.end]
    if _is_bare_marker(before) and first is above:
        return Seam.JOIN
    if lower.opening == Opening.ITEM or _is_bare_marker(after):
        ends_sentence = upper.ending == Ending.DANGLING and after[0].isdigit()
        is_next = after.startswith((f"{number + 1}.", f"{number + 1})"))
        return Seam.JOIN if ends_sentence and not is_next and not _is_header(upper) else Seam.CUT
    if (
        upper.ending == Ending.ABBREVIATION
        and before[-3:-2] == " "
        and lower.opening < Opening.OPENER
    ):
        return Seam.JOIN  # perhaps an initial, which is for the sentence's stops to tell
    if BOX.fullmatch(before) or BOX.fullmatch(after) or before[-1] in "[(|" or after[0] in "])|":
        return Seam.JOIN
    is_value = not _is_header(lower) and is_answer(after.lower())
    is_header = first is above and _is_header(upper)
    if upper.ending == Ending.COLON:
        return Seam.JOIN if is_value and not is_header else Seam.LIKELY_CUT
    if upper.ending == Ending.STOP or (
        upper.ending == Ending.ABBREVIATION and lower.opening > Opening.AMOUNT
    ):
        in_paragraph = layout.spaces_sentences and first.line.opening == Opening.LABEL
        goes_on = in_paragraph and not below.after_blank and lower.opening < Opening.LABEL
        return Seam.JOIN if goes_on and lower.ending == Ending.STOP else Seam.CUT
    if lower.is_date:
        is_cell = len(after) < 6 or upper.is_date or upper.ending < Ending.OPEN
        return Seam.JOIN if is_cell else Seam.DOUBT
    if is_header and (lower.opening != Opening.AMOUNT or upper.heading.form is Form.SECTION):  # type: ignore[union-attr]
        return Seam.CUT
    if upper.ending == Ending.DANGLING or lower.opening <= Opening.AMOUNT:
        return Seam.JOIN
    if is_value and " " not in after and lower.ending != Ending.STOP:
        return Seam.JOIN  # a status or a flag: ACTIVE, H
    if lower.opening == Opening.LABEL or _is_header(lower):
        return Seam.CUT
    return _after_short_line(first.line, upper, lower)


def _is_bare_marker(text: str) -> bool:
    return len(text) < 5 and " " not in text and bool(MARKER.match(f"{text} x"))


def _is_header(line: Line) -> bool:
    heading = line.heading
    if heading is None or (line.ending == Ending.DANGLING and heading.form is not Form.SECTION):
        return False
    is_shouted = heading.name.isupper() and len(heading.name) > 5 and line.ending == Ending.COLON
    return line.is_date or heading.form >= Form.PART or is_shouted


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
    if lower.opening == Opening.LABEL or lower.has_cells or (lower.heading and _is_header(lower)):
        return Seam.CUT
    upper = above.line
    is_full = layout.is_wrapped and _is_full(layout, above, lower)
    if upper.ending == Ending.COLON:
        return Seam.LIKELY_JOIN if is_full and not upper.heading else Seam.LIKELY_CUT
    if is_full:
        return Seam.JOIN
    if upper.ending == Ending.ABBREVIATION:
        return Seam.JOIN if lower.opening <= Opening.AMOUNT else Seam.LIKELY_CUT
    is_ragged = layout.is_wrapped and _NEARLY_FULL * layout.width < above.reach <= layout.width
    is_paragraph = above.after_blank and upper.opening == Opening.LABEL
    return Seam.JOIN if is_ragged and is_paragraph else Seam.CUT


def _after_full_line(layout: Layout, first: Block, upper: Line, lower: Line) -> int:
    if lower.opening == Opening.OPENER:
        return Seam.LIKELY_CUT
    if upper.is_prose and layout.is_wrapped and not first.line.marker:
        return Seam.JOIN if lower.opening < Opening.CAPITAL else Seam.LIKELY_JOIN
    if lower.opening <= Opening.LOWER or upper.ending == Ending.LEANING:
        return Seam.LIKELY_JOIN
    if lower.opening == Opening.DOSED:
        is_list = first.line.opening == Opening.DOSED and not layout.is_wrapped
        return Seam.LIKELY_CUT if is_list else Seam.LIKELY_JOIN
    return Seam.DOUBT if layout.is_wrapped else Seam.LIKELY_CUT


def _after_short_line(first: Line, upper: Line, lower: Line) -> int:
    if lower.opening == Opening.AMOUNT:
        return Seam.LIKELY_JOIN
    if lower.opening == Opening.LOWER:
        ends_sentence = lower.ending == Ending.STOP or lower.is_prose
        return Seam.LIKELY_JOIN if ends_sentence and first.opening >= Opening.NUMBER else Seam.DOUBT
    return (
        Seam.DOUBT
        if upper.ending == Ending.LEANING and lower.opening < Opening.CAPITAL
        else Seam.LIKELY_CUT
    )
