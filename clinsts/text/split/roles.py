"""Decide whether a block is a header, or leads into the blocks after it."""

import re
from typing import NamedTuple

from clinsts.text.knowledge import word_list
from clinsts.text.normalize.keys import folded_key
from clinsts.text.split.headings import HEADINGS, Form, Heading
from clinsts.text.split.layout import Block
from clinsts.text.split.lines import Ending, Opening
from clinsts.text.split.markers import BOX
from clinsts.text.split.outline import Extent, Level

_NAME = re.compile(r"(?:[^:,;(.]|\.(?=\d)){1,80}?(?=[:,;(]|\.(?!\d)| [-–—] |$)").match
_SPELLED_OUT = re.compile(r"(?=[A-Z]{0,4}[AEIOU])[A-Z]{5}").search  # PARKED, but not NKDA
_MOST_TITLE_WORDS = 7


class LeadIn(NamedTuple):
    heading: Heading
    level: Level
    extent: Extent


def is_header(heading: Heading, block: Block, following: Block | None) -> bool:
    """Whether a line is surely no content. A doubtful one is kept as text, and may still lead."""
    line, is_shouted = block.line, heading.name.isupper()
    if line.is_date or block.is_tail:
        return False
    if heading.form is Form.SECTION or line.marker:
        return True
    if line.ending == Ending.COLON:
        is_dated = any(map(str.isdigit, heading.binding))
        is_name = is_shouted or (heading.form is Form.TITLE and heading.key.count(" ") < 3)
        return heading.form is Form.PART or (is_name and not is_dated)
    if heading.form is not Form.PART or following is None:
        return False
    is_set_off = block.after_blank and not following.after_blank
    if heading.topic and not heading.is_system:
        return is_shouted and (is_set_off or not _is_shouted(following))
    if is_set_off or (is_shouted and len(heading.name) > 3 and not _is_shouted(following)):
        return True
    below = following.line
    opens_text = below.marker or below.ending == Ending.STOP or following.indent > block.indent
    return bool(heading.binding or (opens_text and heading.is_system and " " not in heading.name))


def header_level(heading: Heading) -> Level:
    if heading.binding:
        return Level.SIDE
    if heading.is_system:
        return Level.SUBSECTION
    is_section = heading.form is Form.SECTION or heading.name.isupper() or not heading.topic
    is_aside = heading.frames and heading.form is not Form.SECTION and not heading.name.isupper()
    return Level.SECTION if is_section and not is_aside else Level.SUBSECTION


def may_lead(block: Block, following: Block) -> bool:
    """A quick test, which most blocks fail."""
    line = block.line
    if line.heading or line.ending == Ending.COLON or following.indent > block.indent:
        return True
    return following.line.marker != line.marker if line.marker else line.opening == Opening.LABEL


def lead_in(block: Block, following: Block, first: str, last: str, is_first: bool) -> LeadIn | None:
    """How a block that is no header governs what follows, given its first and last sentence.

    `is_first` says that it opens the note, so that no blank line sets it off.
    """
    line, below = block.line, following.line
    extent = Extent.LIST if below.marker else Extent.PARAGRAPH
    is_indented = following.indent > block.indent
    if BOX.match(first) and (is_indented or line.ending == Ending.COLON):
        return LeadIn(_bound_to(first), Level.ITEM, Extent.INDENT if is_indented else extent)
    if line.ending == Ending.COLON:
        if line.marker not in ("", "#"):
            return LeadIn(HEADINGS[last], Level.ITEM, Extent.ITEM)
        return LeadIn(HEADINGS[last], Level.TITLE, extent)
    if line.marker:
        has_sublist = line.marker in "1#" and below.marker not in ("", "#", line.marker)
        name = _NAME(first) if is_indented or has_sublist else None
        return LeadIn(HEADINGS[name[0]].as_topic(), Level.ITEM, Extent.ITEM) if name else None
    if line.opening == Opening.LABEL:
        # "PART 1: LEFT BREAST" names the specimen that the next lines describe.
        is_counted = first.split(None, 1)[0].lower() in word_list("counted") and first.isupper()
        return LeadIn(_bound_to(first), Level.TITLE, Extent.PARAGRAPH) if is_counted else None
    if line.heading is None:
        return None
    if line.is_date:
        return LeadIn(line.heading, Level.TITLE, Extent.PARAGRAPH)
    if not _is_title(line.heading, block, following, is_first):
        return None
    is_sure = line.heading.binding or (line.heading.frames and not line.heading.topic)
    heading = line.heading if is_sure else line.heading.as_topic()
    return LeadIn(heading, Level.TITLE, Extent.INDENT if is_indented else extent)


def _is_title(heading: Heading, block: Block, following: Block, is_first: bool) -> bool:
    """Whether a phrase with no colon is laid out as the title of what follows."""
    if heading.is_neutral or heading.key.count(" ") >= _MOST_TITLE_WORDS or "," in heading.name:
        return False
    below, is_shouted = following.line, heading.name.isupper()
    if heading.form is Form.TEXT and not heading.frames:
        return False
    if following.indent > block.indent:
        return True
    if is_shouted and (heading.frames or heading.binding or _SPELLED_OUT(heading.name)):
        return block.after_blank or bool(heading.frames) or not _is_shouted(following)
    if following.after_blank:
        return False
    is_order = heading.key.partition(" ")[0] in word_list("imperatives")
    if heading.form is Form.PART and not is_order:
        return True
    is_set_off = block.after_blank and not is_first
    if below.marker:
        return is_set_off or (
            below.marker not in "1#" and heading.key.count(" ") < 3 and not is_order
        )
    is_next_name = (
        below.heading and below.heading.form is Form.TITLE and below.opening >= Opening.ACRONYM
    )
    return (is_set_off and not is_next_name) or (
        block.after_blank and bool(heading.binding) and heading.key[-1].isdigit()
    )


def _is_shouted(block: Block) -> bool:
    heading = block.line.heading
    return (
        heading is not None
        and heading.name.isupper()
        and heading.form < Form.SECTION
        and " " in heading.name
    )


def _bound_to(text: str) -> Heading:
    return HEADINGS[text]._replace(frames=(), binding=folded_key(text[:200]), topic="")
