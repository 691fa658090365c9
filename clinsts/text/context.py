"""What a snippet means because of where it stands.

Most headers change nothing, and a copy may move between them. Context is kept only where it does
change the meaning, or where the snippet has no subject of its own.
"""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from clinsts.text.headers import header_words, names_a_section, system_named
from clinsts.text.knowledge import table, word_list
from clinsts.text.facts.lexicon import SITE, lexicon
from clinsts.text.normalize.stems import stem
from clinsts.text.wording import (
    ANCHORED,
    HAS_DRUG,
    HAS_NUMBER,
    HAS_SITE,
    NAMES_ALLERGY,
    NAMES_RELATIVE,
    ON_THE_DAY,
    Wording,
    speaks_of_the_day,
)

_NOTHING: frozenset[str] = frozenset()
_LABEL_END = re.compile(r"[:,;(]|\.(?!\d)| - ")
_INTRODUCES_PATIENT = re.compile(r"(?:this|it) (?:is|was) (?:an?|my|the) |this (?:\d|patient|is )")
_SHORT = 3  # terms


class Scope(NamedTuple):
    """What the headers and lead-ins in force say."""

    frames: frozenset[str] = _NOTHING
    binding: str = ""  # a side or a date, which holds for everything under it
    setting: str = ""  # a body system, a test or another topic
    is_system: bool = False
    problem: str = ""
    nearest: str = ""  # the innermost header or lead-in, whatever it is
    in_passing: bool = False  # the setting is only a label earlier in the paragraph
    is_past: bool = False
    on_the_day: bool = False


class Context(NamedTuple):
    frames: frozenset[str] = _NOTHING  # must be equal between a snippet and its source
    topic: str = ""  # likewise
    setting: str = ""  # must be equal where both have one
    on_the_day: bool = False


TOP, PLAIN = Scope(), Context()


@lru_cache(maxsize=20_000)
def scope_under(outer: Scope, text: str, is_header: bool, is_item: bool) -> Scope:
    introduces = is_header or text.endswith(":") or text.isupper()
    label = text[-300:] if introduces else _LABEL_END.split(text[:300], 1)[0]
    words = header_words(label)
    name = " ".join(words)
    scope = outer._replace(
        nearest=_topic(words),
        frames=outer.frames | (_frames(name) if introduces or ":" in text else _NOTHING),
        in_passing=not introduces,
        is_past=outer.is_past or _mentions(name, table("sections")["past"]["headers"]),
        on_the_day=outer.on_the_day or (introduces and _is_occasion(label, name)),
    )
    dated = introduces and any(word[0].isdigit() for word in words)
    if dated or not word_list("sides").isdisjoint(words):
        return scope._replace(binding=f"{outer.binding} {name}".strip())
    if system := system_named(words):
        return scope._replace(setting=system, is_system=True, nearest=system)
    if is_header and names_a_section(words):
        return scope._replace(setting=_sites(words) or outer.setting, is_system=True)
    if introduces or (":" in text and _sites(words)):
        return scope._replace(setting=f"{outer.setting} {scope.nearest}".strip(), is_system=False)
    return scope._replace(problem=scope.nearest) if is_item or ":" not in text else scope


def context_of(wording: Wording, scope: Scope, previous: Wording | None) -> Context:
    """`previous` is the sentence before, where the snippet carries on from one."""
    marks, is_short = wording.marks, len(wording.terms) <= _SHORT
    frames, topic, setting = scope.frames, scope.binding, scope.setting
    if frames:
        frames -= {"family"} if NAMES_RELATIVE in marks else _NOTHING
        frames -= {"allergy"} if NAMES_ALLERGY in marks else _NOTHING
    if scope.is_past and is_short and "history" not in wording.terms:
        frames |= {"past"}
    if ANCHORED not in marks and not marks & {NAMES_ALLERGY, NAMES_RELATIVE}:
        topic = f"{topic} {scope.nearest}".strip() + (f" / {previous.key}" if previous else "")
    elif previous and _refers_back(wording, previous):
        topic += f" / {previous.key}"
    if (
        HAS_DRUG in marks
        or (scope.is_system and HAS_SITE in marks)
        or (HAS_NUMBER in marks and ANCHORED in marks and scope.in_passing)
    ):
        setting = ""
    elif is_short and not setting and HAS_NUMBER not in marks:
        setting = scope.problem
    on_the_day = scope.on_the_day or ON_THE_DAY in marks
    return (
        Context(frames, topic, setting, on_the_day)
        if frames or topic or setting or on_the_day
        else PLAIN
    )


def is_blanket_answer(wording: Wording) -> bool:
    return wording.key in _blanket_answers()


def _refers_back(wording: Wording, previous: Wording) -> bool:
    first = wording.key[:8].partition(" ")[0]
    if first in word_list("pronouns"):
        return not (_INTRODUCES_PATIENT.match(wording.key) or ON_THE_DAY in wording.marks)
    if first in ("he", "she", "his", "her") and NAMES_RELATIVE in previous.marks:
        return _opens_with_relative(previous.key)
    return (
        " it " in wording.key + " "
        and len(wording.terms) <= _SHORT
        and HAS_DRUG not in wording.marks
    )


def _opens_with_relative(key: str) -> bool:
    entries = (lexicon().values.get((stem(word),)) for word in key[:60].split()[:4])
    return any(entry and entry.kind == "experiencer" for entry in entries)


def _topic(words: tuple[str, ...]) -> str:
    return " ".join(word for word in words if word not in word_list("filler"))


def _sites(words: tuple[str, ...]) -> str:
    entries = (lexicon().values.get((stem(word),)) for word in words)
    return " ".join(entry.key for entry in entries if entry and entry.kind == SITE)


def _frames(name: str) -> frozenset[str]:
    frames = table("sections")["frames"]
    return frozenset(frame for frame, phrases in frames.items() if _mentions(name, phrases))


def _is_occasion(label: str, name: str) -> bool:
    cues = table("sections")["occasion"]["headers"]
    return speaks_of_the_day(label.lower()) or _mentions(name, cues)


def _mentions(name: str, phrases: tuple[str, ...]) -> bool:
    return any(f" {phrase} " in f" {name} " for phrase in phrases)


@cache
def _blanket_answers() -> frozenset[str]:
    return frozenset(table("sections")["blanket"]["answers"])
