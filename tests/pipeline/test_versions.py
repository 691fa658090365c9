import pytest

from clinsts import ClinstsError, read_snippets
from clinsts.pipeline.update.versions import CONFLICT
from tests.pipeline.archives import FIRST, SECOND, decisions, note, save, stored, verdicts, ward
from tests.pipeline.in_process import dedup


def test_one_id_twice_with_the_same_content_is_read_once(deliver, result):
    summary = deliver([note("a"), note("a")])
    assert (summary.notes_stored, summary.rejects) == (1, 0)
    assert verdicts(result, "a") == ["new", "new"]


def test_the_higher_version_wins_whenever_it_comes(deliver, result):
    deliver([note("a", version=10, text=SECOND), note("a", version=9)])
    summary = deliver([note("a", version=2, text="An early draft.")])
    assert stored(result, "notes", "version", "text") == [(10, SECOND)]
    assert (summary.notes_decided, stored(result, "rejects", "reason")) == (0, [])


@pytest.mark.parametrize("other_patient", ["ann", "bob"])
def test_rivals_in_one_run_give_a_named_reject_whatever_their_order(tmp_path, other_patient):
    rivals, kept = [note("a"), note("a", other_patient, text=SECOND)], []
    for name, rows in (("forward", rivals), ("backward", rivals[::-1])):
        dedup(save(tmp_path / f"{name}.jsonl", rows), tmp_path / name, exact_only=True)
        assert stored(tmp_path / name, "rejects", "note_id", "reason") == [("a", CONFLICT)]
        kept += stored(tmp_path / name, "notes", "patient_id", "text")
    assert len(kept) == 2 and kept[0] == kept[1]


def test_an_amendment_decides_the_later_notes_again_and_no_earlier_one(deliver, result):
    first = deliver([note("z", day=1, text="Admitted."), note("a", day=2), note("b", day=3)])
    assert verdicts(result, "b") == ["copied", "copied"]
    second = deliver([note("a", day=2, text=SECOND)])
    assert verdicts(result, "b") == ["new", "copied"]
    assert set(stored(result, "snippets", "note_id", "run_id")) == {
        ("z", first.run_id),
        ("a", second.run_id),
        ("b", second.run_id),
    }


def test_a_retracted_note_is_kept_but_is_no_source(deliver, result):
    deliver([note("a"), note("b", day=2)])
    deliver([note("a", status="entered-in-error")])
    assert (verdicts(result, "a"), verdicts(result, "b")) == ([], ["new", "new"])
    assert stored(result, "notes", "note_id", "status") == [("a", "retracted"), ("b", "current")]


def test_moving_a_note_decides_both_patients_again(deliver, result):
    deliver([*ward(40), note("a"), note("ann-2", day=2), note("bob-2", "bob", day=2)])
    summary = deliver([note("a", "bob")])
    assert verdicts(result, "ann-2") == ["new", "new"]
    assert verdicts(result, "bob-2") == ["copied", "copied"]
    assert read_snippets(result, note_id="a")["patient_id"].to_pylist() == ["bob", "bob"]
    assert summary.notes_decided == 3


@pytest.mark.parametrize("flags", [{}, {"timezone": "America/Chicago"}])
def test_a_file_delivered_again_cannot_undo_an_amendment(deliver, result, flags):
    deliver([note("a")])
    deliver([note("a", text=SECOND)])
    deliver([note("a")], **flags)
    assert stored(result, "notes", "text") == [(SECOND,)]


def test_a_file_read_with_a_wrong_flag_can_be_read_again_with_the_right_one(deliver, result):
    deliver([note("a", body=SECOND)])
    deliver([note("a", body=SECOND)], text_column="body")
    assert stored(result, "notes", "text") == [(SECOND,)]


def test_the_same_notes_again_change_nothing(deliver, result):
    deliver(ward(3))
    before = read_snippets(result)
    assert deliver(ward(3)).files_known == 1
    assert deliver(ward(3)[::-1]).notes_decided == 0
    assert read_snippets(result) == before


def test_blank_notes_are_counted_and_have_no_snippets(deliver, result):
    summary = deliver([note("a", text=" \n"), note("b", "bob", text="")])
    assert (summary.notes_blank, summary.result_notes, decisions(result)) == (2, 2, [])


def test_a_patient_over_the_limit_is_set_aside(deliver, result, monkeypatch):
    monkeypatch.setattr("clinsts.pipeline.update.reconcile.MAX_NOTES_PER_PATIENT", 3)
    summary = deliver([*ward(2), *(note(f"x{day}", "pooled", day) for day in range(1, 5))])
    assert (summary.result_notes, summary.rejects) == (4, 4)
    assert "check the patient column" in next(iter(summary.reject_reasons))


def test_too_many_rejects_fail_the_run_and_store_nothing(deliver, result):
    rows = [note("a"), note("b"), note("c"), note("d", timestamp="soon")]
    with pytest.raises(ClinstsError, match=r"1 of 4 rows were rejected.*--max-reject-rate 0\.2"):
        deliver(rows, max_reject_rate=0.2)
    assert stored(result, "notes", "text") == []
    assert deliver(rows).rejects == 1
    assert stored(result, "notes", "text") == [(FIRST,)] * 3


def test_by_default_a_tenth_of_a_large_input_is_too_many_rejects(deliver):
    with pytest.raises(ClinstsError, match="21 of 121 rows"):
        deliver([*ward(50), *(note(f"x{n}", timestamp="soon") for n in range(21))])


def test_a_sample_is_of_whole_patients_and_can_be_completed(tmp_path, result):
    files = [save(tmp_path / f"{day}.jsonl", ward(30)[day::2]) for day in (0, 1)]
    dedup(files, result, exact_only=True, sample_patients=5)
    patients = stored(result, "notes", "patient_id")
    assert (len(patients), len(set(patients))) == (10, 5)
    assert dedup(files, result, exact_only=True).notes_decided == 50
