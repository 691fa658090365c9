"""One way in which a later snippet differs from an earlier one."""

from collections.abc import Iterable
from typing import NamedTuple

from clinsts.text.facts.items import Item
from clinsts.text.facts.lexicon import NUMBER, WORD, reported_kind


class Change(NamedTuple):
    """`before` is None for a fact that is added, and `after` for one that is dropped."""

    kind: str
    before: str | None
    after: str | None


def change_between(before: Iterable[Item], after: Iterable[Item]) -> Change:
    old, new = list(before), list(after)
    return Change(_kind(old, new), _spell(old), _spell(new))


def _kind(old: list[Item], new: list[Item]) -> str:
    item = (new or old)[0]
    if old and new and old[0].key == item.key and old[0].negated != item.negated:
        return "negation"
    if item.kind == NUMBER and item.quantity:
        earlier = old[0].quantity if old and new else None
        same_amount = earlier and earlier.amount == item.quantity.amount
        return "unit" if same_amount and old[0].key != item.key else item.quantity.kind
    return "finding" if item.kind == WORD else reported_kind(item.kind)


def _spell(items: list[Item]) -> str | None:
    if not items:
        return None
    return ("no " if items[0].negated else "") + " ".join(dict.fromkeys(i.text for i in items))
