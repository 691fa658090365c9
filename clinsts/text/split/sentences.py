"""Cut a paragraph or a list item into sentences and the section labels that stand before them."""

import re
from typing import NamedTuple

from clinsts.text.knowledge import word_list
from clinsts.text.normalize.keys import folded_key
from clinsts.text.split.headings import HEADINGS, Form, Heading
from clinsts.text.split.markers import LABEL, marker_at
from clinsts.text.split.memo import Memo
from clinsts.text.split.subjects import lacks_subject

_STOP = re.compile(r"""[.!?]["')\]”’]{0,2}\s+(?=\S)""")
_DOTTED = re.compile(r"(?:[a-z]\.)+[a-z]").fullmatch
_DOSING = re.compile(r"q[.\d][\d-]*[a-z]*|[\d-]+h").fullmatch
_NEXT_WORD = re.compile(r"[^\W\d_]{0,20}").match
_SPACE = re.compile(r"\s*").match
_LONGEST_WORD = 24
_MOST_LABEL_WORDS = 6


class Sentence(NamedTuple):
    start: int
    body: int
    end: int
    key: str
    label: Heading | None  # what stands before a colon in it
    is_header: bool  # it is that label and no more
    lacks_subject: bool


def _sentences(text: str) -> tuple[Sentence, ...]:
    found: list[Sentence] = []
    has_colon, start, number = ":" in text, 0, 0
    while start < len(text):
        body = start
        if (marker := marker_at(text, start)) and (not start or _counts_on(marker, number)):
            body, number = marker.end(), int(marker[1] or number)
        end, after = _sentence_end(text, body)
        label = None
        while has_colon and (match := LABEL.match(text, body, end)):
            label = HEADINGS[match[1]]
            if match.end() == len(text) or not _opens_section(label):
                break
            found.append(Sentence(start, body, match.end(), label.key, label, True, False))
            start = body = _SPACE(text, match.end()).end()  # type: ignore[union-attr]
            label = None
            if start >= end or marker_at(text, start):
                break
        if found and found[-1].is_header and body == start and label is None:
            if start >= end or ((marker := marker_at(text, start)) and _counts_on(marker, number)):
                continue
        key = folded_key(text[body:end])
        if label and label.key.count(" ") >= _MOST_LABEL_WORDS:
            label = None
        found.append(Sentence(start, body, end, key, label, False, lacks_subject(key)))
        start = after
    return tuple(found)


SENTENCES = Memo(_sentences)


def ends_in_abbreviation(text: str) -> bool:
    """Whether the closing stop may be an abbreviation's, so that the sentence may go on."""
    word = text[-_LONGEST_WORD:-1].rpartition(" ")[2].lstrip("([").lower()
    return (
        len(word) == 1 or "." in word or word in word_list("titles") or word in word_list("dotted")
    )


def _opens_section(label: Heading) -> bool:
    """A finding keeps its label ("Lungs: clear"), and a section's text does not."""
    if label.form == Form.SECTION:
        return True
    if label.form != Form.PART or label.is_system:
        return False
    return label.name.isupper() and (
        len(label.name) > 5 or label.name in "SOA" or bool(label.frames)
    )


def _counts_on(marker: re.Match[str], last_number: int) -> bool:
    """Whether a marker inside a line is one, unlike the value in "Pain: 5. Resting."."""
    if not marker[1]:
        return marker[0][0] != "-" or marker[0] != "-"
    if int(marker[1]) == 1:
        return marker.string[marker.end()].isalpha()
    return int(marker[1]) == last_number + 1


def _sentence_end(text: str, start: int) -> tuple[int, int]:
    """The end of the sentence that begins at `start`, and the start of the next one."""
    at = start
    while stop := _STOP.search(text, at):
        dot, at = stop.span()
        # Most stops follow an ordinary word, which no abbreviation is as long as.
        if (dot > 6 and text[dot - 7 : dot].isalpha() and text[dot] == ".") or _ends_sentence(
            text, start, dot, at
        ):
            return dot + len(stop[0].rstrip()), at
    return len(text), len(text)


def _ends_sentence(text: str, start: int, dot: int, after: int) -> bool:
    following = text[after]
    words = text[max(start, dot - _LONGEST_WORD) : dot].split()
    if not words or following in ",;":
        return False
    if text[dot] != ".":
        # A question keeps its answer, and the mark of "? pneumonia" its diagnosis.
        return text[dot] == "!" or not (
            text[dot - 1] in " ([" or following.islower() or _is_answered(text, after)
        )
    if words[-1].endswith("."):
        return following.isupper() and not words[-1].endswith("...")
    word = words[-1].lstrip("([")
    lower = word.lower()
    if lower in word_list("titles") and not (word.isupper() and lower != "dr"):
        return lower == "ms" and word.islower() and following.isupper()
    if len(word) == 1 and word.isalpha():
        name = _NEXT_WORD(text, after)[0].lower()  # type: ignore[index]
        if name in word_list("species") or not following.isupper():
            return following in "-#•"
        return len(words) > 1 and (name in word_list("openers") or not _is_initial(words))
    if lower in word_list("dotted") or ("." in word and _DOTTED(lower)):
        return following.isupper() or bool(marker_at(text, after))
    if following.islower() and _DOSING(lower):
        return False
    return not (lower == "no" and following.isdigit())


def _is_answered(text: str, after: int) -> bool:
    return len(text) - after < 40 and lacks_subject(folded_key(text[after:]))


def _is_initial(words: list[str]) -> bool:
    """Whether the last word is the M of "Jane M. Doe" rather than the D of "vitamin D."."""
    before = words[-2]
    if before.rstrip(".").lower() in word_list("lettered") or not words[-1].isupper():
        return False
    return before.istitle() or before in ("by", "with", "per")
