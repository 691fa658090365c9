"""What one line shows by itself: how it opens, how it ends, and whether it could be a header."""

import re
from enum import IntEnum
from typing import NamedTuple

from clinsts.text.knowledge import word_list
from clinsts.text.split.headings import HEADINGS, Form, Heading
from clinsts.text.split.markers import BOX, DATE, LABEL, RULE, marker_at
from clinsts.text.split.memo import Memo
from clinsts.text.split.sentences import ends_in_abbreviation
from clinsts.text.split.subjects import is_answer
from clinsts.text.split.tables import has_cells

_LONGEST_HEADER = 70
_FIRST_CLAUSE = re.compile(r"\.(?: |$)|[,;]").split


class Opening(IntEnum):
    """From the surest sign that a line carries on from the last, to the surest that it does not."""

    CONTINUING = 0  # "twice daily", "and then"
    AMOUNT = 1  # "500 mg", "(120/80)"
    LOWER = 2
    NUMBER = 3
    ACRONYM = 4
    CAPITAL = 5
    OPENER = 6  # "She", "Continue", a tick box
    LABEL = 7
    ITEM = 8
    RULE = 9


class Ending(IntEnum):
    DANGLING = 0  # "and", a comma, an open bracket
    LEANING = 1  # "on", which also ends "bed alarm on"
    OPEN = 2
    ABBREVIATION = 3
    COLON = 4
    STOP = 5


class Line(NamedTuple):
    opening: Opening
    ending: Ending
    first_word: int  # its length
    marker: str  # the same for all items of one list
    number: int  # an item's, or 0
    heading: Heading | None  # set if the whole line could be a header or a title
    is_date: bool
    has_cells: bool


def _read(text: str) -> Line:
    if not text[0].isalnum() and RULE(text):
        return Line(Opening.RULE, Ending.STOP, len(text), "", 0, None, False, False)
    first = text.split(None, 1)[0]
    ending, marker = _ending(text), marker_at(text)
    if marker:
        kind = "1" if marker[1] else "a" if text[0] in "(abcdefgh" else text[0]
        cells = has_cells(text[marker.end() :])
        is_markdown = text.startswith("##") and len(text) <= _LONGEST_HEADER
        heading = HEADINGS[text] if is_markdown else None
        return Line(
            Opening.ITEM, ending, len(first), kind, int(marker[1] or 0), heading, False, cells
        )
    cells, heading, is_date = has_cells(text), None, False
    if len(text) <= _LONGEST_HEADER and ending != Ending.STOP:
        is_date = len(text) < 40 and text[-1] in "0123456789:mM" and bool(DATE(text))
        if is_date or (not cells and _could_head(text)):
            heading = HEADINGS[text]
    return Line(_opening(text, first), ending, len(first), "", 0, heading, is_date, cells)


LINES = Memo(_read)
_PHRASE = re.compile(
    r"[*=_\[ -]*[^\W\d_](?:[^\W\d]|[ /&'’().,-])*(?:#? ?\d{1,2})?[*=_\] ]*"
).fullmatch


def _could_head(text: str) -> bool:
    if text[-1] == ":" or text.endswith(":**"):
        return ":" not in text.rstrip(":*") and ". " not in text[9:]
    return not text[0].islower() and text.count(" ") < 8 and bool(_PHRASE(text))


def _opening(text: str, first: str) -> Opening:
    initial = text[0]
    if initial.islower() and first[1:2].isupper():
        return Opening.ACRONYM  # eGFR
    if ":" in text and (label := LABEL.match(text)) and label[1].count(" ") < 6:
        if initial.isupper() and "," not in label[1]:
            return Opening.LABEL
        heading = HEADINGS[label[1]]
        if heading.form >= Form.PART or DATE(label[1]):
            return Opening.LABEL
    word = first.rstrip(",.;:")
    if initial.islower():
        return Opening.CONTINUING if word in word_list("continuing") else Opening.LOWER
    if initial.isupper():
        if word[1:].islower() or word == "A":
            return Opening.OPENER if word.lower() in word_list("openers") else Opening.CAPITAL
        return Opening.ACRONYM
    if initial in "☐☑☒✓✔" or BOX(text[:3]):
        return Opening.OPENER
    if initial in "(,;)/&=" or is_answer(_FIRST_CLAUSE(text[:100], 1)[0].lower()):
        return Opening.AMOUNT
    return Opening.NUMBER


def _ending(text: str) -> Ending:
    last = text[-1]
    if last == ".":
        return Ending.ABBREVIATION if ends_in_abbreviation(text) else Ending.STOP
    if last == ":":
        return Ending.COLON
    if last in "!?" or (last in '")”' and text[-2:-1] == "."):
        return Ending.STOP
    word = text[-20:].rpartition(" ")[2]
    if (
        last in ",([/&="
        or word in word_list("dangling")
        or (last == "-" and word[:-1].isalpha() and word[:-1].islower())
    ):
        return Ending.DANGLING
    if word in word_list("leaning") or last == ";" or text.rfind("(") > text.rfind(")"):
        return Ending.LEANING
    if len(word) > 1 and text.isupper() and word.lower() in word_list("dangling"):
        return Ending.LEANING
    return Ending.OPEN
