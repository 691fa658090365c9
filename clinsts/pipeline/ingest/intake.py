"""The driver's side of reading: which files to read, and what to make of each."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import pyarrow as pa

from clinsts.errors import ClinstsError
from clinsts.notes.findings import Findings
from clinsts.notes.parts import WHOLE
from clinsts.notes.read import check_source
from clinsts.notes.sources import NoNotes, Source, find_sources
from clinsts.pipeline.executor.base import Executor
from clinsts.pipeline.executor.progress import logger
from clinsts.pipeline.ingest.delivery import Delivery, Reader, options_hash, stamp
from clinsts.pipeline.ingest.readings import Reading, part_key
from clinsts.pipeline.ingest.rejects import Rejects
from clinsts.pipeline.ingest.staging import Staging
from clinsts.pipeline.request import Job
from clinsts.pipeline.store import Snapshot
from clinsts.pipeline.store.schemas import FILES
from clinsts.pipeline.store.tombstones import Tombstones
from clinsts.pipeline.store.writer import Writer
from clinsts.pipeline.summary import Summary

# Any others are checked as the workers read them.
_FILES_CHECKED_FIRST = 100


class Intake:
    def __init__(self, job: Job, summary: Summary) -> None:
        self.job, self.summary = job, summary
        # Both by stamp, the sources in their order of arrival.
        self.sources: dict[str, Source] = {}
        self.deliveries: dict[str, Delivery] = {}
        self.rejects, self.findings = Rejects.none(job.result, summary.run_id), Findings()
        self.sample: list[str] = []
        self._rows = 0
        self._ledger: list[dict[str, object]] = []

    def unread(self) -> dict[str, Reading]:
        """The sources, and then the parts of any that turned out to have some."""
        readings = {}
        for arrival, (key, source) in enumerate(self.sources.items()):
            readings[key] = whole = Reading(source, arrival if self.job.unattended else 0)
            if opened := self.deliveries.get(key):
                for part in opened.parts:
                    own = replace(source, part=part)
                    readings[part_key(key, part)] = Reading(own, whole.arrival, opened.file_hash)
        return {key: reading for key, reading in readings.items() if key not in self.deliveries}

    def find(self, stored: Snapshot) -> None:
        self.findings, self.deliveries = Findings(), {}
        self.sources = {stamp(source): source for source in self._list()}
        if self.job.unattended:
            seen = set(stored.read("files", columns=["stamp"])["stamp"].to_pylist())
            unseen = [item for item in self.sources.items() if item[0] not in seen]
            self.summary.files_known = len(self.sources) - len(unseen)
            self.sources = dict(sorted(unseen, key=lambda item: item[1].modified))

    def check(self) -> None:
        """Open the first files here, so that a wrong column fails before any work."""
        for key, source in list(self.sources.items())[:_FILES_CHECKED_FIRST]:
            try:
                check_source(source, self.job.read_options)
            except ClinstsError as error:
                self._receive(
                    key, Delivery.empty(self.job.result, self.summary.run_id).failed(error)
                )

    def read(self, executor: Executor, stored: Snapshot) -> Iterator[Delivery]:
        known = defaultdict(set)
        for row in stored.read("files", columns=["file_hash", "options_hash"]).to_pylist():
            known[row["file_hash"]].add(row["options_hash"])
        reader = Reader(self.job, self.summary.run_id, dict(known), Tombstones.of(stored), stored)
        unread = self.unread()
        deliveries = executor.map(reader.read, list(unread.values()))
        for key, delivery in zip(unread, deliveries, strict=True):
            source, opened = unread[key].source, self.deliveries.get(key.partition("/")[0])
            if opened and delivery.is_badly_cut and opened.parts != [WHOLE]:
                logger.warning("one task reads a large file whole, as %s", delivery.problem)
                opened.parts = [WHOLE]
            if not opened or source.part in opened.parts:
                self._receive(key, delivery)
            yield delivery

    def accept(self) -> Staging:
        """Count each file, and gather the notes of those that are sound and new."""
        staging, hashes = Staging(self.job.result, self.summary.run_id), set()
        for key, source in self.sources.items():
            delivery = self.deliveries[key]
            if parts := [part_key(key, part) for part in delivery.parts]:
                delivery = delivery.joined(self.deliveries[name] for name in parts)
            if problem := delivery.problem or self._too_many_rejects(delivery):
                waiting, failed = self.summary.files_waiting, self.summary.files_failed
                (waiting if delivery.is_incomplete else failed).append(problem)
            elif delivery.known or delivery.file_hash in hashes:
                self.summary.files_known += 1
                if self.job.unattended:
                    self._ledger.append(self._ledger_row(source, delivery))
            else:
                hashes.add(delivery.file_hash)
                self._count(source, delivery)
                staging.extend(delivery.staging)
        self.check_reject_rate()
        return staging

    def check_reject_rate(self, *more: Rejects) -> None:
        """A nightly run has judged each file on its own, and a rescore reads none."""
        if self.job.command == "dedup":
            rejects = Rejects.none(self.job.result, self.summary.run_id)
            for part in (self.rejects, *more):
                rejects.extend(part)
            rejects.check_rate(self._rows, self.job.max_reject_rate)

    def record(self, writer: Writer) -> None:
        """Files enter the ledger last: until then, another job reads them again."""
        edit, stored = self.rejects.edit, writer.working
        if self.job.sample_patients is None:
            edit.append("files", pa.Table.from_pylist(self._ledger, FILES))
        for table in {file.table for file in edit.added}:
            edit.compact(stored.files_of(table))
        writer.apply(edit)
        self.summary.rejects = self.rejects.count
        self.summary.reject_reasons = dict(self.rejects.reasons.most_common(20))
        self.summary.passed_over = dict(self.findings.passed_over.most_common())

    def _list(self) -> list[Source]:
        if self.job.frame:
            return [self.job.frame]
        try:
            return find_sources(self.job.inputs, self.job.read_options, self.findings)
        except NoNotes:
            if self.job.unattended:
                return []
            raise

    def _receive(self, key: str, delivery: Delivery) -> None:
        if delivery.problem and not self.job.unattended:
            raise ClinstsError(delivery.problem)
        self.deliveries[key] = delivery

    def _too_many_rejects(self, delivery: Delivery) -> str | None:
        rows = delivery.notes + delivery.rejects.count
        try:
            if self.job.unattended:
                delivery.rejects.check_rate(rows, self.job.max_reject_rate)
        except ClinstsError as error:
            return str(error)
        return None

    def _count(self, source: Source, delivery: Delivery) -> None:
        self.summary.files_read += 1
        self.summary.notes_read += delivery.notes
        self.summary.notes_erased += delivery.erased_notes
        self._rows += delivery.notes + delivery.rejects.count
        self.rejects.extend(delivery.rejects)
        self.findings.extend(delivery.findings)
        self.sample += delivery.sample
        uri = None if delivery.names_erased_patient else source.uri
        counts = {"uri": uri, "notes": delivery.notes, "rejects": delivery.rejects.count}
        self._ledger.append(self._ledger_row(source, delivery) | counts)

    def _ledger_row(self, source: Source, delivery: Delivery) -> dict[str, object]:
        """Without the name: that of a file which was not opened might be an erased patient's."""
        return {
            "file_hash": delivery.file_hash,
            "size": source.size,
            "stamp": stamp(source),
            "options_hash": options_hash(self.job.read_options),
            "run_id": self.summary.run_id,
        }
