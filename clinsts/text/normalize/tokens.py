"""Cut a sentence into tokens."""

import re
import unicodedata
from itertools import chain

from clinsts.text.memo import Memo
from clinsts.text.normalize.shorthand import spelled_out

_LOOKALIKES = str.maketrans(
    {"–": "-", "—": " - ", "−": "-", "‐": "-", "‑": "-", "’": "'", "‘": "'", "“": '"', "”": '"'}
    | {"×": " x ", "µ": "mc", "μ": "mc", "≥": ">=", "≤": "<=", "⁄": "/", "°": " ", "^": "^"}
    | {"½": " 1/2", "¼": " 1/4", "¾": " 3/4"}
    | dict.fromkeys("☒☑✓✔✅", " [x] ")
    | dict.fromkeys("☐□", " [] ")
)
_TOKEN = re.compile(
    r"""\[\*\*[^\]]{0,80}\*\*\] | _{3,} | \[[xX]?\]
    | (?<![\w)/])-\d*\.?\d+ | \d+(?:[/:]\d+(?:\.\d+)?)+ | (?:\d+\.|(?<![^\W\d])\.)?\d+\+*
    | [^\W\d_][^\W_]*(?:\+|-(?![\w-]))?
    | \+/- | [<>]= | -+> | (?<![\w-])-(?=[^\W\d]) | \(-\) | \(\+\) | [^\w\s"'`*-]""",
    re.VERBOSE,
)


def tokenize(text: str) -> list[str]:
    """Tokens in their original case. A sign that touches a word becomes a token of its own."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_LOOKALIKES)
    text = spelled_out(text)
    if "[**" in text:  # the one token that may hold a space
        return list(_tokens(text))
    return list(chain.from_iterable(map(_word_tokens, text.split())))


def _tokens(text: str) -> tuple[str, ...]:
    if text.isalpha():
        return (text,)
    return tuple(chain.from_iterable(map(_without_sign, _TOKEN.findall(text))))


_word_tokens = Memo(_tokens).__getitem__


def _without_sign(token: str) -> tuple[str, ...]:
    if token[0].isalpha() and token[-1] in "+-":
        return token[:-1], "positive" if token[-1] == "+" else "negative"
    return (token,)
