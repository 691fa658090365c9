"""Judge a run of spaces in a flat note: a line break, or only the gap before a dose or a cell?"""

from clinsts.text.knowledge import word_list
from clinsts.text.split.layout import Block, Layout
from clinsts.text.split.lines import Ending, Opening
from clinsts.text.split.markers import BOX, MARKER
from clinsts.text.split.seams import Seam, after_short_line, heads, looks_like_header
from clinsts.text.split.subjects import is_answer

_SHORT_DATE = 5  # characters: 03/02 alone is more often a cell than a date line


def between_spaces(layout: Layout, first: Block, above: Block, below: Block, number: int) -> int:
    """`first` opens the block that `above` ends, and `number` is the last list item's."""
    upper, lower = above.line, below.line
    if Opening.RULE in (lower.opening, upper.opening):
        return Seam.CUT
    before, after = layout.text[above.start : above.end], layout.text[below.start : below.end]
    if first is above and _is_bare_marker(before):
        return Seam.JOIN
    is_header = first is above and heads(above, lower)
    if lower.opening == Opening.ITEM or _is_bare_marker(after):
        ends_sentence = upper.ending == Ending.DANGLING and after[0].isdigit() and not is_header
        is_next = after.startswith((f"{number + 1}.", f"{number + 1})"))
        return Seam.JOIN if ends_sentence and not is_next else Seam.CUT
    if BOX.fullmatch(before) or BOX.fullmatch(after) or before[-1] in "[(|" or after[0] in "])|":
        return Seam.JOIN
    is_value = not looks_like_header(lower) and is_answer(after.lower())
    if upper.ending == Ending.COLON:
        governs = is_header or (upper.heading is not None and bool(upper.heading.frames))
        answers = is_value or after[0] in "[0123456789"
        return Seam.JOIN if answers and not governs else Seam.LIKELY_CUT
    if upper.ending > Ending.OPEN:
        return _after_stop(layout, first, above, below)
    if lower.is_date:
        is_cell = len(after) <= _SHORT_DATE or upper.is_date or upper.ending < Ending.OPEN
        is_title = first.line.heading and first.line.heading.key in word_list("columns")
        return Seam.JOIN if is_cell or is_title else Seam.DOUBT
    if is_header:
        return Seam.CUT
    is_dose = after[0].isdigit() and lower.opening == Opening.LOWER and not before[-1].isdigit()
    if upper.ending == Ending.DANGLING or lower.opening <= Opening.AMOUNT or is_dose:
        return Seam.JOIN
    if is_value and lower.ending != Ending.STOP and _is_flag(after):
        return Seam.JOIN
    if lower.opening == Opening.LABEL or looks_like_header(lower):
        return Seam.CUT
    return after_short_line(first.line, upper, lower)


def _after_stop(layout: Layout, first: Block, above: Block, below: Block) -> int:
    """Joining here leaves it to the sentence's stops, and keeps a label's paragraph together."""
    lower = below.line
    if above.line.ending == Ending.ABBREVIATION:
        is_initial = layout.text[above.end - 3 : above.end - 2] == " "
        if lower.opening < (Opening.OPENER if is_initial else Opening.DOSED):
            return Seam.JOIN
    in_paragraph = layout.spaces_sentences and first.line.opening == Opening.LABEL
    goes_on = (
        not below.after_blank and lower.opening < Opening.LABEL and lower.ending == Ending.STOP
    )
    return Seam.JOIN if in_paragraph and goes_on else Seam.CUT


def _is_bare_marker(text: str) -> bool:
    return len(text) < 5 and " " not in text and bool(MARKER.match(f"{text} x"))


def _is_flag(answer: str) -> bool:
    """True of ACTIVE and H, but not of NA, which opens a row."""
    return " " not in answer and (len(answer) != 2 or answer.lower() == "no")
