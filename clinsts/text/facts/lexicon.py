"""What each known word or phrase is to a sentence: a fact, a site, a cue or nothing."""

from functools import cache
from typing import NamedTuple

from clinsts.text.knowledge import table, word_list
from clinsts.text.normalize.phrases import PhraseTable
from clinsts.text.normalize.stems import stem

# Kinds of term. Any other kind of item is an attribute, named by a group of attributes.ini.
DRUG, SITE, FINDING, WORD, LIGHT = "drug", "site", "finding", "word", "light"
SUBJECT_KINDS = frozenset({DRUG, SITE, FINDING, WORD})
NUMBER = "number"
# Kinds of cue.
NEGATION, NEGATED, RELATION, IDIOM = "negation", "negated", "relation", "idiom"


class Entry(NamedTuple):
    kind: str
    key: str


@cache
def lexicon() -> PhraseTable[Entry]:
    """Keyed by stems."""
    cues, terms = table("cues"), table("terms")
    groups = {
        IDIOM: cues["idiom"],
        NEGATION: {"no": cues["negation"]["before"]},
        NEGATED: {"no": cues["negation"]["after"]},
        RELATION: cues["relation"],
        **table("attributes"),
        SITE: terms["sites"],
        FINDING: terms["clinical"],
        WORD: terms["general"],
    }
    phrases: PhraseTable[Entry] = PhraseTable()
    for kind, group in groups.items():
        for key, spellings in group.items():
            for spelling in spellings:
                phrases.add([stem(word) for word in spelling.split()], Entry(kind, key))
    return phrases


@cache
def stems_of(word_class: str) -> frozenset[str]:
    return frozenset(map(stem, word_list(word_class)))


def reported_kind(kind: str) -> str:
    """ "value: warmth" is reported as "value", and "state: diet" as "diet"."""
    general, _, particular = kind.partition(": ")
    return particular if general == "state" else general
