"""Cut a paragraph or a list item into sentences and the section labels that stand before them."""

import re
from typing import NamedTuple

from clinsts.text.normalize.keys import folded_key
from clinsts.text.split.headings import HEADINGS, Form, Heading
from clinsts.text.split.markers import BOX, LABEL, marker_at
from clinsts.text.split.memo import Memo
from clinsts.text.split.stops import SURE_STOP, sentence_spans
from clinsts.text.split.subjects import lacks_subject, relative_named

_MOST_LABEL_WORDS = 6
_OTHER_MARK = re.compile(r"""[:!?"')\]”’\t\xa0](?:(?<=[:!?])|(?<=\..))""").search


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
    """What is worked out is kept for each sentence, as it repeats under other wrapping."""
    text = text.replace("\n", " ")
    if ". " not in text:
        return _OF_PIECE[text]
    body = marker.end() if (marker := marker_at(text)) else 0
    if text[body] in "[(☐☑☒" and BOX.match(text, body):
        return [(0, body, len(text), read_words(text[body:]))]  # the tick holds for all of it
    found: list[Sentence] = []
    offset = 0
    for stop in SURE_STOP.finditer(text, body):
        dot, after = stop.span()
        for start, body, end, words in _OF_PIECE[text[offset : dot + 1]]:
            found.append((offset + start, offset + body, offset + end, words))
        offset = after
    for start, body, end, words in _OF_PIECE[text[offset:]]:
        found.append((offset + start, offset + body, offset + end, words))
    return found


def _cut(text: str) -> list[Sentence]:
    """Cut a piece that holds no sure stop."""
    if text[:2].isalpha() and ". " not in text and not _OTHER_MARK(text):
        return [(0, 0, len(text), read_words(text))]
    found: list[Sentence] = []
    carried = None
    for start, end in sentence_spans(text):
        start, carried = start if carried is None else carried, None
        while start < end:
            marker = marker_at(text, start)
            body = marker.end() if marker and not _is_value(marker, found) else start
            if body >= end:
                carried = start  # the stop was a list number's
                break
            label = LABEL.match(text, body, end) if ":" in text[body : body + 72] else None
            if not label or label.end() == len(text) or not _opens_section(HEADINGS[label[1]]):
                found.append((start, body, end, read_words(text[body:end])))
                break
            found.append((start, body, label.end(), Words("", HEADINGS[label[1]], True)))
            start = label.end()
            while start < end and text[start].isspace():
                start += 1
    return found


_OF_PIECE = Memo(_cut)


def read_words(sentence: str) -> Words:
    key = folded_key(sentence)
    label = LABEL.match(sentence) if ":" in sentence else None
    heading = HEADINGS[label[1]] if label and label[1].count(" ") < _MOST_LABEL_WORDS else None
    return Words(key, heading, False, lacks_subject(key), relative_named(key))


def _opens_section(label: Heading) -> bool:
    """A finding keeps its label ("Lungs: clear"), and a section's text does not."""
    if label.form != Form.PART or label.is_system or label.binding:
        return label.form == Form.SECTION
    is_word = len(label.name) > 5 or label.key in ("s", "o", "a")
    return label.name.isupper() and (is_word or bool(label.frames))


def _is_value(marker: re.Match[str], before: list[Sentence]) -> bool:
    """Whether a number answers a label or a question, as in "Falls? 2. None since."."""
    if not before or not marker[1]:
        return False
    words = before[-1][3]
    return words.key.endswith("?") or (words.is_header and marker[1] != "1")
