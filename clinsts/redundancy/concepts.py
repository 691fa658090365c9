"""Link snippets to MeSH, and carry the links between stages as compact text."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.ontology.concept import Concept, Mention
from clinsts.ontology.mesh import MeshIndex
from clinsts.text.normalize.words import normal_words

Resolve = Callable[[Sequence[str]], Mapping[str, Concept | None]]
SEPARATOR = "\x1f"  # white space, so never part of a word


def add_concepts(table: pa.Table, mesh: MeshIndex, resolve: Resolve | None = None) -> pa.Table:
    """Add each snippet's normalised `words` and the `concepts` among them."""
    distinct = pc.dictionary_encode(table["body"].combine_chunks())
    texts = distinct.dictionary.to_pylist()
    words = [normal_words(text, mesh.brands()) for text in texts]
    mentions = [mesh.link(sentence) for sentence in words]
    if resolve:
        medications = set(table.filter(pc.field("sentence_type") == "MED")["body"].to_pylist())
        chosen = [at for at, text in enumerate(texts) if text in medications]
        _add_remote([(texts[at], words[at], mentions[at]) for at in chosen], mesh, resolve)
    for name, values in (
        ("words", map(SEPARATOR.join, words)),
        ("concepts", map(_encode, mentions)),
    ):
        table = table.append_column(name, pa.array(values, pa.string()).take(distinct.indices))
    return table


def decode_mentions(encoded: str) -> list[Mention]:
    parts = (part.split(" ", 2) for part in encoded.split(";") if part)
    return [Mention(int(start), int(end), _decode_concept(rest)) for start, end, rest in parts]


def _add_remote(
    sentences: list[tuple[str, list[str], list[Mention]]], mesh: MeshIndex, resolve: Resolve
) -> None:
    from clinsts.ontology.phrases import lookup_phrases

    phrases = [lookup_phrases(text, mesh) for text, _, _ in sentences]
    found = resolve(sorted({phrase for some in phrases for phrase in some}))
    for (_, words, mentions), some in zip(sentences, phrases, strict=True):
        for phrase in some:
            parts = normal_words(phrase, mesh.brands())
            starts = (at for at in range(len(words)) if words[at : at + len(parts)] == parts)
            if (concept := found.get(phrase)) and (start := next(starts, None)) is not None:
                mentions.append(Mention(start, start + len(parts), concept))


def _encode(mentions: Iterable[Mention]) -> str:
    return ";".join(f"{start} {end} {_encode_concept(concept)}" for start, end, concept in mentions)


@lru_cache(maxsize=50_000)
def _encode_concept(concept: Concept) -> str:
    lists = (",".join(concept.tree_numbers), ",".join(concept.actions))
    return " ".join((concept.id, "drug" * concept.is_drug, *lists))


@lru_cache(maxsize=50_000)
def _decode_concept(encoded: str) -> Concept:
    concept_id, is_drug, *lists = encoded.split(" ")
    tree_numbers, actions = (tuple(filter(None, part.split(","))) for part in lists)
    return Concept(concept_id, "", tree_numbers, bool(is_drug), actions)
