"""What one line shows by itself: how it opens, how it ends, and whether it could be a header."""

import re
from dataclasses import dataclass

from clinsts.text.knowledge import word_list
from clinsts.text.memo import RECENT, Memo
from clinsts.text.split.headings import HEADINGS, Form, Heading
from clinsts.text.split.markers import BOX, DATE, LABEL, RULE, marker_at
from clinsts.text.split.stops import is_abbreviation, is_title
from clinsts.text.split.subjects import is_answer
from clinsts.text.split.tables import has_cells

_LONGEST_HEADER = 80
_FIRST_CLAUSE = re.compile(r"\.(?: |$)|[,;]").split
_PHRASE = re.compile(
    r"[*=_\[ -]*(?:24[ -]?)?[^\W\d_](?:[^\W\d]|[ /&'’().,-])*(?:(#? ?\d{1,2})[*=_\] ]*|[*=\]]+)?"
)
_DOSE = rf"\d[\d.,/-]{{0,12}} ?(?i:{'|'.join(sorted(word_list('doses')))})\b"
_OPENS_WITH_DOSE = re.compile(_DOSE).match
_NAME_AND_DOSE = re.compile(
    rf"[a-z]{{4}}[\w/(),-]*(?<!ing)(?: [a-zA-Z()/,-]+){{0,3}} {_DOSE}"
).match
_INNER_STOP = re.compile(r"\.(?<=[\w)%]{2}\.)\s+[A-Z\d]").search


class Opening:
    """From the surest sign that a line carries on from the last, to the surest that it does not."""

    CONTINUING = 0  # "twice daily", "paused for surgery"
    AMOUNT = 1  # "500 mg", "(120/80)"
    LOWER = 2  # also a dose with more to say: "5 mg on dialysis days"
    DOSED = 3  # "lisinopril 10 mg"
    NUMBER = 4
    ACRONYM = 5
    CAPITAL = 6
    OPENER = 7  # "She", "Continue", a tick box
    LABEL = 8
    ITEM = 9
    RULE = 10


class Ending:
    DANGLING = 0  # "and", a comma
    LEANING = 1  # "on", which also ends "bed alarm on"
    OPEN = 2
    ABBREVIATION = 3
    COLON = 4
    STOP = 5


@dataclass(slots=True)
class Line:
    opening: int  # an Opening
    ending: int  # an Ending
    first_word: int  # its length
    is_prose: bool = False  # a sentence ends inside it
    has_cells: bool = False
    is_shouted: bool = False  # several words in capitals
    heading: Heading | None = None  # set if the whole line could be a header or a title
    is_date: bool = False
    marker: str = ""  # the same for all items of one list
    number: int = 0  # an item's

    def run_on(self, ending: int) -> "Line":
        """With more lines joined to it, the last of which ends so."""
        return Line(
            self.opening, ending, self.first_word, self.is_prose, self.has_cells, self.is_shouted,
            None, False, self.marker, self.number,
        )  # fmt: skip


def read_line(text: str) -> Line:
    if not text[0].isalnum() and RULE(text):
        return Line(Opening.RULE, Ending.STOP, len(text))
    first, ending, is_prose = text[:40].split(None, 1)[0], _ending(text), bool(_INNER_STOP(text))
    is_short = len(text) <= _LONGEST_HEADER and ending != Ending.STOP
    marker = marker_at(text)
    body = text[marker.end() :] if marker else text
    is_date = is_short and not marker and text[-1] in "0123456789:mM" and bool(DATE(text))
    cells, is_shouted = not is_date and has_cells(body), body.isupper() and " " in body
    heading, kind, number = None, "", 0
    if marker:
        kind, number = (
            "1" if marker[1] else "a" if ")" in marker[0] else text[0],
            int(marker[1] or 0),
        )
        is_short = is_short and (_is_markdown(text, body) or (body[-1] == ":" and body.isupper()))
    elif text[0] == "-" and text[1:3].isalpha():  # an item, though its dash is kept as a word
        kind, is_short = "-", False
    if is_date or (is_short and not cells and _could_head(body)):
        heading = HEADINGS[body]
    opening = Opening.ITEM if kind else _opening(text, first)
    return Line(
        opening, ending, len(first), is_prose, cells, is_shouted, heading, is_date, kind, number
    )


LINES = Memo(read_line, RECENT)


def _is_markdown(text: str, body: str) -> bool:
    """One # also marks a problem, so there the words must name a section."""
    return text.startswith("##") or (text[0] == "#" and HEADINGS[body].form == Form.SECTION)


def _could_head(text: str) -> bool:
    if text.rstrip("*")[-1:] == ":":
        return ":" not in text.rstrip(":*") and ". " not in text[9:]
    phrase = None if text[0].islower() or text.count(" ") > 8 else _PHRASE.fullmatch(text)
    if phrase and phrase[1]:  # "Day 2" and "PHQ-9" may be titles, but "ECOG 1" is a finding
        return " " not in text or text.count(" ") > 2 or bool(HEADINGS[text].binding)
    return bool(phrase)


def _opening(text: str, first: str) -> int:
    if ":" in text and (label := LABEL.match(text)) and label[1].count(" ") < 6:
        is_capitalised = not label[1].islower() and text[0].isalpha() and "," not in label[1]
        if is_capitalised or HEADINGS[label[1]].form >= Form.PART or DATE(label[1]):
            return Opening.LABEL
    if text[0].isalpha():
        opening = _OPENING_OF_WORD[first]
        return Opening.DOSED if opening == Opening.LOWER and _NAME_AND_DOSE(text) else opening
    if BOX.match(text):
        return Opening.OPENER
    if text[0] in "(,;)/&=%'" or is_answer(_FIRST_CLAUSE(text[:100], 1)[0].lower()):
        return Opening.AMOUNT
    return Opening.LOWER if _OPENS_WITH_DOSE(text) else Opening.NUMBER


def _opening_of_word(word: str) -> int:
    word = word.rstrip(",.;:")
    if word.islower():
        is_modifier = len(word) > 5 and word.endswith(("ed", "ly"))
        return (
            Opening.CONTINUING if is_modifier or word in word_list("continuing") else Opening.LOWER
        )
    if word[1:].islower() or word == "A":
        return Opening.OPENER if word.lower() in word_list("openers") else Opening.CAPITAL
    is_shouted = len(word) > 3 and word.lower() in word_list("continuing")
    return Opening.CONTINUING if is_shouted else Opening.ACRONYM


_OPENING_OF_WORD = Memo(_opening_of_word)


def _ending(text: str) -> int:
    last = text[-1]
    word = text[-20:].rsplit(None, 1)[-1]
    if last == ".":
        if not is_abbreviation(word[:-1]):
            return Ending.STOP
        return Ending.DANGLING if is_title(word[:-1]) else Ending.ABBREVIATION
    if last == ":" or text.endswith(":**"):
        return Ending.COLON
    if last in "!?" or (last in '")”' and text[-2:-1] == "."):
        return Ending.STOP
    is_broken = last == "-" and word[:-1].isalpha() and len(word) > 3 and not word.isupper()
    if last in ",([/&=" or is_broken or word in word_list("dangling"):
        return Ending.DANGLING
    if word in word_list("leaning") or last == ";" or text.rfind("(") > text.rfind(")"):
        return Ending.LEANING
    is_shouted = len(word) > 1 and word.lower() in word_list("dangling") and text.isupper()
    return Ending.LEANING if is_shouted else Ending.OPEN
