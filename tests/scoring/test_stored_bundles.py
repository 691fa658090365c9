"""Bundles that earlier releases wrote, one of each kind. The archives never change.

Each `said.json` holds the scores and the `model_id` that the release gave for them.
"""

import json
import tarfile
from pathlib import Path

import pytest

from clinsts.pipeline.settings import Settings, pin
from clinsts.scoring.judge.files import SHIPPED
from clinsts.scoring.load import OTHER_KINDS, load_models, load_scorer

KINDS = ("transformer", *OTHER_KINDS)


def unpack(name, folder):
    with tarfile.open(Path(__file__).parent / "stored" / name) as archive:
        archive.extractall(folder, filter="data")
    return folder, json.loads((folder / "said.json").read_text())


@pytest.fixture(scope="module")
def stored(tmp_path_factory, own_cache):
    return unpack("format-1.tar.xz", tmp_path_factory.mktemp("stored"))


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_it_scores_as_it_did(stored, kind):
    folder, said = stored
    scores = load_scorer(folder / kind, "cpu", 1).score(list(map(tuple, said["pairs"])))
    assert scores == pytest.approx(said["bundles"][kind]["scores"], abs=0.02)


@pytest.mark.parametrize("kind", KINDS)
def test_it_keeps_its_model_id_so_that_a_nightly_run_goes_on(stored, kind):
    folder, said = stored
    pinned, _ = pin(Settings(model=str(folder / kind)), "cuda")  # Which converts nothing.
    assert pinned.model_id == said["bundles"][kind]["model_id"]


@pytest.mark.slow
def test_its_models_and_thresholds_stand_behind_the_shipped_judge(stored):
    folder, said = stored
    models = load_models(folder / "transformer", "cpu", 1)
    assert models.judge.files == SHIPPED
    assert (models.similarity_threshold, models.coverage_threshold) == (4.25, 0.99)
    covers = models.coverage.covers(list(map(tuple, said["pairs"])))
    assert covers == pytest.approx(said["covers"], abs=0.02)


@pytest.mark.slow
def test_a_judge_with_an_early_exit_and_no_screen_scores_as_it_did(tmp_path, own_cache):
    """The archive leaves out the retriever and the occasions: 6 MB that give no score."""
    folder, said = unpack("judge-1.tar.xz", tmp_path)
    scores = load_scorer(folder / "judge", "cpu", 1).score(list(map(tuple, said["pairs"])))
    assert scores == pytest.approx(said["scores"], abs=0.05)
    assert pin(Settings(model=str(folder / "judge")), "cpu")[0].model_id == said["model_id"]
