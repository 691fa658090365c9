"""Cut a paragraph or a list item into sentences and the section labels that stand before them."""

import re
from typing import NamedTuple

from clinsts.text.normalize.keys import folded_key
from clinsts.text.split.headings import HEADINGS, Form, Heading
from clinsts.text.split.markers import BOX, LABEL, marker_at
from clinsts.text.split.memo import Memo
from clinsts.text.split.stops import sentence_spans
from clinsts.text.split.subjects import lacks_subject, relative_named

_MOST_LABEL_WORDS = 6
_LONGEST_LINE = 160


class Words(NamedTuple):
    """What a sentence says of itself, wherever it stands."""

    key: str
    label: Heading | None = None  # what stands before a colon in it
    is_header: bool = False  # it is that label and no more
    lacks_subject: bool = False
    lends: tuple[str, ...] = ()  # openings of a next sentence that would be about its subject


# Start, start of the text after any list marker, and end, all within the block.
Sentence = tuple[int, int, int, Words]


def sentences(text: str) -> list[Sentence]:
    # Lines repeat, but a paragraph's sentences repeat under other wrapping.
    return _OF_LINE[text] if len(text) <= _LONGEST_LINE else _cut(text)


def _cut(text: str) -> list[Sentence]:
    text = text.replace("\n", " ")
    marker = marker_at(text)
    body = marker.end() if marker else 0
    if text[body] in "[(☐☑☒" and BOX.match(text, body):
        return [(0, body, len(text), _WORDS[text[body:]])]  # the tick holds for all of it
    if not marker and ":" not in text and not _INNER_MARKER(text):
        return [(start, start, end, _WORDS[text[start:end]]) for start, end in sentence_spans(text)]
    return _cut_marked(text)


def _cut_marked(text: str) -> list[Sentence]:
    """The slower way, for a text that may hold labels and list markers."""
    found: list[Sentence] = []
    number, carried = 0, None
    for start, end in sentence_spans(text):
        start, carried = start if carried is None else carried, None
        while start < end:
            body = start
            if (marker := marker_at(text, start)) and (not start or _counts_on(marker, number)):
                if marker.end() >= end:
                    carried = start  # the stop was the list number's
                    break
                body, number = marker.end(), int(marker[1] or number)
            label = LABEL.match(text, body, end)
            if not label or label.end() == len(text) or not _opens_section(HEADINGS[label[1]]):
                found.append((start, body, end, _WORDS[text[body:end]]))
                break
            found.append((start, body, label.end(), Words("", HEADINGS[label[1]], True)))
            start = label.end()
            while start < end and text[start].isspace():
                start += 1
    return found


def _read(sentence: str) -> Words:
    key = folded_key(sentence)
    label = LABEL.match(sentence) if ":" in sentence else None
    heading = HEADINGS[label[1]] if label and label[1].count(" ") < _MOST_LABEL_WORDS else None
    return Words(key, heading, False, lacks_subject(key), relative_named(key))


_INNER_MARKER = re.compile(r"\. +(?:[-*•·#]|\(?\d{1,2}[.)])").search
_OF_LINE, _WORDS = Memo(_cut), Memo(_read)


def _opens_section(label: Heading) -> bool:
    """A finding keeps its label ("Lungs: clear"), and a section's text does not."""
    if label.form != Form.PART or label.is_system or label.binding:
        return label.form == Form.SECTION
    is_word = len(label.name) > 5 or label.key in ("s", "o", "a")
    return label.name.isupper() and (is_word or bool(label.frames))


def _counts_on(marker: re.Match[str], last_number: int) -> bool:
    """Whether a marker inside a line is one, unlike the value in "Plan: 5. Resting."."""
    if not marker[1]:
        return True
    return int(marker[1]) in (1, last_number + 1)
