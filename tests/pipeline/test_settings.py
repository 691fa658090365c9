import re
import shlex
from functools import partial

import pytest

import clinsts
from clinsts import ClinstsError, read_snippets
from clinsts.pipeline import steps
from clinsts.pipeline.executor.base import Step
from clinsts.pipeline.store import open_result
from clinsts.redundancy.stages import ENGINE_VERSION
from clinsts.scoring.judge.files import SHIPPED
from tests.pipeline.archives import decisions, note, save, summary_file, verdicts, ward
from tests.pipeline.in_process import TwoWorkers, command, dedup, without_ray


def test_other_settings_are_refused_with_the_command_that_adopts_them(tmp_path, deliver, result):
    deliver(ward(3))
    before = decisions(result)
    with pytest.raises(ClinstsError, match="was decided with --exact-only") as refusal:
        deliver([note("a")], exact_only=False, threshold=4.5)
    assert decisions(result) == before
    assert command(*shlex.split(re.search("`clinsts (.*)`", str(refusal.value))[1])) == 0
    deliver([note("a")], exact_only=False, threshold=4.5)
    dedup(save(tmp_path / "all.jsonl", [*ward(3), note("a")]), tmp_path / "full", threshold=4.5)
    assert decisions(result) == decisions(tmp_path / "full")


def test_rescore_keeps_the_settings_that_it_is_not_given(deliver, result):
    deliver([note("a"), note("b", day=2)])
    assert command("rescore", result, "--scope", "note") == 0
    assert verdicts(result, "b") == ["new", "new"]
    assert open_result(result).settings["exact_only"]


def test_an_upgrade_decides_a_touched_patient_again_and_counts_the_others(
    deliver, result, monkeypatch
):
    deliver(ward(3))
    for module in ("redundancy.stages", "pipeline.store.ledger", "pipeline.update.reconcile"):
        monkeypatch.setattr(f"clinsts.{module}.ENGINE_VERSION", ENGINE_VERSION + 1)
    assert deliver([note("late", "p0", day=3)]).result_snippets_from_older_engine == 8
    engines = {run["run_id"]: run["engine_version"] for run in open_result(result).runs}
    theirs = read_snippets(result, patient_id="p0")["run_id"].to_pylist()
    assert {engines[run] for run in theirs} == {ENGINE_VERSION + 1}
    command("rescore", result)
    assert summary_file(result)["result_snippets_from_older_engine"] == 0


def test_a_run_records_its_models_and_mesh(deliver, result):
    deliver([note("a")], exact_only=False)
    (run,) = open_result(result).runs
    assert run["versions"]["judge"] == SHIPPED.version
    assert run["versions"]["mesh"] and run["backend"] != "none"


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--threshold", "7"], "0 to 5"),
        (["--exact-only", "--threshold", "4"], "runs no model"),
        (["--workers", "0"], "1 or more"),
        (["--max-reject-rate", "5"], "0 to 1"),
        (["--text-column", "body"], "body"),
        (["--mesh", "no-such-index"], "no-such-index"),
    ],
)
def test_a_wrong_flag_gives_one_line_and_leaves_nothing(tmp_path, result, capsys, flags, complaint):
    assert command("dedup", save(tmp_path / "a.jsonl", [note("a")]), "--out", result, *flags) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert complaint in line
    assert not result.exists()


def test_only_the_step_that_holds_a_gpu_asks_for_one(tmp_path, result, monkeypatch):
    asked, load = [], steps.load_models

    class WithGpu(TwoWorkers):
        def has_gpu(self):
            return True

        def outcomes(self, flow, items, threads=1, ordered=False):
            marked = [Step(step.name, partial(watched, step)) for step in flow]
            return super().outcomes(marked, items)

    def watched(step, item):
        def on_cpu(model, device, threads):
            asked.append((step.needs, device))
            return load(model, "cpu", 1)

        monkeypatch.setattr(steps, "load_models", on_cpu)
        return step.apply(item)

    with without_ray(WithGpu()):
        clinsts.dedup(save(tmp_path / "a.jsonl", ward(1)), result)
    assert set(asked) == {("gpu", "cuda"), ("cpu", "cpu")}
