"""Read a number with what belongs to it: a unit, a range, a comparison, a frequency or a date."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cache, lru_cache
from typing import NamedTuple

from clinsts.text.knowledge import table
from clinsts.text.normalize.phrases import PhraseTable

is_number = re.compile(r"-?\.?\d").match
_PLAIN = re.compile(r"-?(?:0|[1-9]\d{0,11})?(?:\.\d{1,12})?").fullmatch
_DATE = re.compile(r"(?:0?[1-9]|1[0-2])/(?:\d\d?/\d{2,4}|[0-3]?\d|\d{4})").fullmatch
_YEAR = re.compile(r"(?:19|20)\d\d").fullmatch
_HOW_OFTEN = {(count, per) for count in ("times", "days") for per in ("a", "an", "per", "each")}
_BEFORE_DATE = frozenset({"on", "since", "in", "for", "from", "until", "by", "through", "drawn"})


class Quantity(NamedTuple):
    start: int
    end: int
    kind: str  # dose, duration, frequency, date, age or value
    amount: str  # as written, with any comparison
    unit: str  # what it is compared in; empty where none is given
    key: str  # equal for equal quantities, as 1 g and 1000 mg are


def read_quantity(words: Sequence[str], at: int, free_from: int) -> Quantity | None:
    """The quantity at `words[at]`. It may claim words before that, from `free_from` on."""
    if words[at] in _months():
        return _named_date(words, at)
    if not is_number(words[at]):
        return None
    before = words[at - 1] if at > free_from else ""
    numbers, end = _numbers(words, at, before)
    following = tuple(words[end : end + 3])
    if following[:2] == ("year", "old"):
        return _quantity(at, end + 2, "age", "", numbers, "year old")
    if len(following) == 3 and following[:2] in _HOW_OFTEN:
        key = f"{'-'.join(numbers)} a {_singular(following[2])}"
        return Quantity(at, end + 3, "frequency", key, "", key)
    unit, end = _unit(words, end)
    if before == "every":
        return _quantity(at - 1, end, "frequency", "every ", numbers, unit)
    if not unit and _is_date(words, at):
        key = "/".join(part.lstrip("0") for part in words[at].split("/"))
        return Quantity(at, at + 1, "date", key, "", key)
    start, sign = _comparison(words, at, free_from)
    is_level = unit.endswith(("/dl", "/l"))
    kind = "value" if is_level else _units().get(unit.partition("/")[0], "value")
    return _quantity(start, end, kind, sign, numbers, unit)


def is_unit(word: str) -> bool:
    return _singular(word) in _units()


def _numbers(words: Sequence[str], at: int, before: str) -> tuple[list[str], int]:
    between = words[at + 1 : at + 3]
    if tuple(between) == ("out", "of") and at + 3 < len(words) and is_number(words[at + 3]):
        return [f"{words[at]}/{words[at + 3]}"], at + 4
    joins = ("and",) if before == "between" else ("to", "or")
    ranged = len(between) == 2 and between[0] in joins and is_number(between[1])
    moved = before == "from" and not (at > 1 and words[at - 2].startswith("rang"))
    if ranged and not moved and "/" not in words[at]:
        return [words[at], words[at + 2]], at + 3
    return [words[at]], at + 1


def _unit(words: Sequence[str], at: int) -> tuple[str, int]:
    if at >= len(words) or not is_unit(words[at]):
        return "", at
    parts, at = [_singular(words[at])], at + 1
    while at + 1 < len(words) and words[at] in ("/", "per") and is_unit(words[at + 1]):
        if words[at + 1] == "day":  # a frequency, read on its own
            break
        parts.append(_singular(words[at + 1]))
        at += 2
    return "/".join(parts), at


def _quantity(
    start: int, end: int, kind: str, sign: str, numbers: list[str], unit: str
) -> Quantity:
    return Quantity(start, end, kind, *_measure(sign, unit, *numbers))


@lru_cache(maxsize=20_000)
def _measure(sign: str, unit: str, *numbers: str) -> tuple[str, str, str]:
    """A quantity's `amount`, `unit` and `key`."""
    first, slash, rest = unit.partition("/")
    exact = all(map(_PLAIN, numbers))
    factor, base = _multiples().get(first, (1, first)) if exact else (1, first)
    amount = sign + "-".join(_scaled(number, 1) for number in numbers)
    scaled = sign + "-".join(_scaled(number, factor) for number in numbers)
    return amount, base + slash + rest, f"{scaled} {base}{slash}{rest}"


def _scaled(number: str, factor: Decimal | int) -> str:
    return f"{(Decimal(number) * factor).normalize():f}" if _PLAIN(number) else number


def _is_date(words: Sequence[str], at: int) -> bool:
    word, cued = words[at], at > 0 and words[at - 1] in _BEFORE_DATE
    return bool((_DATE(word) and (cued or len(word) > 5)) or _YEAR(word))


def _named_date(words: Sequence[str], at: int) -> Quantity | None:
    parts, end = [str(_months()[words[at]])], at + 1
    if end < len(words) and words[end].isdigit() and len(words[end]) <= 2:
        parts.append(words[end].lstrip("0"))
        end += 1
    year = end + (end < len(words) and words[end] in (",", "of"))
    if year < len(words) and _YEAR(words[year]):
        parts.append(words[year])
        end = year + 1
    if len(parts) > 1:
        return Quantity(at, end, "date", "/".join(parts), "", "/".join(parts))
    if words[at] == "may" and (at == 0 or words[at - 1] not in _BEFORE_DATE):
        return None
    return Quantity(at, end, "date", words[at], "", words[at])


def _comparison(words: Sequence[str], at: int, free_from: int) -> tuple[int, str]:
    first = max(free_from, at - 3)
    if not (at > 1 and words[at - 2].startswith("rang")):
        for start, (end, sign) in _comparisons().candidates(words[first:at]).items():
            if first + end == at:
                return first + start, sign + " "
    return at, ""


def _singular(unit: str) -> str:
    return "inch" if unit == "inches" else unit.removesuffix("s") if len(unit) > 3 else unit


@cache
def _units() -> dict[str, str]:
    return {
        _singular(unit): kind for kind, units in table("cues")["units"].items() for unit in units
    }


@cache
def _multiples() -> dict[str, tuple[Decimal, str]]:
    multiples = {unit: items[0].split() for unit, items in table("cues")["multiples"].items()}
    return {_singular(unit): (Decimal(factor), base) for unit, (factor, base) in multiples.items()}


@cache
def _months() -> dict[str, int]:
    return {name: number for number, name in enumerate(table("cues")["months"]["names"], 1)}


@cache
def _comparisons() -> PhraseTable[str]:
    phrases: PhraseTable[str] = PhraseTable()
    for sign, spellings in table("cues")["comparison"].items():
        for spelling in spellings:
            phrases.add(spelling.split(), sign)
    return phrases


@cache
def month_names() -> frozenset[str]:
    return frozenset(_months())
