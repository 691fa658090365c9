import socket

import numpy as np
import pytest

from clinsts.scoring.load import load_models, load_scorer, prepare_models
from clinsts.scoring.pairs import read_pairs

pytestmark = pytest.mark.slow


def test_the_shipped_judge_follows_the_labels_whatever_the_batch_and_threads(pytestconfig):
    pairs = read_pairs(pytestconfig.rootpath / "examples" / "pairs.csv")
    texts = [pair.texts for pair in pairs]
    scores, other = load_scorer(None, "cpu", 1).score(texts), load_scorer(None, "cpu", 2)
    assert np.corrcoef(scores, [pair.score for pair in pairs])[0, 1] > 0.75
    assert [other.score([pair])[0] for pair in texts[:15]] == scores[:15].tolist()


def test_the_judge_is_the_only_default_and_once_prepared_needs_no_network(monkeypatch):
    versions = prepare_models(device="cpu")
    assert len(versions["judge_base"].partition("@")[2]) == 40
    attempts = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address, **_: attempts.append(address))
    assert prepare_models(device="cpu") == versions
    models = load_models(device="cpu")
    assert (models.similarity, models.coverage, attempts) == (None, None, [])
