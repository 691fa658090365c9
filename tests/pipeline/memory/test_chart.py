"""A Chart holds what a result would after a run for each note."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

import clinsts
from clinsts.scoring.judge.model import Judge
from clinsts.text.split import Splitter
from tests.pipeline.archives import FIRST, SECOND, decisions, note

THIRD = "Takes 50 mg of metoprolol twice a day.\nLives on her own, and her building has no lift."
STAY = [note(f"n{day}", day=day, text=t) for day, t in enumerate((FIRST, SECOND, THIRD, FIRST), 1)]


def verdicts(snippets):
    return snippets["verdict"].to_pylist()


@pytest.fixture
def asked(monkeypatch):
    """The pairs that the judge has read."""
    pairs, answers = [], Judge.answers

    def recording(judge, encoded):
        pairs.extend(tuple(pair.tokens) for pair in encoded)
        return answers(judge, encoded)

    monkeypatch.setattr(Judge, "answers", recording)
    return pairs


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (3, 1, 0, 2)])
def test_any_order_gives_the_rows_of_decide_and_asks_of_no_pair_twice(order, asked):
    chart = clinsts.Chart()
    for at in order:
        own = chart.add(STAY[at]).to_pylist()
        assert own == [r for r in chart.snippets.to_pylist() if r["note_id"] == STAY[at]["note_id"]]
    assert asked and len(asked) == len(set(asked))
    assert chart.snippets == clinsts.decide(STAY) == clinsts.Chart(STAY).snippets
    assert chart.notes["note_id"].to_pylist() == ["n1", "n2", "n3", "n4"]


@pytest.mark.filterwarnings("ignore:clinsts passed over")
@pytest.mark.parametrize("seed", range(2))
def test_late_repeated_amended_and_retracted_notes_give_the_batch_result(seed, deliver, result):
    rng, chart = random.Random(seed), clinsts.Chart(exact_only=True)
    for turn in range(8):
        name, text = f"n{rng.randrange(4)}", rng.choice((FIRST, SECOND))
        status = rng.choice((None, None, None, "superseded", "retracted"))
        given = note(name, "ann", rng.randint(1, 3), text, version=rng.choice((None, 1, 2)))
        if status == "retracted" and rng.random() < 0.5:
            given = note(name, None)
        chart.add(given | {"status": status})
        deliver([given | {"status": status, "turn": turn}])
        assert chart.snippets.to_pylist() == decisions(result)


def test_a_retraction_needs_only_the_id_and_frees_what_repeated_the_note():
    chart = clinsts.Chart([note("a"), note("b", day=2)], exact_only=True)
    assert verdicts(chart.add(note("b", day=2))) == ["copied", "copied"]
    assert chart.add({"note_id": "a", "status": "entered-in-error"}).num_rows == 0
    assert verdicts(chart.snippets) == ["new", "new"]
    assert chart.add(note("a")).num_rows == 0
    assert chart.notes["status"].to_pylist() == ["retracted", "current"]


def test_a_preview_is_what_add_would_give_and_is_forgotten():
    chart = clinsts.Chart(STAY[:1], exact_only=True)
    notes, snippets = chart.notes, chart.snippets
    preview = chart.preview(STAY[1])
    assert (chart.notes, chart.snippets) == (notes, snippets)
    assert verdicts(preview) == ["new", "copied"] and chart.add(STAY[1]) == preview


def test_a_note_is_split_once_and_by_the_notes_that_were_added_before_it(monkeypatch):
    lines = ["Aspirin 81 mg daily", "Senna 2 tablets at night", "Metformin 500 mg daily"]
    texts = "\n".join(lines[:2]), "", " ".join(lines)
    stay = [note(f"n{day}", day=day, text=text) for day, text in enumerate(texts, 1)]
    expected, split, seen = clinsts.decide(stay, exact_only=True), Splitter.split, []
    monkeypatch.setattr(Splitter, "split", lambda own, text: seen.append(text) or split(own, text))
    chart = clinsts.Chart(stay[:1], exact_only=True)
    chart.preview(note("draft", day=2, text=lines[2]))
    for later in stay[1:]:
        chart.add(later)
    assert chart.snippets == expected and len(expected) == 5
    assert seen.count(texts[0]) == 1


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (note("x", "bob"), "one patient.*'ann' and 'bob'"),
        (note("n1", "bob", version=2), "one patient"),
        (note("x", timestamp=None), "no time"),
        ({"text": FIRST}, "no note id column"),
        (FIRST, "a note is a dict"),
    ],
)
def test_a_note_that_is_refused_changes_nothing(given, message):
    chart = clinsts.Chart(STAY[:1], exact_only=True)
    with pytest.raises(clinsts.ClinstsError, match=message):
        chart.add(given)
    assert chart.snippets == clinsts.decide(STAY[:1], exact_only=True)


def test_within_a_note_no_patient_or_time_is_needed():
    chart = clinsts.Chart(scope="note", exact_only=True)
    for name in "ba":
        own = chart.add({"note_id": name, "text": "No fever.\nNo fever."})
        assert verdicts(own) == ["new", "copied"]
    assert chart.snippets["note_id"].to_pylist() == list("aabb")


def test_threads_lose_no_note():
    chart = clinsts.Chart(exact_only=True)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(chart.add, STAY))
    assert chart.snippets == clinsts.decide(STAY, exact_only=True)


def test_a_brief_of_a_chart_is_that_of_the_result(deliver, result):
    deliver(STAY)
    assert clinsts.brief(clinsts.Chart(STAY, exact_only=True)) == clinsts.brief(result, "ann")
