import random
import re
from datetime import date
from types import SimpleNamespace

import pytest
from tokenizers import Tokenizer, models, pre_tokenizers

import clinsts
from clinsts.export.tokens import token_counter
from tests.report.charts import change, chart, paraphrase

COUGH, SPUTUM = "Productive cough for three days, worse at night.", "Brings up phlegm."
LOW, HIGH = "- Furosemide 20 mg daily", "- Furosemide 40 mg daily"
APIXABAN, WEIGHTS = "- Apixaban 5 mg twice daily", "- Daily weights"
STAY = (
    f"ALLERGIES:\nPenicillin.\nHPI:\n{COUGH} Lives alone.\nPLAN:\n{LOW}\n{APIXABAN}\n{WEIGHTS}",
    f"HPI:\n{COUGH} Fell in the bathroom.\nPLAN:\n{HIGH}\n{WEIGHTS}",
    f"HPI:\n{SPUTUM} Lives alone.\n\nPLAN:\n{HIGH}\n{WEIGHTS}\n",
)
LINKS = {HIGH: change(LOW, "20 mg", "40 mg"), SPUTUM: paraphrase(COUGH)}


def brief(*notes, links=LINKS, **options):
    notes, snippets = chart(*notes, links=links)
    return clinsts.brief(SimpleNamespace(notes=notes, snippets=snippets), **options)


def test_the_latest_note_is_whole_and_the_others_hold_the_rest():
    assert brief(*STAY).split("\n", 2)[2] == (
        "== 2024-03-01 09:00, note n1\n"
        f"ALLERGIES:\nPenicillin.\nHPI:\n{COUGH}\nPLAN:\n{LOW} [outdated]\n"
        f"{APIXABAN} [dropped from the plan 2024-03-02]\n\n"
        "== 2024-03-02 09:00, note n2\nHPI:\nFell in the bathroom.\n\n"
        f"== 2024-03-03 09:00, note n3 (whole)\n{STAY[2]}"
    )


@pytest.mark.parametrize("since", ["2024-03-02", date(2024, 3, 2), "2024-03-02T01:00+01:00"])
def test_since_gives_only_the_news(since):
    assert brief(*STAY, since=since).split("\n", 2)[2] == (
        "== 2024-03-02 09:00, note n2\nHPI:\nFell in the bathroom.\nPLAN:\n"
        f"{HIGH} [was: 20 mg]\n[dropped from the plan: Apixaban 5 mg twice daily]\n"
    )


def test_no_news_is_said_in_words():
    assert "Nothing is new, changed or dropped since 2024-03-03." in brief(
        *STAY, since="2024-03-03"
    )


def test_an_item_that_came_back_is_not_marked_dropped():
    full, short = f"PLAN:\n{APIXABAN}\n{WEIGHTS}", f"PLAN:\n{WEIGHTS}"
    assert "dropped" not in brief(full, short, full, "Called to say all is well.")


def test_a_blank_or_retracted_note_is_not_the_latest():
    text = brief(COUGH, " \n", {"text": SPUTUM, "status": "retracted"})
    assert text.endswith(f"note n1 (whole)\n{COUGH}\n")


def test_a_budget_is_kept_and_cuts_the_least_important_first():
    count = token_counter(None)
    whole = brief(*STAY)
    assert brief(*STAY, max_tokens=count(whole)) == whole
    texts = [brief(*STAY, max_tokens=most) for most in range(95, count(whole))]
    assert all(count(text) <= most for most, text in enumerate(texts, 95))
    assert all("Lines cut to fit: 1 that the latest note rewords" in text for text in texts)
    lines = COUGH, LOW, "Fell in", APIXABAN, SPUTUM, "Penicillin"
    survivals = [sum(line in text for text in texts) for line in lines]
    assert survivals == sorted(survivals) and survivals[0] < survivals[3] < survivals[5]
    assert all(("(whole)" in text) != ("from the latest note" in text) for text in texts)


def test_a_budget_too_small_names_one_that_will_do():
    with pytest.raises(clinsts.ClinstsError, match="needs --max-tokens") as error:
        brief(*STAY, max_tokens=5)
    assert brief(*STAY, max_tokens=int(re.search(r"\d+", str(error.value))[0]))


def test_a_models_tokenizer_counts_past_its_own_limit(tmp_path):
    letters = Tokenizer(models.WordLevel({"?": 0}, "?"))
    letters.pre_tokenizer = pre_tokenizers.Split("", "isolated")
    letters.enable_truncation(8)
    letters.save(str(tmp_path / "tokenizer.json"))
    text = brief(*STAY, max_tokens=400, tokenizer=tmp_path)
    assert 300 < len(text) <= 400 < len(brief(*STAY))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"since": "last week"}, "write it as 2024-03-14"),
        ({"tokenizer": "gpt2"}, "give --max-tokens too"),
        ({"tokenizer": "nowhere.json", "max_tokens": 99}, "cannot load the tokenizer"),
        ({"patient": "q"}, "not that of patient 'q'"),
    ],
)
def test_a_mistake_names_its_remedy(options, message):
    with pytest.raises(clinsts.ClinstsError, match=message):
        brief(*STAY, **options)


@pytest.mark.parametrize("seed", range(10))
def test_a_brief_holds_each_sentence_once(seed):
    rng = random.Random(seed)
    lines = [f"Finding number {number} was seen on the ward round." for number in range(12)]
    texts = [rng.choice("\n ").join(rng.sample(lines, 4)) for _ in range(5)]
    written = brief(*texts)
    for line in lines:
        assert written.count(line) == any(line in text for text in texts)
