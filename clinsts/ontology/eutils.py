"""Resolve phrases that the local index lacks through NCBI's E-utilities."""

import logging
import re
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from clinsts.ontology.concept import Concept, place_below
from clinsts.ontology.eutils_cache import AnswerCache
from clinsts.ontology.eutils_client import NCBI, EutilsClient, Summary, Unavailable
from clinsts.ontology.terms import term_key

# The last guard on what leaves the site: up to three words, of letters only.
SENDABLE = re.compile(r"[a-z]{1,40}(?:[ -][a-z]{1,40}){0,2}")
PHRASES_PER_SUMMARY = 20
PAUSE_AFTER_OUTAGE = 300.0

logger = logging.getLogger(__name__)


class EutilsResolver:
    """`acquire` is called before each request and `release` after it: see `RateLimiter`."""

    def __init__(
        self,
        cache_path: str | Path,
        acquire: Callable[[], object],
        release: Callable[[], object],
        base_url: str = NCBI,
        timeout: float = 10.0,
        backoff: float = 1.0,
    ) -> None:
        self._cache = AnswerCache(Path(cache_path))
        self._client = EutilsClient(base_url, acquire, release, timeout, backoff)
        self._paused_until = 0.0
        self.degraded = False

    def resolve(self, phrases: Iterable[str]) -> dict[str, Concept | None]:
        """In an outage, what is not cached gives None and sets `degraded`."""
        spelled = {phrase: " ".join(phrase.lower().split()) for phrase in phrases}
        wanted = sorted(set(filter(SENDABLE.fullmatch, spelled.values())))
        answers = self._cache.get(wanted)
        missing = [phrase for phrase in wanted if phrase not in answers]
        for at in range(0, len(missing), PHRASES_PER_SUMMARY):
            self._fetch_or_degrade(missing[at : at + PHRASES_PER_SUMMARY])
        answers |= self._cache.get(missing)
        return {phrase: answers.get(spelling) for phrase, spelling in spelled.items()}

    def _fetch_or_degrade(self, phrases: Sequence[str]) -> None:
        if time.monotonic() < self._paused_until:
            return
        try:
            self._fetch(phrases)
        except Unavailable as error:
            logger.warning("E-utilities did not answer (%s): using the local MeSH alone", error)
            self.degraded = True
            self._paused_until = time.monotonic() + PAUSE_AFTER_OUTAGE

    def _fetch(self, phrases: Sequence[str]) -> None:
        hits = {phrase: self._client.search(phrase) for phrase in phrases}
        summaries = self._client.summaries(uid for uids in hits.values() for uid in uids)
        best = {phrase: _named(phrase, uids, summaries) for phrase, uids in hits.items()}
        headings = {uid for found in best.values() if found for uid in found["mapped_to"]}
        summaries |= self._client.summaries(headings - set(summaries))
        self._cache.add(
            {
                phrase: _concept(found, summaries) if found else None
                for phrase, found in best.items()
            }
        )


def _named(phrase: str, uids: Sequence[str], summaries: Mapping[str, Summary]) -> Summary | None:
    """The record that has the phrase as a term: a heading (D) before a supplementary one (C).

    A qualifier (Q) may rank first, and is no concept. Nor is a pharmacological action, which has
    the id and terms of its heading but not its place in the tree.
    """
    named = [
        summary
        for summary in (summaries[uid] for uid in uids)
        if summary["id"][:1] in ("C", "D")
        and summary["type"] != "pharmacological-action"
        and term_key(phrase) in map(term_key, summary["terms"])
    ]
    return min(named, key=lambda summary: (summary["id"][0] != "D", summary["id"]), default=None)


def _concept(summary: Summary, summaries: Mapping[str, Summary]) -> Concept:
    above = [number for uid in summary["mapped_to"] for number in summaries[uid]["tree_numbers"]]
    numbers = tuple(summary["tree_numbers"]) or place_below(summary["id"], above)
    is_drug = summary["has_action"] or any(number.startswith("D") for number in above)
    return Concept(summary["id"], summary["name"], numbers, is_drug)
