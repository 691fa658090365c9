"""Decide whether a block is a header, or leads into the blocks after it."""

import re
from typing import NamedTuple

from clinsts.text.knowledge import word_list
from clinsts.text.normalize.keys import folded_key
from clinsts.text.split.headings import (
    HEADINGS,
    Form,
    Heading,
    is_noun,
    lists_systems,
    names_a_section,
    names_a_side,
)
from clinsts.text.split.layout import Block
from clinsts.text.split.lines import Ending, Opening
from clinsts.text.split.markers import BOX
from clinsts.text.split.outline import Extent, Level

_NAME = re.compile(r"(?:[^:,;(.]|\.(?=\d)){1,80}?(?=[:,;(]|\.(?!\d)| [-–—] |$)").match
_SPELLED_OUT = re.compile(r"(?=[A-Z]{0,4}[AEIOU])[A-Z]{5}").search  # PARKED, but not NKDA
_MOST_TITLE_WORDS = 7


class LeadIn(NamedTuple):
    heading: Heading
    level: int
    extent: int


def is_header(heading: Heading, block: Block, following: Block | None) -> bool:
    """Whether a line is surely no content. A doubtful one is kept as text, and may still lead."""
    line = block.line
    if line.is_date or block.is_tail:
        return False
    if heading.form == Form.SECTION or line.marker:
        return True
    if line.ending != Ending.COLON:
        return (
            heading.form == Form.PART
            and following is not None
            and _stands_out(heading, block, following)
        )
    is_dated = any(map(str.isdigit, heading.binding))
    is_name = heading.name.isupper() or (heading.form == Form.TITLE and _is_short(heading))
    return heading.form == Form.PART or (is_name and not is_dated)


def _stands_out(heading: Heading, block: Block, following: Block) -> bool:
    """Whether the layout makes a header of words that could also be an order or a finding."""
    below = following.line
    is_set_off = block.after_blank and not following.after_blank
    if heading.name.isupper() and (is_set_off or (len(heading.name) > 3 and not below.is_shouted)):
        return not (_is_order(heading) and heading.topic)
    if heading.is_system:
        opens_text = below.marker or below.ending == Ending.STOP or following.indent > block.indent
        return is_set_off or bool(opens_text and " " not in heading.name)
    if heading.binding:
        return names_a_side(heading.key.split())
    if _is_order(heading):
        return False
    if heading.topic:
        opens_note = block.start == block.indent
        return is_set_off and (
            not opens_note or (names_a_section(heading.key) and not heading.frames)
        )
    return is_set_off or bool(heading.frames and block.after_blank and _ends_in_noun(heading))


def header_level(heading: Heading) -> int:
    if heading.binding:
        return Level.SIDE
    if heading.is_system:
        return Level.SUBSECTION
    is_section = heading.form == Form.SECTION or heading.name.isupper() or not heading.topic
    is_aside = heading.frames and heading.form != Form.SECTION and not heading.name.isupper()
    return Level.SECTION if is_section and not is_aside else Level.SUBSECTION


def label_extent(label: Heading, block: Block, following: Block | None) -> int:
    """How far a section reaches whose label has text on its line."""
    if block.line.marker:
        return Extent.LINE
    if following and following.line.number == 2:
        return Extent.LIST
    return Extent.LABELS if label.is_neutral and lists_systems(label) else Extent.LINE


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
        has_sublist = line.marker == "1" and below.marker not in ("", "#", line.marker)
        is_problem = line.marker == "#" and below.marker != "#" and not following.after_blank
        name = _NAME(first) if is_indented or has_sublist or is_problem else None
        problem = name and HEADINGS[name[0]].as_problem()
        return LeadIn(problem, Level.ITEM, Extent.ITEM) if problem else None
    if line.opening == Opening.LABEL:
        # "PART 1: LEFT BREAST" names the specimen that the next lines describe.
        is_counted = first.split(None, 1)[0].lower() in word_list("counted") and first.isupper()
        return LeadIn(_bound_to(first), Level.TITLE, Extent.PARAGRAPH) if is_counted else None
    if line.heading is None:
        return None
    if line.is_date or _is_lone_verb(line.heading):
        return LeadIn(line.heading, Level.TITLE, Extent.PARAGRAPH)
    if not _is_title(line.heading, block, following, is_first):
        return None
    heading = line.heading if _is_sure(line.heading, is_first) else line.heading.as_topic()
    return LeadIn(heading, Level.TITLE, Extent.INDENT if is_indented else extent)


def _is_title(heading: Heading, block: Block, following: Block, is_first: bool) -> bool:
    """Whether a phrase with no colon is laid out as the title of what follows."""
    if heading.is_neutral or heading.key.count(" ") >= _MOST_TITLE_WORDS or "," in heading.name:
        return False
    if heading.form == Form.TEXT and not heading.frames:
        return False
    if following.indent > block.indent:
        return True
    below, is_order = following.line, _is_order(heading)
    is_worded = heading.frames or heading.binding or _SPELLED_OUT(heading.name)
    is_louder = block.after_blank or heading.frames or not below.is_shouted
    if heading.name.isupper() and is_worded and is_louder:
        return True
    if heading.form == Form.PART and not is_order and names_a_section(heading.key):
        return block.after_blank or not following.after_blank
    if following.after_blank:
        return False
    is_set_off = block.after_blank and (not is_first or bool(heading.binding))
    if below.marker:
        return is_set_off or (below.marker not in "1#" and _is_short(heading) and not is_order)
    is_list_of_names = below.heading is not None and below.heading.form == Form.TITLE
    return is_set_off and not is_list_of_names


def _is_sure(heading: Heading, is_first: bool) -> bool:
    """Whether a title's frames, side or date hold. The note's own title, as POD 2, only may."""
    if heading.binding:
        return not is_first
    is_name = _ends_in_noun(heading) or heading.name.isupper()
    return bool(heading.frames) and not heading.topic and is_name


def _is_lone_verb(heading: Heading) -> bool:
    """A line of "Stop" or "Held" may be about the line before it, or those after."""
    return " " not in heading.key and bool(heading.frames or _is_order(heading))


def _is_short(heading: Heading) -> bool:
    return heading.key.count(" ") < 3


def _is_order(heading: Heading) -> bool:
    return heading.key.partition(" ")[0] in word_list("imperatives")


def _ends_in_noun(heading: Heading) -> bool:
    """True of "Discontinued medications", unlike the statement "Medications discontinued"."""
    return is_noun(heading.key.rpartition(" ")[2])


def _bound_to(text: str) -> Heading:
    return HEADINGS[text]._replace(frames=(), binding=folded_key(text[:200]), topic="")
