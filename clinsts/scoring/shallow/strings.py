"""String similarities of two sentences, once terms are replaced by their preferred names.

Stored models rely on the order of these features: a change needs a new `scorer.FORMAT`.
"""

import math
import tomllib
from collections import Counter
from collections.abc import Sequence, Set
from pathlib import Path

from rapidfuzz import fuzz
from rapidfuzz.distance import JaroWinkler, LCSseq, Levenshtein, Postfix, Prefix
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from clinsts.ontology.mesh import MeshIndex, words_of
from clinsts.ontology.terms import term_key

MAX_WORDS = 256
_WORDS = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))
NEGATIONS, SIDES = frozenset(_WORDS["negations"]), frozenset(_WORDS["sides"])
SEQUENCE_MEASURES = (Levenshtein, LCSseq, JaroWinkler, Prefix, Postfix)


def preferred_words(text: str, mesh: MeshIndex) -> list[str]:
    words = words_of(text)[:MAX_WORDS]
    for start, end, concept in reversed(mesh.link(words)):
        words[start:end] = term_key(concept.name).split()
    return [word for word in words if word[0].isalnum()]


def string_features(first: list[str], second: list[str]) -> list[float]:
    """Give the sentences in a canonical order, as a few of the measures are not symmetric."""
    stems = _stems(first), _stems(second)
    features = [*_lengths(first, second), *_sequence_based(first, second), *_sequence_based(*stems)]
    for ours, theirs in [(first, second), stems, (_grams(first), _grams(second))]:
        features += token_based(set(ours), set(theirs))
        features += _vector_space(Counter(ours), Counter(theirs))
    for ours_of_kind, theirs_of_kind in zip(_details(first), _details(second), strict=True):
        features += token_based(ours_of_kind, theirs_of_kind)
    return features


def _stems(words: Sequence[str]) -> list[str]:
    return [word[:5] for word in words if word not in ENGLISH_STOP_WORDS and word.isalpha()]


def _grams(words: Sequence[str]) -> list[str]:
    text = f" {' '.join(words)} "
    return [text[at : at + 3] for at in range(len(text) - 2)]


def _details(words: Sequence[str]) -> list[Set[str]]:
    """Small words that change a sentence's meaning: numbers, sides and negation."""
    negated = set() if NEGATIONS.isdisjoint(words) else {"not"}
    return [{word for word in words if word[0].isdigit()}, SIDES.intersection(words), negated]


def _lengths(first: Sequence[str], second: Sequence[str]) -> list[float]:
    short, long = sorted([math.log1p(len(first)), math.log1p(len(second))])
    return [short, long, long - short]


def token_based(ours: Set[str], theirs: Set[str]) -> list[float]:
    """Jaccard, Dice, Ochiai, containment each way, and how much is left over on each side."""
    shared = len(ours & theirs)
    few, many = sorted([len(ours), len(theirs)])
    totals = [few + many - shared, (few + many) / 2, math.sqrt(few * many), few, many]
    ratios = [shared / total if total else float(not many) for total in totals]
    return [*ratios, math.log1p(few - shared), math.log1p(many - shared)]


def _sequence_based(first: list[str], second: list[str]) -> list[float]:
    ours, theirs = " ".join(first), " ".join(second)
    return [
        *(measure.normalized_similarity(ours, theirs) for measure in SEQUENCE_MEASURES),
        LCSseq.normalized_similarity(first, second),
        fuzz.token_sort_ratio(ours, theirs) / 100,
        fuzz.token_set_ratio(ours, theirs) / 100,
    ]


def _vector_space(ours: Counter[str], theirs: Counter[str]) -> list[float]:
    """Cosine, Manhattan and Euclidean, over counts."""
    gaps = [ours[key] - theirs[key] for key in ours.keys() | theirs.keys()]
    norms = math.hypot(*ours.values()) * math.hypot(*theirs.values())
    cosine = sum(count * theirs[key] for key, count in ours.items()) / norms if norms else 0.0
    return [cosine, math.log1p(sum(map(abs, gaps))), math.log1p(sum(gap**2 for gap in gaps)) / 2]
