"""Find the medication that a new one replaces, where no drug is shared."""

from rapidfuzz.distance import JaroWinkler

from clinsts.redundancy.chart import Chart
from clinsts.redundancy.entry import Entry
from clinsts.redundancy.standing import Rival
from clinsts.scoring.lca import concept_similarity
from clinsts.text.change import change_between
from clinsts.text.facts.lexicon import DRUG, NUMBER
from clinsts.text.statement import Statement

_RELATED_SCORE = 3.0
_LOOKALIKE = 0.8


def order_terms(entry: Entry) -> frozenset[str]:
    """Terms by which an order finds those of its drug class, and those with the same directions."""
    if not (entry.statement and _is_order(entry.statement)):
        return frozenset()
    drugs = [mention.concept for mention in entry.mentions if mention.concept.is_drug]
    parents = {number.rpartition(".")[0] for drug in drugs for number in drug.tree_numbers}
    classes = parents | {action for drug in drugs for action in drug.actions}
    return frozenset({_directions(entry.statement), *(f"class {name}" for name in classes)})


def lca_score(earlier: Entry, later: Entry) -> float | None:
    """The LCA score of two medication snippets."""
    if not (later.is_medication and earlier.mentions and later.mentions):
        return None
    old, new = ([mention.concept for mention in entry.mentions] for entry in (earlier, later))
    return concept_similarity(old, new)


def replaced_medication(chart: Chart, entry: Entry) -> Rival | None:
    new = chart.statement(entry)
    best: tuple[float, Entry] | None = None
    for other in chart.sharing(order_terms(entry))[:8]:
        old = chart.statement(other)
        if other.note is entry.note or old.drugs & new.drugs or _is_listed(chart, old, entry):
            continue
        score = lca_score(other, entry) or 0.0
        names = (" ".join(sorted(statement.drugs)) for statement in (old, new))
        lookalike = (
            _directions(old) == _directions(new) and JaroWinkler.similarity(*names) >= _LOOKALIKE
        )
        if (lookalike or score >= _RELATED_SCORE) and (best is None or score > best[0]):
            best = score, other
    if best is None:
        return None
    drugs = ([i for i in chart.statement(e).facts if i.kind == DRUG] for e in (best[1], entry))
    return Rival(best[1], [change_between(*drugs)])


def _is_listed(chart: Chart, old: Statement, entry: Entry) -> bool:
    """A drug that the new note has already named is not being replaced."""
    return any(other.note is entry.note for other in chart.sharing(old.drugs)[:1])


def _is_order(statement: Statement) -> bool:
    dosed = any(item.kind == NUMBER for item in statement.facts)
    return bool(statement.drugs) and dosed and len(statement.subject) <= 4


def _directions(statement: Statement) -> str:
    return "as " + " ".join(sorted(item.key for item in statement.facts if item.kind != DRUG))
