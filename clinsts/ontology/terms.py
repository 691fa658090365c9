"""One spelling for a term, whatever its case, punctuation and number."""

import re

from clinsts.text.memo import Memo

_WORD = re.compile(r"[^\W_]+(?:['’]s\b)?")
_TOKEN = re.compile(_WORD.pattern + r"|[,;:.()]")


def words_of(text: str) -> list[str]:
    """Lower-case words for `MeshIndex.link`, with the punctuation that no term reaches across."""
    return _TOKEN.findall(text.lower())


def term_key(phrase: str) -> str:
    return " ".join(_singular(word) for word in _WORD.findall(phrase.lower()))


word_key = Memo(term_key).__getitem__


def _singular(word: str) -> str:
    """A crude stem. It need not be a word, as terms and text both pass through it."""
    word = word.removesuffix("'s").removesuffix("’s")
    if len(word) < 4 or not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies"):
        return word[:-3] + "y"
    if word.endswith(("sses", "shes", "xes", "tches")):
        return word[:-2]
    return word[:-1]
