"""One patient's earlier snippets, indexed so that the few that bear on a new one are found fast."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable

from clinsts.redundancy.entry import Entry, read_in_context
from clinsts.text.change import Change
from clinsts.text.conflicts import conflicts
from clinsts.text.context import PLAIN
from clinsts.text.normalize.words import normal_words
from clinsts.text.statement import Statement
from clinsts.text.wording import Vocabulary

# How far back a term is followed in search of a source. A rarer term still reaches further.
_RECENT = 32


class Chart:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.entries: dict[int, Entry] = {}
        self._by_key: defaultdict[str, list[Entry]] = defaultdict(list)
        self._by_term: defaultdict[str, list[int]] = defaultdict(list)
        self._statements: dict[tuple[str, str], Statement] = {}
        self._conflicts: dict[tuple[int, int], list[Change]] = {}

    def add(self, entry: Entry) -> None:
        row, by_term = entry.row, self._by_term
        self.entries[row] = entry
        self._by_key[entry.wording.key].append(entry)
        entry.note.keys.add(entry.wording.key)
        for term in entry.terms:
            by_term[term].append(row)

    def file_under(self, entry: Entry, terms: frozenset[str]) -> None:
        """Let `sharing` find the entry by more terms than its own."""
        for term in terms:
            self._by_term[term].append(entry.row)

    def statement(self, entry: Entry) -> Statement:
        if entry.statement is None:
            key, known = (" ".join(entry.text.split()), entry.context.topic), self.vocabulary
            if key not in self._statements:
                words = normal_words(entry.text, known.brands)
                self._statements[key] = read_in_context(words, (), entry.context, known.drugs)
            entry.statement = self._statements[key]
        return entry.statement

    def conflicts(self, old: Statement, new: Statement) -> list[Change]:
        """Two snippets that are both copied forward meet again in every note."""
        key = id(old), id(new)  # the chart's entries keep both alive
        if key not in self._conflicts:
            self._conflicts[key] = conflicts(old, new)
        return self._conflicts[key]

    def twin(self, entry: Entry) -> Entry | None:
        """The latest snippet with the same words and the same meaning."""
        twins = self._by_key.get(entry.wording.key)
        if not twins:
            return None
        if twins[-1].context is entry.context is PLAIN:
            return twins[-1]
        return next((old for old in twins[: -8 * _RECENT : -1] if same_context(old, entry)), None)

    def since(self, source: Entry, entry: Entry) -> Iterable[Entry]:
        """All snippets after `source` that share a term with `entry`, latest first."""
        after, by_term = source.row, self._by_term
        rows: list[int] = []
        for term in entry.terms:
            found = by_term.get(term)
            if found and found[-1] > after:
                rows += found[bisect_right(found, after) :]
        return map(self.entries.__getitem__, sorted(set(rows), reverse=True)) if rows else ()

    def sharing(self, terms: frozenset[str]) -> list[Entry]:
        """Recent snippets with any of the terms, latest first, and each wording once."""
        rows = {row for term in terms for row in self._by_term.get(term, ())[-_RECENT:]}
        latest: dict[object, Entry] = {}
        for row in sorted(rows, reverse=True):
            old = self.entries[row]
            latest.setdefault((old.wording.key, old.context), old)
        return list(latest.values())


def same_context(earlier: Entry, later: Entry) -> bool:
    old, new = earlier.context, later.context
    if old.frames != new.frames or old.topic != new.topic:
        return False
    if old.setting and new.setting:
        return old.setting == new.setting
    return not new.setting or len(later.wording.terms) > 1
