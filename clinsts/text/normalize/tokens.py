"""Cut a sentence into tokens, spelling out the shorthand that is glued to numbers and signs."""

import re
import unicodedata
from collections.abc import Callable

_LOOKALIKES = str.maketrans(
    {"–": "-", "—": " - ", "−": "-", "‐": "-", "‑": "-", "’": "'", "‘": "'", "“": '"', "”": '"'}
    | {"×": " x ", "µ": "mc", "μ": "mc", "≥": ">=", "≤": "<=", "⁄": "/", "°": " ", "^": "^"}
    | {"½": " 1/2", "¼": " 1/4", "¾": " 3/4"}
    | dict.fromkeys("☒☑✓✔✅", " [x] ")
    | dict.fromkeys("☐□", " [] ")
)
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_ONES = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_COMPOUND = re.compile(rf"(?i)\b({'|'.join(_TENS)})[- ]({'|'.join(_ONES)})\b")
_VERBS = {"m": " am", "re": " are", "ve": " have", "ll": " will"}
_PERIODS = {"h": "hours", "d": "days", "w": "weeks", "mo": "months", "mi": "minutes", "y": "years"}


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


_Rewrite = tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]
_AROUND_NUMBERS: list[_Rewrite] = [
    (re.compile(r"(?<=\d),(?=\d{3}\b)"), ""),
    (re.compile(r"(?i)(?<![\d,.])(\d+),(\d\d?)(?= ?(?:[mk]?g|mcg|ml|[cm]m|mmol)\b)"), r"\1.\2"),
    (re.compile(r"(?<![\d/.])(\d{1,2})(?: +|-| and )(1/2|1/4|3/4)(?![\d/]| ?(?i:ns))"), _mixed),
    (re.compile(r"(?<=[\w ]) ?= ?(?=\d)"), " : "),
    (
        re.compile(
            r"(?i)\bq\.? ?(\d+(?: ?- ?\d+)?) ?"
            r"(h(?:ours?|rs?)?|d(?:ays?)?|w(?:eeks?|ks?)?|mo(?:nths?|s)?|min(?:utes?|s)?|y(?:ears?|rs?))"
            r"\b"
        ),
        _every,
    ),
    (re.compile(r"(?i)\b(\d{1,3}) ?(?:y/?o|y\.o\.) ?([MF])\b"), _age_and_sex),
    (
        re.compile(
            r"(?:^|(?<=, )|(?<=\ba ))([2-8]\d) ?([MF])(?=,| (?!(?i:foley|cath|sheath|drain|tube)))"
        ),
        _age_and_sex,
    ),
    (re.compile(r"(?i)\b(\d+) ?x ?(?:/|per |a )(?=[dwmy])"), r"\1 times a "),
    (re.compile(r"(?i)(?<![a-z])(a ?& ?o|aa?o|o)?x(?=\d)"), r"\1 x "),
    (re.compile(r"\b([ycp]{0,2}T[0-4X][a-d]?)(p?N[0-3X][a-c]?)(M[01X])?\b"), r"\1 \2 \3"),
    (re.compile(r"\bc(?=T[0-4X])"), "clinical "),
    (re.compile(r"\bG(\d{1,2}) ?P(\d{1,4})\b"), r"gravida \1 para \2"),
    (re.compile(r"\b(\d\d)w ?([0-6])d\b"), r"\1 weeks \2 days"),
    (re.compile(r"\bC(\d+) ?D(\d+)\b"), r"cycle \1 day \2"),
    (re.compile(r"(?<=\bon )D(?=\d+\b)"), "day "),
    (re.compile(r"(?i)\b(1[0-2]|0?\d)(?::([0-5]\d))? ?([ap])m\b"), _clock),
    (re.compile(r"(?<=\bat )([01]\d|2[0-3]):([0-5]\d)\b"), r"\1\2"),
    (re.compile(r"(?i)\b(POD|HD)\s?#?(?=\d)"), r"\1 "),
    (re.compile(r"\b(?:1st|2nd|3rd|4th|5th)\b"), lambda match: _ORDINALS[int(match[0][0]) - 1]),
    (re.compile(r"(?<=\d)(?:st|nd|rd|th)\b"), ""),
    (re.compile(r"\b(\d{4})-(\d\d)-(\d\d)\b"), r"\2/\3/\1"),
    (re.compile(r"(?<=\d) ?- ?(?=\.?\d)"), " to "),
]
_CONTRACTIONS: list[_Rewrite] = [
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
_LONE_MINUS = re.compile(r"(?<=[\s:])-(?=\s?(?:$|[,;.]))")
_TOKEN = re.compile(
    r"""\[\*\*[^\]]{0,80}\*\*\] | _{3,} | \[[xX]?\]
    | (?<![\w)/])-\d*\.?\d+ | \d+(?:[/:]\d+(?:\.\d+)?)+ | (?:\d+\.|(?<![^\W\d])\.)?\d+\+*
    | [^\W\d_][^\W_]*(?:\+|-(?![\w-]))?
    | \+/- | [<>]= | -+> | (?<![\w-])-(?=[^\W\d]) | \(-\) | \(\+\) | [^\w\s"'`*-]""",
    re.VERBOSE,
)
_HAS_DIGIT = re.compile(r"\d").search


def tokenize(text: str) -> list[str]:
    """Tokens in their original case. A sign that touches a word becomes a token of its own."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_LOOKALIKES)
    if "." in text[:-1]:
        text = _DOTTED.sub(lambda match: match[0].replace(".", "") + " ", text)
    if "ty-" in text or "ty " in text:
        text = _COMPOUND.sub(_compound, text)
    if "I" in text or "V" in text:
        text = _GRADED.sub(_arabic, text)
    for pattern, replacement in _AROUND_NUMBERS if _HAS_DIGIT(text) else ():
        text = pattern.sub(replacement, text)
    if "-" in text or "[" in text:
        text = _LONE_MINUS.sub(" negative", text).replace("[ ]", "[]")
    for pattern, replacement in _CONTRACTIONS if "'" in text else ():
        text = pattern.sub(replacement, text)
    tokens: list[str] = _TOKEN.findall(text)
    if "+" in text or "-" in text:
        return [part for token in tokens for part in _without_sign(token)]
    return tokens


def _without_sign(token: str) -> tuple[str, ...]:
    if token[0].isalpha() and token[-1] in "+-":
        return token[:-1], "positive" if token[-1] == "+" else "negative"
    return (token,)
