"""The engine in one process, on notes a day apart."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pyarrow as pa

from clinsts.redundancy.policy import Policy
from clinsts.redundancy.stages import decide_notes
from clinsts.scoring.judge.files import SHIPPED
from clinsts.scoring.judge.model import Answer
from clinsts.scoring.load import Models, load_models

DAY = 24 * 3600 * 10**6

# The worst that a judge can do: whatever is kept beside this one is kept by the veto.
CREDULOUS = Models(
    SimpleNamespace(
        name="judge", files=SHIPPED, answers=lambda pairs: [Answer(0.99, 0.0, 4.5)] * len(pairs)
    )
)


def with_models_that_say(score, coverage):
    model = SimpleNamespace(
        name="fixed",
        score=lambda pairs: np.full(len(pairs), score),
        covers=lambda pairs: np.full(len(pairs), coverage),
    )
    return replace(CREDULOUS, similarity=model, coverage=model, similarity_threshold=3.25)


def chart(*texts, patient="ann"):
    return [
        {"note_id": f"{patient}-{day}", "patient_id": patient, "timestamp": day * DAY, "text": text}
        for day, text in enumerate(texts)
    ]


def decide_table(notes, models=None, stored=None, **policy):
    models = None if policy.get("exact_only") else models or load_models(None, "cpu")
    return decide_notes(pa.Table.from_pylist(notes), Policy(**policy), models, stored)


def decide(notes, models=None, **policy):
    return decide_table(notes, models, **policy).drop_columns("judged").to_pylist()


def last(*texts, **options):
    """The last snippet of the last note."""
    return decide(chart(*texts), **options)[-1]
