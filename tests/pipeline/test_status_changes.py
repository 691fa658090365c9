from clinsts.pipeline.ingest.status_changes import UNKNOWN_NOTE
from tests.pipeline.archives import note, stored, verdicts
from tests.pipeline.in_process import command

DELETION = {"note_id": "a", "patient_id": None, "timestamp": None, "text": "", "status": "deleted"}


def test_a_stored_note_is_retracted_by_its_id_alone_and_stays_so(deliver, result):
    deliver([note("a"), note("b", day=2)])
    deliver([DELETION])
    deliver([note("a")])
    assert (verdicts(result, "a"), verdicts(result, "b")) == ([], ["new", "new"])
    assert stored(result, "notes", "note_id", "status") == [("a", "retracted"), ("b", "current")]


def test_a_note_is_retracted_by_its_id_in_the_run_that_brings_it(deliver, result):
    summary = deliver([DELETION, note("a"), note("b", day=2), DELETION | {"note_id": "unknown"}])
    assert (summary.rejects, summary.passed_over) == (0, {UNKNOWN_NOTE: 1})
    assert (verdicts(result, "a"), verdicts(result, "b")) == ([], ["new", "new"])


def test_an_erased_patient_stays_erased_under_a_corrected_id(deliver, result):
    deliver([note("a", "123"), note("b", "bob")])
    assert command("erase", result, "--patient", "123") == 0
    assert deliver([note("c", "urn:mrn|123")]).notes_erased == 1
