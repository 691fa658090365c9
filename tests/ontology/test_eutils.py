import logging
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from clinsts.errors import ClinstsError
from clinsts.ontology.concept import Concept
from clinsts.ontology.eutils import EutilsResolver
from clinsts.ontology.eutils_cache import AnswerCache
from clinsts.ontology.eutils_client import ATTEMPTS
from clinsts.ontology.limiter import RateLimiter, ncbi_rate
from tests.ontology.eutils_server import FAULTS, EutilsServer

ZORBATINIB = Concept("C900001", "zorbatinib", ("D03.383.900.C900001",), is_drug=True)


@pytest.fixture
def server():
    with EutilsServer(limit=1000) as server:
        yield server


@pytest.fixture
def resolver(server, tmp_path):
    def make(timeout=10):
        return EutilsResolver(tmp_path / "cache", int, int, server.url, timeout, backoff=0)

    return make


def test_a_supplementary_record_takes_its_place_from_its_heading(resolver):
    assert resolver().resolve(["Zorbexa"]) == {"Zorbexa": ZORBATINIB}


def test_a_qualifier_that_ranks_first_is_passed_over(resolver):
    assert resolver().resolve(["quelling"])["quelling"].id == "D900001"


def test_a_pharmacological_action_is_not_taken_for_its_heading(resolver):
    assert resolver().resolve(["zorbines"])["zorbines"].tree_numbers == ("D03.383.900",)


def test_a_cache_of_format_1_keeps_its_answers_but_for_misread_actions(server, resolver, tmp_path):
    action = Concept("D900002", "Zorbines", (), is_drug=False)
    AnswerCache(tmp_path / "cache").add({"zorbines": action, "zorbexa": ZORBATINIB, "nil": None})
    sqlite3.connect(tmp_path / "cache").execute("PRAGMA user_version = 1")
    found = resolver().resolve(["zorbines", "zorbexa", "nil"])
    assert (found["zorbines"].tree_numbers, found["zorbexa"]) == (("D03.383.900",), ZORBATINIB)
    assert server.phrases == ["zorbines"]


def test_a_record_that_only_contains_the_phrase_is_no_match(resolver):
    assert resolver().resolve(["flumox"]) == {"flumox": None}


def test_hits_and_misses_are_asked_once_and_stored_without_the_phrase(server, resolver, tmp_path):
    first = resolver().resolve(["zorbexa", "nosuchdrug", "ZORBEXA"])
    server.down = True
    again = resolver()
    assert again.resolve(list(first)) == first
    assert not again.degraded
    assert sorted(server.phrases) == ["nosuchdrug", "zorbexa"]
    assert b"nosuchdrug" not in (tmp_path / "cache").read_bytes()


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("sound_replies", [0, 1])
def test_a_passing_fault_is_retried(server, resolver, fault, sound_replies):
    server.faults.extend([None] * sound_replies + [fault])
    resolving = resolver(timeout=0.7 if fault == "timeout" else 10)
    assert resolving.resolve(["zorbexa"]) == {"zorbexa": ZORBATINIB}
    assert not resolving.degraded


@pytest.mark.parametrize("fault", sorted(set(FAULTS) - {"timeout"}))
def test_a_lasting_fault_degrades_and_is_not_cached_as_a_miss(server, resolver, fault):
    server.faults.extend([fault] * ATTEMPTS)
    failing = resolver()
    assert failing.resolve(["zorbexa"]) == {"zorbexa": None}
    assert failing.degraded
    assert resolver().resolve(["zorbexa"]) == {"zorbexa": ZORBATINIB}


def test_an_outage_is_not_paid_for_again_by_each_phrase(server, resolver):
    server.down = True
    resolving = resolver()
    resolving.resolve(["zorbexa", "flumoxa"])
    resolving.resolve(["quelling"])
    assert len(server.requests) == ATTEMPTS


def test_digits_sentences_and_query_syntax_are_never_sent(server, resolver):
    phrases = ["zorbexa 5", "she takes zorbexa at night", 'a" OR "b', "cancer[all]", ""]
    assert resolver().resolve(phrases) == dict.fromkeys(phrases)
    assert server.requests == []


def test_the_key_is_sent_and_never_logged(server, resolver, monkeypatch, caplog):
    monkeypatch.setenv("NCBI_API_KEY", "secret-key")
    monkeypatch.setenv("NCBI_EMAIL", "ops@example.org")
    server.faults.extend(["429"] * ATTEMPTS)
    with caplog.at_level(logging.DEBUG):
        resolver().resolve(["zorbexa"])
    sent = server.requests[0]
    assert (sent["api_key"], sent["email"]) == ("secret-key", "ops@example.org")
    assert sent["tool"] == "clinsts"
    assert ncbi_rate() == 10
    assert "HTTP 429" in caplog.text
    assert "secret-key" not in caplog.text
    assert "zorbexa" not in caplog.text


def test_the_first_cached_answer_stays(tmp_path):
    cache = AnswerCache(tmp_path / "cache")
    cache.add({"zorbexa": None})
    cache.add({"zorbexa": ZORBATINIB})
    assert cache.get(["zorbexa", "other"]) == {"zorbexa": None}


def test_a_newer_or_damaged_cache_is_refused(tmp_path):
    sqlite3.connect(tmp_path / "newer").execute("PRAGMA user_version = 99").connection.close()
    (tmp_path / "damaged").write_text("not a database" * 20)
    for name, remedy in [("newer", "Upgrade"), ("damaged", "delete it")]:
        with pytest.raises(ClinstsError, match=remedy):
            AnswerCache(tmp_path / name)


def test_workers_that_stall_and_retry_stay_under_the_limit(tmp_path):
    limiter = RateLimiter(3)

    def work(phrase, stall):
        def acquire_then_stall():
            limiter.acquire()
            time.sleep(stall)

        arguments = (tmp_path / "cache", acquire_then_stall, limiter.release, server.url)
        return EutilsResolver(*arguments, backoff=0).resolve([phrase])[phrase]

    with EutilsServer(["500", "429"]) as server, ThreadPoolExecutor(4) as pool:
        found = list(pool.map(work, ["zorbexa", "flumoxa", "none", "neither"], [0, 0.2, 0.6, 0]))
    assert [concept and concept.id for concept in found] == ["C900001", "D900003", None, None]
    assert len(server.requests) == 9
    assert server.busiest_second <= 3


def test_the_permit_of_a_dead_worker_comes_back():
    forgetful, patient = RateLimiter(1, lease=0), RateLimiter(1)
    assert [forgetful.try_acquire(), forgetful.try_acquire()] == [True, True]
    assert [patient.try_acquire(), patient.try_acquire()] == [True, False]
