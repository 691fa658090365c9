"""Strip English inflections from a word.

Stemming libraries also strip derivations, and so join facts that differ: prostatitis and prostate,
hepatitis and hepatic, several and severe.
"""

import re
from functools import lru_cache

_ENDINGS = (
    ("ies", "y"), ("ied", "y"), ("ically", "ic"), ("ical", "ic"), ("ally", "al"), ("ations", "at"),
    ("ation", "at"), ("ctions", "ct"), ("ction", "ct"), ("ments", ""), ("ment", ""), ("ings", ""),
    ("ing", ""), ("ed", ""), ("ly", ""), ("s", ""),
)  # fmt: skip
_NOT_INFLECTED = ("ss", "us", "is", "eed", "aly", "ily", "ply")
# Tells "not" from "note", and "plan" from "plane".
_TAKES_SILENT_E = re.compile(r"[^aeiou]*[aeiou][^aeiouwxy]").fullmatch
_DERIVING = (
    "", "e", "ed", "ing", "ion", "ation", "ive", "ative", "ory", "atory", "al", "ic", "ical", "y",
    "ia", "ment", "ance", "ence", "ant", "ent", "ness", "ity", "ous",
)  # fmt: skip
_SHORTEST, _SHORTEST_ROOT = 3, 6


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    if not word.isalpha() or len(word) <= _SHORTEST:
        return word
    for ending, replacement in () if word.endswith(_NOT_INFLECTED) else _ENDINGS:
        root = word.removesuffix(ending) + replacement
        if word.endswith(ending) and ending in ("ed", "ing", "ings") and _TAKES_SILENT_E(root):
            return root + "e"
        if word.endswith(ending) and len(root) >= _SHORTEST:
            word = root
            break
    if len(word) > _SHORTEST and word[-1] == word[-2] and word[-1] not in "sfze":
        return word[:-1]
    is_spare_e = word[-1] == "e" and len(word) > _SHORTEST and not _TAKES_SILENT_E(word[:-1])
    return word[:-1] if is_spare_e else word


def share_root(one: str, two: str) -> bool:
    """Whether two words are noun, verb or adjective of one root. No ending here names a disease."""
    return one != two and not _roots(one).isdisjoint(_roots(two))


@lru_cache(maxsize=100_000)
def _roots(word: str) -> frozenset[str]:
    word = word.removesuffix("ly")
    forms = {word, word.removesuffix("s")}
    roots = (form.removesuffix(end) for form in forms for end in _DERIVING if form.endswith(end))
    return frozenset(root for root in roots if len(root) >= _SHORTEST_ROOT)
