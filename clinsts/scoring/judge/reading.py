"""Turn a text into what the judge reads: normalised words, their tokens, and their concepts.

Each token of a pair also carries a mark that says what the other text has of its word. A small
model then need not learn to line two texts up, nor to know MeSH.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

from tokenizers import Tokenizer

from clinsts.errors import ClinstsError
from clinsts.ontology.concept import Concept, Mention
from clinsts.ontology.hierarchy import hierarchy_of
from clinsts.ontology.mesh import MeshIndex, load_mesh
from clinsts.text.normalize.stems import stem
from clinsts.text.normalize.words import normal_words

MAX_TOKENS = 256
EVEN = 0.7  # a relatedness that tells neither for nor against
_CLOSING_MARKS = frozenset(",.;:)%?")


class Mark(IntEnum):
    ABSENT = 0
    NARROWER = 1  # metoprolol, where the other text has "beta blocker"
    BROADER = 2
    SYNONYM = 3
    PRESENT = 4
    IN_PLACE = 5  # present, and after the same word


LATER = len(Mark)  # added to the marks of the later text
MARKS = 2 * LATER


@dataclass(frozen=True, slots=True, eq=False)
class Reading:
    words: Sequence[str]
    keys: Sequence[str]  # a stem for each word
    tokens: Sequence[tuple[int, ...]]  # for each word
    mentions: Sequence[Mention]
    concepts: frozenset[str]
    ancestors: frozenset[str]


class Encoded(NamedTuple):
    tokens: list[int]
    marks: list[int]
    is_whole: bool
    related: float = EVEN  # what the retriever made of the pair
    is_repeat: bool = False  # the later text is a copy, which is hidden unless it is outdated


class Reader:
    def __init__(self, folder: Path, mesh: MeshIndex | None = None) -> None:
        try:
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        except Exception:  # The library raises nothing narrower.
            raise ClinstsError(f"{folder} has no sound tokenizer.json. Copy it again.") from None
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._opening, self._separator = self._tokenizer.encode("").ids
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in a note is text
        self._mesh = mesh or load_mesh()
        self._ancestors = hierarchy_of(self._mesh).ancestors
        self._tokens_of = lru_cache(maxsize=100_000)(self._tokenize)
        self._ids_of = lru_cache(maxsize=5_000)(self._ids)

    def read(self, text: str) -> Reading:
        words = judged_words(text, self._mesh)
        return self.read_words(words, self._mesh.link(words))

    def read_words(self, words: Sequence[str], mentions: Sequence[Mention]) -> Reading:
        keys, tokens = tuple(map(word_key, words)), tuple(map(self._tokens_of, words))
        concepts = tuple(mention.concept for mention in mentions)
        return Reading(words, keys, tokens, mentions, *self._ids_of(concepts))

    def _ids(self, concepts: tuple[Concept, ...]) -> tuple[frozenset[str], frozenset[str]]:
        """Their own and their ancestors'. The sets are large, so like texts share them."""
        own = frozenset(concept.id for concept in concepts)
        return own, frozenset().union(*map(self._ancestors, concepts))

    def encode(self, earlier: Reading, later: Reading) -> Encoded:
        old, new = (list(chain.from_iterable(one.tokens)) for one in (earlier, later))
        old_marks = self._marks(earlier, later)
        new_marks = [mark + LATER for mark in self._marks(later, earlier)]
        room = MAX_TOKENS - 3
        new_end = max(room // 2, room - len(old))
        old_end = room - len(new[:new_end])
        return Encoded(
            [self._opening, *old[:old_end], self._separator, *new[:new_end], self._separator],
            [Mark.PRESENT, *old_marks[:old_end], Mark.PRESENT, *new_marks[:new_end], Mark.PRESENT],
            len(old) + len(new) <= room,
        )

    def _marks(self, own: Reading, other: Reading) -> list[Mark]:
        keys, neighbours = set(other.keys), set(pairwise(["", *other.keys]))
        absent, present, in_place = Mark.ABSENT, Mark.PRESENT, Mark.IN_PLACE
        marks = [
            in_place if pair in neighbours else present if pair[1] in keys else absent
            for pair in pairwise(["", *own.keys])
        ]
        for start, end, concept in own.mentions:
            if concept.id in other.concepts:
                mark = Mark.SYNONYM
            elif concept.id in other.ancestors:
                mark = Mark.BROADER
            elif not other.concepts.isdisjoint(self._ancestors(concept)):
                mark = Mark.NARROWER
            else:
                continue
            marks[start:end] = [max(mark, known) for known in marks[start:end]]
        return [mark for mark, tokens in zip(marks, own.tokens, strict=True) for _ in tokens]

    def _tokenize(self, word: str) -> tuple[int, ...]:
        joined = self._tokenizer.token_to_id(word) if word in _CLOSING_MARKS else None
        if joined is not None:
            return (joined,)
        return tuple(self._tokenizer.encode(word, add_special_tokens=False).ids)


def judged_words(text: str, mesh: MeshIndex) -> list[str]:
    """Without "the" and the closing stop, which cost a tenth of the time and say nothing."""
    words = [word for word in normal_words(text, mesh.brands()) if word != "the"]
    return words[:-1] if words[-1:] == ["."] else words


@lru_cache(maxsize=100_000)
def word_key(word: str) -> str:
    """Equal for the inflections of a word, and for 0.50 and .5."""
    if "." in word and word.replace(".", "", 1).isdigit():
        return word.strip("0").rstrip(".") or "0"
    return stem(word)
