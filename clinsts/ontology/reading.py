"""The text that models read."""

from functools import lru_cache

from clinsts.ontology.mesh import load_mesh
from clinsts.text.normalize.words import normalize


@lru_cache(maxsize=20_000)
def model_text(text: str) -> str:
    return normalize(text, load_mesh().brands())
