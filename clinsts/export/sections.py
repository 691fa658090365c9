"""Know the sections that an export leaves whole, however their headers are spelt."""

import re
import tomllib
from collections.abc import Sequence
from functools import lru_cache
from importlib.resources import files

from clinsts.text.normalize.words import NO_BRANDS, normal_words

_TABLE = tomllib.loads((files(__package__) / "sections.toml").read_text("utf-8"))
DEFAULT_SECTIONS: tuple[str, ...] = tuple(_TABLE["default"])

_LABEL = re.compile(r"[^:\n]{1,120}(?=:)")


@lru_cache(maxsize=65_536)
def names_section(header: str, sections: tuple[str, ...]) -> bool:
    words = _stems(header)
    for section in map(_stems, sections):
        names = (section, *map(_stems, _TABLE["other_names"].get(section, ())))
        if any(f" {name} " in f" {words} " for name in names):
            return True
        if header.strip("#*-: ").lower() == _TABLE["short_names"].get(section):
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
