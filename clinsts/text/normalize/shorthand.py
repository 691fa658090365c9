"""Spell out the shorthand that is glued to numbers, signs and apostrophes."""

import re
from collections.abc import Callable
from functools import partial

_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_ONES = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_COMPOUND = re.compile(rf"(?i)\b({'|'.join(_TENS)})[- ]({'|'.join(_ONES)})\b")
_VERBS = {"m": " am", "re": " are", "ve": " have", "ll": " will"}
_PERIODS = {"h": "hours", "d": "days", "w": "weeks", "mo": "months", "mi": "minutes", "y": "years"}
_Replacement = str | Callable[[re.Match[str]], str]


def _every(match: re.Match[str]) -> str:
    unit = match[2].lower()
    return f"every {match[1]} {_PERIODS.get(unit[:2]) or _PERIODS[unit[0]]}"


def _age_and_sex(match: re.Match[str]) -> str:
    return f"{match[1]} year old {'man' if match[2] in 'Mm' else 'woman'}"


def _clock(match: re.Match[str]) -> str:
    return f"{int(match[1]) % 12 + 12 * (match[3] in 'pP'):02d}{match[2] or '00'}"


def _arabic(match: re.Match[str]) -> str:
    return "".join(str(_ROMAN.index(p) + 1) if p in _ROMAN else p for p in match.groups(""))


def _mixed(match: re.Match[str]) -> str:
    return match[1] + {"1/2": ".5", "1/4": ".25", "3/4": ".75"}[match[2]]


def _compound(match: re.Match[str]) -> str:
    return f"{_TENS.index(match[1].lower()) + 2}{_ONES.index(match[2].lower()) + 1}"


def _ordinal(match: re.Match[str]) -> str:
    return _ORDINALS[int(match[0][0]) - 1]


class _Rewrite:
    """`cue` is in the shape of every text that `pattern` matches, and is far quicker to seek."""

    def __init__(self, cue: str, pattern: str, new: _Replacement) -> None:
        self.is_cued, self.apply = re.compile(cue).search, partial(re.compile(pattern).sub, new)


# A text's shape is in lower case, with 0 for each digit, and without stops or spaces.
_SHAPE = str.maketrans("123456789", "0" * 9, ". \t\n\r\v\f\x1c\x1d\x1e\x1f")
_AROUND_NUMBERS = [
    _Rewrite("0,000", r"(?<=\d),(?=\d{3}\b)", ""),
    _Rewrite("0,0", r"(?i)(?<![\d,.])(\d+),(\d\d?)(?= ?(?:[mk]?g|mcg|ml|[cm]m|mmol)\b)", r"\1.\2"),
    _Rewrite("0/0", r"(?<![\d/.])(\d{1,2})(?: +|-| and )(1/2|1/4|3/4)(?![\d/]| ?(?i:ns))", _mixed),
    _Rewrite("=0", r"(?<=[\w ]) ?= ?(?=\d)", " : "),
    _Rewrite(
        "q0",
        r"(?i)\bq\.? ?(\d+(?: ?- ?\d+)?) ?"
        r"(h(?:ours?|rs?)?|d(?:ays?)?|w(?:eeks?|ks?)?|mo(?:nths?|s)?|min(?:utes?|s)?|y(?:ears?|rs?))"
        r"\b",
        _every,
    ),
    _Rewrite("0y/?o", r"(?i)\b(\d{1,3}) ?(?:y/?o|y\.o\.) ?([MF])\b", _age_and_sex),
    _Rewrite(
        "00[mf]",
        r"(?:^|(?<=, )|(?<=\ba ))([2-8]\d) ?([MF])(?=,| (?!(?i:foley|cath|sheath|drain|tube)))",
        _age_and_sex,
    ),
    _Rewrite("0x", r"(?i)\b(\d+) ?x ?(?:/|per |a )(?=[dwmy])", r"\1 times a "),
    _Rewrite("x0", r"(?i)(?<![a-z])(a ?& ?o|aa?o|o)?x(?=\d)", r"\1 x "),
    _Rewrite(
        "t[0x][a-d]?p?n[0x]",
        r"\b([ycp]{0,2}T[0-4X][a-d]?)(p?N[0-3X][a-c]?)(M[01X])?\b",
        r"\1 \2 \3",
    ),
    _Rewrite("ct[0x]", r"\bc(?=T[0-4X])", "clinical "),
    _Rewrite("0p0", r"\bG(\d{1,2}) ?P(\d{1,4})\b", r"gravida \1 para \2"),
    _Rewrite("0w0", r"\b(\d\d)w ?([0-6])d\b", r"\1 weeks \2 days"),
    _Rewrite("0d0", r"\bC(\d+) ?D(\d+)\b", r"cycle \1 day \2"),
    _Rewrite("ond0", r"(?<=\bon )D(?=\d+\b)", "day "),
    _Rewrite("0[ap]m", r"(?i)\b(1[0-2]|0?\d)(?::([0-5]\d))? ?([ap])m\b", _clock),
    _Rewrite("at00:", r"(?<=\bat )([01]\d|2[0-3]):([0-5]\d)\b", r"\1\2"),
    _Rewrite("d#?0", r"(?i)\b(POD|HD)\s?#?(?=\d)", r"\1 "),
    _Rewrite("0(st|nd|rd|th)", r"\b(?:1st|2nd|3rd|4th|5th)\b", _ordinal),
    _Rewrite("0(st|nd|rd|th)", r"(?<=\d)(?:st|nd|rd|th)\b", ""),
    _Rewrite("0-00-0", r"\b(\d{4})-(\d\d)-(\d\d)\b", r"\2/\3/\1"),
    _Rewrite("0-0", r"(?<=\d) ?- ?(?=\.?\d)", " to "),
]
_CONTRACTIONS: list[tuple[re.Pattern[str], _Replacement]] = [
    (re.compile(r"(?i)\bcan't"), "can not"),
    (re.compile(r"(?i)\bwon't"), "will not"),
    (re.compile(r"(?i)n't\b"), " not"),
    (re.compile(r"(?i)(?<=[a-z])'(m|re|ve|ll)\b"), lambda match: _VERBS[match[1].lower()]),
    (re.compile(r"(?i)(?<=[a-z]) ?'s\b"), ""),
]
_ROMAN = ("I", "II", "III", "IV", "V", "VI")
# Only after these words is IV surely no route, and I no person.
_GRADED = re.compile(
    r"\b((?i:stage|grade|class) )(IV|VI?|I{1,3})(?:(/)(IV|VI?|I{1,3}))?(?![\w/+-])"
)
_DOTTED = re.compile(r"\b(?:[A-Za-z]\.){1,4}[A-Za-z]\b\.?")
_LONE_MINUS = re.compile(r"-(?<=[\s:]-)(?=\s?(?:$|[,;.]))")
_HAS_INNER_STOP = re.compile(r"\.[A-Za-z]").search
_HAS_DIGIT = re.compile(r"\d").search


def spelled_out(text: str) -> str:
    if _HAS_INNER_STOP(text):
        text = _DOTTED.sub(lambda match: match[0].replace(".", "") + " ", text)
    if "ty-" in text or "ty " in text:
        text = _COMPOUND.sub(_compound, text)
    if " I" in text or " V" in text:
        text = _GRADED.sub(_arabic, text)
    if _HAS_DIGIT(text):
        text = _around_numbers(text)
    if "-" in text or "[" in text:
        text = _LONE_MINUS.sub(" negative", text).replace("[ ]", "[]")
    for pattern, replacement in _CONTRACTIONS if "'" in text else ():
        text = pattern.sub(replacement, text)
    return text


def _around_numbers(text: str) -> str:
    shape, is_foreign = text.lower().translate(_SHAPE), not text.isascii()
    for rewrite in _AROUND_NUMBERS:
        if (is_foreign or rewrite.is_cued(shape)) and (new := rewrite.apply(text)) != text:
            text, shape = new, new.lower().translate(_SHAPE)
    return text
