"""Read a header, label or lead-in: is it one, and what does it mean for the text under it?"""

import re
from functools import cache
from typing import NamedTuple

from clinsts.text.knowledge import table, word_list
from clinsts.text.memo import RECENT, Memo
from clinsts.text.split.markers import DATE

_WORDS = re.compile(r"[^\W\d_]+|\d+(?:[-/.:]\d+)*|\([-+]\)|[<>☐☑☒]").findall
_ASIDE = re.compile(r"\([^()]{2,}\)")
_DURATION = re.compile(r"\b\d+ (?:h|hrs?|hours?)\b")  # the 24 of "24 hour events" names no day
_TRIM = "#*=_-:[] \t"
_NO_FRAME = "none"
_MOST_WORDS = 9
_LONGEST_LEAD = 120


class Form:
    """How surely the words alone make a header."""

    TEXT = 0  # a statement, though it may lead into a list
    TITLE = 1  # a short phrase that no table knows: a problem, a finding or an order
    PART = 2  # a header if it is laid out as one
    SECTION = 3  # a header anywhere


class Heading(NamedTuple):
    name: str  # as written
    key: str
    form: int  # a Form
    frames: tuple[str, ...] = ()
    binding: str = ""  # a side, a date or a number, which holds for everything under it
    topic: str = ""
    is_system: bool = False
    is_past: bool = False
    is_problem: bool = False  # names what the items under it are for

    @property
    def is_neutral(self) -> bool:
        return not (self.frames or self.binding or self.topic)

    @property
    def is_shouted(self) -> bool:
        """Whether it is in capitals by choice, unlike PMH."""
        return len(self.name) > 4 and self.name.isupper()

    def as_topic(self) -> "Heading":
        """For words that only may govern what follows, such as a problem's name."""
        return Heading(
            self.name, self.key, self.form, topic=self.topic if self.is_system else self.key
        )

    def as_problem(self) -> "Heading":
        """One with a side, a body system or a frame says more, which its items may rely on."""
        has_side = not word_list("sides").isdisjoint(self.key.split())
        return self.as_topic()._replace(is_problem=not (self.is_system or has_side or self.frames))


def _read(label: str) -> Heading:
    name = " ".join(label.strip(_TRIM).split())
    words = _WORDS(name.lower().replace("'s", ""))
    key, name = " ".join(words), shorten(name)
    if not words:
        return Heading(name or label, name or label, Form.TEXT, topic=name or label)
    if DATE(name):
        return Heading(name, key, Form.TITLE, binding=key)
    if len(words) < 7 and words[0] in _words(
        "greetings", "anywhere" if label[-1] != "," else "before a comma"
    ):
        return Heading(name, key, Form.SECTION)
    frames = {_frame_of()[phrase] for phrase in _frame_phrases().findall(key)} - {_NO_FRAME}
    rest = _DURATION.sub("", _frame_phrases().sub("", key)).split()
    if alone := [frame for frame, keys in table("sections")["alone"].items() if key in keys]:
        frames, rest = set(alone), []
    unknown = [word for word in rest if word not in _neutral()]
    system = _systems().get(key) or _systems().get(" ".join(unknown), "")
    if not system and len(unknown) > 1 and all(word in _systems() for word in unknown):
        system = " ".join(_systems()[word] for word in unknown)
    form = _form(_WORDS(_ASIDE.sub("", name).lower()) or words, unknown, bool(frames), system)
    if form and words[-1] in _words("neutral", "documents") and not _is_bound(words, unknown):
        return Heading(name, key, max(form, Form.PART))
    binding = key if _is_bound(words, unknown) else ""
    topic = "" if binding else system or " ".join(unknown)
    is_past = any(f" {phrase} " in f" {key} " for phrase in table("sections")["past"]["headers"])
    return Heading(
        name, system or key, form, tuple(sorted(frames)), binding, topic, bool(system), is_past
    )


HEADINGS = Memo(_read, 6 * RECENT)


def shorten(text: str) -> str:
    """Both ends of a long text, where its subject and its last word stand."""
    half = _LONGEST_LEAD // 2
    if len(text) <= _LONGEST_LEAD:
        return text
    return f"{text[:half].rpartition(' ')[0]} … {text[-half:].partition(' ')[2]}"


def names_a_section(key: str) -> bool:
    return not _words("neutral", "sections").isdisjoint(key.split())


def names_a_side(words: list[str]) -> bool:
    """True of "right knee", but not of "right knee pain"."""
    is_paired = len(words) > 1 and word_list("paired").issuperset(words[1:])
    return is_paired and words[0] in word_list("sides")


def lists_systems(heading: Heading) -> bool:
    return heading.key.rpartition(" ")[2] in _words("examination", "headers")


def stands_among_systems(heading: Heading) -> bool:
    return heading.key.startswith(table("sections")["examination"]["parts"])


def is_noun(word: str) -> bool:
    """Whether a header can end in the word."""
    return word in _words("neutral", "sections") or word in _words("neutral", "parts")


def _form(words: list[str], unknown: list[str], has_frame: bool, system: str) -> int:
    unknown = [word for word in unknown if word in words]
    if len(words) > _MOST_WORDS or not word_list("not_in_headers").isdisjoint(unknown):
        return Form.TEXT
    points_on = words[0] in word_list("imperatives") and not word_list("pointers").isdisjoint(words)
    if " ".join(words) in table("sections")["neutral"]["phrases"] or (points_on and not unknown):
        return Form.SECTION
    sections = _words("neutral", "sections")
    if unknown:
        is_named = is_noun(words[-1]) and not any(word[0].isdigit() for word in words)
        return Form.PART if system or is_named or names_a_side(words) else Form.TITLE
    if words[-1] in sections and words[0] not in word_list("imperatives"):
        return Form.SECTION
    is_part = is_noun(words[-1]) or not sections.isdisjoint(words)
    return Form.PART if has_frame or is_part or words == ["continue"] else Form.TITLE


def _is_bound(words: list[str], unknown: list[str]) -> bool:
    """Whether the words name a side, a date or one of a numbered series."""
    if not word_list("sides").isdisjoint(words):
        return True
    return any(
        word[0].isdigit() and word in unknown and (len(word) > 2 or before in word_list("counted"))
        for before, word in zip(["", *words], words, strict=False)
    ) or bool(DATE(" ".join(unknown)))


@cache
def _words(group: str, name: str) -> frozenset[str]:
    return frozenset(" ".join(table("sections")[group][name]).split())


@cache
def _neutral() -> frozenset[str]:
    return frozenset().union(*(_words("neutral", n) for n in ("sections", "parts", "modifiers")))


@cache
def _systems() -> dict[str, str]:
    return {name: key for key, names in table("sections")["systems"].items() for name in names}


@cache
def _frame_of() -> dict[str, str]:
    return {name: key for key, names in table("sections")["frames"].items() for name in names}


@cache
def _frame_phrases() -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(sorted(_frame_of(), key=len, reverse=True))})\b")
