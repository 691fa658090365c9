"""What a snippet says: its terms, and the attributes tied to them clause by clause."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from clinsts.text.facts.items import BREAK, Item, read_items
from clinsts.text.knowledge import word_list
from clinsts.text.facts.lexicon import (
    DRUG,
    FINDING,
    LIGHT,
    NEGATED,
    NEGATION,
    NUMBER,
    RELATION,
    SUBJECT_KINDS,
    WORD,
)
from clinsts.text.facts.negation import mark_negation

# These govern the rest of a sentence: "Stop A and B", "Father had A, B and C".
_CARRIED = ("action", "certainty", "experiencer", "status", "condition: concern")
_NOT_FACTS = (BREAK, NEGATION, NEGATED, RELATION, LIGHT)


class Term(NamedTuple):
    """A run of words that an ontology knows."""

    start: int
    end: int
    concept: str
    tree_numbers: tuple[str, ...]
    is_drug: bool


@dataclass(slots=True)
class Clause:
    terms: dict[str, Item] = field(default_factory=dict)
    attributes: dict[str, dict[str, Item]] = field(default_factory=dict)  # by kind, then value
    relation: str = ""  # "due to" for the clause that follows those words
    anchors: frozenset[str] = frozenset()  # what tells it from its neighbours


@dataclass(slots=True)
class Statement:
    words: Sequence[str]
    items: list[Item]
    facts: list[Item]  # the items that are terms or attributes
    clauses: list[Clause]
    concepts: Sequence[Term]
    subject: frozenset[str]
    drugs: frozenset[str]


def read_statement(
    words: Sequence[str], drugs: Mapping[str, str], concepts: Sequence[Term] = ()
) -> Statement:
    items = read_items(words, drugs)
    _mark_clinical(items, concepts)
    mark_negation(items, words)
    facts = [item for item in items if item.kind not in _NOT_FACTS]
    subject = {item.key for item in facts if item.kind in SUBJECT_KINDS}
    subject |= {item.kind for item in facts if item.kind.startswith("state")}
    named_drugs = frozenset(item.key for item in facts if item.kind == DRUG)
    return Statement(
        words, items, facts, _clauses(items), concepts, frozenset(subject), named_drugs
    )


def _mark_clinical(items: list[Item], concepts: Sequence[Term]) -> None:
    """Anatomy, organisms, diseases, chemicals, procedures and mental disorders are facts."""
    clinical = {
        at
        for term in concepts
        if any(number[0] in "ABCDE" or number.startswith("F03") for number in term.tree_numbers)
        for at in range(term.start, term.end)
    }
    for item in items if clinical else ():
        if item.kind == WORD and item.start in clinical:
            item.kind = FINDING


def _clauses(items: list[Item]) -> list[Clause]:
    clauses = [Clause()]
    carried: dict[str, dict[str, Item]] = {}
    for item in items:
        clause, kind = clauses[-1], item.kind
        if kind in (BREAK, RELATION):
            if item.key in word_list("scope_ends"):
                carried = {}
            if item.key not in ":(":
                clauses.append(Clause(relation=item.key if kind == RELATION else ""))
        elif kind in SUBJECT_KINDS:
            if _is_complete(clause, item):
                clauses.append(clause := Clause())
            clause.terms.setdefault(item.key, item)
            for carried_kind, values in carried.items():
                clause.attributes.setdefault(carried_kind, dict(values))
        elif kind not in _NOT_FACTS:
            if kind in _CARRIED:
                if carried.get(kind) == clause.attributes.get(kind):
                    clause.attributes.pop(kind, None)
                carried[kind] = {item.key: item}
            clause.attributes.setdefault(kind, {})[item.key] = item
    return _joined(clauses)


def _is_complete(clause: Clause, term: Item) -> bool:
    """Whether `term` starts a clause with no comma before it, as K does in "Na 134 K 4.2"."""
    if not clause.terms or NUMBER not in clause.attributes:
        return False
    first_number = next(iter(clause.attributes[NUMBER].values()))
    return next(iter(clause.terms.values())).start < first_number.start and term.kind != WORD


def _joined(clauses: list[Clause]) -> list[Clause]:
    """Give a clause with no subject of its own, as in "Metoprolol, 50 mg", to the one before."""
    joined: list[Clause] = []
    for clause in clauses:
        if clause.terms or (clause.attributes and not joined):
            joined.append(clause)
        elif any(
            kind in clause.attributes and kind in joined[-1].attributes for kind in ("side", "time")
        ):
            joined.append(Clause(joined[-1].terms, clause.attributes, clause.relation))
        else:
            for kind, values in clause.attributes.items():
                joined[-1].attributes.setdefault(kind, {}).update(values)
    for clause in joined:
        placing = clause.attributes.get("side", ()), clause.attributes.get("time", ())
        clause.anchors = frozenset(clause.terms).union(*placing)
    return joined
