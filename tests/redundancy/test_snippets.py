"""The table of snippets."""

from datetime import datetime

import pyarrow as pa
import pytest

from clinsts.redundancy.policy import Policy
from clinsts.redundancy.snippets import split_notes
from clinsts.text.split import split

WIDE = ["• Took 5 µg… Felt 😀 after.\n• Étude normal", None, "", "é", "PLAN:\n1. Recheck β-hCG."]


@pytest.mark.parametrize("texts", [WIDE, WIDE[::-1], [None, ""], []])
def test_text_and_body_are_cut_by_characters(texts):
    notes = pa.table(
        {
            "note_id": pa.array([f"n{at}" for at in range(len(texts))], pa.string()),
            "patient_id": pa.repeat("p", len(texts)),
            "timestamp": pa.repeat(datetime(2024, 1, 1), len(texts)),
            "text": pa.array(texts, pa.string()),
        }
    )
    found = split_notes(notes, Policy()).to_pylist()
    assert [(row["text"], row["body"]) for row in found] == [
        (text[snippet.start : snippet.end], text[snippet.body_start : snippet.end])
        for text in filter(None, texts)
        for snippet in split(text)
    ]
