"""The driver's side of reading: which files to read, and what to make of each."""

from collections import defaultdict
from collections.abc import Iterable

import pyarrow as pa

from clinsts.errors import ClinstsError
from clinsts.notes.files import IncompleteFile
from clinsts.notes.findings import Findings
from clinsts.notes.read import check_source
from clinsts.notes.sources import NoNotes, Source, find_sources
from clinsts.pipeline.executor.base import Runner
from clinsts.pipeline.executor.progress import Progress
from clinsts.pipeline.ingest.delivery import Delivery, Reader, draw_sample, options_hash, stamp
from clinsts.pipeline.ingest.rejects import Rejects
from clinsts.pipeline.ingest.staging import Staging
from clinsts.pipeline.ingest.status_changes import stage_status_changes
from clinsts.pipeline.request import Job
from clinsts.pipeline.store import Snapshot
from clinsts.pipeline.store.schemas import FILES
from clinsts.pipeline.store.tombstones import Tombstones
from clinsts.pipeline.store.writer import Writer
from clinsts.pipeline.summary import Summary, Tally

# Any others are checked as the workers read them.
_FILES_CHECKED_FIRST = 100


class Intake:
    def __init__(self, job: Job, summary: Summary, tally: Tally) -> None:
        self.job, self.summary, self.tally = job, summary, tally
        self.sources: list[Source] = []
        self.rejects = Rejects(job.result, summary.run_id)
        self._findings = Findings()
        self._rows = 0
        self._ledger: list[dict[str, object]] = []

    def find(self, stored: Snapshot) -> None:
        """List and check the input without Ray, so that a wrong path or column fails at once."""
        self._findings = Findings()
        sources = self._list()
        if self.job.unattended:
            seen = set(stored.read("files", columns=["stamp"])["stamp"].to_pylist())
            unseen = [source for source in sources if stamp(source) not in seen]
            self.summary.files_known = len(sources) - len(unseen)
            sources = sorted(unseen, key=lambda source: source.modified)
        first, rest = sources[:_FILES_CHECKED_FIRST], sources[_FILES_CHECKED_FIRST:]
        self.sources = [source for source in first if self._passes_check(source)] + rest

    def stage(self, runner: Runner, stored: Snapshot) -> Staging:
        job, staging, sample = self.job, Staging(self.job.result, self.summary.run_id), []
        for delivery in self._accepted(self._read(runner, stored)):
            staging.extend(delivery.staging)
            sample += delivery.sample
        self.check_reject_rate()
        stage_status_changes(runner, staging, stored, self._findings)
        patients = draw_sample(sample, job.sample_patients) if job.sample_patients else None
        return staging.regrouped(runner, patients)

    def check_reject_rate(self) -> None:
        """A nightly run has judged each file on its own."""
        if not self.job.unattended:
            self.rejects.check_rate(self._rows, self.job.max_reject_rate)

    def record(self, writer: Writer) -> None:
        """Files enter the ledger last: until then, a rerun reads them again."""
        edit, stored = self.rejects.edit, writer.working
        if self.job.sample_patients is None:
            edit.append("files", pa.Table.from_pylist(self._ledger, FILES))
        for table in {file.table for file in edit.added}:
            edit.compact(stored.files_of(table))
        writer.apply(edit)
        self.summary.rejects = self.rejects.count
        self.summary.reject_reasons = dict(self.rejects.reasons.most_common(20))
        self.summary.passed_over = dict(self._findings.passed_over.most_common())

    def _list(self) -> list[Source]:
        try:
            return find_sources(self.job.inputs, self.job.read_options, self._findings)
        except NoNotes:
            if self.job.unattended:
                return []
            raise

    def _passes_check(self, source: Source) -> bool:
        try:
            check_source(source, self.job.read_options)
        except ClinstsError as error:
            self._leave_out(error)
            return False
        return True

    def _leave_out(self, error: ClinstsError) -> None:
        if not self.job.unattended:
            raise error
        waits = isinstance(error, IncompleteFile)
        (self.summary.files_waiting if waits else self.summary.files_failed).append(str(error))

    def _read(self, runner: Runner, stored: Snapshot) -> list[Delivery]:
        known = defaultdict(set)
        for row in stored.read("files", columns=["file_hash", "options_hash"]).to_pylist():
            known[row["file_hash"]].add(row["options_hash"])
        reader = Reader(self.job, self.summary.run_id, dict(known), Tombstones.of(stored), stored)
        # Only an inbox has an order. The files of one `dedup` are parts of one delivery.
        numbered = [(n if self.job.unattended else 0, s) for n, s in enumerate(self.sources)]
        progress, deliveries = Progress("read", len(numbered), "files"), []
        for delivery in runner.map(reader.read, numbered):
            if delivery.problem and not self.job.unattended:
                raise delivery.problem
            deliveries.append(delivery)
            self.tally.add_seconds("read", delivery.seconds)
            progress.advance(1)
        order = {source: n for n, source in enumerate(self.sources)}
        return sorted(deliveries, key=lambda delivery: order[delivery.source])

    def _accepted(self, deliveries: list[Delivery]) -> Iterable[Delivery]:
        hashes = set()
        for delivery in deliveries:
            if problem := delivery.problem or self._too_many_rejects(delivery):
                self._leave_out(problem)
            elif delivery.known or delivery.file_hash in hashes:
                self.summary.files_known += 1
                if self.job.unattended:
                    self._ledger.append(self._ledger_row(delivery))
            else:
                hashes.add(delivery.file_hash)
                self._count(delivery)
                yield delivery

    def _too_many_rejects(self, delivery: Delivery) -> ClinstsError | None:
        rows = delivery.notes + delivery.rejects.count
        try:
            if self.job.unattended:
                delivery.rejects.check_rate(rows, self.job.max_reject_rate)
        except ClinstsError as error:
            return error
        return None

    def _count(self, delivery: Delivery) -> None:
        source, rejects = delivery.source, delivery.rejects
        self.summary.files_read += 1
        self.summary.notes_read += delivery.notes
        self.summary.notes_erased += delivery.erased_notes
        self._rows += delivery.notes + rejects.count
        self.rejects.extend(rejects)
        self._findings.extend(delivery.findings)
        uri = None if delivery.names_erased_patient else source.uri
        counts = {"uri": uri, "notes": delivery.notes, "rejects": rejects.count}
        self._ledger.append(self._ledger_row(delivery) | counts)

    def _ledger_row(self, delivery: Delivery) -> dict[str, object]:
        """Without the name: that of a file which was not opened might be an erased patient's."""
        return {
            "file_hash": delivery.file_hash,
            "size": delivery.source.size,
            "stamp": stamp(delivery.source),
            "options_hash": options_hash(self.job.read_options),
            "run_id": self.summary.run_id,
        }
