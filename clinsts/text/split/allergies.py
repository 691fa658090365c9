"""Find where a list of allergies ends, in a form that goes on without a header.

To end it early could hide a new allergy as a copy of a medication, so any doubt keeps it open.
"""

import re

from clinsts.text.knowledge import table, word_list
from clinsts.text.split.headings import HEADINGS, Form, names_a_section
from clinsts.text.split.layout import Block
from clinsts.text.split.lines import Ending, Opening
from clinsts.text.split.markers import marker_at
from clinsts.text.split.outline import Scope

_WORDS = re.compile(r"[a-z]+").findall
_GAP = re.compile(r"\n.*\n").search  # a blank line or a rule
_ON_SUBJECT = word_list("allergic") | set(" ".join(table("sections")["reactions"]["words"]).split())
_SHORTEST_SENTENCE = 7  # words


def is_whole_list(scope: Scope, last: Block) -> bool:
    """Whether bare names, of which `last` ends the list, stand flush under an allergies header."""
    header, line = scope.block, last.line
    return (
        scope.heading is not None
        and scope.heading.frames == ("allergy",)
        and last is not header
        and last.indent == header.indent
        and line.ending == Ending.OPEN
        and line.opening < Opening.LABEL
        and not line.has_cells
    )


def turns_away(text: str, last: Block, block: Block, following: Block | None) -> bool:
    """Whether a block stands apart, and is a title, a question or prose on something else."""
    line = block.line
    if not (block.after_blank or _GAP(text, last.end, block.start)):
        return False
    marker = marker_at(text, block.start)
    body = text[marker.end() if marker else block.start : block.end]
    words = _WORDS(body.lower())
    if len(words) < 2 or not _ON_SUBJECT.isdisjoint(words):
        return False
    if line.ending == Ending.COLON:
        title = HEADINGS[body]
        is_section = title.form >= Form.PART or names_a_section(title.key)
        return is_section and not title.frames
    is_prose = line.ending == Ending.STOP and line.opening in (Opening.OPENER, Opening.CAPITAL)
    is_sentence = len(words) >= _SHORTEST_SENTENCE and words[0] in word_list("filler")
    names_follow = following is not None and following.line.heading and not following.after_blank
    return is_sentence and (is_prose or "?" in body) and not names_follow
