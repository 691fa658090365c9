"""Know the sections that an export leaves whole, however their headers are spelt."""

import re
from collections.abc import Sequence
from functools import lru_cache

from clinsts.text.normalize.words import NO_BRANDS, normal_words

DEFAULT_SECTIONS = ("allergies", "code status", "medications", "procedures")

_OTHER_NAMES = {
    "allergy": ("adverse reactions", "adverse drug reactions", "intolerances", "allergen"),
    "code status": ("resuscitation", "advance directives", "goals of care"),
    "medication": ("meds", "medicines", "prescriptions", "infusions", "drips", "drug list"),
    "procedure": ("operations", "surgeries", "surgical history"),
}
# These name a section only as the whole of a header.
_SHORT_NAMES = {"allergy": "all", "code status": "code", "medication": "rx"}
_LABEL = re.compile(r"[^:\n]{1,120}(?=:)")


@lru_cache(maxsize=65_536)
def names_section(header: str, sections: tuple[str, ...]) -> bool:
    words = _stems(header)
    for section in map(_stems, sections):
        names = (section, *map(_stems, _OTHER_NAMES.get(section, ())))
        if any(f" {name} " in f" {words} " for name in names):
            return True
        if header.strip("#*-: ").lower() == _SHORT_NAMES.get(section):
            return True
    return False


def opens_section(text: str, path: Sequence[str] | None, sections: tuple[str, ...]) -> bool:
    """By a header in force, or by a label of its own as in "Code status: full"."""
    label = _LABEL.match(text) if ":" in text else None
    if label and names_section(label[0], sections):
        return True
    return any(names_section(name, sections) for name in path or ())


@lru_cache(maxsize=65_536)
def _stems(name: str) -> str:
    words = (word for word in normal_words(name.lower(), NO_BRANDS) if word.isalnum())
    return " ".join(re.sub(r"(?<![su])s$", "", re.sub(r"ies$", "y", word)) for word in words)
