"""Draw pairs from unlabelled notes: those that retrieval returns, and sentences beside an edit."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

from clinsts.redundancy.copies import said_under
from clinsts.scoring.base import TextPair
from clinsts.scoring.judge.reading import Reader
from clinsts.scoring.judge.retriever import Retriever
from clinsts.scoring.judge.search import Saying, Search
from clinsts.text.split import split

_NOTES_TOGETHER = 12
_FLOOR = 0.1
_LONGEST_EDIT = 3  # words
_LONGEST_EDITED = 30  # words; the rest of a long sentence costs time and teaches nothing
_EDGE = ""


def sentences_of(text: str) -> list[str]:
    snippets = (one for one in split(text) if not one.is_header)
    return [said_under(one.context.lead, text[one.body_start : one.end]) for one in snippets]


def retrieved(notes: Sequence[list[str]], reader: Reader, retriever: Retriever) -> list[TextPair]:
    """A few notes at a time are taken for a chart, and each sentence for a note of it."""
    pairs = []
    for start in range(0, len(notes), _NOTES_TOGETHER):
        if said := list(dict.fromkeys(chain(*notes[start : start + _NOTES_TOGETHER]))):
            sketches = [retriever.sketch(reader.read(text)) for text in said]
            search = Search(retriever, sketches, [Saying(at, at) for at in range(len(said))])
            pairs += [(said[one.earlier], said[one.later]) for one in search.chosen(_FLOOR)]
    return list(dict.fromkeys(pairs))


class Editor:
    """Replaces a few words by others that the notes have between the same two neighbours."""

    def __init__(self, sentences: Sequence[str], rng: random.Random) -> None:
        self._rng = rng
        worded = ([_EDGE, *text.rstrip(".").split(), _EDGE] for text in sentences)
        self._sentences = [words for words in worded if 2 < len(words) <= _LONGEST_EDITED + 2]
        self._between: defaultdict[tuple[str, str], list[list[str]]] = defaultdict(list)
        self._after: defaultdict[str, list[list[str]]] = defaultdict(list)
        for words in self._sentences:
            for start, end in _stretches(words):
                self._between[words[start - 1], words[end]].append(words[start:end])
                self._after[words[start - 1]].append(words[start:end])

    def pairs(self, count: int) -> list[TextPair]:
        pairs = []
        for words in self._rng.choices(self._sentences, k=count if self._sentences else 0):
            edited = self._edit(words if self._rng.random() < 0.8 else self._edit(words))
            first, second = (" ".join(one[1:-1]) + "." for one in (words, edited))
            pairs.append((first, second) if self._rng.random() < 0.5 else (second, first))
        return [pair for pair in dict.fromkeys(pairs) if pair[0] != pair[1]]

    def _edit(self, words: list[str]) -> list[str]:
        """Now and then only one neighbour is heeded, as a hurried edit need not be fluent."""
        stretches, is_fluent = list(_stretches(words)), self._rng.random() < 0.85
        for start, end in self._rng.sample(stretches, len(stretches)):
            before = words[start - 1]
            seen = self._between[before, words[end]] if is_fluent else self._after[before]
            edited = words[:start] + self._rng.choice(seen or [words[start:end]]) + words[end:]
            if edited != words and len(edited) > 2:
                return edited
        return words


def _stretches(words: list[str]) -> Iterator[tuple[int, int]]:
    """Of no words and more, inside the edges."""
    for start in range(1, len(words)):
        yield from (
            (start, end) for end in range(start, min(start + _LONGEST_EDIT + 1, len(words)))
        )
