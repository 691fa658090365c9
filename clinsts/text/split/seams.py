"""Judge from the layout whether a line carries on from the one before it."""

from enum import IntEnum

from clinsts.text.split.headings import Form
from clinsts.text.split.layout import Layout, Placed
from clinsts.text.split.lines import Ending, Line, Opening
from clinsts.text.split.markers import BOX
from clinsts.text.split.subjects import is_answer

_RAGGED = 2


class Seam(IntEnum):
    JOIN = 0
    LIKELY_JOIN = 1  # this and the next two can be overruled by earlier snippets
    DOUBT = 2
    LIKELY_CUT = 3
    CUT = 4


def judge(layout: Layout, first: Placed, above: Placed, below: Placed, number: int) -> Seam:
    """`first` is the first line of the block that `above` ends; `number` is the last item's."""
    upper, lower = above[4], below[4]
    if lower.opening == Opening.RULE or upper.opening == Opening.RULE:
        return Seam.CUT
    if layout.is_flat:
        return _flat(layout, first, above, below)
    if below[3]:
        is_broken = upper.ending == Ending.DANGLING and lower.opening <= Opening.LOWER
        return Seam.JOIN if is_broken and not _is_header(upper) else Seam.CUT
    length = above[1] - above[0] + above[2]
    is_full = length <= layout.width < length + 1 + lower.first_word + _RAGGED
    if lower.opening == Opening.ITEM:
        return _before_item(upper, lower, is_full and layout.is_wrapped, number)
    if first is above and _is_header(upper):
        return Seam.CUT
    if upper.ending >= Ending.ABBREVIATION:
        return _after_stop(upper, lower, is_full and layout.is_wrapped)
    if upper.has_cells or lower.has_cells:
        hangs = below[2] > first[2] and not lower.has_cells and lower.opening < Opening.CAPITAL
        runs_on = lower.opening <= Opening.LOWER and not (upper.has_cells and lower.has_cells)
        return Seam.JOIN if hangs or runs_on else Seam.CUT
    if upper.ending == Ending.DANGLING:
        return Seam.LIKELY_CUT if lower.opening == Opening.LABEL and not is_full else Seam.JOIN
    if lower.opening == Opening.LABEL or (lower.heading and lower.heading.form == Form.SECTION):
        return Seam.LIKELY_CUT if is_full else Seam.CUT
    if lower.opening == Opening.CONTINUING:
        return Seam.JOIN
    if is_full:
        return _after_full_line(upper, lower, layout.is_wrapped)
    if lower.is_date:
        return Seam.CUT
    if below[2] > first[2] and first[4].marker and lower.opening < Opening.CAPITAL:
        return Seam.LIKELY_JOIN
    if layout.is_wrapped and lower.opening == Opening.LOWER and length > 0.7 * layout.width:
        return Seam.LIKELY_JOIN
    return _after_short_line(first[4], upper, lower)


def _is_header(line: Line) -> bool:
    heading = line.heading
    if heading is None or (line.ending == Ending.DANGLING and heading.key):
        return False
    is_shouted_frame = bool(heading.frames) and heading.name.isupper()
    return line.is_date or heading.form >= Form.PART or is_shouted_frame


def _before_item(upper: Line, lower: Line, is_full: bool, number: int) -> Seam:
    """A number may instead end a sentence, as in "potassium of⏎4. He...", and a dash be a dash."""
    if upper.ending > Ending.OPEN or not lower.number or (number and lower.number == number + 1):
        return Seam.CUT
    if upper.ending == Ending.DANGLING and (is_full or lower.number > 1):
        return Seam.JOIN
    return Seam.LIKELY_JOIN if is_full and lower.number > 1 and not number else Seam.CUT


def _after_stop(upper: Line, lower: Line, is_full: bool) -> Seam:
    """Joining here only keeps a paragraph together: its sentences are still cut."""
    if lower.opening == Opening.LABEL or lower.has_cells or _is_header(lower):
        return Seam.CUT
    if upper.ending == Ending.COLON:
        return Seam.LIKELY_JOIN if is_full and not upper.heading else Seam.LIKELY_CUT
    if upper.ending == Ending.ABBREVIATION and not is_full:
        return Seam.JOIN if lower.opening <= Opening.AMOUNT else Seam.LIKELY_CUT
    return Seam.JOIN if is_full else Seam.CUT


def _after_full_line(upper: Line, lower: Line, is_wrapped: bool) -> Seam:
    if lower.opening == Opening.OPENER:
        return Seam.LIKELY_CUT
    if lower.opening == Opening.AMOUNT or upper.ending == Ending.LEANING:
        return Seam.LIKELY_JOIN
    if lower.opening == Opening.LOWER:
        return Seam.LIKELY_JOIN
    if not is_wrapped:
        return Seam.LIKELY_CUT
    return Seam.DOUBT


def _after_short_line(first: Line, upper: Line, lower: Line) -> Seam:
    if lower.opening == Opening.AMOUNT:
        return Seam.DOUBT
    if lower.opening == Opening.LOWER:
        return Seam.LIKELY_CUT if first.opening == Opening.LOWER else Seam.DOUBT
    return Seam.LIKELY_CUT


def _flat(layout: Layout, first: Placed, above: Placed, below: Placed) -> Seam:
    """Two spaces are a line break, or stand between a drug and its dose, or between two cells."""
    upper, lower = above[4], below[4]
    before, after = layout.text[above[0] : above[1]], layout.text[below[0] : below[1]]
    if BOX(before) or BOX(after) or before[-1] in "[(|" or after[0] in "])|":
        return Seam.JOIN
    if first is above and len(before) < 4 and not before[0].isalpha() and not before[-1].isalnum():
        return Seam.JOIN  # a bullet or a list number
    if lower.opening == Opening.ITEM or (
        len(after) < 4 and after[-1] in ".)" and after[0].isdigit()
    ):
        return Seam.CUT
    is_value = is_answer(after.lower()) and not _is_header(lower)
    if upper.ending == Ending.COLON:
        stays = is_value and not (_is_header(upper) and not upper.heading.is_system)  # type: ignore[union-attr]
        return Seam.JOIN if stays else Seam.LIKELY_CUT
    if upper.ending == Ending.STOP or (
        upper.ending == Ending.ABBREVIATION and lower.opening > Opening.AMOUNT
    ):
        in_paragraph = layout.spaces_sentences and first[4].opening == Opening.LABEL
        goes_on = in_paragraph and not below[3] and lower.opening < Opening.LABEL
        return Seam.JOIN if goes_on and lower.ending == Ending.STOP else Seam.CUT
    if lower.is_date:
        return (
            Seam.JOIN
            if len(after) < 6 or upper.is_date or upper.ending < Ending.OPEN
            else Seam.DOUBT
        )
    if (
        first is above
        and _is_header(upper)
        and (upper.heading.form == Form.SECTION or not is_value)
    ):  # type: ignore[union-attr]
        return Seam.CUT
    if upper.ending == Ending.DANGLING or lower.opening == Opening.CONTINUING:
        return Seam.JOIN
    if is_value:
        return Seam.JOIN if lower.ending != Ending.STOP else Seam.DOUBT
    if lower.opening == Opening.LABEL or _is_header(lower):
        return Seam.CUT
    return _after_short_line(first[4], upper, lower)
