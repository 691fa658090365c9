"""Cut a paragraph or a list item into sentences and the section labels that stand before them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from clinsts.text.memo import RECENT, Memo
from clinsts.text.normalize.keys import folded_key
from clinsts.text.split.headings import HEADINGS, Form, Heading
from clinsts.text.split.markers import BOX, LABEL, marker_at
from clinsts.text.split.stops import SURE_STOP, sentence_spans
from clinsts.text.split.subjects import is_ordinary, lacks_subject, relative_named

_MOST_LABEL_WORDS = 6
_INNER_STOP = re.compile(r"""\.["')\]”’ \t\xa0]""").search


@dataclass(slots=True)
class Traits:
    """What a sentence says of itself, wherever it stands."""

    label: Heading | None = None  # what stands before a colon in it
    is_header: bool = False  # it is that label and no more
    lacks_subject: bool = False
    lends: tuple[str, ...] = ()  # openings of a next sentence that would be about its subject


# Start, start of the text after any list marker, and end, all within the block; then its key, and
# its traits. Most have none, and the garbage collector passes over a tuple of numbers and text.
Sentence = tuple[int, int, int, str, Traits | None]


def sentences(text: str) -> Sequence[Sentence]:
    """What is worked out is kept for each sentence, as it repeats under other wrapping."""
    text = text.replace("\n", " ")
    if ". " not in text:
        return _OF_PIECE[text]
    body = marker.end() if (marker := marker_at(text)) else 0
    if text[body] in "[(☐☑☒" and BOX.match(text, body):
        return [read_sentence(text, 0, body, len(text))]  # the tick holds for all of it
    found: list[Sentence] = []
    offset = 0
    for stop in SURE_STOP.finditer(text, body):
        dot, after = stop.span()
        for start, body, end, key, traits in _OF_PIECE[text[offset : dot + 1]]:
            found.append((offset + start, offset + body, offset + end, key, traits))
        offset = after
    for start, body, end, key, traits in _OF_PIECE[text[offset:]]:
        found.append((offset + start, offset + body, offset + end, key, traits))
    return found


def _cut(text: str) -> tuple[Sentence, ...]:
    """Cut a piece that holds no sure stop."""
    if not (":" in text or "?" in text or "!" in text):
        body = 0 if text[:2].isalpha() or not (marker := marker_at(text)) else marker.end()
        if text.find(".", body, -1) < 0 or not _INNER_STOP(text, body):
            key = folded_key(text[body:])
            return ((0, body, len(text), key, None if is_ordinary(key) else _traits(key, None)),)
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
                found.append(read_sentence(text, start, body, end))
                break
            found.append((start, body, label.end(), "", Traits(HEADINGS[label[1]], True)))
            start = label.end()
            while start < end and text[start].isspace():
                start += 1
    return tuple(found)


_OF_PIECE = Memo(_cut, RECENT)


def read_sentence(text: str, start: int, body: int, end: int) -> Sentence:
    sentence = text[body:end]
    key = folded_key(sentence)
    label = LABEL.match(sentence) if ":" in sentence else None
    heading = HEADINGS[label[1]] if label and label[1].count(" ") < _MOST_LABEL_WORDS else None
    return start, body, end, key, _traits(key, heading)


def _traits(key: str, label: Heading | None) -> Traits | None:
    is_dependent, lends = lacks_subject(key), relative_named(key)
    return Traits(label, False, is_dependent, lends) if label or is_dependent or lends else None


def is_label(sentence: Sentence) -> bool:
    """Whether it is a section's label and no more."""
    return sentence[4] is not None and sentence[4].is_header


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
    return before[-1][3].endswith("?") or (is_label(before[-1]) and marker[1] != "1")
