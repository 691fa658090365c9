"""Keys under which two texts are the same words."""

import re
import unicodedata

from clinsts.text.knowledge import word_list

HL7_BREAK = re.compile(r"\\(?:\.br|\.sp ?\d?|X0[AD](?:0A)?)\\")
# HL7 also repeats a field with a tilde, which before a number or after a space means "about".
TILDE_BREAK = re.compile(r"~(?:(?<=[^\s(]~)(?!\d)|(?<=[.~]~)|(?=\d{1,2}[.)] ))")
_TYPOGRAPHY = str.maketrans("‘’“”–‐‑−µ", "''\"\"----μ", "\u200b\ufeff\xad")
_BROKEN_WORD = re.compile(r"- (?<=[^\W\d]{2}- )(?=[a-z])|- (?<=[A-Z]{2}- )(?=[A-Z]{2})")
_CAPITALISED = re.compile(r"[a-z]*[A-Z][A-Za-z]*")
_WORD = re.compile(r"([A-Za-z]+)")


def copy_key(text: str) -> str:
    """Equal for texts that differ only in case, spacing, wrapping, typography or a closing stop.

    A word whose case is its meaning (MU and mU, AIDS and aids) keeps it, except in a line of
    capitals, where case says nothing. `same_words` matches such a line with either spelling.
    """
    text, cased = _unclosed(one_line(text)), word_list("cased")
    if cased.isdisjoint(_CAPITALISED.findall(text)) or is_shouted(text):
        return text.lower()
    return "".join(part if part in cased else part.lower() for part in _WORD.split(text))


def folded_key(text: str) -> str:
    """`copy_key` in lower case throughout: equal for any two texts that have the same words."""
    return folded_line(one_line(text))


def folded_line(line: str) -> str:
    """`folded_key` of a text that has been through `one_line`."""
    return _unclosed(line).lower()


def same_words(first: str, second: str) -> bool:
    if is_shouted(first) or is_shouted(second):
        return folded_key(first) == folded_key(second)
    return copy_key(first) == copy_key(second)


def is_shouted(text: str) -> bool:
    """Whether the text is typed in capitals, as HEARING AIDS is and HIV/AIDS is not."""
    cased = word_list("cased")
    return text.isupper() and any(len(w) > 3 and w not in cased for w in _WORD.findall(text))


def _unclosed(line: str) -> str:
    return line.rstrip(".,; ") or line


def one_line(text: str) -> str:
    """The same however the text was wrapped, spaced or typeset."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_TYPOGRAPHY)
    if "\\" in text:
        text = HL7_BREAK.sub("\n", text)
    if "~" in text:
        text = TILDE_BREAK.sub("\n", text)
    text = text.replace("\n", " ")
    plain = text.strip() if text.isprintable() and "  " not in text else " ".join(text.split())
    if "- " in plain:
        plain = _BROKEN_WORD.sub("-", plain)
    return plain
