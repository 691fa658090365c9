"""Read a snippet for what exports compare: its wording, its drugs and its phrases."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from clinsts.ontology.mesh import load_mesh
from clinsts.ontology.reading import model_text
from clinsts.text.normalize.keys import copy_key
from clinsts.text.normalize.stems import stem
from clinsts.text.split import MARKER

_WORD = re.compile(r"[^\W\d_]{2,}")
_REMEMBERED = 65_536


@cache
def table() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "words.toml").read_text("utf-8"))


@cache
def any_of(listed: str) -> re.Pattern[str]:
    patterns = (r"\W+".join(map(re.escape, phrase.split())) for phrase in listed.split(","))
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b", re.IGNORECASE)


def phrases(name: str) -> re.Pattern[str]:
    return any_of(table()[name])


def body(text: str) -> str:
    """Without its bullet or list number."""
    return text[marker.end() :] if (marker := MARKER.match(text)) else text


@lru_cache(maxsize=_REMEMBERED)
def wording(text: str) -> str:
    """Equal for texts that differ only in bullet, case, spacing or closing stop."""
    return copy_key(body(text))


@lru_cache(maxsize=_REMEMBERED)
def drugs_in(text: str) -> frozenset[str]:
    """The MeSH ids of the ingredients, however they are named."""
    found = (concept for concept in load_mesh().find(model_text(text)) if concept.is_drug)
    return frozenset(part for concept in found for part in concept.id.split("+"))


@lru_cache(maxsize=_REMEMBERED)
def subject_words(text: str) -> frozenset[str]:
    words = _WORD.findall(phrases("common").sub(" ", model_text(text).lower()))
    return frozenset(map(stem, words))
