"""The job behind dedup, nightly and rescore: read, sort, decide, commit.

Each stage runs on Ray Data, or in this process when it is small and no cluster was given.
"""

from clinsts.pipeline.executor.base import Executor
from clinsts.pipeline.executor.progress import Progress
from clinsts.pipeline.ingest.delivery import draw_sample
from clinsts.pipeline.ingest.staging import Staging
from clinsts.pipeline.ingest.status_changes import UNKNOWN_NOTE, stage_status_changes
from clinsts.pipeline.run import Run
from clinsts.pipeline.store.schemas import STAGED
from clinsts.pipeline.update.crashes import decide_pieces
from clinsts.pipeline.update.owners import find_moves, unindexed_notes
from clinsts.pipeline.update.plan import Plan, load_of, piece_shards

# One process is done with these in about the time that Ray takes to start.
_FEW_BYTES_TO_READ = 64 << 20
_FEW_NOTES_TO_SORT = 200_000
_FEW_NOTES_FOR_EXACT_ONLY = 5000
_FEW_NOTES_FOR_THE_MODELS = 200


def run_job(run: Run) -> None:
    staging = read(run)
    if run.checkpoint.plan is None and (plan := sort(run, staging)):
        run.checkpoint.set_plan(plan)
        run.save_if_due(ends_stage=True)
    if run.checkpoint.plan:
        decide(run, run.checkpoint.plan)
    run.commit()


def read(run: Run) -> Staging:
    """Check each input row, and stage the notes in the result's folder."""
    if unread := run.intake.unread.values():
        executor = run.executor(sum(source.size for source in unread) <= _FEW_BYTES_TO_READ)
        progress = Progress("read", len(unread), "files")
        for delivery in run.intake.read(executor, run.writer.working):
            run.tally.add_seconds("read", delivery.seconds)
            progress.advance(1)
            run.save_if_due(ends_stage=progress.is_done)
    return run.intake.accept()


def sort(run: Run, staging: Staging) -> Plan | None:
    """Bring each patient's notes together, and find the notes that have changed patient."""
    writer, stored, statuses = run.writer, run.writer.working, run.intake.findings.statuses
    is_rescore = run.job.command == "rescore"
    if not (is_rescore or staging.notes or statuses):
        return None
    whole = stored.rows("notes") if is_rescore or unindexed_notes(stored) else 0
    executor = run.executor(staging.notes + whole <= _FEW_NOTES_TO_SORT)
    if unknown := stage_status_changes(executor, staging, stored, statuses):
        run.checkpoint.passed_over[UNKNOWN_NOTE] = unknown
    if count := run.job.sample_patients:
        staging = staging.of_patients(executor, draw_sample(run.intake.sample, count))
    notes = whole if is_rescore else staging.notes
    load = notes if is_rescore else load_of(notes, stored)
    plan = Plan(piece_shards(notes, load, _decider(run, notes).worker_count()))
    with run.tally.timing("sort"):
        if not is_rescore:
            staged = staging.sort(STAGED, plan.shards, executor, writer)
            moves = find_moves(executor, writer, staging, staged)
            plan.staged, plan.evictions = list(staged.files), moves.evictions
            run.checkpoint.rejects.extend(moves.rejects)
            run.intake.check_reject_rate(moves.rejects)
        plan.part_shared_files(executor, writer)
    return plan


def decide(run: Run, plan: Plan) -> None:
    """Stream the pieces through the steps of steps.py. What has finished is saved in waves."""
    if not (pieces := plan.pieces(run.writer.working)):
        return
    notes = sum(piece.notes for piece in pieces)
    executor, progress = _decider(run, notes), Progress("decided", notes, "notes")
    flow = run.flow(executor, len(pieces))
    for work in decide_pieces(executor, flow.steps(), flow.threads, pieces, run.writer.run_id):
        run.writer.apply(work.edit)
        run.checkpoint.rejects.extend(work.rejects)
        run.tally.extend(work.tally)
        plan.done.add(work.piece.shard)
        progress.advance(work.piece.notes)
        run.save_if_due()


def _decider(run: Run, notes: int) -> Executor:
    few = _FEW_NOTES_FOR_EXACT_ONLY if run.settings.exact_only else _FEW_NOTES_FOR_THE_MODELS
    return run.executor(notes <= few)
