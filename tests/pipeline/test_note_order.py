from unittest.mock import patch

from clinsts import read_snippets
from tests.pipeline.archives import note, stored, verdicts


def test_equal_times_are_ordered_9_before_10(deliver, result):
    deliver([note("10"), note("9")])
    assert (verdicts(result, "9"), verdicts(result, "10")) == (["new"] * 2, ["copied"] * 2)
    assert read_snippets(result)["note_id"].to_pylist() == ["9", "9", "10", "10"]


def test_a_result_that_was_ordered_as_text_is_put_right_by_a_note_of_the_same_time(deliver, result):
    as_text = patch("clinsts.notes.order.natural_key", str)
    with as_text, patch("clinsts.redundancy.stages.ENGINE_VERSION", 1):
        deliver([note("10"), note("9")])
    assert verdicts(result, "9") == ["copied"] * 2
    deliver([note("11")])
    assert [verdicts(result, name)[0] for name in ("9", "10", "11")] == ["new", "copied", "copied"]
    assert len(stored(result, "notes", "note_id")) == 3
    assert read_snippets(result).num_rows == 6
