"""The facts of a sentence: its terms, attributes and quantities, each denied or not."""

from collections.abc import Mapping, Sequence

from clinsts.text.facts.items import Item, read_items
from clinsts.text.facts.negation import CUES, mark_negation


def read_facts(words: Sequence[str], drugs: Mapping[str, str]) -> list[Item]:
    items = read_items(words, drugs)
    mark_negation(items, words)
    return [item for item in items if item.kind not in CUES]
