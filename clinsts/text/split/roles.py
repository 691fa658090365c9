"""Decide whether a block is a header, or leads into the blocks after it."""

import re

from clinsts.text.split.blocks import Block
from clinsts.text.split.headings import HEADINGS, Form, Heading
from clinsts.text.split.lines import Ending, Opening
from clinsts.text.split.outline import Level, Reach

_NAME = re.compile(r"(?:[^:,;(.]|\.(?=\d)){1,80}?(?=[:,;(]|\.(?!\d)| [-–—] |$)").match
_REAL_WORD = re.compile(r"(?=[A-Z]*[AEIOU])[A-Z]{5}").search
_MOST_TITLE_WORDS = 7


def is_header(block: Block, following: Block | None) -> bool:
    """Whether a line is surely no content. A doubtful one is kept as text, and may still lead."""
    heading = block.line.heading
    if heading is None or block.line.is_date or block.is_tail:
        return False
    if heading.form == Form.SECTION or block.line.marker:
        return True
    if block.line.ending == Ending.COLON:
        is_short = heading.name.isupper() or heading.key.count(" ") < 3
        is_dated = any(map(str.isdigit, heading.binding))
        return heading.form == Form.PART or (
            heading.form == Form.TITLE and is_short and not is_dated
        )
    if heading.form != Form.PART or following is None:
        return False
    is_set_off = block.after_blank and not following.after_blank
    if heading.topic and not heading.is_system:
        return heading.name.isupper()
    return (
        is_set_off
        or heading.name.isupper()
        or heading.key in ("labs", "vitals", "imaging")
        or heading.is_system
        and " " not in heading.name
    )


def header_level(heading: Heading) -> Level:
    if heading.binding:
        return Level.SIDE
    if heading.is_system:
        return Level.SUBSECTION
    is_section = heading.form == Form.SECTION or heading.name.isupper() or heading.is_neutral
    return Level.SECTION if is_section else Level.SUBSECTION


def lead_in(
    block: Block, following: Block, last: str, body: str, opens_section: bool
) -> tuple[Heading, Level, Reach] | None:
    """How a block that is no header governs what follows. `last` is its last sentence."""
    line, below = block.line, following.line
    if line.ending == Ending.COLON:
        if line.marker and line.marker != "#":
            return HEADINGS[last], Level.ITEM, Reach.ITEM
        return HEADINGS[last], Level.TITLE, Reach.LIST if below.marker else Reach.PARAGRAPH
    is_indented = following.indent > block.indent
    if line.marker:
        has_sublist = line.marker in "1#" and below.marker not in ("", "#", line.marker)
        if (is_indented or has_sublist) and (name := _NAME(body)):
            return _as_topic(HEADINGS[name[0]]), Level.ITEM, Reach.ITEM
        return None
    heading = line.heading
    if heading is None:
        return None
    if line.is_date:
        return heading, Level.TITLE, Reach.PARAGRAPH
    if heading.is_neutral or below.opening == Opening.RULE and following.after_blank:
        return None
    if heading.name.isupper() and (
        heading.frames or heading.binding or (heading.form and _REAL_WORD(heading.name))
    ):
        if (
            not following.line.heading
            or not following.line.heading.name.isupper()
            or heading.frames
            or block.after_blank
        ):
            return heading, Level.TITLE, Reach.PARAGRAPH
    if (
        heading.form == Form.TEXT
        and not heading.frames
        or heading.key.count(" ") >= _MOST_TITLE_WORDS
    ):
        return None
    if is_indented:
        return heading, Level.TITLE, Reach.LINE
    if block.after_blank and not following.after_blank and not opens_section:
        return heading, Level.TITLE, Reach.PARAGRAPH
    if heading.form == Form.PART or (
        below.marker and below.marker not in "1#" and heading.key.count(" ") < 3
    ):
        return (
            (heading if heading.form == Form.PART else _as_topic(heading)),
            Level.TITLE,
            Reach.LIST if below.marker else Reach.PARAGRAPH,
        )
    return None


def _as_topic(heading: Heading) -> Heading:
    """A problem's name is no frame, even "Change in mental status" or "Type 2 diabetes"."""
    return heading._replace(frames=(), binding="", topic=heading.key, is_past=False)
