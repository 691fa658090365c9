"""One run of dedup, nightly or rescore, from its checks to its last commit."""

from dataclasses import asdict

from clinsts.pipeline.executor.base import Runner
from clinsts.pipeline.executor.progress import Pace, Progress, logger
from clinsts.pipeline.ingest.delivery import options_hash, short_hash, stamp
from clinsts.pipeline.ingest.intake import Intake
from clinsts.pipeline.request import Job
from clinsts.pipeline.settings import EUTILS, Settings, pin
from clinsts.pipeline.steps import Flow
from clinsts.pipeline.store import Snapshot
from clinsts.pipeline.store.ledger import RunRecord
from clinsts.pipeline.store.manifest import is_result
from clinsts.pipeline.store.writer import Writer, writing
from clinsts.pipeline.summary import Summary, Tally
from clinsts.pipeline.update.moves import find_moves
from clinsts.pipeline.update.reshard import fit_shards
from clinsts.pipeline.update.work import ShardWork, pieces, shards_to_rescore, shards_to_update
from clinsts.redundancy.stages import ENGINE_VERSION
from clinsts.scoring.devices import resolve_device

# The shortest and the longest time between the commits of a run's waves.
WAVE_SECONDS = (5.0, 300.0)


def run_job(job: Job, runner: Runner) -> Summary:
    run = Run(job, runner)
    is_new = not is_result(job.result)
    if is_new:
        # Before the folder is made, so that a mistyped command leaves nothing behind.
        run.check(Snapshot(job.result, frozenset()))
    with writing(job.result, run.summary.run_id) as writer:
        try:
            if not is_new or writer.visible.files:
                run.check(writer.visible)
            run.execute(writer)
        except BaseException as error:
            if (run.has_begun or job.unattended) and not writer.was_overtaken():
                run.record.publish_failure(job.result, error)
            raise
    return run.summary


class Run:
    def __init__(self, job: Job, runner: Runner) -> None:
        self.job, self.runner, self.settings = job, runner, job.settings
        self.record, self.tally = RunRecord(job.command), Tally()
        self.summary = self.record.summary
        self.intake = Intake(job, self.summary, self.tally)
        self.has_begun = False

    def check(self, stored: Snapshot) -> None:
        """Everything that can be refused before Ray starts."""
        if self.job.command != "rescore":
            self.intake.find(stored)
        with self.tally.timing("start"):
            self.settings, self.record.versions = pin(self.job.settings, self.job.device)
        self.record.settings = asdict(self.settings)
        if self.job.command != "rescore" and stored.rows("notes"):
            self.settings.require_same_as(Settings.from_stored(stored.settings), stored.folder.uri)

    def execute(self, writer: Writer) -> None:
        if writer.claim(self._key()):
            logger.info("taking up where an interrupted run stopped")
        self.has_begun = True
        self.record.publish(writer.folder)
        if self.job.command == "rescore":
            shards = shards_to_rescore(writer.working, writer.visible, writer.run_id)
        else:
            shards = self._take_in(writer)
        if shards:
            self._decide(writer, shards)
        self.intake.check_reject_rate()
        self.intake.record(writer)
        self.summary.take_counts(self.tally)
        self.record.finish(writer)
        writer.commit()
        self.record.publish(writer.folder)

    def _take_in(self, writer: Writer) -> list[ShardWork]:
        if not self.intake.sources:
            return []
        with self.tally.timing("start"):
            self.runner.worker_count()
        staging = self.intake.stage(self.runner, writer.working)
        if not staging.notes:
            return []
        with self.tally.timing("bucket"):
            moves = find_moves(self.runner, staging, writer.working)
            self.intake.rejects.extend(moves.rejects)
            self.intake.check_reject_rate()
            count = fit_shards(writer, self.runner, staging.notes)
        return shards_to_update(writer.working, count, staging, moves.evictions)

    def _decide(self, writer: Writer, shards: list[ShardWork]) -> None:
        """One stream, so that models load once. What has finished is committed in waves."""
        works = list(pieces(shards, self.runner.worker_count(), writer.run_id))
        flow = self._flow(len(works))
        progress, waves = (
            Progress("decided", sum(s.notes for s in shards), "notes"),
            Pace(*WAVE_SECONDS),
        )
        # Readers of a finished result see a later run whole or not at all.
        is_first = not any(run["finished"] for run in writer.visible.runs)
        is_first = (is_first or not writer.visible.rows("notes")) and not flow.rescore
        for work in self.runner.stream(flow.steps(), works, flow.threads):
            writer.apply(work.edit)
            self.intake.rejects.extend(work.rejects)
            self.tally.extend(work.tally)
            progress.advance(work.notes)
            if waves.is_due():
                with self.tally.timing("commit"):
                    self.record.write_row(writer)
                    writer.save_draft(self._key(), visible=is_first)

    def _flow(self, tasks: int) -> Flow:
        settings, rescore = self.settings, self.job.command == "rescore"
        if settings.exact_only:
            return Flow(settings, rescore)
        device = self.job.device
        if device == "auto":
            device = "cuda" if self.runner.has_gpu() else "cpu"
            if device != resolve_device("auto"):
                self.record.versions = pin(settings, device)[1]
        threads = self.runner.threads_for(tasks) if device == "cpu" else 1
        if settings.mesh != EUTILS:
            return Flow(settings, rescore, device, threads)
        from clinsts.pipeline.executor.eutils_access import EutilsAccess

        return Flow(settings, rescore, device, threads, EutilsAccess(self.runner.eutils_limiter()))

    def _key(self) -> str:
        """Equal for two runs that would end with the same result."""
        job, files = self.job, [stamp(source) for source in self.intake.sources]
        reading = options_hash(job.read_options), job.sample_patients
        return short_hash((job.command, self.settings, ENGINE_VERSION, reading, files))
