import re

import numpy as np
import pytest
from scipy import stats

from clinsts.cli.main import main
from clinsts.scoring.load import load_scorer
from clinsts.scoring.pairs import read_pairs
from clinsts.training.evaluation import agreement, paired_difference
from clinsts.training.evaluation_rates import weighted_rate

SCORED = """s1,s2,score,type1,type2
Lasix 40 mg.,Furosemide 40 mg.,5,MED,MED
Metoprolol 25 mg.,Atenolol 25 mg.,2.5,MED,MED
Aspirin 81 mg.,Insulin 10 units.,1,MED,MED
Omeprazole 20 mg.,Warfarin 5 mg.,1,MED,MED
No chest pain.,Aspirin 325 mg.,0,DIAG,MED
Has a cough.,She is coughing.,,DIAG,DIAG
Has a headache.,Reports headaches.,4.5,DIAG,DIAG
"""
REVIEW = """\ufeffs1,s2,score,covers,verdict,stratum,weight
a,a,,yes,copied,exact,45
b,b,,,copied,exact,45
c,d,,no,paraphrase,semantic,10
e,f,,yes,new,new,30
g,h,,no,new,new,30
i,j,,,changed,changed,7
"""


@pytest.fixture
def evaluate(tmp_path, monkeypatch, capsys):
    """Runs the command beside two small bundles, `improved` and `published`."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "train.csv").write_text(SCORED)
    for name in ("improved", "published"):
        config = f"{{method: lca, data: train.csv, output: {name}, variant: {name}}}"
        (tmp_path / "lca.yaml").write_text(config)
        assert main(["train", "lca.yaml"]) == 0

    def run(content, *flags):
        (tmp_path / "pairs.csv").write_text(content)
        capsys.readouterr()
        main(["evaluate", "pairs.csv", *flags])
        return re.sub(" +", " ", "".join(capsys.readouterr()))

    return run


def test_agreement_matches_scipy():
    rng = np.random.default_rng(1)
    gold = rng.integers(6, size=300).astype(float)
    scores = gold + rng.normal(size=300)
    found, expected = agreement(gold, scores), stats.pearsonr(gold, scores)
    assert found.pearson.value == pytest.approx(expected.statistic)
    assert found.pearson[1:] == pytest.approx(tuple(expected.confidence_interval()), abs=0.01)
    assert found.spearman == pytest.approx(stats.spearmanr(gold, scores).statistic)


def test_errors_by_hand_and_no_correlation_with_a_constant():
    found = agreement(np.array([1.0, 2, 6]), np.array([2.0, 2, 2]))
    assert found.mean_absolute_error == pytest.approx(5 / 3)
    assert found.root_mean_square_error == pytest.approx((17 / 3) ** 0.5)
    assert format(found.pearson) == "n/a"


def test_pairing_shows_a_gain_that_separate_intervals_hide():
    gold, noise = np.random.default_rng(0).normal(size=(2, 100))
    better, worse = gold + noise, gold + 1.1 * noise
    assert agreement(gold, better).pearson.low < agreement(gold, worse).pearson.value
    assert paired_difference(gold, better, worse).low > 0


@pytest.mark.parametrize("hits", [0, 3, 50])
def test_an_unweighted_rate_has_the_exact_binomial_interval(hits):
    rate = weighted_rate(np.arange(50) < hits, np.full(50, 7.0))
    expected = stats.binomtest(hits, 50).proportion_ci()
    assert rate.estimate == pytest.approx((hits / 50, expected.low, expected.high), abs=1e-6)


@pytest.mark.slow
def test_two_models_are_reported_by_type_compared_and_plotted(evaluate, tmp_path):
    text = evaluate(SCORED, "--model", "improved", "--against", "published", "--plot", "a/b.png")
    pairs = [pair for pair in read_pairs("pairs.csv") if pair.score is not None]
    scores = load_scorer("improved").score([pair.texts for pair in pairs])
    r = stats.pearsonr([pair.score for pair in pairs], scores).statistic
    assert f"all 6 {r:.3f} (" in text
    assert "MED 4 0.9" in text
    assert "mixed 1 n/a" in text
    assert "Gain in Pearson r of improved over published" in text
    assert (tmp_path / "a/b.png").read_bytes().startswith(b"\x89PNG")


def test_a_review_sample_is_weighted_and_skipped_rows_are_made_up_for(evaluate):
    text = evaluate(REVIEW)
    assert "found 75.0%" in text  # 90 of 90 + 30
    assert "lost 25.0%" in text  # 10 of 10 + 30
    assert "wrong 10.0%" in text  # 10 of 90 + 10
    assert "no row has `covers`: changed" in text


@pytest.mark.slow
def test_covers_labels_are_judged_in_both_directions_by_the_engine(evaluate):
    rows = [
        "s1,s2,covers",
        "Lasix 40 mg BID.,Furosemide 40 mg BID.,both",
        "Take 5 mg.,Take 6 mg.,no",
    ]
    text = evaluate("\n".join(rows))
    assert re.search(r"found 100.0% .* 2/2", text)
    assert re.search(r"lost 0.0% .* 0/2", text)


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        ("s1,s2\na,b\n", [], "has no labels"),
        (REVIEW.replace(",10\n", ",\n"), [], "line 4: the weight"),
        (SCORED, ["--plot", "pairs.csv"], ".png"),
        (SCORED, ["--model", "improved", "--against", "improved"], "the same model"),
    ],
    ids=["unlabelled", "weight", "plot", "twice"],
)
def test_a_mistake_is_named(evaluate, content, flags, message):
    assert message in evaluate(content, *flags)
