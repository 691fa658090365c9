from itertools import count

import pytest

from tests.pipeline.archives import save
from tests.pipeline.in_process import dedup


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    """So that a few dozen notes are divided among workers as an archive is."""
    monkeypatch.setattr("clinsts.pipeline.update.plan._FEWEST_NOTES_IN_A_PIECE", 8)


@pytest.fixture
def result(tmp_path):
    return tmp_path / "result"


@pytest.fixture
def deliver(tmp_path, result):
    """Run dedup on a new file of these notes. Without models, unless the options say so."""
    numbers = count()

    def run(notes, **options):
        file = save(tmp_path / f"delivery-{next(numbers)}.jsonl", notes)
        return dedup(file, result, **{"exact_only": True} | options)

    return run


@pytest.fixture
def every_piece_is_a_wave(monkeypatch):
    monkeypatch.setattr("clinsts.pipeline.run.WAVE_SECONDS", (0, 0))
