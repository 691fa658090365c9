"""Read a header, label or lead-in: is it one, and what does it mean for the text under it?"""

import re
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from clinsts.text.knowledge import table, word_list
from clinsts.text.split.markers import DATE
from clinsts.text.split.memo import Memo

_WORDS = re.compile(r"[^\W\d_]+|\d+(?:[-/.:]\d+)*").findall
_TRIM = "#*=_-:[] \t"
_MOST_WORDS = 8
_LONGEST_LEAD = 120


class Form(IntEnum):
    """How surely the words alone make a header."""

    TEXT = 0  # a statement, though it may lead into a list
    TITLE = 1  # a short phrase that no table knows: a problem, a finding or an order
    PART = 2  # a header if it is laid out as one
    SECTION = 3  # a header anywhere


class Heading(NamedTuple):
    name: str  # as written
    key: str
    form: Form
    frames: tuple[str, ...] = ()
    binding: str = ""  # a side or a date, which holds for everything under it
    topic: str = ""
    is_system: bool = False
    is_past: bool = False
    is_neutral: bool = False


def _read(label: str) -> Heading:
    name = " ".join(label.strip(_TRIM).split())
    words = _WORDS(name.lower().replace("'s", ""))
    key, name = " ".join(words), shorten(name)
    if not words:
        return Heading(name, key, Form.TEXT)
    if DATE(name):
        return Heading(name, key, Form.TITLE, binding=key)
    if words[0] in _neutral("words", "greetings") and label[-1] in ",:" and len(words) < 7:
        return Heading(name, "", Form.SECTION, is_neutral=True)
    frames = {_frame_of()[phrase] for phrase in _frame_phrases().findall(key)}
    frames.update(frame for frame, keys in table("sections")["alone"].items() if key in keys)
    rest = _frame_phrases().sub("", key).split() if frames else words
    unknown = [word for word in rest if word not in _all_neutral()]
    if frames and len(words) == 1:
        unknown = []
    system = _systems().get(key) or _systems().get(" ".join(unknown), "")
    has_side = not word_list("sides").isdisjoint(words)
    is_bound = has_side or any(word[0].isdigit() and not _is_span(key, word) for word in unknown)
    return Heading(
        name,
        system or key,
        _form(words, unknown, bool(frames), system),
        tuple(sorted(frames)),
        key if is_bound else "",
        "" if is_bound else system or " ".join(unknown),
        bool(system),
        any(f" {phrase} " in f" {key} " for phrase in table("sections")["past"]["headers"]),
        not (unknown or frames or system),
    )


HEADINGS = Memo(_read)


def shorten(text: str) -> str:
    """Both ends of a long text, where its subject and its last word stand."""
    half = _LONGEST_LEAD // 2
    if len(text) <= _LONGEST_LEAD:
        return text
    return f"{text[:half].rpartition(' ')[0]} … {text[-half:].partition(' ')[2]}"


def _form(words: list[str], unknown: list[str], has_frame: bool, system: str) -> Form:
    if len(words) > _MOST_WORDS or not word_list("not_in_headers").isdisjoint(unknown):
        return Form.TEXT
    last = words[-1]
    if not unknown:
        in_letters = len(words) > 1 and all(len(word) == 1 or word == "and" for word in words)
        if last in _neutral("sections") or (in_letters and words[0] != "f"):
            return Form.PART if has_frame and _is_order(words) else Form.SECTION
        return (
            Form.PART
            if has_frame or last in _neutral("parts") or words[0] in _neutral("sections")
            else Form.TITLE
        )
    is_named = last in _neutral("sections") and not any(word[0].isdigit() for word in words)
    return Form.PART if system or is_named else Form.TITLE


def _is_order(words: list[str]) -> bool:
    """Whether the words could be "Hold home medications" as well as a header."""
    return words[0] in word_list("answers")


def _is_span(key: str, number: str) -> bool:
    """The 24 of "24 hour events" names no day."""
    return f"{number} h" in key


@cache
def _neutral(name: str, group: str = "neutral") -> frozenset[str]:
    return frozenset(" ".join(table("sections")[group][name]).split())


@cache
def _all_neutral() -> frozenset[str]:
    return _neutral("sections") | _neutral("parts") | _neutral("modifiers")


@cache
def _systems() -> dict[str, str]:
    return {name: key for key, names in table("sections")["systems"].items() for name in names}


@cache
def _frame_of() -> dict[str, str]:
    return {name: key for key, names in table("sections")["frames"].items() for name in names}


@cache
def _frame_phrases() -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(sorted(_frame_of(), key=len, reverse=True))})\b")
