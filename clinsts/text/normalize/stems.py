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
_ANY_ENDING = tuple(ending for ending, _ in _ENDINGS)
_NOT_INFLECTED = ("ss", "us", "is", "eed", "aly", "ily", "ply")
# Tells "not" from "note", and "plan" from "plane".
_TAKES_SILENT_E = re.compile(r"[^aeiou]*[aeiou][^aeiouwxy]").fullmatch
_SHORTEST = 3


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    if not word.isalpha() or len(word) <= _SHORTEST:
        return word
    is_inflected = word.endswith(_ANY_ENDING) and not word.endswith(_NOT_INFLECTED)
    for ending, replacement in _ENDINGS if is_inflected else ():
        if not word.endswith(ending):
            continue
        root = word.removesuffix(ending) + replacement
        if ending in ("ed", "ing", "ings") and _TAKES_SILENT_E(root):
            return root + "e"
        if len(root) >= _SHORTEST:
            word = root
            break
    if len(word) > _SHORTEST and word[-1] == word[-2] and word[-1] not in "sfze":
        return word[:-1]
    is_spare_e = word[-1] == "e" and len(word) > _SHORTEST and not _TAKES_SILENT_E(word[:-1])
    return word[:-1] if is_spare_e else word
