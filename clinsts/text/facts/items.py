"""Turn normalised words into items: terms, attributes, quantities, cues and breaks."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress, count

from clinsts.text.facts.lexicon import DRUG, FINDING, IDIOM, LIGHT, NUMBER, WORD, lexicon, stems_of
from clinsts.text.facts.quantities import Quantity, month_names, read_quantity
from clinsts.text.knowledge import table, word_list
from clinsts.text.memo import Memo
from clinsts.text.normalize.stems import stem

BREAK = "break"
_BREAKS = frozenset(
    {",", ";", ".", ":", "(", ")", "and", "or", "with", "plus", "/", "while", "then"}
)
_EVERYDAY_LENGTHS = range(3, 15)
_NUMERIC = frozenset("-.0123456789")
_SILENT_SIGNS = frozenset("!#[]{}|\\")
_TECHNICAL = re.compile(
    r"(?:itis|osis|iasis|emia|uria|oma|pathy|algia|plasia|penia|plegia|paresis|rrhea|ectomy|otomy"
    r"|ostomy|scopy|plasty|gram|graphy|coccus|virus|ella|mab|nib|cillin|mycin)s?$"
    r"|^(?:hyper|hypo|brady|tachy|dys|non|un(?!der)"
    r"|intra|peri|retro|supra|infra|endo|hemi|poly|neuro|cardio)\w{4}"
).search


@dataclass(slots=True)
class Item:
    kind: str
    key: str
    text: str
    start: int
    end: int
    quantity: Quantity | None = None
    negated: bool = False


def read_items(words: Sequence[str], drugs: Mapping[str, str]) -> list[Item]:
    if not words:
        return []
    stems, kinds, is_numeric = zip(*map(_WORDS.__getitem__, words), strict=True)
    quantities = _quantities(words, is_numeric)
    phrases, special = lexicon().candidates(stems), _special_words()
    items: list[Item] = []
    end = 0
    for at, word in enumerate(words):
        if at < end:
            continue
        if at in quantities:
            quantity = quantities[at]
            end = quantity.end
            kind = quantity.kind if quantity.kind in ("frequency", "date") else NUMBER
            items.append(Item(kind, quantity.key, " ".join(words[at:end]), at, end, quantity))
        elif word in special and _is_label(words, at):
            items.append(Item(FINDING, word, word, at, at + 1))
        elif word in special and _says_nothing(words, at, items):
            pass
        elif at in phrases and quantities.keys().isdisjoint(range(at, phrases[at][0])):
            end, (kind, key) = phrases[at]
            if kind != IDIOM:
                items.append(Item(kind, key, " ".join(words[at:end]), at, end))
        elif len(word) > 3 and word in drugs:
            items.append(Item(DRUG, stems[at], word, at, at + 1))
        elif kind := kinds[at]:
            items.append(Item(kind, word if kind == BREAK else stems[at], word, at, at + 1))
    return items


def _read_word(word: str) -> tuple[str, str, bool]:
    """Its stem, its kind where it stands alone, and whether it may be the core of a quantity."""
    return stem(word), _kind_of_word(word), word[0] in _NUMERIC or word in month_names()


_WORDS = Memo(_read_word)


@cache
def _special_words() -> frozenset[str]:
    """Those that `_is_label` or `_says_nothing` may pick."""
    return word_list("salts") | word_list("intensifiers") | {"a", "i", "positive"}


def _is_label(words: Sequence[str], at: int) -> bool:
    """The A of "hepatitis A" is no article."""
    return words[at] in ("a", "i") and at > 0 and words[at - 1] in word_list("lettered")


def _says_nothing(words: Sequence[str], at: int, items: list[Item]) -> bool:
    if words[at] in word_list("salts"):
        return bool(items) and items[-1].kind == DRUG and items[-1].end == at
    return words[at] in word_list("intensifiers") or (at == 0 and words[at] == "positive")


def _quantities(words: Sequence[str], is_numeric: Sequence[bool]) -> dict[int, Quantity]:
    found: dict[int, Quantity] = {}
    free_from = 0
    for at in compress(count(), is_numeric):
        if at >= free_from and (quantity := read_quantity(words, at, free_from)):
            found[quantity.start] = quantity
            free_from = quantity.end
    return found


@cache
def _named_findings() -> frozenset[str]:
    groups = (table("synonyms")[group] for group in ("symptoms", "signs", "conditions"))
    names = {name for group in groups for name in group} | word_list("therapies")
    return frozenset(stem(name) for name in names if " " not in name)


def _kind_of_word(word: str) -> str:
    """Empty for a word that carries nothing."""
    if word in _BREAKS or word in word_list("scope_ends"):
        return BREAK
    if word in word_list("filler") or word in _SILENT_SIGNS:
        return ""
    if stem(word) in stems_of("light"):
        return LIGHT
    if stem(word) in _named_findings():
        return FINDING
    # Codes, signs, unknown shorthand and terms of art are taken to be facts.
    if (
        not word.isalpha()
        or len(word) not in _EVERYDAY_LENGTHS
        or _TECHNICAL(word)
        or not set(word) & set("aeiouy")
    ):
        return FINDING
    return WORD
