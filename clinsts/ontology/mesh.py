"""Look up MeSH concepts and find them in text."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path

from clinsts.ontology import curated
from clinsts.ontology.concept import Concept, Mention, combination
from clinsts.ontology.index_file import decode_concept, read_manifest, read_part
from clinsts.ontology.linker import Linker
from clinsts.ontology.terms import term_key, words_of
from clinsts.text.normalize.words import Brands

__all__ = ["EMBEDDED", "Concept", "Mention", "MeshIndex", "load_mesh", "words_of"]

EMBEDDED = curated.DATA / "mesh.zip"


@cache
def load_mesh(path: str | None = None) -> "MeshIndex":
    """The index that `clinsts mesh build` wrote to `path`, or the embedded one."""
    return MeshIndex(EMBEDDED if path is None else Path(path))


class MeshIndex:
    """Each part of the file is read when it is first needed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.version: str = read_manifest(path)["version"]
        self._decoded: dict[str, Concept] = {}

    def brands(self) -> Brands:
        """Names that are safe to rewrite -> their ingredients, and form where products differ."""
        return curated.brands()

    def drug_names(self) -> Mapping[str, str]:
        """Every drug name -> its ingredients.

        An unvetted name maps to itself: dictionaries list combinations and isomers as synonyms, so
        two names that they join may be different drugs.
        """
        return self._drug_names

    def concept(self, concept_id: str) -> Concept | None:
        if concept_id not in self._decoded:
            ids = concept_id.split("+")
            if not all(part in self._rows for part in ids):
                return None
            parts = [decode_concept(part, self._rows[part]) for part in ids]
            self._decoded[concept_id] = parts[0] if len(parts) == 1 else combination(parts)
        return self._decoded[concept_id]

    def concepts(self) -> Iterator[Concept]:
        return (decode_concept(concept_id, row) for concept_id, row in self._rows.items())

    def lookup(self, phrase: str) -> Concept | None:
        """The concept that the whole phrase names."""
        concept_id = self.terms.get(term_key(phrase))
        return self.concept(concept_id) if concept_id else None

    def link(self, words: Sequence[str]) -> list[Mention]:
        """The longest terms in `words`, from left to right and without overlap."""
        return [
            Mention(start, end, concept)
            for start, end, concept_id in self._linker.spans(words)
            if (concept := self.concept(concept_id))
        ]

    def find(self, text: str) -> list[Concept]:
        """The concepts that `text` mentions, in order."""
        return [mention.concept for mention in self.link(words_of(text))]

    @cached_property
    def terms(self) -> dict[str, str]:
        """Term key -> concept id, with the curated lists applied."""
        terms: dict[str, str] = read_part(self.path, "terms")
        for heading, names in curated.entries("mesh_names.txt"):
            if concept_id := terms.get(term_key(heading)):
                terms.update({term_key(name): concept_id for name in names})
        for name, product in (curated.unvetted() | curated.ingredients()).items():
            ids = [terms.get(term_key(part), "") for part in product.split(" / ")]
            if all(ids):
                terms[term_key(name)] = "+".join(ids)
        for word in curated.word_list("not_concepts.txt"):
            terms.pop(term_key(word), None)
        return terms

    @cached_property
    def _linker(self) -> Linker[str]:
        return Linker(self.terms)

    @cached_property
    def _rows(self) -> dict[str, str]:
        rows: dict[str, str] = read_part(self.path, "concepts")
        return rows

    @cached_property
    def _drug_names(self) -> dict[str, str]:
        names = {*read_part(self.path, "drugs"), *curated.unvetted()}
        names -= curated.word_list("not_drugs.txt") | curated.word_list("not_concepts.txt")
        return {name: name for name in sorted(names)} | curated.ingredients()
