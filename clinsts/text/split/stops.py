"""Find the stops that end a sentence."""

import re
from collections.abc import Iterator
from itertools import groupby

from clinsts.text.knowledge import word_list
from clinsts.text.split.markers import marker_at

_STOP = re.compile(r"""[.!?]["')\]”’]{0,2}\s+(?=\S)""")
_DOTTED = re.compile(r"(?:[a-z]\.)+[a-z]").fullmatch
_DOSING = re.compile(r"q[.\d][\d-]*[a-z]*|[\d-]+h").fullmatch
_LETTERS = re.compile(r"[^\W\d_]+")
_LONGEST_WORD = 24
_ABBREVIATIONS = word_list("titles") | word_list("dotted")


def _sure_stop() -> re.Pattern[str]:
    """The usual stop, between a word and a capital, which needs no second look."""
    titles = sorted(word_list("titles"), key=lambda title: (len(title), title))
    no_title = "".join(
        rf"(?<!\b(?i:{'|'.join(map(re.escape, group))})\.)" for _, group in groupby(titles, len)
    )
    after_long_word = rf"(?<=[a-z]{{{len(titles[-1]) + 1}}}\.)"
    after_other = rf"(?<=[\w)%][^\s.]\.)(?<!\s\d\d\.)(?<!^\d\d\.){no_title}"
    return re.compile(rf"\.(?:{after_long_word}|{after_other}) +(?=[A-Z])")


SURE_STOP = _sure_stop()


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for stop in _STOP.finditer(text):
        dot, after = stop.span()
        if _ends_sentence(text, start, dot, after):
            yield start, dot + len(stop[0].rstrip())
            start = after
    yield start, len(text)


def is_abbreviation(word: str) -> bool:
    """Whether a stop after the word may be its own, so that the sentence may go on."""
    word = word.lstrip("([").lower()
    if word in _ABBREVIATIONS:
        return True
    return _DOTTED(word) is not None if "." in word else len(word) == 1 and word.isalpha()


def is_title(word: str) -> bool:
    """Whether a stop after the word never ends a sentence: Dr, Ms, vs, but not MS or 450 ms."""
    word = word.lstrip("([")
    return (
        word.lower() in word_list("titles")
        and word != "ms"
        and (word == "DR" or not word.isupper())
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
    if is_title(word):
        return False
    if len(word) == 1 and word.isalpha():
        return _ends_in_letter(words, text, after)
    if is_abbreviation(word):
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
