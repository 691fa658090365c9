"""Find the stops that end a sentence."""

import re
from collections.abc import Iterator

from clinsts.text.knowledge import word_list
from clinsts.text.split.markers import marker_at

_NO_TITLE = "".join(rf"(?<!\b(?i:{re.escape(title)})\.)" for title in sorted(word_list("titles")))
_LONGER_THAN_A_TITLE = max(map(len, word_list("titles"))) + 1
# Group 1 is set for the usual stop, between a word and a capital, which needs no second look.
_STOP = re.compile(
    rf"[.!?](?:((?:(?<=\w{{{_LONGER_THAN_A_TITLE}}}\.)|(?<=\w\w\.){_NO_TITLE})\s+(?=[A-Z]))"
    r"""|["')\]”’]{0,2}\s+(?=\S))"""
)
_DOTTED = re.compile(r"(?:[a-z]\.)+[a-z]").fullmatch
_DOSING = re.compile(r"q[.\d][\d-]*[a-z]*|[\d-]+h").fullmatch
_LETTERS = re.compile(r"[^\W\d_]+")
_LONGEST_WORD = 24


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for stop in _STOP.finditer(text):
        dot, after = stop.span()
        if stop.lastindex and dot - start > 3:
            yield start, dot + 1
            start = after
        elif _ends_sentence(text, start, dot, after):
            yield start, dot + len(stop[0].rstrip())
            start = after
    yield start, len(text)


def ends_in_abbreviation(text: str) -> bool:
    """Whether the closing stop may be an abbreviation's, so that the sentence may go on."""
    word = text[-_LONGEST_WORD:-1].rpartition(" ")[2].lstrip("([").lower()
    return (
        len(word) == 1 or "." in word or word in word_list("titles") or word in word_list("dotted")
    )


def _ends_sentence(text: str, start: int, dot: int, after: int) -> bool:
    following = text[after]
    words = text[max(start, dot - _LONGEST_WORD) : dot].split()
    if not words or following in ",;" or (after == len(text) - 1 and not following.isalnum()):
        return False
    if text[dot] != ".":
        # The mark of "? pneumonia" stays with its diagnosis.
        return text[dot] == "!" or not (text[dot - 1] in " ([" or following.islower())
    if words[-1].endswith("."):
        return following.isupper() and not words[-1].endswith("...")
    word = words[-1].lstrip("([")
    lower = word.lower()
    if lower in word_list("titles") and not (word.isupper() and lower != "dr"):
        return word == "ms" and following.isupper()
    if len(word) == 1 and word.isalpha():
        return _ends_in_letter(words, text, after)
    if lower in word_list("dotted") or ("." in word and _DOTTED(lower)):
        return following.isupper() or bool(marker_at(text, after))
    if following.islower() and _DOSING(lower):
        return False
    return not (lower == "no" and following.isdigit())


def _ends_in_letter(words: list[str], text: str, after: int) -> bool:
    """Tell the D of "vitamin D." from the M of "Jane M. Doe" and the E of "E. Coli"."""
    found = _LETTERS.match(text, after, after + _LONGEST_WORD)
    if not found or not found[0][0].isupper():
        return text[after] in "-#•"
    if len(words) < 2 or found[0].lower() in word_list("species"):
        return False
    before = words[-2]
    if found[0].lower() in word_list("openers") or before.lower() in word_list("lettered"):
        return True
    return not (words[-1].isupper() and (before.istitle() or before in ("by", "with", "per")))
