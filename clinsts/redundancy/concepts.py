"""Link snippets to MeSH, and carry the links between stages as compact text."""

import math
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.ontology.concept import Concept, Mention
from clinsts.ontology.mesh import MeshIndex
from clinsts.scoring.judge.reading import judged_words

Resolve = Callable[[Sequence[str]], Mapping[str, Concept | None]]
_SEPARATOR = "\x1f"  # white space, so never part of a word


def add_concepts(table: pa.Table, mesh: MeshIndex, resolve: Resolve | None = None) -> pa.Table:
    """Add each wording's normalised `words` and the `concepts` among them."""
    distinct = pc.dictionary_encode(table["said"].combine_chunks())
    texts = distinct.dictionary.to_pylist()
    read = [_read(text, mesh) for text in texts]
    if resolve:
        medications = set(table.filter(pc.field("sentence_type") == "MED")["said"].to_pylist())
        _add_remote({at: t for at, t in enumerate(texts) if t in medications}, read, mesh, resolve)
    for at, name in enumerate(("words", "concepts")):
        values = pa.array([both[at] for both in read], pa.string())
        table = table.append_column(name, values.take(distinct.indices))
    return table


def lca_scores(earlier: list[str], later: list[str], mesh: MeshIndex) -> list[float]:
    """Of pairs of `concepts`. NaN where either text has none."""
    from clinsts.scoring.lca import concept_similarity

    linked = ([[m.concept for m in decode_mentions(one)] for one in s] for s in (earlier, later))
    pairs = zip(*linked, strict=True)
    return [concept_similarity(old, new, mesh) if old and new else math.nan for old, new in pairs]


def decode_words(encoded: str) -> list[str]:
    return list(map(sys.intern, encoded.split(_SEPARATOR))) if encoded else []


def decode_mentions(encoded: str) -> list[Mention]:
    parts = (part.split(" ", 2) for part in encoded.split(";") if part)
    return [Mention(int(start), int(end), _decode_concept(rest)) for start, end, rest in parts]


@lru_cache(maxsize=20_000)
def _read(text: str, mesh: MeshIndex) -> tuple[str, str]:
    words = judged_words(text, mesh)
    return _SEPARATOR.join(words), _encode(mesh.link(words))


def _add_remote(
    texts: Mapping[int, str], read: list[tuple[str, str]], mesh: MeshIndex, resolve: Resolve
) -> None:
    from clinsts.ontology.phrases import lookup_phrases

    phrases = {at: lookup_phrases(text, mesh) for at, text in texts.items()}
    found = resolve(sorted({phrase for some in phrases.values() for phrase in some}))
    for row, some in phrases.items():
        words, mentions = decode_words(read[row][0]), decode_mentions(read[row][1])
        for phrase in some:
            parts = judged_words(phrase, mesh)
            starts = (at for at in range(len(words)) if words[at : at + len(parts)] == parts)
            if (concept := found.get(phrase)) and (start := next(starts, None)) is not None:
                mentions.append(Mention(start, start + len(parts), concept))
        read[row] = read[row][0], _encode(mentions)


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
