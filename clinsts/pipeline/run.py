"""What the stages of one run share, and how a run begins, saves its progress and ends."""

from dataclasses import asdict

from clinsts.pipeline.checkpoint import CHECKPOINT_FORMAT, Checkpoint
from clinsts.pipeline.executor.base import Executor
from clinsts.pipeline.executor.choice import Executors
from clinsts.pipeline.executor.progress import Pace, logger
from clinsts.pipeline.ingest.delivery import options_hash, short_hash
from clinsts.pipeline.ingest.intake import Intake
from clinsts.pipeline.ingest.rejects import Rejects
from clinsts.pipeline.request import Job
from clinsts.pipeline.settings import EUTILS, Settings, pin
from clinsts.pipeline.steps import Flow
from clinsts.pipeline.store import Snapshot
from clinsts.pipeline.store.ledger import RunRecord
from clinsts.pipeline.store.schemas import FORMAT_VERSION
from clinsts.pipeline.store.writer import Writer
from clinsts.pipeline.summary import Tally
from clinsts.redundancy.stages import ENGINE_VERSION
from clinsts.scoring.devices import resolve_device
from clinsts.version import __version__

# The shortest and the longest time between a run's checkpoints.
WAVE_SECONDS = (5.0, 300.0)


class Run:
    writer: Writer

    def __init__(self, job: Job, executors: Executors) -> None:
        self.job, self.settings, self._executors = job, job.settings, executors
        self.record, self.tally = RunRecord(job.command), Tally()
        self.summary = self.record.summary
        self.intake = Intake(job, self.summary)
        self.has_begun = False

    def check(self, stored: Snapshot, draft_key: str | None = None) -> None:
        """Everything that can be refused before any work. A resumed job opens no input here."""
        if self.job.command != "rescore":
            self.intake.find(stored)
        if draft_key is None:
            self.intake.check()
        with self.tally.timing("start"):
            self.settings, self.record.versions = pin(self.job.settings, self.job.device)
        self.record.settings = asdict(self.settings)
        if draft_key not in (None, self._key()):
            self.intake.check()
        if self.job.command != "rescore" and stored.rows("notes"):
            self.settings.require_same_as(Settings.from_stored(stored.settings), stored.folder.uri)

    def begin(self, writer: Writer) -> None:
        self.writer, self._waves, self._job_key = writer, Pace(*WAVE_SECONDS), self._key()
        # Readers of a finished result see a later run whole or not at all.
        is_first = not any(run["finished"] for run in writer.visible.runs)
        is_first = is_first or not writer.visible.rows("notes")
        self._shows_waves = is_first and self.job.command != "rescore"
        writer.claim(self._job_key)
        self.has_begun = True
        self.record.publish(writer.folder)
        if saved := Checkpoint.load(writer):
            logger.info("taking up where an interrupted run stopped")
            self.intake.deliveries = saved.deliveries
        rejects = Rejects.none(writer.folder, writer.run_id)
        self.checkpoint = saved or Checkpoint(self.intake.deliveries, rejects)

    def executor(self, is_small: bool) -> Executor:
        with self.tally.timing("start"):
            return self._executors.choose(is_small)

    def flow(self, executor: Executor, tasks: int) -> Flow:
        settings, device = self.settings, self.job.device
        if settings.exact_only:
            return Flow(settings)
        if device == "auto":
            device = "cuda" if executor.has_gpu() else "cpu"
            if device != resolve_device("auto"):
                self.record.versions = pin(settings, device)[1]
        threads = executor.threads_for(tasks) if device == "cpu" else 1
        if settings.mesh != EUTILS:
            return Flow(settings, device, threads)
        from clinsts.pipeline.executor.eutils_access import EutilsAccess

        return Flow(settings, device, threads, EutilsAccess(executor.eutils_limiter()))

    def save_if_due(self, ends_stage: bool = False) -> None:
        if self._waves.is_due(soonest=ends_stage):
            with self.tally.timing("commit"):
                self.record.write_row(self.writer)
                self.checkpoint.save(self.writer, self._job_key, self._shows_waves)

    def commit(self) -> None:
        self.intake.rejects.extend(self.checkpoint.rejects)
        self.intake.findings.passed_over.update(self.checkpoint.passed_over)
        self.intake.check_reject_rate()
        self.intake.record(self.writer)
        self.summary.take_counts(self.tally)
        self.record.finish(self.writer)
        self.writer.commit()
        self.record.publish(self.writer.folder)

    def _key(self) -> str:
        """Equal for two runs that would end with the same result."""
        job, release = self.job, (__version__, FORMAT_VERSION, CHECKPOINT_FORMAT, ENGINE_VERSION)
        reading = options_hash(job.read_options), job.sample_patients, job.max_reject_rate
        return short_hash((job.command, self.settings, release, reading, list(self.intake.sources)))
